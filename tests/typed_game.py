"""A user's code, for `mypy --strict`. Each `type: ignore` marks a mistake that it must catch."""

from typing import assert_type

import arcade
import numpy as np
from numpy.typing import ArrayLike, NDArray

import carom
from carom import Circle, Entity, Hit, Kinematic, Position, Query, Velocity, World, ballistics
from carom.arcade import PhysicsPlugin, Swarm
from carom.testing import Run, check_system, cross_check

Floats = NDArray[np.float64]


@carom.component
class Brick:
    pass


@carom.component(name="game.health")
class Health:
    points: int
    owner: str = ""


class Drift:
    def step(self, world: World, dt: float) -> None:
        bodies = world.query(Position, Velocity, without=Kinematic)
        assert_type(bodies[Position], Floats)
        bodies.set(Position, bodies[Position] + bodies[Velocity] * dt)


class Euler(carom.Integrator):
    def advance(self, bodies: carom.FreeBodies, h: float) -> tuple[ArrayLike, ArrayLike]:
        velocity = bodies.velocity + bodies.acceleration(bodies.velocity) * h
        return bodies.position + velocity * h, velocity


def entities(world: World, ball: Entity) -> None:
    assert_type(ball[Position].x, float)
    assert_type(ball[Circle].radius, float)
    assert_type(ball[Health].points, int)
    x, y = ball[Position]
    assert_type(x + y, float)
    world.spawn(Brick(), Health(3, owner="me"), carom.HingeJoint(ball, None, (x, y)))
    ball[Position].z  # type: ignore[attr-defined]  # noqa: B018
    ball[Health].points = 2  # type: ignore[misc]
    Health("three")  # type: ignore[arg-type]
    Circle()  # type: ignore[call-arg]


def queries(world: World) -> None:
    bodies = world.query(Position, Circle, without=[Brick])
    assert_type(bodies[0], Entity)
    assert_type(bodies[bodies[Position][:, 0] > 0], Query)
    assert_type([each[Position].y for each in bodies], list[float])
    assert_type(bodies[Position] - bodies[0][Position], Floats)
    bodies.apply_force(carom.Force(0, 1))
    bodies.set(Circle, radius=bodies[Circle].radius * 2)
    bodies.apply_force(bodies.pairs(5).total(bodies.pairs(5).offset))


def pairs_of_any_kind(world: World, ball: Entity, sprite: arcade.Sprite) -> None:
    assert_type(world.gravity, tuple[float, float])
    world.gravity, world.wind = arcade.Vec2(0, -900), [5, 0]
    ball.apply_impulse(np.ones(2))
    assert_type(world.raycast(ball[Position], sprite.position, ignore=ball), carom.CastHit | None)
    assert_type(world.predict(ball, 1, velocity=ball[Velocity], ignore=Brick).at(0.5), tuple[float, float])
    ballistics.apex(ball[Position], ball[Velocity], gravity=world.gravity)


def systems(world: World) -> None:
    world.system = Drift()
    world.add_system(lambda world, dt: None)
    check_system(Euler)
    assert_type(cross_check(world, [carom.ExactSystem(), Euler()], 1)[1], Run)
    World(object())  # type: ignore[arg-type]


def plug_in(sprite: arcade.Sprite) -> None:
    physics = PhysicsPlugin(World(carom.ExactSystem(), gravity=(0, -900)), fixed_step=None)
    ball = physics.add_sprite(sprite, Velocity(0, 0))
    physics.add_sprite_list(arcade.SpriteList[arcade.SpriteCircle](), Brick())
    physics.world.on_hit(ball, Brick, lambda hit: assert_type(hit, Hit))
    for hit in physics.update(1 / 60).hits.between(ball, Brick):
        assert_type(hit.speed, float)
        assert_type(physics.sprite_of(hit.b), arcade.Sprite | None)
    physics.place_sprite(sprite, ball[Position])
    Swarm(physics.world.query(Circle), colors=arcade.color.RED).draw()
