import itertools
import math

import pytest

import carom
from carom import (
    Box,
    Circle,
    EulerSystem,
    ExactSystem,
    Mass,
    PartOf,
    Position,
    PymunkSystem,
    Restitution,
    SpringContactSystem,
    Velocity,
    World,
)
from carom.engine.scene import crowding
from carom.engine.stepping import runner
from support import SYSTEMS, G, Still, ball_at, each_system, motion, near, on_floor, play


@carom.component
class Ball:
    pass


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda world: world.step(-1), ValueError, "dt .* not -1"),
        (lambda world: world.step(math.nan), ValueError, "dt .* not nan"),
        (lambda world: setattr(world, "gravity", (0, math.inf)), ValueError, r"gravity\.y"),
        (lambda world: setattr(world, "wind", 3), TypeError, "wind must be a pair"),
        (lambda world: setattr(world, "system", ExactSystem), TypeError, r"write ExactSystem\(\)"),
        (lambda world: setattr(world, "system", "exact"), TypeError, r"step\(world, dt\)"),
        (lambda world: world.add_system(3), TypeError, "add_system"),
        (lambda world: world.remove_system(print), ValueError, "was not added"),
        (lambda world: world.query(Position(0, 0)), TypeError, "component class"),
        (lambda world: world.contacts(World(Still()).spawn()), ValueError, "another world"),
        (lambda world: EulerSystem(max_step=0), ValueError, r"EulerSystem\.max_step"),
        (lambda world: SpringContactSystem(rtol=0), ValueError, r"SpringContactSystem\.rtol"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(use, error, message):
    world = World(Still(), gravity=(1, 2))
    with pytest.raises(error, match=message):
        use(world)
    assert (world.time, world.gravity, world.wind, type(world.system)) == (0, (1, 2), (0, 0), Still)


@each_system
def test_time_advances_by_exactly_dt(system):
    world, total = World(system()), 0.0
    ball = ball_at(world, (0, 0), (1, 0))
    for dt in (0.1, 0, 1e-12, 1 / 60, 7.3, 0):
        world.step(dt)
        total += dt
        assert world.time == total
    assert ball[Position].x == near(total, 1e-12)


def test_added_systems_run_around_the_motion():
    world, seen = World(ExactSystem()), []
    ball = ball_at(world, (0, 0))

    class Kick:
        def step(self, world, dt):
            ball.set(Velocity(3, 0))

    def note(world, dt):
        seen.append((world.time, dt, ball[Position].x))

    world.add_system(note, after=True)
    world.add_system(Kick())
    world.step(2)
    world.remove_system(note)
    world.step(2)
    assert seen == [(2, 2, 6)]


def test_a_users_system_moves_bodies_and_reports_hits():
    class Drift:
        def step(self, world, dt):
            bodies = world.query(Position, Velocity)
            bodies.set(Position, bodies[Position] + bodies[Velocity] * dt)
            world.report_hit(wall, ball, point=(1, 2), normal=(0, 5), speed=3, impulse=4)

    world, handled = World(Drift()), []
    ball, wall = ball_at(world, (0, 0), (2, 0), Ball()), world.spawn()
    world.on_hit(Ball, wall, handled.append)
    (hit,) = world.step(0.5).hits.between(Ball)
    assert (hit.a, hit.b, hit.point, hit.normal, hit.speed, hit.impulse) == (
        ball,
        wall,
        (1, 2),
        (0, -1),
        3,
        4,
    )
    assert handled == [hit]
    world.system = ExactSystem()
    world.step(1)
    assert ball[Position] == Position(3, 0)


def test_a_system_can_wrap_a_built_in_one():
    class HalfSpeed:
        def step(self, world, dt):
            ExactSystem().step(world, dt / 2)

    world = World(HalfSpeed(), gravity=(0, -G))
    ball = ball_at(world, (0, 0))
    play(world, 2)
    assert (world.time, ball[Position].y) == near((2, -G / 2), 1e-9)


@pytest.mark.parametrize(("first", "second"), list(itertools.permutations(SYSTEMS, 2)))
def test_another_system_carries_on_from_the_same_state(first, second):
    world, _ = on_floor(SYSTEMS[first]())
    ball = ball_at(world, (0, 510), (50, 0), Restitution(1))
    world.step(0.5)
    ((x, y, vx, vy),) = before = motion(ball)
    world.system = SYSTEMS[second]()
    assert motion(ball) == before
    world.step(0.25)
    lead = G * 0.25 / 480 * (second == "euler")  # Euler falls further by g t h / 2.
    assert motion(ball)[0] == near((x + vx / 4, y + vy / 4 - G / 32 - lead, vx, vy - G / 4), 1e-9)
    assert len(world.step(0.5).hits) == 1


@each_system
def test_a_hit_tells_who_where_and_how_hard(system):
    world = World(system())
    heavy = ball_at(world, (50, 0), (-100, 0), Mass(3))
    light = ball_at(world, (0, 0), (200, 0), Restitution(0.5), Ball())
    events = world.step(1)
    (hit,) = events.hits.between(light, heavy)
    assert (hit.a, hit.b, hit.normal) == (light, heavy, (1, 0))
    assert (hit.time, *hit.point, hit.speed, hit.impulse) == near((0.1, 30, 0, 300, 0.75 * 1.5 * 300), 1e-9)
    assert events.hits.between(Circle, Ball)[0].normal == (-1, 0)
    assert not events.hits.between(Ball, Ball)
    light.despawn()
    world.spawn(Position(0, 0))
    assert list(events.hits.between(Ball)) == list(events.hits.between(light)) == [hit]


def test_after_an_exception_the_next_step_delivers_the_events():
    world, _ = on_floor(ExactSystem())
    ball_at(world, (0, 15), (0, 0))

    def fail(world, dt):
        world.step(1)

    world.add_system(fail, after=True)
    with pytest.raises(RuntimeError, match="during a step"):
        world.step(0.5)
    world.remove_system(fail)
    assert [hit.time for hit in world.step(0).hits] == near([0.1], 1e-12)


def test_the_work_limit_leaves_the_world_whole(monkeypatch):
    monkeypatch.setattr(runner, "WORK_PER_SECOND", 1e6)
    world = World(EulerSystem(max_step=1e-9))
    ball = ball_at(world, (0, 0), (1, 0))
    with pytest.raises(RuntimeError, match=r"EulerSystem reached its work limit.*max_step"):
        world.step(1)
    assert 0 < world.time < 1
    world.system = ExactSystem()
    world.step(1)
    assert ball[Position].x == near(world.time, 1e-12)


def test_ctrl_c_in_a_long_step_leaves_the_world_whole(monkeypatch):
    def bouncing():
        world, _ = on_floor(ExactSystem())
        return world, ball_at(world, (0, 11), (0, 0), Restitution(1))

    def interrupt(*arguments):
        if world.time:
            raise KeyboardInterrupt

    (world, ball), (twin, twins_ball) = bouncing(), bouncing()
    with monkeypatch.context() as patch:
        patch.setattr(runner.Runner, "_check_work", interrupt)  # Python only gets a say between kernel calls.
        with pytest.raises(KeyboardInterrupt):
            world.step(64)
    assert 0 < world.time < 64
    hits = world.step(64 - world.time).hits
    assert [hit.time for hit in hits] == [hit.time for hit in twin.step(world.time).hits]
    assert motion(ball) == motion(twins_ball)


def test_too_many_bodies_on_one_spot_are_refused_and_can_be_removed(monkeypatch):
    monkeypatch.setattr(crowding, "MAX_NEAR_PAIRS", 1000)
    world = World(ExactSystem())
    crowd = world.spawn_many({Position: [(0, 0)] * 200}, Velocity(0, 0), Circle(1))
    ball = ball_at(world, (50, 0), (1, 0))
    with pytest.raises(RuntimeError, match="on one spot"):
        world.step(1)
    crowd.despawn()
    world.step(1)
    assert ball[Position] == Position(51, 0)


@pytest.mark.parametrize("mover", [EulerSystem, PymunkSystem])
def test_a_second_system_that_moves_the_bodies_is_refused(mover):
    world = World(ExactSystem())
    ball = world.spawn(Position(0, 0), Velocity(1, 0))
    with pytest.raises(ValueError, match=r"a second time: assign it to world\.system"):
        world.add_system(mover())
    world.step(1)
    assert ball[Position].x == 1


def test_errors_tell_what_to_do_with_a_vector_and_with_a_part():
    world = World(ExactSystem())
    body = world.spawn(Velocity(1, 0), Circle(1))
    with pytest.raises(TypeError, match=r"Velocity\(\*vector\)"):
        body.set(body[Velocity] * 2)
    with pytest.raises(KeyError, match=r"has no Circle, but is a part of one that has: read it from \.body"):
        world.spawn(PartOf(body), Box(1, 1))[Circle]
