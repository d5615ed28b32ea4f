"""Where a free body goes, against mpmath and scipy."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from carom import ballistics
from tests.engine.ballistics.oracle import DRAG_RATES, exact, moved, mp, pair, random_air, random_vector

pytestmark = pytest.mark.filterwarnings("error")

FLOOR = (0, 0), (0, 1)


@pytest.mark.parametrize("k", DRAG_RATES)
def test_position_and_its_derivatives_agree_with_mpmath(k):
    rng = np.random.default_rng(1)
    for _ in range(20):
        air, start, launch = random_air(rng, k), random_vector(rng, 1, 100), random_vector(rng, 1, 1000)
        t = 10 ** rng.uniform(-4, 1.5)
        place, speed, acceleration = mp.diffs(lambda t, v=launch, air=air: moved(v, t, **air), t, 2)
        pull = math.hypot(*air["gravity"]) + k * math.hypot(*air["wind"])
        fastest = math.hypot(*launch) + pull * min(t, 1 / k if k else t)
        assert ballistics.position_at(start, launch, t, **air) == pytest.approx(
            pair(exact(start) + place), rel=0, abs=1e-14 * (math.hypot(*start) + fastest * t)
        )
        assert ballistics.velocity_at(launch, t, **air) == pytest.approx(pair(speed), abs=1e-14 * fastest)
        assert ballistics.acceleration_at(launch, t, **air) == pytest.approx(
            pair(acceleration), abs=1e-14 * (pull + k * fastest)
        )


def test_the_arc_solves_the_equation_of_motion():
    gravity, wind, k, times = np.array([2.0, -9.0]), np.array([-4.0, 1.0]), 0.8, np.linspace(0, 5, 11)
    solved = solve_ivp(
        lambda _, y: [*y[2:], *(gravity - k * (y[2:] - wind))],
        (0, 5),
        [1, 2, 30, 40],
        method="DOP853",
        t_eval=times,
        rtol=1e-13,
        atol=1e-13,
    ).y.T
    air = {"gravity": gravity, "drag_rate": k, "wind": wind}
    assert ballistics.position_at((1, 2), (30, 40), times, **air) == pytest.approx(solved[:, :2], abs=1e-10)
    assert ballistics.velocity_at((30, 40), times, **air) == pytest.approx(solved[:, 2:], abs=1e-10)


def test_terminal_velocity_is_the_wind_plus_gravity_over_the_drag_rate():
    assert ballistics.terminal_velocity(gravity=(3, -10), drag_rate=0.5, wind=(1, 2)) == (7, -18)
    assert ballistics.terminal_velocity(gravity=(0, -10)) == (0, -math.inf)
    found = ballistics.terminal_velocity(gravity=(0, 10), drag_rate=[0, 2], wind=(1, 0))
    assert found.tolist() == [[1, math.inf], [1, 5]]


@pytest.mark.parametrize("k", DRAG_RATES)
def test_at_the_apex_the_body_stops_rising(k):
    rng = np.random.default_rng(2)
    for _ in range(10):
        air = random_air(rng, k)
        down = exact(air["gravity"]) / abs(exact(air["gravity"]))
        air["wind"] = tuple(pair(down * mp.mpc(rng.uniform(0, 5), rng.uniform(-50, 50))))
        launch = tuple(pair(down * mp.mpc(-rng.uniform(10, 500), rng.uniform(-500, 500))))
        seconds, point = ballistics.apex((0, 0), launch, **air)
        fall = [
            (mp.diff(lambda t, v=launch, air=air: moved(v, t, **air), seconds * share) / down).real
            for share in (1 - 1e-12, 1 + 1e-12)
        ]
        assert fall[0] < 0 < fall[1]
        assert math.dist(point, pair(moved(launch, seconds, **air))) < 1e-14 * math.hypot(*point)


def test_the_apex_of_bodies_that_never_rise_or_never_stop():
    assert ballistics.apex((1, 2), (3, 20), gravity=(0, -10)) == (2, (7, 22))
    assert ballistics.apex((1, 2), (3, -4), gravity=(0, -10)) == (0, (1, 2))
    assert ballistics.apex((1, 2), (3, 4), gravity=(0, 0)) == (0, (1, 2))
    seconds, point = ballistics.apex((1, 2), (3, -4), gravity=(0, -10), drag_rate=1, wind=(0, 11))
    assert seconds == math.inf
    assert np.isnan(point).all()


def lambert_impact(gap, rate, pull, k):
    """The falling root of `gap + drift t + excess (1 - exp(-k t))`, from either branch of W."""
    gap, rate, pull, k = map(mp.mpf, (gap, rate, pull, k))
    if k == 0:
        square = rate * rate - 2 * pull * gap
        roots = [(-rate - mp.sqrt(square)) / pull] if square >= 0 else []
    else:
        drift = pull / k
        excess = (rate - drift) / k
        shift = k * (gap + excess) / drift
        argument = k * excess / drift * mp.exp(shift)
        branches = [] if argument < -1 / mp.e else [0, -1] if argument < 0 else [0]
        roots = [(mp.lambertw(argument, branch).real - shift) / k for branch in branches]
        roots = [t for t in roots if drift + k * excess * mp.exp(-k * t) < 0]
    return float(min((t for t in roots if t > 0), default=math.inf))


@pytest.mark.parametrize("k", DRAG_RATES)
def test_time_to_impact_agrees_with_lambert_w(k):
    rng = np.random.default_rng(3)
    cases = rng.choice([-1, 1], (150, 3)) * 10 ** rng.uniform(-2, 3, (150, 3))
    expected = [lambert_impact(*case, k) for case in cases.tolist()]
    gap, rate, pull = (np.outer(column, (0, 1)) for column in cases.T)
    found = ballistics.time_to_impact(gap, rate, *FLOOR, gravity=pull, drag_rate=k)
    assert found == pytest.approx(expected, rel=1e-12, abs=0)
    assert 20 < np.isfinite(expected).sum() < 130


@pytest.mark.parametrize("k", DRAG_RATES)
@pytest.mark.parametrize("margin", [1e-4, 1e-8, 1e-12])
def test_a_ceiling_at_the_branch_point(k, margin):
    air = {"gravity": (0, -10), "drag_rate": k, "wind": (0, 0)}
    top = float(moved((0, 30), mp.log1p(3 * mp.mpf(k)) / k if k else 3, **air).imag)
    low, high = top * (1 - margin), top * (1 + margin)
    # Near a double root, rounding of 1e-16 in the height moves the time by that over the root of the margin.
    close = {"rel": 1e-14 / math.sqrt(margin) * (1 + k) ** 0.5, "abs": 0}
    up = ballistics.time_to_impact((0, 0), (0, 30), (0, low), (0, -1), **air)
    down = ballistics.time_to_impact((0, 0), (0, 30), (0, low), (0, 1), **air)
    assert up == pytest.approx(lambert_impact(low, -30, 10, k), **close)
    assert down == pytest.approx(lambert_impact(-low, 30, -10, k), **close)
    assert up < down
    for normal in (0, 1), (0, -1):
        assert ballistics.time_to_impact((0, 0), (0, 30), (0, high), normal, **air) == math.inf


def test_a_ball_meets_a_slope_one_radius_away():
    air = {"gravity": (1, -10), "drag_rate": 0.3, "wind": (-4, 1)}
    seconds = ballistics.time_to_impact((0, 20), (5, 8), (2, 1), (-6, 8), radius=0.5, **air)
    centre = pair(moved((5, 8), seconds, **air)) + np.array([0, 20])
    assert (centre - (2, 1)) @ (-0.6, 0.8) == pytest.approx(0.5, abs=1e-13)


def test_a_start_on_the_line_is_an_impact_only_when_closing():
    assert ballistics.time_to_impact((0, 0), (3, 20), *FLOOR, gravity=(0, -10)) == 4
    assert ballistics.time_to_impact((0, 0), (3, -1), *FLOOR, gravity=(0, -10)) == 0
    assert ballistics.time_to_impact((0, 0), (3, 0), *FLOOR, gravity=(0, -10)) == 0
    assert ballistics.time_to_impact((0, 0), (3, 0), *FLOOR, gravity=(0, 0)) == math.inf
    assert ballistics.time_to_impact((0, 0.3), (0, -1), (0, 0.1), (0, 1), radius=0.2, gravity=(0, 0)) == 0


def test_drag_alone_stops_a_body_short_of_a_far_line():
    # It goes speed / k = 5 in all, and half of that by ln(2) / k.
    found = ballistics.time_to_impact([(0, 2.5), (0, 5.001)], (0, -10), *FLOOR, gravity=(0, 0), drag_rate=2)
    assert found == pytest.approx([math.log(2) / 2, math.inf], rel=1e-15)
