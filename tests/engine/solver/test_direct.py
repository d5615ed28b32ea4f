"""The direct solve, run as plain Python on random islands, against numpy, scipy and the laws of contact."""

from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import nnls

from carom.engine.solver import direct
from carom.engine.solver.elimination import lay_out
from carom.engine.solver.factorisation import factorise, substitute
from carom.engine.solver.rows import BILATERAL, JOINT, Entry, Extent, Node, Row, SolverBody, Trial, coupling

pytestmark = pytest.mark.usefixtures("lanes_in_python")

BODIES, CONTACTS = 4, 6


def blank(dtype):
    if dtype.names is None:
        return dtype.type(0) if dtype.kind == "f" else 0
    return SimpleNamespace(**{name: blank(dtype[name]) for name in dtype.names})


def twist(values):
    return SimpleNamespace(**dict(zip(("x", "y", "angle"), values, strict=True)))


def random_island(seed, friction, decades=1):
    """Contacts of one or two points. Each has some room, so all are met at rest, and none contradict."""
    random, kinds = np.random.default_rng(seed), {"members": SolverBody, "nodes": Node}
    island = SimpleNamespace(extent=blank(Extent.dtype), rows=[], order=[0] * BODIES, neighbours=[0] * 200)
    vars(island).update({name: [blank(kinds[name].dtype) for _ in range(BODIES + 1)] for name in kinds})
    for member in island.members[1:]:
        member.vx, member.vy, member.spin = random.normal(size=3)
        member.inverse_mass = member.inverse_moment = 10 ** random.uniform(-decades, 0)
    for b, a in random.permutation(list(combinations(range(BODIES + 1), 2)))[:CONTACTS]:
        angle, first = random.uniform(0, 2 * np.pi), len(island.rows)
        for _ in range(random.integers(1, 3)):
            add_row(island, a, b, angle, random.normal(size=2), most=np.inf, target=-0.1 * random.random())
        leaders = {"leader": first, "last_leader": len(island.rows) - 1}
        if friction:
            add_row(island, a, b, angle + np.pi / 2, random.normal(size=2), friction=friction, **leaders)
    island.linkages = [0] * (BODIES + 1)
    island.trials = [blank(Trial.dtype) for _ in island.rows]
    island.entries = [blank(Entry.dtype) for _ in range(BODIES * BODIES)]
    island.extent.size, island.extent.count = BODIES + 1, len(island.rows)
    return island


def add_row(island, a, b, angle, arms, **fields):
    row = blank(Row.dtype)
    row.a, row.b = a, b
    row.of_a, row.of_b = (twist((np.cos(angle), np.sin(angle), arm)) for arm in arms)
    vars(row).update(fields, mass=1 / coupling(island, row, row), priority=1.0)
    island.rows.append(row)


def column(records, *names):
    return np.array([getattr(record, name) for record in records for name in names])


def matrices(island):
    """The Jacobian, the inverse masses and the velocities, without the ground."""
    jacobian, bodies = np.zeros((len(island.rows), BODIES + 1, 3)), island.members[1:]
    for i, row in enumerate(island.rows):
        jacobian[i, row.a] = column([row.of_a], "x", "y", "angle")
        jacobian[i, row.b] = -column([row.of_b], "x", "y", "angle")
    inverse = column(bodies, "inverse_mass", "inverse_mass", "inverse_moment")
    return jacobian[:, 1:].reshape(len(island.rows), -1), inverse, column(bodies, "vx", "vy", "spin")


def nearest_allowed(island):
    """The velocities without friction, by least distance programming as Lawson and Hanson reduce it."""
    jacobian, inverse, start = matrices(island)
    matrix = np.vstack([(jacobian * np.sqrt(inverse)).T, column(island.rows, "target") - jacobian @ start])
    unit = np.eye(len(matrix))[-1]
    residual = matrix @ nnls(matrix, unit)[0] - unit
    return start - np.sqrt(inverse) * residual[:-1] / residual[-1]


@pytest.fixture(params=["as it comes", "by the search alone"])
def accuracy(request, monkeypatch):
    """A search is not refined by updates, so its dampers give by a millionth, and more under leverage."""
    if request.param == "as it comes":
        return 1e-7
    monkeypatch.setattr(direct, "settle", lambda *_: False)
    return 1e-4


@pytest.mark.parametrize("slips", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_factor_solves_the_matrix(seed, slips):
    island, random = random_island(seed, 0.5), np.random.default_rng(seed)
    jacobian, inverse, impulses = matrices(island)
    slopes = np.diag(random.uniform(1, 100, len(island.rows)))
    for i, (row, trial) in enumerate(zip(island.rows, island.trials, strict=True)):
        trial.slope, trial.slip = slopes[i, i], random.normal() * row.friction * slips
        slopes[i] += trial.slip * slopes[row.leader : row.last_leader + 1].sum(axis=0)
    for node, mass, step in zip(
        island.nodes[1:], 1 / inverse.reshape(-1, 3), impulses.reshape(-1, 3), strict=True
    ):
        node.mass, node.step = twist(mass), twist(step)
    assert lay_out(island)
    factorise(island)
    substitute(island)
    right = np.linalg.solve(np.diag(1 / inverse) + jacobian.T @ slopes @ jacobian, impulses)
    assert column([node.step for node in island.nodes[1:]], "x", "y", "angle") == pytest.approx(right)
    assert bool(island.extent.across) == slips


@pytest.mark.parametrize("decades", [1, 4])
@pytest.mark.parametrize("seed", range(6))
def test_without_friction_the_velocities_are_the_nearest_that_are_allowed(seed, decades, accuracy):
    island = random_island(seed, 0.0, decades)
    right = nearest_allowed(island)
    direct.solve(island)
    assert matrices(island)[2] == pytest.approx(right, abs=accuracy)


@pytest.mark.parametrize("seed", range(4))
def test_a_guess_that_fails_leaves_no_trace_in_a_loop_of_joints(seed, monkeypatch):
    island = random_island(seed, 0.0)
    for owner, (angle, arms) in enumerate([(0, np.ones(2)), (np.pi, -np.ones(2))]):  # Each undoes the other.
        add_row(
            island, 2, 1, angle, arms, kind=BILATERAL, role=JOINT, owner=owner, least=-np.inf, most=np.inf
        )
        island.trials.append(blank(Trial.dtype))
    island.extent.count, right = len(island.rows), nearest_allowed(island)

    def fail(island, _):
        for row in island.rows:
            row.speed += 1
        return False

    monkeypatch.setattr(direct, "settle", fail)
    direct.solve(island)
    assert matrices(island)[2] == pytest.approx(right, abs=1e-4)


@pytest.mark.parametrize("friction", [0.3, 1.0])
@pytest.mark.parametrize("seed", range(10))
def test_with_friction_each_contact_obeys_signorini_and_coulomb(seed, friction, accuracy):
    island = random_island(seed, friction)
    jacobian, inverse, start = matrices(island)
    direct.solve(island)
    impulses, end = column(island.rows, "impulse"), matrices(island)[2]
    assert end == pytest.approx(start + inverse * (impulses @ jacobian), abs=accuracy)
    for row, spare in zip(island.rows, jacobian @ end - column(island.rows, "target"), strict=True):
        most = row.friction * impulses[row.leader : row.last_leader + 1].sum() if row.friction else np.inf
        projected = np.clip(row.impulse - row.mass * spare, -most if row.friction else 0, most)
        assert row.impulse == pytest.approx(projected, abs=accuracy * row.mass)
