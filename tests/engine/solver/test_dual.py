"""The dual solve, run as plain Python, against scipy's bounded least squares."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import lsq_linear

from carom.engine.core.records import table
from carom.engine.solver.dual import NEAR, solve_dual
from carom.engine.solver.rows import Equation, Row, SolverBody

LINKS = 6
ROWS = 3 * LINKS

pytestmark = pytest.mark.usefixtures("lanes_in_python")


def records(kind, count):
    return table(kind, count).view(np.recarray)


def random_tree(seed):
    """Bodies that each hang on an earlier one, by two rigid rows and a soft one with bounds."""
    random, members, rows = np.random.default_rng(seed), records(SolverBody, LINKS + 1), records(Row, ROWS)
    members.vx[1:], members.vy[1:], members.spin[1:] = random.normal(size=(3, LINKS))
    members.inverse_mass[1:], members.inverse_moment[1:] = 10 ** random.uniform(-1, 1, (2, LINKS))
    links = np.arange(1, LINKS + 1)
    rows.a, rows.b = np.repeat([links, random.integers(links)], 3, axis=1)
    rows.of_a.x[0::3] = rows.of_a.y[1::3] = 1
    rows.of_b = rows.of_a
    rows.of_a.angle, rows.of_b.angle, rows.target = random.normal(size=(3, ROWS))
    rows.least, rows.most = -np.inf, np.inf
    rows.least[2::3], rows.most[2::3], rows.softness[2::3] = -0.5, 0.5, 0.3
    extent = SimpleNamespace(size=LINKS + 1, count=ROWS, factorised=False, work=0)
    equations, factor = records(Equation, NEAR + ROWS + 1), np.zeros(ROWS**2)
    return SimpleNamespace(extent=extent, members=members, rows=rows, equations=equations, factor=factor)


def velocities(island):
    return np.column_stack([island.members.vx, island.members.vy, island.members.spin]).ravel()


@pytest.mark.parametrize("seed", range(10))
def test_the_impulses_of_a_tree_are_those_of_least_energy(seed):
    island = random_tree(seed)
    members, rows, jacobian = island.members, island.rows, np.zeros((ROWS, LINKS + 1, 3))
    jacobian[range(ROWS), rows.a] = np.column_stack([rows.of_a.x, rows.of_a.y, rows.of_a.angle])
    jacobian[range(ROWS), rows.b] = -np.column_stack([rows.of_b.x, rows.of_b.y, rows.of_b.angle])
    jacobian, start = jacobian.reshape(ROWS, -1), velocities(island)
    inverse = np.column_stack([members.inverse_mass, members.inverse_mass, members.inverse_moment]).ravel()
    lower = np.linalg.cholesky(jacobian * inverse @ jacobian.T + np.diag(rows.softness))
    wanted = np.linalg.solve(lower, rows.target - jacobian @ start)
    right = lsq_linear(lower.T, wanted, (rows.least, rows.most), method="bvls").x
    assert (abs(right[2::3]) == 0.5).any()

    assert solve_dual(island)
    assert rows.impulse == pytest.approx(right, abs=1e-9)
    assert velocities(island) == pytest.approx(start + inverse * (right @ jacobian), abs=1e-9)


def test_it_gives_up_on_a_redundant_row_and_changes_nothing():
    island = random_tree(0)
    island.rows[1], start = island.rows[0], velocities(island)
    assert not solve_dual(island)
    assert (velocities(island) == start).all() and not island.rows.impulse.any()
