"""A platformer on one of Arcade's Tiled maps: a `Character`, slopes, ledges, lifts, crates and coins."""

import math

import arcade
from arcade import Vec2, key

from carom import (
    Box,
    Capsule,
    Chain,
    Character,
    Encounter,
    Friction,
    Kinematic,
    Mass,
    OneWay,
    Position,
    Sensor,
    Spin,
    Velocity,
    World,
    component,
)
from carom.arcade import PhysicsPlugin
from carom.demos import palette
from carom.demos.games.game import HEIGHT, WIDTH, Game
from carom.demos.games.sparks import Sparks

TILE = 64
MAP_WIDTH = 40 * TILE
RUN, JUMP, GRACE = 340, 960, 0.1
"""A jump is still allowed for `GRACE` seconds after running off an edge."""
LEDGES = "stoneHalf", "bridgeA", "bridgeB"
CRATES = (4.5, 1.4), (7.1, 1.4), (7.9, 1.4), (7.5, 2.2), (11.6, 1.4), (27.5, 4.4), (31.5, 6.4)
LIFTS = ((20.5, 1.3), (20.5, 8.0)), ((18.0, 12.5), (26.0, 12.5))
LEFT_KEYS, RIGHT_KEYS = {key.LEFT, key.A}, {key.RIGHT, key.D}
JUMP_KEYS, DROP_KEYS = {key.UP, key.W, key.SPACE}, {key.DOWN, key.S}
ROBOT = ":resources:images/animated_characters/robot/robot_{}.png"


@component
class Coin:
    pass


@component
class Bomb:
    pass


@component
class Lift:
    """The end that it goes to next, and the other."""

    ends: tuple[Vec2, Vec2]


class Platformer(Game):
    KEYS = "Left, Right: run     Up: jump     Down: drop through"
    SKY = (96, 160, 224)

    def start(self) -> None:
        self.world = World(self.system, gravity=(0, -2200))
        self.physics = PhysicsPlugin(self.world)
        self.sparks = Sparks(self.world, palette.AMBER, palette.TEXT)
        self.coins, self.lifts = self.world.query(Coin), self.world.query(Lift)
        self.build_level()
        self.poses = [
            arcade.load_texture(ROBOT.format(pose))
            for pose in ("idle", "jump", *(f"walk{n}" for n in range(8)))
        ]
        self.robot = arcade.Sprite(self.poses[0], 0.5, 2.5 * TILE, 1.5 * TILE)
        self.scene.add_sprite("Robot", self.robot)
        self.player = self.physics.add_sprite(
            self.robot, Character(step=14), Capsule((0, -19), (0, 2), 13), Mass(2)
        )
        self.world.on_enter(self.player, Coin, self.collect)
        self.world.on_enter(Mass, Bomb, self.explode)
        self.held: set[int] = set()
        self.may_jump_until = 0.0
        self.play(0)

    def build_level(self) -> None:
        tilemap = arcade.load_tilemap(":resources:tiled_maps/level_1.json", scaling=TILE / 128)
        self.scene = arcade.Scene.from_tilemap(tilemap)
        for tile in self.scene["Platforms"]:  # In a map of your own, set this in Tiled.
            tile.properties["one_way"] = any(name in str(tile.texture.file_path) for name in LEDGES)
        self.physics.add_tilemap(
            tilemap, {"Platforms": [], "Coins": [Sensor(), Coin()], "Bombs": [Sensor(), Bomb()]}
        )
        self.world.spawn(Chain([(0, 9000), (0, 0), (MAP_WIDTH, 0), (MAP_WIDTH, 9000)]))
        for x, y in CRATES:
            crate = arcade.Sprite(":resources:images/tiles/boxCrate.png", 0.375, x * TILE, y * TILE)
            self.scene.add_sprite("Crates", crate)
            self.physics.add_sprite(crate, Box(*crate.size), Spin(0), Mass(1), Friction(0.6))
        for near, far in LIFTS:
            ends = Vec2(*far) * TILE, Vec2(*near) * TILE
            lift = arcade.Sprite(":resources:images/tiles/planetHalf.png", (0.9, 0.3), *ends[1])
            self.scene.add_sprite("Lifts", lift)
            self.physics.add_sprite(lift, Kinematic(), OneWay(), Lift(ends))

    def collect(self, entry: Encounter) -> None:
        self.sparks.burst(entry.point, 25, 400)
        entry.b.despawn()
        self.score += 100
        if not self.coins:
            self.banner = f"Every coin, in {entry.time:.1f} s. Press R to beat that."

    def explode(self, entry: Encounter) -> None:
        """Throw the player and the crates away from a bomb."""
        centre = Vec2(*entry.b[Position]) - (0, TILE)
        self.sparks.burst(entry.point, 200, 900)
        entry.b.despawn()
        for body in self.world.query(Mass):
            away = Vec2(*body[Position]) - centre
            if away.length() < 3 * TILE:
                body.apply_impulse(away.normalize() * 1300 * body.mass)

    def play(self, dt: float) -> None:
        for lift in self.lifts:
            if lift[Velocity] == Velocity(0, 0):
                goal, other = lift[Lift].ends
                lift.move_to(goal, seconds=3.5)
                lift.set(Lift((other, goal)))
        heading = bool(self.held & RIGHT_KEYS) - bool(self.held & LEFT_KEYS)
        self.player.walk(heading * RUN)
        self.physics.update(dt)
        if self.player.ground:
            self.may_jump_until = self.world.time + GRACE
            self.robot.texture = self.poses[2 + int(16 * self.world.time) % 8 if heading else 0]
        else:
            self.robot.texture = self.poses[1]
        if heading:
            self.robot.scale_x = math.copysign(0.5, heading)
        x, y = self.robot.position
        self.camera.position = round(min(max(x, WIDTH / 2), MAP_WIDTH - WIDTH / 2)), round(max(y, HEIGHT / 2))

    def draw(self) -> None:
        self.scene.draw()
        self.sparks.draw()

    def status(self) -> str:
        return f"Score {self.score}     Coins left {len(self.coins)}     Time {self.world.time:.0f} s"

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        self.held.add(symbol)
        if symbol in JUMP_KEYS and self.world.time < self.may_jump_until:
            self.player.jump(JUMP)
            self.may_jump_until = 0
        elif symbol in DROP_KEYS:
            self.player.drop()
        super().on_key_press(symbol, modifiers)

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        self.held.discard(symbol)
        x, y = self.player[Velocity]
        if symbol in JUMP_KEYS and y > 0 and not self.player.ground:
            self.player.set(Velocity(x, y / 2))  # A short press is a short hop.
