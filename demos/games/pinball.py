"""Pinball: flippers on motorised hinges, a plunger on a spring, bumpers, and sensors that keep the score."""

import math

import arcade
from arcade import Vec2, key
from PIL import Image, ImageDraw

from carom import (
    Capsule,
    Chain,
    DistanceJoint,
    Encounter,
    Entity,
    GravityScale,
    HingeJoint,
    Hit,
    Layers,
    Mass,
    Motor,
    OneWay,
    Restitution,
    Sensor,
    SliderJoint,
    Spin,
    Velocity,
    World,
    component,
)
from carom.arcade import PhysicsPlugin
from carom.demos import palette
from carom.demos.games.game import FONT, Game, block, disc
from carom.demos.games.sparks import Sparks

LEFT, MIDDLE, RIGHT, LANE = 410, 620, 830, 848
DOME = [Vec2(638, 510) + Vec2.from_polar(math.pi * n / 48, 228) for n in range(49)]
OUTLINE = [(866, 30), *DOME, (LEFT, 30)]
WALL, RUBBER = Restitution(0.4), Restitution(1.25)
BALL, MEETS_ONLY_BALLS = Layers(member=0b11, mask=0b01), Layers(member=0b01, mask=0b10)
SWING, FLIP_SPEED, FLIP_TORQUE = 1.0, 20, 6e7
FLIPPER_KEYS = {key.LEFT: -1, key.A: -1, key.RIGHT: 1, key.D: 1}
RULES = "Light the three lamps to raise the factor.\n\nKnock down the four green targets for another ball."
PLUNGER_KEYS = key.SPACE, key.DOWN, key.S

Point = tuple[float, float]


@component
class Ball:
    pass


@component
class Bumper:
    points: int


@component
class Target:
    pass


@component
class Lamp:
    is_lit: bool = False


class Pinball(Game):
    KEYS = "Left, Right: flippers     Hold Space: plunger"

    def start(self) -> None:
        self.world = World(self.system, gravity=(0, -800))
        self.world.max_speed = 1700
        self.physics = PhysicsPlugin(self.world)
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.sparks = Sparks(self.world, palette.AMBER, palette.TEXT)
        self.balls, self.targets, self.lamps = (self.world.query(kind) for kind in (Ball, Target, Lamp))
        self.spare_balls, self.factor = 3, 1
        self.rules = arcade.Text(RULES, 920, 520, palette.MUTED, 14, 260, font_name=FONT, multiline=True)
        self.build_table()
        self.hinges = {side: self.add_flipper(side) for side in (-1, 1)}
        self.slider = self.add_plunger()
        self.world.on_hit(Ball, Bumper, self.bump)
        self.world.on_hit(Ball, Target, self.knock_down)
        self.world.on_enter(Ball, Lamp, self.light)
        self.world.on_enter(Ball, self.add(block(600, 10, MIDDLE, -20, self.SKY), Sensor()), self.drain)
        self.raise_targets()
        self.serve()

    def add(self, sprite: arcade.Sprite, *components: object) -> Entity:
        self.sprites.append(sprite)
        return self.physics.add_sprite(sprite, *components)

    def add_bar(self, a: Point, b: Point, radius: int, color: palette.Color, *components: object) -> Entity:
        """A sprite with round ends from `a` to `b`, and the capsule that it shows."""
        way = Vec2(*b) - a
        half = way.length() / 2
        image = Image.new("RGBA", (round(4 * (half + radius)), 4 * radius), (*color, 0))
        ImageDraw.Draw(image).rounded_rectangle((0, 0, *image.size), 2 * radius, color)
        sprite = arcade.Sprite(arcade.Texture(image), 0.5, *way / 2 + a, angle=-math.degrees(way.heading()))
        return self.add(sprite, Capsule((-half, 0), (half, 0), radius), *components)

    def build_table(self) -> None:
        self.world.spawn(Chain(OUTLINE), WALL)
        self.add_bar((RIGHT, 30), (RIGHT, 470), 3, palette.EDGE, WALL)
        self.add_bar((RIGHT, 470), (864, 500), 2, palette.GROUND, WALL, OneWay())  # The gate of the lane.
        for side in (-1, 1):
            self.add_bar((MIDDLE + side * 210, 215), (MIDDLE + side * 99, 118), 3, palette.EDGE, WALL)
            sling = (MIDDLE + side * 165, 310), (MIDDLE + side * 118, 200)
            self.add_bar(*sling, 7, palette.ROSE, Restitution(1), Bumper(10))
        self.add_bar((LEFT, 500), (LEFT + 30, 465), 3, palette.EDGE, WALL)
        for x, y in (565, 510), (695, 510), (630, 415):
            bumper = arcade.Sprite(":resources:images/pinball/bumper.png", center_x=x, center_y=y)
            bumper.size = 60, 60
            self.add(bumper, RUBBER, Bumper(100))
        for x in (540, 600, 660, 720):
            self.add_bar((x, 610), (x, 645), 4, palette.EDGE, WALL)
        for x in (570, 630, 690):
            self.add(disc(9, x, 625, palette.GROUND), Sensor(), Lamp())

    def add_flipper(self, side: int) -> Entity:
        pivot = Vec2(MIDDLE + side * 93, 108)
        tip = pivot + Vec2(-side * math.cos(SWING / 2), -math.sin(SWING / 2)) * 72
        flipper = self.add_bar(
            pivot, tip, 9, palette.TEAL, Spin(0), Mass(10), Restitution(0.2), MEETS_ONLY_BALLS
        )
        limits = (0, SWING) if side < 0 else (-SWING, 0)
        hinge = HingeJoint(flipper, None, pivot, limits=limits)
        return self.world.spawn(hinge, Motor(side * FLIP_SPEED, FLIP_TORQUE))

    def add_plunger(self) -> Entity:
        self.plunger = block(26, 16, LANE, 120, palette.AMBER)
        plunger = self.add(self.plunger, Velocity(0, 0), Mass(5), GravityScale(0))
        self.world.spawn(DistanceJoint(plunger, None, at_b=(LANE, 0), length=130, stiffness=3000))
        return self.world.spawn(SliderJoint(plunger, None, (0, 1), limits=(-60, 0)))

    def raise_targets(self) -> None:
        for x, y in (LEFT + 8, 400), (LEFT + 8, 360), (RIGHT - 11, 400), (RIGHT - 11, 360):
            self.add(block(12, 34, x, y, palette.LIME), Restitution(0.7), Target())

    def serve(self) -> None:
        self.spare_balls -= 1
        self.add(disc(10, LANE, 150, palette.TEXT), Ball(), Velocity(0, 0), BALL)

    def bump(self, hit: Hit) -> None:
        self.score += hit.b[Bumper].points * self.factor
        self.sparks.burst(hit.point, 10, 200)
        hit.a.apply_impulse(Vec2(*hit.normal) * -120)  # So that the slowest ball gets a kick too.

    def knock_down(self, hit: Hit) -> None:
        self.score += 250 * self.factor
        self.sparks.burst(hit.point, 30, 300)
        hit.b.despawn()
        if not self.targets:
            self.raise_targets()
            self.add(disc(10, MIDDLE, 700, palette.TEXT), Ball(), Velocity(60, 0), BALL)

    def light(self, entry: Encounter) -> None:
        self.score += 50 * self.factor
        entry.b.set(Lamp(is_lit=True))
        if self.lamps[Lamp].is_lit.all():
            self.factor += 1
            self.lamps.set(Lamp(is_lit=False))

    def drain(self, entry: Encounter) -> None:
        entry.a.despawn()
        if not self.balls and self.spare_balls:
            self.serve()
        elif not self.balls:
            self.banner = f"Game over, with {self.score} points. Press R."

    def play(self, dt: float) -> None:
        self.physics.update(dt)

    def draw(self) -> None:
        for lamp in self.lamps:
            if sprite := self.physics.sprite_of(lamp):
                sprite.color = palette.AMBER if lamp[Lamp].is_lit else palette.GROUND
        arcade.draw_line_strip(OUTLINE, palette.EDGE, 3)
        arcade.draw_line(LANE, 30, *self.plunger.position, palette.MUTED, 6)
        self.sprites.draw()
        self.sparks.draw()
        self.rules.draw()

    def status(self) -> str:
        return f"Score {self.score}     Factor {self.factor}     Spare balls {self.spare_balls}"

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if side := FLIPPER_KEYS.get(symbol):
            self.hinges[side].set(Motor(-side * FLIP_SPEED, FLIP_TORQUE))
        elif symbol in PLUNGER_KEYS:
            self.slider.set(Motor(-90, 1e6))
        super().on_key_press(symbol, modifiers)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        if side := FLIPPER_KEYS.get(symbol):
            self.hinges[side].set(Motor(side * FLIP_SPEED, FLIP_TORQUE))
        elif symbol in PLUNGER_KEYS:
            self.slider.remove(Motor)
