"""`cross_check` against errors that are known in closed form."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    EulerSystem,
    ExactSystem,
    Force,
    Friction,
    Mass,
    Polygon,
    Position,
    PymunkSystem,
    Restitution,
    Spin,
    Velocity,
    World,
)
from carom.testing import Parting, cross_check
from support import G, Still, ball_at, motion, near, on_floor

H = 1 / 240


def test_it_finds_eulers_error_and_who_parts_first_and_leaves_the_world_alone():
    # Euler is ahead by g t h / 2. That passes a tenth of a radius of 3 after 0.144 s, in the 9th frame.
    world = World(Still(), gravity=(0, -G))
    world.step(5)
    large, small = ball_at(world, (0, 0)), ball_at(world, (100, 0), radius=3)
    comparison = cross_check(world, [ExactSystem(), EulerSystem(), ExactSystem()], 1.0)
    exact, euler, again = comparison.runs
    assert comparison.times == near(5 + np.arange(61) / 60, 1e-12)
    assert euler.position_errors == near(G * (comparison.times - 5) * H / 2, 1e-9)
    assert euler.position_error == near(G * H / 2, 1e-9)
    assert euler.parting == Parting(near(5 + 9 / 60, 1e-12), small)
    # It has fallen further than its speed accounts for, by h / t of the whole fall.
    assert (exact.energy_drift, euler.energy_drift) == near((0, -H), 1e-12)
    assert (again.name, again.position_error, again.parting) == ("ExactSystem 2", 0, None)
    assert comparison["EulerSystem"] is comparison[1] is euler
    assert euler.cost > 0
    assert (world.time, motion(large, small)) == (5, [(0, 0, 0, 0), (100, 0, 0, 0)])
    assert cross_check(world, [ExactSystem(), EulerSystem()], 1.0, tolerance=1.05)[1].parting.time == near(
        5 + 31 / 60, 1e-12
    )


def test_impacts_are_matched_pair_by_pair_and_a_bounce_costs_its_share_of_the_energy():
    world, _ = on_floor(ExactSystem())
    ball_at(world, (0, 135), (0, 0), Restitution(0.5))
    exact, euler, still = cross_check(world, [ExactSystem(), EulerSystem(), Still()], 1.105).runs
    assert exact.hit_times == near([0.5, 1.0], 1e-12)
    assert exact.energy_drift == near(-15 / 16, 1e-9)
    assert euler.hit_time_error == near(H / 2, H / 10)  # It flies as if it had started half a step early.
    assert (len(still.hit_times), still.hit_time_error) == (0, math.inf)


def test_the_energy_counts_spin_steady_forces_and_centres_of_mass():
    world, _ = on_floor(ExactSystem())
    world.spawn(
        Position(0, 200), Polygon([(20, 0), (80, 0), (20, 30)]), Spin(5), Restitution(1), Force(300, 0)
    )
    world.spawn(Position(-500, 100), Box(60, 10), Spin(-3), Mass(4), Restitution(1))
    (run,) = cross_check(world, [ExactSystem()], 0.7).runs
    assert len(run.hit_times) >= 2
    assert run.energy_drifts == near(np.zeros(43), 1e-6)


def test_a_function_brings_handlers_and_added_systems_and_a_copy_says_that_it_does_not():
    def build():
        world, floor = on_floor(ExactSystem(), gravity=(0, 0))
        ball = ball_at(world, (0, 135))
        world.add_system(lambda *_: ball.alive and ball.apply_force((0, -G)))
        world.on_hit(ball, floor, lambda hit: ball.despawn())
        return world

    built = cross_check(build, {"a": ExactSystem(), "b": Still()}, 1, tolerance=1e9, energy=lambda w: w.time)
    assert built["a"].hit_times == near([0.5], 1e-9)
    assert built["b"].parting.time == near(0.5, 1.01 / 60)  # Only one of the two still has the ball.
    assert built["b"].energy_drift > 0
    assert "no handlers" not in str(built)
    copied = cross_check(build(), [ExactSystem()], 1)
    assert len(copied[0].hit_times) == 0
    assert "no handlers or added systems" in str(copied)


def test_a_system_that_fails_cannot_pass_for_accurate_and_the_others_carry_on():
    world, _ = on_floor(ExactSystem(), Friction(1, rolling=0.1))
    ball_at(world, (0, 10), (100, 0), Spin(0))
    comparison = cross_check(world, [ExactSystem(), PymunkSystem(), EulerSystem()], 0.5)
    _, pymunk, euler = comparison.runs
    assert (pymunk.position_error, pymunk.parting, type(pymunk.failure)) == (
        math.inf,
        Parting(0, None),
        ValueError,
    )
    assert euler.position_error < 1
    assert "PymunkSystem failed: ValueError: Pymunk cannot model rolling" in str(comparison)
    assert len(comparison.plot().axes) == 3
    with pytest.raises(ValueError, match="rolling"):
        cross_check(world, [PymunkSystem(), ExactSystem()], 0.5)


def test_it_prints_a_table_and_plots_names_as_they_are(tmp_path):
    world, name = World(Still(), gravity=(0, -G)), r"_a $\bad{$ name"
    body = world.spawn(Position(0, 0), Velocity(0, 0))
    calls = []
    comparison = cross_check(
        world, {name: ExactSystem(), "euler": EulerSystem()}, 0.5, progress=lambda *call: calls.append(call)
    )
    assert calls == [(done, 30) for done in range(1, 31)]
    heading, first, second = str(comparison).splitlines()
    assert first.startswith(name)
    assert second[heading.index("Position error") :].startswith("1.04e+00")
    assert second.endswith(f"0.01667 s, entity {body.id}")
    figure = comparison.plot(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [name, "euler"]
    assert figure.axes[0].lines[1].get_ydata()[1:] == near(comparison["euler"].position_errors[1:], 0)


def test_an_empty_world_compares_equal():
    assert cross_check(World(Still()), [ExactSystem(), PymunkSystem()], 0.1)[1].position_error == 0


SHARED = World(Still())


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((SHARED, [], 1), ValueError, "at least one system"),
        ((SHARED, ExactSystem(), 1), TypeError, "list of systems"),
        ((SHARED, [ExactSystem], 1), TypeError, r"write ExactSystem\(\)"),
        ((SHARED, [Still()], -1), ValueError, "seconds"),
        ((SHARED, [Still()], 1e9), ValueError, "at most 1000000 frames"),
        ((None, [Still()], 1), TypeError, "takes a World"),
        ((lambda: SHARED, [Still(), Still()], 1), ValueError, "a new world each time"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        cross_check(*arguments)
