"""Each scene shows what it claims, with no window."""

import ast
import math
import subprocess
import sys
from functools import cache
from pathlib import Path

import mpmath
import numpy as np
import pytest
from scipy.integrate import solve_ivp

import carom
from carom import Circle, ContactSpring, Drag, Position, SpringContactSystem, Velocity
from carom.demos.playback import Playback
from carom.demos.scenes import SCENES, bounce, spring, stairs
from carom.demos.systems import SYSTEMS


@cache
def played(name, system):
    playback = Playback(SCENES[name], system)
    playback.advance(playback.scene.seconds)
    return playback


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("name", ["bounce", "tunnel", "drag", "stairs", "spring"])
def test_under_each_system_each_ball_lands_and_stays_in_its_lane(name, system):
    playback = played(name, system)
    assert playback.is_over
    for track in playback.chosen:
        lane, samples = track.lane, track.samples
        assert type(lane.world.system) is SYSTEMS[system].make
        assert lane.world.time == pytest.approx(playback.scene.seconds)
        assert track.hit_count > 0
        assert track.energy < 1
        assert lane.bounds.left < samples["x"].min() <= samples["x"].max() < lane.bounds.right
        # A soft ball may sink by two radii.
        assert track.height_of(samples["y"]).min() > -1.01 * lane.ball[Circle].radius


def test_the_closed_form_of_bounce_is_the_hops_added_up_one_by_one():
    with mpmath.workdps(40):
        g, e = mpmath.mpf("9.81"), mpmath.mpf("0.8")
        for time in np.linspace(0, 7, 701):
            speed = mpmath.sqrt(2 * g * 2)
            aloft = time + speed / g  # as if it had been thrown up from the floor
            while speed > 1e-20 and aloft > 2 * speed / g:
                aloft, speed = aloft - 2 * speed / g, e * speed
            height = 0.12 + max(speed * aloft - g * aloft**2 / 2, 0)
            assert bounce.true_height(time) == pytest.approx(float(height), abs=1e-13)


def test_bounce_finds_exact_exact_and_measures_the_others():
    euler, exact, soft, pymunk, _ = played("bounce", "exact").tracks
    assert exact.worst_error < 1e-9
    # In free fall Euler is ahead by g t h / 2, and Pymunk behind by as much.
    assert [track.samples["error"][120] for track in (euler, pymunk)] == pytest.approx([9.81 / 960] * 2)
    assert all(1e-4 < track.worst_error < 0.2 for track in (euler, soft, pymunk))


def test_only_unprotected_euler_at_a_low_rate_tunnels():
    tracks = played("tunnel", "exact").tracks
    fell = [(track.lane.label, track.lane.note) for track in tracks if track.samples["y"].min() < -10]
    assert fell == [("Unprotected Euler", "40 fps"), ("Unprotected Euler", "10 fps")]


def test_each_throw_of_drag_follows_its_equation_of_motion():
    for track in played("drag", "exact").tracks:
        drag, wind = track.lane.ball[Drag], track.lane.world.wind

        def slope(_, state, drag=drag, wind=wind):
            u = state[2:] - wind
            return [*state[2:], *((0, -9.81) - (drag.linear + drag.quadratic * np.hypot(*u)) * u)]

        right = solve_ivp(slope, (0, 2), [0, 0.35, 14, 15], rtol=1e-10, atol=1e-10).y[:2, -1]
        assert track.samples[["x", "y"]][480].tolist() == pytest.approx(right, abs=1e-4)


def test_the_ball_bounces_on_every_stair():
    (track,) = played("stairs", "exact").tracks
    levels = [hit.point[1] for hit in track.hits][: stairs.STEPS + 1]
    assert levels == pytest.approx([150 + 48 * step for step in range(9)])


def test_the_grounds_keep_their_damping_ratios_when_tuned():
    playback = Playback(SCENES["spring"])
    playback.tune("stiffness", 20_000)
    playback.tune("damping", 7)
    for _ in range(2):
        springs = [track.lane.world.query(ContactSpring)[0][ContactSpring] for track in playback.tracks]
        assert {spring.stiffness for spring in springs} == {20_000}
        critical = 2 * math.sqrt(0.2 * 20_000)
        assert [s.damping for s in springs] == pytest.approx(
            [7] * 5 + [0.1 * critical, critical, 1.9 * critical]
        )
        playback.reset()


def test_the_first_contact_on_critically_damped_ground_is_its_closed_form():
    times, omega, speed = np.linspace(0.001, 0.05, 20), math.sqrt(5000 / 0.2), math.sqrt(2 * 9.81 * 0.19)
    sag = 9.81 / omega**2
    depths = sag + ((speed - omega * sag) * times - sag) * np.exp(-omega * times)
    assert spring.first_contact(spring.build(SpringContactSystem())[6], times) == pytest.approx(
        -depths, abs=1e-6
    )


def test_swapping_the_system_carries_on_and_leaves_pinned_lanes_alone():
    playback = Playback(SCENES["bounce"])
    for system in SYSTEMS:
        playback.choose(system)
        playback.advance(0.125)
    assert [type(track.lane.world.system) for track in playback.tracks[:4]] == [
        c.make for c in SYSTEMS.values()
    ]
    (track,) = playback.chosen
    assert track.lane.ball[Velocity].y == pytest.approx(-9.81 / 2)
    assert track.lane.ball[Position].y == pytest.approx(2.12 - 9.81 / 8, abs=0.01)
    assert track.energy == pytest.approx(1, abs=0.01)


def test_a_thrown_ball_that_strikes_the_measured_one_ends_the_measurement():
    playback = Playback(SCENES["bounce"])
    track = playback.tracks[1]
    track.throw((-0.5, 2.12), (3, 0))
    playback.advance(0.5)
    assert track.disturbed
    assert math.isnan(track.samples["error"][-1])
    assert track.worst_error < 1e-12


def test_long_play_keeps_few_balls_and_the_latest_samples():
    playback = Playback(SCENES["spring"])
    track = playback.tracks[0]
    balls = [track.throw((0.05, 0.02 + 0.03 * place), (1, 0)) for place in range(14)]
    assert [ball.alive for ball in balls] == [False] * 2 + [True] * 12
    track.advance_to(40)
    assert not any(ball.alive for ball in balls)
    assert len(track.samples) < 40 * 240
    assert track.samples["time"][-1] == pytest.approx(40)
    assert np.diff(track.samples["time"]) == pytest.approx(1 / 240)


def test_scenes_and_the_command_line_import_no_arcade():
    code = "import sys, carom.demos.cli; print({'arcade', 'pyglet', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_demos_use_the_public_api_alone():
    imports = [
        (node.module, alias.name)
        for path in Path(carom.demos.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("carom")
        for alias in node.names
    ]
    assert {module for module, _ in imports if not module.startswith("carom.demos")} <= {
        "carom",
        "carom.arcade",
        "carom.testing",
    }
    assert {name for module, name in imports if module == "carom"} <= set(carom.__all__)
