"""The scenes on which systems are compared with each other and with scipy. Three are the gallery's."""

import math

import numpy as np
from scipy.integrate import solve_ivp

from carom import (
    Circle,
    ContactSpring,
    ExactSystem,
    Friction,
    Position,
    Restitution,
    Segment,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from carom.demos import scenes


def drop() -> World:
    """The `bounce` demo: 2 m at restitution 0.8."""
    return scenes.bounce.build(ExactSystem())[-1].world


def drag() -> World:
    """The `drag` demo's throw against the wind."""
    return scenes.drag.build(ExactSystem())[2].world


def stairs(speed: float = 120.0) -> World:
    """The `stairs` demo, in pixels, from just before the bench's edge. At this speed the ball flies off."""
    (lane,) = scenes.stairs.build(ExactSystem())
    lane.ball.set(Position(200, lane.ball[Position].y), Velocity(speed, 0))
    return lane.world


def corner() -> World:
    """The same at the demo's own speed, at which the ball first slides some way round the edge."""
    return stairs(100.0)


def peg() -> World:
    """A ball that falls off centre on a round peg, and from there to the floor."""
    world = World(ExactSystem(), gravity=(0, -9.81))
    world.spawn(Segment((-10, 0), (10, 0)))
    world.spawn(Position(0, 1), Circle(0.2))
    world.spawn(Position(0.08, 2), Velocity(0, 0), Circle(0.1), Restitution(0.7))
    return world


def rolling() -> World:
    """A disc that is sent up a slope of 1 in 5 without spin. It slips, grips, and rolls on."""
    world = World(ExactSystem(), gravity=(0, -9.81))
    world.spawn(Segment((-10, -2), (10, 2)))
    cos, sin = math.cos(slope := math.atan(0.2)), math.sin(slope)
    world.spawn(
        Position(-0.1 * sin, 0.1 * cos), Velocity(3 * cos, 3 * sin), Circle(0.1), Spin(0), Friction(0.3)
    )
    return world


SECONDS = {drop: 2.0, drag: 3.3, stairs: 2.0, peg: 1.5, rolling: 1.0}
CORNER_SECONDS = 1.5


def spring_errors(rtol: float = 1e-6) -> dict[str, float]:
    """For each lane of the `spring` demo, the largest distance from scipy's solution, at 240 fps."""
    times, errors = np.arange(1, round(240 * scenes.spring.SCENE.seconds) + 1) / 240, {}
    for lane in scenes.spring.build(SpringContactSystem(rtol=rtol)):
        right, heights = _solved(lane, times), []
        for _ in times:
            lane.world.step(1 / 240)
            heights.append(lane.ball[Position].y)
        errors[lane.label] = float(np.abs(heights - right).max())
    return errors


def _solved(lane: scenes.spring.Lane, times: np.ndarray) -> np.ndarray:
    """The heights by m y'' = m g + k depth + c depth', solved apart for each flight and each contact."""
    ball, g = lane.ball, lane.world.gravity[1]
    spring, radius = lane.world.query(ContactSpring)[0][ContactSpring], ball[Circle].radius
    k, c = spring.stiffness / ball.mass, spring.damping / ball.mass

    def slope(_: float, state: np.ndarray, touching: bool) -> tuple[float, float]:
        return state[1], g + touching * (k * (radius - state[0]) - c * state[1])

    def surface(_: float, state: np.ndarray, touching: bool) -> float:
        return (state[0] - radius) * (-1 if touching else 1)

    surface.terminal, surface.direction = True, -1
    heights, now, state, touching = np.zeros(len(times)), 0.0, (ball[Position].y, ball[Velocity].y), False
    while now < times[-1]:
        # A short flight would fit inside one free step, and its end be missed.
        options = {"rtol": 1e-11, "atol": 1e-14, "max_step": 5e-3, "first_step": 1e-7, "dense_output": True}
        part = solve_ivp(
            slope, (now, times[-1]), state, "DOP853", events=surface, args=(touching,), **options
        )
        if (within := (times > now) & (times <= part.t[-1])).any():
            heights[within] = part.sol(times[within])[0]
        now, state, touching = part.t[-1], part.y[:, -1], not touching
    return heights
