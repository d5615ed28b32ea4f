"""The order of elimination, run as plain Python, against numpy's dense Cholesky factor."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from carom.engine.core.records import table
from carom.engine.solver.elimination import lay_out
from carom.engine.solver.rows import Entry, Node, Row, Trial


def island_of(pairs, room=2000):
    size, rows = np.max(pairs) + 1, table(Row, len(pairs)).view(np.recarray)
    rows.a, rows.b = np.transpose(pairs)
    return SimpleNamespace(
        extent=SimpleNamespace(size=size, count=len(pairs), is_laid_out=False, work=0),
        rows=rows,
        trials=table(Trial, len(pairs)).view(np.recarray),
        nodes=table(Node, size).view(np.recarray),
        entries=table(Entry, 2 * room + 1).view(np.recarray),
        order=np.zeros(size, int),
        neighbours=np.zeros(8 * (room + size), int),
    )


def lattice(side):
    numbers = np.arange(1, side * side + 1).reshape(side, side)
    return [pair for lines in (numbers, numbers.T) for line in lines for pair in pairwise(line)]


@pytest.mark.parametrize("seed", range(5))
def test_the_entries_are_just_those_of_the_factor(seed):
    random = np.random.default_rng(seed)
    pairs = [random.choice(25, 2, replace=False) for _ in range(60)]
    island = island_of(pairs)
    assert lay_out(island)
    size = island.extent.size
    matrix, order = 0.1 * np.eye(size), island.order[: size - 1]
    for a, b in pairs:
        matrix[np.ix_([a, b], [a, b])] += [[1, -1], [-1, 1]]
    factor = np.linalg.cholesky(matrix[np.ix_(order, order)])
    for rank, node in enumerate(island.nodes[order]):
        below = order[rank + 1 :][factor[rank + 1 :, rank] != 0]
        assert island.entries.member[node.first : node.first + node.degree].tolist() == below.tolist()
    is_inner = (island.rows.a > 0) & (island.rows.b > 0)
    for row, entry in zip(island.rows[is_inner], island.trials.entry[is_inner], strict=True):
        earlier, later = sorted((row.a, row.b), key=lambda member: island.nodes[member].rank)
        assert island.entries[entry].member == later
        assert 0 <= entry - island.nodes[earlier].first < island.nodes[earlier].degree


def test_a_tree_gains_no_entry_and_a_lattice_fewer_than_its_band():
    tree = island_of([(n, max(n // 3, 1)) for n in range(2, 60)])
    assert lay_out(tree) and tree.extent.entries == 58
    mesh = island_of(lattice(12))
    assert lay_out(mesh) and mesh.extent.entries < 0.7 * 12**3


def test_it_gives_up_on_a_factor_that_does_not_fit():
    assert not lay_out(island_of(lattice(6), room=60))
