"""The worked examples do what they claim, and are the guide's."""

import math
from pathlib import Path

import numpy as np
import pytest
from scipy.special import beta

import carom
from carom import Circle, ExactSystem, Mass, Position, Velocity, World
from carom.demos.examples.hertz import SOFT, Elastic, hertz
from carom.demos.examples.orbits import Attractor, attraction
from carom.demos.playback import Playback
from carom.demos.scenes import SCENES, bounce
from support import near

ROOT = Path(carom.__file__).parents[1]


def played(name, seconds):
    playback = Playback(SCENES[name])
    playback.advance(seconds)
    return playback.tracks


@pytest.mark.parametrize("name", ["orbits", "verlet", "hertz", "floor"])
def test_each_is_short_and_stands_in_the_guide_as_it_is(name):
    source = (ROOT / "demos" / "examples" / f"{name}.py").read_text(encoding="utf-8")
    assert len(source.splitlines()) <= 30
    code = source.partition('"""\n\n')[2]
    assert f"```python\n{code}```" in (ROOT / "docs" / "writing-systems.md").read_text(encoding="utf-8")


def test_an_orbit_closes_after_keplers_period_with_an_error_of_second_order():
    def miss(steps):
        world = World(ExactSystem())
        world.add_system(attraction)
        star = world.spawn(Position(0, 0), Velocity(0, -0.2), Mass(3), Attractor(3))
        planet = world.spawn(Position(2, 0), Velocity(0, 0.6), Mass(1), Attractor(1))
        axis = 1 / (2 / 2 - 0.8**2 / 4)  # From v^2 = M (2 / r - 1 / a).
        for _ in range(steps):
            world.step(math.tau * math.sqrt(axis**3 / 4) / steps)
        return math.dist(planet[Position], (1.5 + 0.5, 0)) + math.dist(star[Position], (0, 0))

    coarse, fine = miss(400), miss(800)
    assert fine < 0.01
    assert coarse / fine == near(4, 0.2)


def test_the_orbits_demo_keeps_its_energy_and_its_moon():
    (track,) = played("orbits", 5)
    _, planet, moon, _ = track.lane.world.query(Attractor)
    assert track.energy == near(1, 1e-4)
    assert math.dist(planet[Position], moon[Position]) < 0.6
    assert Attractor in track.throw((-6, 0), (0, 3))


def test_a_hertz_contact_of_unlike_balls_lasts_as_long_and_goes_as_deep_as_theory_says():
    world, dt = World(ExactSystem()), 1e-3
    world.add_system(hertz)
    a = world.spawn(Position(0, 0), Velocity(2, 0), Circle(0.2), Mass(1), Elastic(600), SOFT)
    b = world.spawn(Position(0.81, 0), Velocity(0, 0), Circle(0.6), Mass(3), Elastic(1200), SOFT)
    depths = []
    for _ in range(350):
        assert not world.step(dt).hits
        depths.append(0.8 - (b[Position].x - a[Position].x))
    deepest = (5 / 4 * 0.75 * 2**2 / (4 / 3 * 400 * math.sqrt(0.15))) ** 0.4
    assert max(depths) == pytest.approx(deepest, rel=1e-4)
    assert np.count_nonzero(np.array(depths) > 0) * dt == near(0.8 * beta(0.4, 0.5) * deepest / 2, dt)
    assert (a[Velocity].x, b[Velocity].x) == near((-1, 1), 1e-4)


def test_the_hertz_demo_reaches_the_depths_that_it_states():
    for track in played("hertz", 0.9):
        assert 2 * (0.5 + track.samples["x"].max()) == pytest.approx(track.lane.deepest, rel=2e-3)
        assert track.energy == near(1, 1e-3)


def test_in_the_verlet_demo_half_the_step_halves_eulers_error_and_quarters_verlets():
    errors = [track.worst_error for track in played("verlet", 3)]
    assert (errors[0] / errors[1], errors[2] / errors[3]) == pytest.approx((2, 4), rel=0.1)


def test_only_the_floor_that_does_not_step_back_lets_the_ball_stick_below_it():
    steps_back, sticky, _ = played("floor", 7)
    assert steps_back.samples["y"].min() >= bounce.RADIUS
    assert steps_back.samples["y"][-1] == near(bounce.RADIUS, 0.01)
    assert sticky.samples["y"][-120:].max() < 0
