"""Seeded games of spawning, writing, despawning, swapping and predicting in a closed room."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    ContactSpring,
    Drag,
    Friction,
    Kinematic,
    Layers,
    Mass,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    Velocity,
    World,
)
from support import SYSTEMS, room

SIDE = 400
SHAPES = [
    Circle(20),
    Box(60, 15),
    Segment((-40, 0), (40, 0)),
    Capsule((-25, 0), (25, 0), 6),
    Polygon([(-25, -25), (25, -25), (25, 25), (0, -5), (-25, 25)]),
    Chain([(-30, 20), (0, -20), (30, 20)]),
]


class Game:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)
        self.world = World(self.pick([*SYSTEMS.values()])(), gravity=(0, -900))
        room(self.world, SIDE, SIDE)
        self.balls = self.world.query(Velocity, without=[Kinematic])
        self.props = self.world.query(Rotation)
        self.inside = set()
        self.world.on_hit(Drag, Rotation, lambda hit: hit.pass_through())
        self.world.on_hit(Mass, Box, lambda hit: hit.b.despawn())

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def place(self):
        return tuple(self.random.uniform(90, SIDE - 90, 2))

    def material(self):
        uniform = self.random.uniform
        return self.pick(
            [
                Velocity(*self.random.normal(0, self.pick([0, 100, 3000]), 2)),
                Restitution(self.pick([0, 0.5, 0.9])),
                Friction(uniform(), rolling=self.pick([0, 0.05])),
                Spin(uniform(-9, 9)),
                Drag(uniform(), quadratic=self.pick([0, 0.002]), dry=self.pick([0, 50])),
                Mass(10 ** uniform(-1, 2)),
                ContactSpring(1e5, 50),
                Layers(self.pick([1, 2]), self.pick([1, 3])),
                Circle(uniform(3, 20)),
                Position(*self.place()),
            ]
        )

    def add_ball(self):
        ball = self.world.spawn(Position(*self.place()), Velocity(0, 0), Circle(12))
        for _ in range(3):
            ball.set(self.material())

    def add_prop(self):
        extra = self.pick([[], [], [Sensor()], [OneWay()], [Kinematic(), Spin(5)], [Kinematic(), Sensor()]])
        self.world.spawn(
            Position(*self.place()), Rotation(self.random.uniform(0, 7)), self.pick(SHAPES), *extra
        )

    def change_prop(self, prop):
        if Kinematic in prop:
            prop.move_to(self.place(), 0, seconds=self.pick([0.02, 0.5]))
        else:
            prop.set(Position(*self.place()))

    def act(self):
        world, ball = self.world, self.pick([*self.balls, None])
        actions = [self.add_ball] * 3 + [self.add_prop]
        actions.append(lambda: setattr(world, "system", self.pick([*SYSTEMS.values()])()))
        actions.append(lambda: setattr(world, "gravity", self.random.normal(0, self.pick([0, 900]), 2)))
        if ball:
            actions += [lambda: ball.set(self.material())] * 3 + [
                ball.despawn,
                lambda: ball.remove(Drag, Spin),
            ]
            actions.append(lambda: world.predict(ball, 0.3, others=self.pick(["frozen", "absent", "moving"])))
        if prop := self.pick([*self.props, None]):
            actions += [lambda: self.change_prop(prop), prop.despawn]
        self.pick(actions)()

    def step(self):
        start = self.world.time
        events = self.world.step(self.pick([0, 1e-4, 1 / 60, 1 / 60, 0.3]))
        times = [hit.time for hit in events.hits]
        assert [start, *times, self.world.time] == sorted([start, *times, self.world.time])
        for ball in self.balls:
            sunk = ball[Circle].radius * (ContactSpring in ball)
            assert all(-sunk < value < SIDE + sunk for value in ball[Position])
            assert math.hypot(*ball[Velocity]) < 2 * self.world.max_speed
        # Entries and exits of a pair take turns.
        changes = [(each.time, each.a, each.b, 1) for each in events.entries]
        changes += [(each.time, each.a, each.b, -1) for each in events.exits]
        for pair in {(a, b) for _, a, b, _ in changes}:
            inside = (pair in self.inside) + sum(change for _, a, b, change in changes if (a, b) == pair)
            assert inside in (0, 1)
            self.inside = self.inside | {pair} if inside else self.inside - {pair}


@pytest.mark.parametrize(
    "seed",
    [
        *range(40),
        70,
        87,
        109,
        145,
        181,
        229,
        292,
        308,
        328,
        406,
        539,
        1200,
        2132,
        2197,
        2304,
        3339,
        3353,
        4406,
    ],
)
def test_a_random_game_stays_whole(seed):
    game = Game(seed)
    for _ in range(120):
        game.act()
        if game.random.random() < 0.6:
            game.step()
