"""Springs and restitution, against a contact integrated by scipy."""

import math

import pytest
from scipy.integrate import solve_ivp

from carom import ballistics

pytestmark = pytest.mark.filterwarnings("error")


def rebound(stiffness, damping, mass, push_only):
    """The speed after a contact that begins at a speed of 1."""

    def force(y):
        return stiffness * y[0] + damping * y[1]

    def release(_, y):
        return force(y) if push_only else y[0]

    release.terminal, release.direction = True, -1
    solved = solve_ivp(
        lambda _, y: [y[1], -force(y) / mass],
        (0, 1),
        [0, 1],
        "DOP853",
        events=release,
        rtol=1e-12,
        atol=1e-16,
    )
    return -solved.y_events[0][0][1]


@pytest.mark.parametrize(
    ("damping", "push_only"),
    [(0, False), (5, False), (60, False), (5, True), (60, True), (math.sqrt(4000), True), (400, True)],
)
def test_both_conversions_agree_with_an_integrated_contact(damping, push_only):
    restitution, settings = (
        min(rebound(5000, damping, 0.2, push_only), 1),
        {"mass": 0.2, "push_only": push_only},
    )
    assert ballistics.spring_restitution(5000, damping, **settings) == pytest.approx(restitution, abs=1e-10)
    assert ballistics.spring_damping(5000, restitution, **settings) == pytest.approx(
        damping, rel=1e-8, abs=1e-8
    )


@pytest.mark.parametrize("push_only", [False, True])
def test_the_conversions_undo_each_other(push_only):
    wanted = [1e-35, 1e-9, 0.01, math.exp(-2), 0.5, 1 - 1e-9, 1]
    damping = ballistics.spring_damping(300, wanted, mass=4, push_only=push_only)
    found = ballistics.spring_restitution(300, damping, mass=4, push_only=push_only)
    assert found == pytest.approx(wanted, rel=1e-10, abs=0)


def test_a_dead_contact():
    assert ballistics.spring_damping(100, 0) == 20
    assert ballistics.spring_restitution(100, [20, 50]).tolist() == [0, 0]
    assert ballistics.spring_damping(100, 0, push_only=True) == math.inf
