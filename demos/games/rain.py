"""Rain: 50,000 balls that are spawned, recycled and drawn as arrays, with no Python object for any."""

import time

import arcade
import numpy as np

from carom import Circle, Drag, Kinematic, Layers, Position, Restitution, Velocity, World
from carom.arcade import PhysicsPlugin, Swarm
from carom.demos import palette
from carom.demos.games.game import HEIGHT, WIDTH, Game, block, disc

COUNT = 50_000
GRAVITY, FALL = 600, 300
"""The drops' drag holds them to a speed of `FALL`."""
ROOFS = (230, 330, 20), (520, 170, -15), (1040, 380, -25), (860, 140, 10)


class Rain(Game):
    KEYS = "Mouse: move the umbrella     Left, Right: wind"
    HAS_OVERLAY = False  # It would take seconds to outline them all.

    def start(self) -> None:
        self.world = World(self.system, gravity=(0, -GRAVITY))
        # On a slow machine the rain slows down, where longer steps would only make each frame longer.
        self.physics = PhysicsPlugin(self.world, fixed_step=None, max_frame=1 / 30)
        self.random, self.cost = np.random.default_rng(1), 0.0
        roofs = [block(220, 12, x, y, palette.EDGE, angle) for x, y, angle in ROOFS]
        self.umbrella = disc(70, WIDTH / 2, 420, palette.AMBER)
        self.sprites: arcade.SpriteList[arcade.Sprite] = arcade.SpriteList()
        self.sprites.extend([*roofs, self.umbrella])
        self.physics.add_sprite_list(roofs)
        self.physics.add_sprite(self.umbrella, Kinematic())
        self.drops = self.world.spawn_many(
            {Position: self.random.uniform((0, 500), (WIDTH, 500 + HEIGHT), (COUNT, 2))},
            Velocity(0, -FALL),
            Circle(1),
            Drag(GRAVITY / FALL),
            Restitution(0.7),
            Layers(member=0b10, mask=0b01),  # Drops do not meet each other.
        )
        self.swarm = Swarm(self.drops, colors=[palette.BLUE, (60, 104, 180), (170, 210, 255)])

    def play(self, dt: float) -> None:
        began = time.perf_counter()
        self.physics.update(dt)
        x, y = self.drops[Position].T
        fallen = self.drops[y < 0]
        fallen.set(Position, x=self.random.uniform(0, WIDTH, len(fallen)), y=y[y < 0] + HEIGHT)
        fallen.set(Velocity(self.world.wind[0], -FALL))
        blown = (y >= 0) & ((x < 0) | (x > WIDTH))
        self.drops[blown].set(Position, x=x[blown] % WIDTH)
        self.cost += 0.1 * (time.perf_counter() - began - self.cost)

    def draw(self) -> None:
        self.sprites.draw()
        self.swarm.draw()

    def status(self) -> str:
        wind, _ = self.world.wind
        return f"{len(self.drops):,} drops     Wind {wind:+.0f}     Physics {1e3 * self.cost:.0f} ms"

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        self.umbrella.position = self.point(x, y)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if gust := {arcade.key.LEFT: -60, arcade.key.RIGHT: 60}.get(symbol):
            self.world.wind = self.world.wind[0] + gust, 0
        super().on_key_press(symbol, modifiers)
