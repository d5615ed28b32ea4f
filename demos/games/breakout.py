"""Breakout: a kinematic paddle on the mouse, and handlers that act at the instant of each hit."""

import itertools
import math
import random

import arcade

from carom import (
    Encounter,
    Entity,
    GravityScale,
    Hit,
    Kinematic,
    Layers,
    Position,
    Restitution,
    Sensor,
    Velocity,
    World,
    component,
)
from carom.arcade import PhysicsPlugin
from carom.demos import palette
from carom.demos.games.game import HEIGHT, WIDTH, Game, block, disc
from carom.demos.games.sparks import Sparks

LEFT, RIGHT, TOP = 192, 1088, HEIGHT - 60
BRICK_WIDTH, BRICK_HEIGHT = 64, 28
ROWS = palette.ROSE, palette.ORANGE, palette.AMBER, palette.LIME, palette.TEAL, palette.BLUE
RADIUS, SERVE_SPEED, TOP_SPEED = 8, 540, 860
WIDEST_ANGLE = math.radians(60)


@component
class Ball:
    pass


@component
class Brick:
    holds: str = ""


class Breakout(Game):
    KEYS = "Mouse: move     Click: serve"

    def start(self) -> None:
        self.world = World(self.system, gravity=(0, -900))  # Only the sparks fall.
        self.physics = PhysicsPlugin(self.world, fixed_step=None)
        self.sparks = Sparks(self.world, palette.TEXT, palette.AMBER)
        self.balls, self.bricks = self.world.query(Ball), self.world.query(Brick)
        self.lives, self.level, self.speed = 3, 0, float(SERVE_SPEED)
        walls = [
            block(12, TOP, LEFT - 6, TOP / 2, palette.GROUND),
            block(12, TOP, RIGHT + 6, TOP / 2, palette.GROUND),
            block(RIGHT - LEFT + 24, 12, WIDTH / 2, TOP + 6, palette.GROUND),
        ]
        self.paddle = block(130, 16, WIDTH / 2, 70, palette.TEXT)
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.sprites.extend([*walls, self.paddle])
        self.physics.add_sprite_list(walls)
        pit = self.physics.add_sprite(block(4 * WIDTH, 20, WIDTH / 2, -30, self.SKY), Sensor())
        self.world.on_hit(Ball, self.physics.add_sprite(self.paddle, Kinematic()), self.steer)
        self.world.on_hit(Ball, Brick, lambda hit: self.smash(hit.b))
        self.world.on_enter(Ball, pit, self.lose)
        self.build_wall()

    def build_wall(self) -> None:
        self.level += 1
        self.balls.despawn()
        chance = random.Random(self.level)
        for row, color in enumerate(ROWS):
            for column, x in enumerate(range(LEFT + BRICK_WIDTH // 2, RIGHT, BRICK_WIDTH)):
                (holds,) = chance.choices(["", "ball", "bomb"], [7, 1, 1])
                shade = palette.mix(color, self.SKY, 0.18 * ((row + column) % 2))
                fill = {"ball": palette.TEXT, "bomb": palette.EDGE}.get(holds, shade)
                brick = block(BRICK_WIDTH, BRICK_HEIGHT, x, TOP - 100 - row * BRICK_HEIGHT, fill)
                self.sprites.append(brick)
                self.physics.add_sprite(brick, Brick(holds))
        self.banner = f"Level {self.level}. White bricks hold a ball, and grey ones a bomb."

    def add_ball(self, x: float, y: float, angle: float) -> None:
        sprite = disc(RADIUS, x, y, palette.TEXT)
        self.sprites.append(sprite)
        apart = Layers(member=0b10, mask=0b01)  # Balls do not meet each other.
        self.physics.add_sprite(sprite, Ball(), self.heading(angle), Restitution(1), GravityScale(0), apart)

    def heading(self, angle: float) -> Velocity:
        """A ball's velocity, at an angle from straight up."""
        return Velocity(self.speed * math.sin(angle), self.speed * math.cos(angle))

    def steer(self, hit: Hit) -> None:
        """The farther from the paddle's middle, the flatter the ball leaves."""
        off_centre = (hit.point[0] - hit.b[Position].x) / (self.paddle.width / 2)
        self.speed = min(self.speed + 10, TOP_SPEED)
        # A ball that meets the paddle's end is put on top, where its new way is clear.
        hit.a.set(
            Position(hit.a[Position].x, self.paddle.top + RADIUS), self.heading(WIDEST_ANGLE * off_centre)
        )

    def smash(self, brick: Entity) -> None:
        (x, y), holds = brick[Position], brick[Brick].holds
        brick.despawn()  # Its sprite goes with it.
        self.score += 10 * len(self.balls)
        self.sparks.burst((x, y), 60 if holds == "bomb" else 8, 500 if holds == "bomb" else 200)
        if holds == "ball":
            self.add_ball(x, y, math.pi - 0.4)
        elif holds == "bomb":
            for across, up in itertools.product(
                (-BRICK_WIDTH, 0, BRICK_WIDTH), (-BRICK_HEIGHT, 0, BRICK_HEIGHT)
            ):
                for neighbour in self.world.entities_at((x + across, y + up), ignore=[Ball]):
                    if Brick in neighbour:
                        self.smash(neighbour)

    def lose(self, entry: Encounter) -> None:
        entry.a.despawn()
        if not self.balls:
            self.lives, self.speed = self.lives - 1, SERVE_SPEED
            self.banner = "Click to serve" if self.lives else f"Game over, with {self.score} points"

    def play(self, dt: float) -> None:
        self.physics.update(dt)
        if not self.bricks:
            self.build_wall()

    def draw(self) -> None:
        self.sprites.draw()
        self.sparks.draw()
        if self.lives and not self.balls:
            arcade.draw_circle_filled(self.paddle.center_x, self.paddle.top + 10, RADIUS, palette.TEXT)

    def status(self) -> str:
        return f"Score {self.score}     Lives {self.lives}     Level {self.level}"

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        reach = self.paddle.width / 2
        self.paddle.center_x = min(max(self.point(x, y).x, LEFT + reach), RIGHT - reach)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if not self.lives:
            self.restart()
        elif not self.balls:
            self.banner = ""
            self.add_ball(self.paddle.center_x, self.paddle.top + 10, 0.3)
