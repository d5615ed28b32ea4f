"""Artillery: `predict` draws the player's preview, and `aim` is the whole of the rival's skill."""

import math
import random
from dataclasses import dataclass

import arcade
import numpy as np
from arcade import Vec2
from arcade.shape_list import create_triangles_strip_filled_with_colors

from carom import Chain, Circle, Drag, Entity, Hit, Position, Velocity, World, component
from carom.arcade import PhysicsPlugin
from carom.demos import palette
from carom.demos.games.game import HEIGHT, WIDTH, Game, disc
from carom.demos.games.sparks import Sparks

XS = np.linspace(0, WIDTH, 257)
BEDROCK, CRATER, BLAST = 40, 38, 80
BARREL, TOP_SPEED, PREVIEW = 32, 1200, 1.2
SHELL = Circle(4), Drag(0.2)


@component
class Shell:
    pass


@dataclass
class Tank:
    sprite: arcade.Sprite
    entity: Entity
    velocity: Vec2
    """That of its next shell."""
    health: int = 100


class Artillery(Game):
    KEYS = "Mouse: aim, harder from farther away     Click: fire"
    SKY = (30, 40, 66)

    def start(self) -> None:
        self.random, self.round = random.Random(), 0
        self.next_round()

    def next_round(self) -> None:
        self.round += 1
        self.world = World(self.system, gravity=(0, -500))
        self.physics = PhysicsPlugin(self.world, fixed_step=None)
        self.sparks = Sparks(self.world, palette.AMBER, palette.ORANGE, palette.LIME)
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.shells = self.world.query(Shell)
        self.world.on_hit(Shell, Position, self.explode)

        peak, phase = self.random.uniform(520, 760), self.random.uniform(0, math.tau)
        self.heights = 150 + 230 * np.exp(-(((XS - peak) / 150) ** 2)) + 30 * np.sin(XS / 70 + phase)
        self.ground = self.world.spawn(Position(0, 0))
        self.player = self.add_tank(self.random.uniform(90, 240), palette.TEAL, Vec2(450, 550))
        self.rival = self.add_tank(self.random.uniform(1040, 1190), palette.ROSE, Vec2(-450, 550))
        self.shape_ground()
        self.spread = 260 / self.round
        """By how much the rival may misjudge the range."""
        self.hand_over(self.player)

    def add_tank(self, x: float, color: palette.Color, velocity: Vec2) -> Tank:
        sprite = disc(18, x, 0, color)
        self.sprites.append(sprite)
        return Tank(sprite, self.physics.add_sprite(sprite), velocity)

    def above_ground(self, x: float, y: float = 0) -> tuple[float, float]:
        return x, max(y, float(np.interp(x, XS, self.heights)) + 8)

    def muzzle(self, tank: Tank, angle: float | None = None) -> tuple[float, float]:
        angle = tank.velocity.heading() if angle is None else angle
        return self.above_ground(*Vec2.from_polar(angle, BARREL) + tank.sprite.position)

    def shape_ground(self) -> None:
        """Give the ground the shape of `heights`, and stand the tanks on it."""
        outline = list(zip(XS.tolist(), self.heights.tolist(), strict=True))
        self.ground.set(Chain(outline))
        strip = [corner for x, y in outline for corner in ((x, 0), (x, y))]
        colors = [(*palette.mix((30, 58, 48), (110, 170, 96), y / 420), 255) for _, y in strip]
        self.hills = create_triangles_strip_filled_with_colors(strip, colors)
        for tank in (self.player, self.rival):
            self.physics.place_sprite(tank.sprite, self.above_ground(tank.sprite.center_x))

    def hand_over(self, tank: Tank) -> None:
        self.turn, self.has_fired = tank, False
        self.world.wind = self.random.randrange(-240, 241, 20), 0
        self.ready_at = self.world.time + 0.9
        if tank is self.rival:
            self.take_aim()

    def take_aim(self) -> None:
        """Raise the rival's barrel until a shot clears the hills. Each try is better than the last."""
        x, y = self.player.sprite.position
        target = self.above_ground(x + self.random.uniform(-self.spread, self.spread), y)
        self.spread *= 0.75
        for degrees in range(160, 90, -5):
            angle = math.radians(degrees)
            shell = [Position(*self.muzzle(self.rival, angle)), *SHELL]
            for shot in self.world.aim(shell, target, angle=angle):
                self.rival.velocity = Vec2(*shot.velocity)
                if shot.blocked_by in (None, self.player.entity):
                    return

    def fire(self) -> None:
        x, y = self.muzzle(self.turn)
        sprite = disc(4, x, y, palette.TEXT)
        self.sprites.append(sprite)
        self.physics.add_sprite(sprite, Shell(), Velocity(*self.turn.velocity), *SHELL)
        self.has_fired = True

    def explode(self, hit: Hit) -> None:
        hit.a.despawn()
        self.sparks.burst(hit.point, 120, 320)
        for tank in (self.player, self.rival):
            damage = round(60 * max(1 - math.dist(hit.point, tank.sprite.position) / BLAST, 0))
            tank.health = max(tank.health - damage, 0)
            self.score += damage * self.round if tank is self.rival else 0
        # Of each column of earth, what lies in the crater goes, and what lies above it falls.
        x, y = hit.point
        half = np.sqrt(np.maximum(CRATER**2 - (XS - x) ** 2, 0))
        self.heights = np.maximum(self.heights - np.clip(self.heights - (y - half), 0, 2 * half), BEDROCK)
        self.shape_ground()

    def play(self, dt: float) -> None:
        self.physics.update(dt)
        for shell in self.shells:
            if shell[Position].y < 0:  # It has missed the island.
                shell.despawn()
        if not self.player.health:
            self.banner = f"You lost, with {self.score} points. Click to play again."
        elif not self.rival.health:
            self.banner = f"You won round {self.round}. Click for a better gunner."
        elif self.has_fired and not self.shells:
            self.hand_over(self.rival if self.turn is self.player else self.player)
        elif self.turn is self.rival and not self.has_fired and self.world.time > self.ready_at:
            self.fire()

    def draw(self) -> None:
        for tank in (self.player, self.rival):
            (x, y), color = tank.sprite.position, tank.sprite.color
            arcade.draw_line(x, y, *self.muzzle(tank), color, 6)
            arcade.draw_lbwh_rectangle_filled(x - 25, y + 44, 50, 5, palette.GROUND)
            arcade.draw_lbwh_rectangle_filled(x - 25, y + 44, tank.health / 2, 5, color)
        self.sprites.draw()
        self.hills.draw()
        self.sparks.draw()
        x, y, wind = WIDTH / 2, HEIGHT - 26, self.world.wind[0]
        tip, back = x + wind / 2, math.copysign(14, wind)
        if wind:
            arcade.draw_line(x - wind / 2, y, tip, y, palette.BLUE, 4)
            arcade.draw_triangle_filled(tip + back, y, tip, y + 9, tip, y - 9, palette.BLUE)
        if self.is_players_turn():
            shell = [Position(*self.muzzle(self.player)), *SHELL]
            path = self.world.predict(shell, PREVIEW, velocity=self.player.velocity, others="absent")
            self.physics.draw_path(path, palette.TEXT, 4, dot_every=0.05)

    def status(self) -> str:
        return f"Score {self.score}     Round {self.round}     Wind {self.world.wind[0]:+.0f}"

    def is_players_turn(self) -> bool:
        return self.turn is self.player and not self.has_fired

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        pull = self.point(x, y) - self.player.sprite.position
        self.player.velocity = Vec2.from_polar(
            math.atan2(max(pull.y, 0), pull.x), min(2.5 * pull.length(), TOP_SPEED)
        )

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if not self.player.health:
            self.restart()
        elif not self.rival.health:
            self.banner = ""
            self.next_round()
        elif self.is_players_turn():
            self.on_mouse_motion(x, y, 0, 0)
            self.fire()
