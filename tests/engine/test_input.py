"""At every public entry, bad input is named and changes nothing, and good input is taken in any form."""

import math
from fractions import Fraction
from types import SimpleNamespace

import numpy as np
import pymunk
import pytest
from pyglet.math import Vec2

import carom
from carom import Circle, ExactSystem, Position, Velocity, World
from support.saving import Coin, Health, Note, contents


def scene():
    world, c = World(ExactSystem(), gravity=(0, -9)), carom
    names = {
        "world": world,
        "ball": world.spawn(Position(0, 50), Velocity(0, 0), Circle(1)),
        "floor": world.spawn(c.Segment((-9, 0), (9, 0))),
        "lift": world.spawn(Position(30, 0), c.Kinematic(), c.Box(1, 1)),
        "hero": world.spawn(Position(-5, 2), Circle(1), c.Character()),
        "balls": world.spawn_many({Position: [(100, 0), (110, 0)]}, Velocity(0, 0), Circle(1)),
        "stranger": World(ExactSystem()).spawn(Velocity(0, 0)),
        "gone": world.spawn(),
    }
    names["gone"].despawn()
    world.step(0.1)
    return SimpleNamespace(**names)


def run(code, it, **more):
    names = {name: getattr(carom, name) for name in carom.__all__}
    exec(code, names | vars(it) | {"np": np, "Coin": Coin, "Health": Health, "Note": Note} | more)


# Each place that takes a number `n` or a pair `p`, with the name that its error must give.
NUMBERS = {
    "world.step(n)": "dt",
    "world.max_speed = n": "max_speed",
    "world.system = EulerSystem(max_step=n)": "max_step",
    "world.system = SpringContactSystem(contact_time=n)": "contact_time",
    "world.system = PymunkSystem(max_step=n)": "max_step",
    "world.spawn(Circle(n))": "Circle.radius",
    "world.spawn(Box(1, n))": "Box.height",
    "world.spawn(Capsule((0, 0), (1, 1), n))": "Capsule.radius",
    "ball.set(Velocity(1, 1), Mass(n))": "Mass.value",
    "ball.set(Mass(1, moment=n))": "Mass.moment",
    "ball.set(Restitution(n))": "Restitution.value",
    "ball.set(Friction(1, rolling=n))": "Friction.rolling",
    "ball.set(Drag(quadratic=n))": "Drag.quadratic",
    "ball.set(ContactSpring(n, 0))": "ContactSpring.stiffness",
    "hero.set(Character(step=n))": "Character.step",
    "world.spawn(DistanceJoint(ball, lift, length=n))": "DistanceJoint.length",
    "world.spawn(HingeJoint(ball, None, (0, 0)), Motor(1, n))": "Motor.max_force",
    "world.spawn_many({Position: [(0, 0), (9, 9)], Circle: [1, n]})": "Circle.radius",
    "world.spawn_many({Position: [(0, 0)], Mass: {'value': n}})": "Mass.value",
    "balls.set(Circle, radius=[1, n])": "Circle.radius",
    "balls.set(Mass, value=n)": "Mass.value",
    "lift.move_to((1, 1), seconds=n)": "seconds",
    "hero.jump(n)": "speed",
    "world.cast_circle((0, 9), (0, -9), n)": "radius",
    "world.predict(ball, n)": "seconds",
    "world.predict(ball, 1, dt=n)": "dt",
    "world.predict(ball, 3).at(n)": "seconds",
    "world.aim(ball, (5, 5), speed=n)": "speed",
    "world.report_hit(ball, floor, point=(0, 0), normal=(0, 1), speed=1, impulse=n)": "impulse",
}
MAY_BE_ZERO = {"dt", "seconds", "speed", "radius", "impulse", "Character.step", "Motor.max_force"}
MAY_BE_ZERO |= {"Restitution.value", "Friction.rolling", "Drag.quadratic"}
PAIRS = {
    "world.gravity = p": "gravity",
    "world.wind = p": "wind",
    "World(ExactSystem(), gravity=p)": "gravity",
    "world.spawn(Segment((0, 0), p))": "Segment.b",
    "world.spawn(Polygon([(0, 0), (1, 0), p]))": "Polygon.points",
    "world.spawn(Chain([(0, 0), p]))": "Chain.points",
    "floor.set(OneWay(p))": "OneWay.direction",
    "world.spawn(HingeJoint(ball, None, p))": "HingeJoint.at",
    "world.spawn(SliderJoint(ball, None, p))": "SliderJoint.axis",
    "world.spawn_many({Position: [(0, 0), p]})": "Position",
    "balls.set(Velocity, [(0, 0), p])": "Velocity",
    "ball.apply_impulse(p)": "impulse",
    "lift.move_to(p, seconds=1)": "position",
    "world.raycast((0, 0), p)": "end",
    "world.entities_at(p)": "point",
    "world.predict(ball, 1, velocity=p)": "velocity",
    "world.aim(ball, p, seconds=1)": "target",
    "world.report_hit(ball, floor, point=(0, 0), normal=p, speed=1, impulse=1)": "normal",
}


@pytest.fixture(scope="module")
def refuses():
    """Checks an error, and that the world is the same and has seen no write."""
    it = scene()
    before = contents(it.world), it.world._state.store.writes

    def check(*attempts):
        for code, errors, message, values in attempts:
            with pytest.raises(errors, match=message):
                run(code, it, **values)
        assert (contents(it.world), it.world._state.store.writes, it.world.system) == (*before, ExactSystem())

    return check


@pytest.mark.parametrize(("code", "name"), NUMBERS.items(), ids=NUMBERS)
def test_a_bad_number(refuses, code, name):
    wrong = [math.nan, math.inf, -1, np.float32("nan"), 10**400, *([] if name in MAY_BE_ZERO else [0])]
    refuses(
        *((code, ValueError, name, {"n": n}) for n in wrong),
        *((code, TypeError, name, {"n": n}) for n in ("1", 1j, Circle)),
    )


@pytest.mark.parametrize(("code", "name"), PAIRS.items(), ids=PAIRS)
def test_a_bad_pair(refuses, code, name):
    shapes = [3, (1,), (1, 2, 3), "ab", {1, 2}, {1: 2, 3: 4}, (1, None), np.ones((2, 2)), Position]
    refuses(
        *((code, ValueError, name, {"p": p}) for p in [(math.nan, 1), (1, -math.inf), np.array([1, 1e31])]),
        *((code, (TypeError, ValueError), name, {"p": p}) for p in shapes),
    )


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("world.spawn(Position(0, 0), Sensor)", TypeError, r"write Sensor\("),
        ("ball.set(Drag)", TypeError, r"write Drag\("),
        ("balls.set(Coin)", TypeError, r"write Coin\("),
        ("world.spawn_many({Circle: [1]}, Kinematic)", TypeError, r"write Kinematic\("),
        ("world.predict([Circle], 1)", TypeError, r"write Circle\("),
        ("World(ExactSystem)", TypeError, r"write ExactSystem\("),
        ("world.spawn(WeldJoint(ball, Entity))", TypeError, "WeldJoint.b must be an Entity"),
        ("ball.remove(Velocity, Circle(1))", TypeError, "component class"),
        ("world.query(without=Position(0, 0))", TypeError, r"component class .* not Position\("),
        ("world.query(without=3)", TypeError, "component class"),
        ("world.spawn(Circle(1), Box(1, 1))", ValueError, "one shape"),
        ("ball.set(Mass(2), Box(1, 1))", ValueError, "one shape"),
        ("world.query().set(Circle(2))", ValueError, "one shape"),
        ("world.spawn_many({Circle: [1, 2]}, Box(1, 1))", ValueError, "one shape"),
        ("Polygon([(0, 0), (1, 1), (2, 2)])", ValueError, "no area"),
        ("Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])", ValueError, "crosses"),
        ("Polygon([(0, 0), (1e-100, 0), (0, 1e-100)])", ValueError, "3 different points"),
        ("Segment((0, 0), (1e-200, 0))", ValueError, "must differ"),
        ("world.spawn_many({Polygon: np.zeros((2, 3, 2))})", ValueError, "3 different points"),
        ("SliderJoint(ball, None, (5e-324, 5e-324))", ValueError, "point somewhere"),
        ("balls.set(Velocity, np.zeros((3, 2)))", ValueError, "one value or 2"),
        ("balls.set(Velocity, np.zeros((2, 3)))", ValueError, r"\(n, 2\), not \(2, 3\)"),
        ("balls.set(Circle, radius=np.ones((2, 1)))", ValueError, r"shape \(2, 1\)"),
        ("balls.set(Circle, size=1)", TypeError, "no field 'size'"),
        ("balls.set(Note, np.array(3))", TypeError, "one value for each entity"),
        ("balls.set(Health, points=1, lives=[1, 2.5])", TypeError, "Health.lives"),
        ("world.spawn_many({Position: np.zeros((2, 2)), Circle: [1, 2, 3]})", ValueError, "Circle.radius"),
        ("world.spawn_many({Position: iter([(0, 0)])})", TypeError, "an array or a list"),
        ("world.spawn(WeldJoint(ball, stranger))", ValueError, "another world"),
        ("world.on_hit(ball, stranger, print)", ValueError, "another world"),
        ("world.on_enter(stranger, Sensor, print)", ValueError, "another world"),
        ("world.contacts(stranger)", ValueError, "another world"),
        ("world.predict(stranger, 1)", ValueError, "another world"),
        ("world.aim(ball, stranger, seconds=1)", ValueError, "another world"),
        ("world.raycast((0, 0), (1, 1), ignore=[stranger])", ValueError, "another world"),
        ("world.predict(ball, 1).hits.between(stranger)", ValueError, "another world"),
        ("world.spawn(WeldJoint(ball, gone))", ValueError, "despawned"),
        ("gone.set(Coin())", LookupError, "despawned"),
        ("world.report_hit(ball, ball, point=(0, 0), normal=(0, 1), speed=1, impulse=1)", ValueError, "two"),
        ("world.on_hit(ball, floor, lambda: None)", TypeError, "function of one event"),
        ("world.add_system(lambda dt: None)", TypeError, r"step\(world, dt\)"),
        ("world.add_system(print, after='no')", TypeError, "after must be True or False"),
        ("world.system = world", TypeError, r"step\(world, dt\)"),
    ],
)
def test_other_mistakes(refuses, code, error, message):
    refuses((code, error, message, {}))


def test_a_step_from_a_handler_is_refused_and_the_outer_step_goes_on():
    it, untroubled, errors = scene(), scene(), []

    def step_again(hit):
        with pytest.raises(RuntimeError, match="during a step") as caught:
            it.world.step(1)
        errors.append(caught)

    it.world.on_hit(it.ball, it.floor, step_again)
    it.world.step(4), untroubled.world.step(4)
    assert (len(errors), contents(it.world)) == (1, contents(untroubled.world))


def outcomes(code, name, values):
    start = scene()
    for value in values:
        world = start.world.copy()
        it = {key: world.entity(getattr(start, key).id) for key in ("ball", "floor", "lift", "hero")}
        balls = world.query(Circle)[np.array([False, False, True, True])]
        result = []
        statement = code if " = " in code else f"result.append({code})"
        run(statement, SimpleNamespace(world=world, balls=balls, **it), result=result, **{name: value})
        yield contents(world), world.system, [repr(each) for each in result if " at 0x" not in repr(each)]


@pytest.mark.parametrize("code", NUMBERS)
def test_a_number_of_any_type(code):
    first, *others = outcomes(code, "n", [2.0, 2, np.float32(2), np.uint8(2), np.array(2.0), Fraction(2)])
    assert others == [first] * len(others)


@pytest.mark.parametrize("code", PAIRS)
def test_a_pair_of_any_type(code):
    pairs = [(3.0, 4.0), [3, 4], np.float32([3, 0, 4])[::2], Vec2(3, 4), pymunk.Vec2d(3, 4)]
    first, *others = outcomes(code, "p", pairs)
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    "array",
    [
        np.float32([[1, 2], [3, 4]]),
        np.array([[1, 3], [2, 4]], ">i2").T,
        np.array([[4.0, 0, 3], [2, 0, 1]])[::-1, ::-2],
        np.array([[1, 2.0], [Fraction(3), 4]], object),
        [Vec2(1, 2), Vec2(3, 4)],
    ],
    ids=["float32", "transposed", "strided", "objects", "vectors"],
)
def test_an_array_of_any_layout(array):
    balls = World(ExactSystem()).spawn_many({Position: array})
    balls.set(Velocity, array)
    assert balls[Position].tolist() == balls[Velocity].tolist() == [[1, 2], [3, 4]]
