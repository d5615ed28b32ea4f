import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from carom import (
    Box,
    Capsule,
    Chain,
    ContactSpring,
    Drag,
    ExactSystem,
    GravityScale,
    Mass,
    Polygon,
    Position,
    Restitution,
    Sensor,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import G, ball_at, kinetic_energy, motion, near, on_floor, play

K, M, R = 5000, 0.2, 0.01


def reference(damping=5, *more, **settings):
    world, _ = on_floor(SpringContactSystem(**settings), gravity=(0, -9.81))
    return world, ball_at(world, (0, 0.2), (0, 0), Mass(M), ContactSpring(K, damping), *more, radius=R)


def integrated(damping, seconds, drag):
    """Height and speed of the reference ball by scipy, restarted at each start and end of a contact."""
    time, state, touching = 0, (0.2, 0), False

    def slope(t, state):
        y, v = state
        force = (K * (R - y) - damping * v) * touching - (drag.linear + drag.quadratic * abs(v)) * v
        return v, force / M - 9.81

    def surface(t, state):
        return state[0] - R

    while time < seconds:
        surface.terminal, surface.direction = True, 1 if touching else -1
        run = solve_ivp(slope, (time, seconds), state, "DOP853", events=surface, rtol=1e-12, atol=1e-14)
        time, state, touching = run.t[-1], run.y[:, -1], not touching
    return state


@pytest.mark.parametrize("ratio", [0, 0.079, 1, 3])
@pytest.mark.parametrize("drag", [Drag(), Drag(0.1, quadratic=0.05)])
def test_all_damping_regimes_agree_with_scipy(ratio, drag):
    damping = ratio * math.sqrt(4 * M * K)
    world, ball = reference(damping, drag)
    world.step(0.7)
    assert motion(ball)[0][1::2] == near(integrated(damping, 0.7, drag), 1e-4)


def test_the_error_follows_rtol_and_max_step():
    def error(**settings):
        world, ball = reference(**settings)
        world.step(0.3)
        return abs(ball[Velocity].y - integrated(5, 0.3, Drag())[1])

    for rtol in (1e-3, 1e-6, 1e-9):
        assert rtol / 100 < error(rtol=rtol) < 30 * rtol
    coarse, fine = error(rtol=0.1, max_step=4e-4), error(rtol=0.1, max_step=1e-4)
    assert math.log(coarse / fine, 4) == near(3, 0.3)


def test_depth_and_force_can_be_read_throughout_a_contact():
    world, ball = reference()
    world.step(0.19)
    depths = []
    for _ in range(40):
        world.step(0.001)
        depth = R - ball[Position].y
        found = [(contact.depth, contact.force) for contact in world.contacts(ball)]
        assert found == [near((depth, K * depth - 5 * ball[Velocity].y), 1e-3)] * (depth > 0)
        depths.append(depth)
    assert max(depths) > R
    world.allow_sleep = False
    world.step(10)
    assert world.contacts()[0].depth == near(M * 9.81 / K, 1e-9)


@pytest.mark.parametrize("tiled", [False, True])
def test_a_ball_that_sinks_behind_a_surface_comes_out_on_its_own_side_across_seams(tiled):
    world = World(SpringContactSystem())
    if tiled:
        world.spawn_many({Position: [(x, -3) for x in range(-96, 600, 6)]}, Box(6, 6))
    else:
        world.spawn(Chain([(x, 0) for x in range(-96, 600, 6)]))
    ball = ball_at(world, (0, 10), (300, -170), ContactSpring(100, 0))
    world.step(math.pi / 20)
    assert ball[Position].y == near(-7, 1e-3)
    world.step(1)
    assert tuple(ball[Velocity]) == near((300, 170), 0.01)


def test_a_sunken_ball_stays_on_its_side_when_the_system_is_swapped():
    for system in (ExactSystem(), SpringContactSystem(rtol=1e-5)):
        world, ball = reference()
        world.step(0.2066)
        assert ball[Position].y < 0
        world.system = system
        world.step(5)
        assert ball[Position].y == near(R, 1e-3)


@pytest.mark.parametrize(("spring", "deepest"), [([Restitution(0.8)], 5), ([ContactSpring(100, 1)], 20)])
@pytest.mark.parametrize("speed", [3e3, 1e6])
def test_a_bullet_sinks_only_so_far(spring, deepest, speed):
    world, _ = on_floor(SpringContactSystem(), gravity=(0, 0))
    ball = ball_at(world, (0, 10), (0, -speed), *spring)
    depths = [(world.step(0.1 / speed), 10 - ball[Position].y)[1] for _ in range(400)]
    assert deepest * 0.3 < max(depths) <= deepest
    assert 0.7 * speed < ball[Velocity].y < speed


@pytest.mark.parametrize("contact_time", [0.01, 0.001])
@pytest.mark.parametrize("restitution", [0.3, 1])
def test_a_derived_contact_lasts_contact_time(contact_time, restitution):
    world, _ = on_floor(SpringContactSystem(contact_time=contact_time), gravity=(0, 0))
    ball_at(world, (0, 20), (0, -100), Restitution(restitution))
    events = world.step(1)
    assert events.separations[0].time - events.hits[0].time == pytest.approx(contact_time, rel=1e-4)


def test_neither_frames_nor_a_stiff_contact_far_away_change_a_bodys_steps():
    def run(dt, stiff):
        world, ball = reference()
        if stiff:
            ball_at(world, (100, 0.01), (0, 0), ContactSpring(1e9, 10), radius=R)
        play(world, 1, dt=dt)
        return motion(ball)

    assert run(1, False) == run(1 / 256, False) == run(1 / 8, True)


def test_a_crowd_settles_on_its_springs():
    world = World(SpringContactSystem(), gravity=(0, -G))
    world.spawn(Chain([(0, 500), (0, 0), (170, 0), (170, 500)]))
    balls = [ball_at(world, (11 + 21 * (n % 8) + n % 3 / 4, 11 + 21 * (n // 8))) for n in range(40)]
    world.step(4)
    assert np.abs(np.array(motion(*balls))[:, 2:]).max() < 0.1
    carried = sum(-contact.force * contact.normal[1] for contact in world.contacts() if Chain in contact.b)
    assert carried == pytest.approx(40 * G, rel=1e-3)


def test_speeds_that_fade_away_in_contact_end_at_zero_instead_of_stalling():
    world = World(SpringContactSystem())
    balls = [ball_at(world, (20.05 * n, 0), (3 * (n == 0), 0), Drag(dry=50)) for n in range(3)]
    balls.append(ball_at(world, (10, 18), (0, 0), Drag(dry=50)))
    world.step(4)
    assert [ball[Velocity] for ball in balls] == [Velocity(0, 0)] * 4


def test_a_dynamic_sensor_passes_through_the_underside_of_a_deeply_sunk_ball():
    world, _ = on_floor(SpringContactSystem())
    ball = ball_at(world, (0, 10), (0, 0), Mass(1), ContactSpring(G / 9, 20))
    play(world, 2)
    assert ball[Position].y == near(1, 0.01)
    sensor = world.spawn(Position(-30, -2), Velocity(60, 0), Box(2, 2), Sensor(), GravityScale(0))
    events = world.step(1)
    assert [{each.a, each.b} for each in (*events.entries, *events.exits) if ball in (each.a, each.b)] == [
        {ball, sensor}
    ] * 2


HULLS = [Box(30, 30), Box(45, 4), Capsule((-15, 0), (15, 0), 7), Polygon([(18, 0), (-9, 15), (-9, -15)])]


@pytest.mark.parametrize("seed", range(8))
def test_elastic_hulls_that_tumble_among_each_other_keep_their_energy(seed):
    random, world = np.random.default_rng(seed), World(SpringContactSystem())
    world.spawn(Chain([(0, 0), (200, 0), (200, 200), (0, 200)], loop=True), Restitution(1))
    hulls = [
        world.spawn(
            Position(50 + 100 * (n % 2), 50 + 100 * (n // 2)),
            Velocity(*random.normal(0, 200, 2)),
            Spin(random.uniform(-9, 9)),
            Restitution(1),
            shape,
        )
        for n, shape in enumerate(HULLS)
    ]
    start, hits = kinetic_energy(hulls), len(world.step(5).hits)
    while world.contacts():
        world.step(0.001)
    # The integrator takes 1e-5 of a ball's energy at each bounce.
    assert hits > 20 and kinetic_energy(hulls) == pytest.approx(start, rel=2e-5 * hits)
