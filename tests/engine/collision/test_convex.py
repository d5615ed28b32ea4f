import numpy as np
import pytest
from matplotlib.path import Path

from carom.components.outline import signed_area, turn
from carom.engine.collision.convex import MAX_CORNERS, convex_parts

COMB = [
    (0, 0),
    (3, 0),
    (5, 0),
    (5, 3),
    (4, 3),
    (4, 1),
    (3, 1),
    (3, 3),
    (2, 3),
    (2, 1),
    (1, 1),
    (1, 3),
    (0, 3),
    (0, 0),
]


def star(seed):
    random = np.random.default_rng(seed)
    count = random.integers(4, 60)
    angles = (np.arange(count) + random.uniform(0, 0.9, count)) * 2 * np.pi / count
    radii = random.uniform(1, 5, count) if seed % 4 else 5
    points = list(zip(radii * np.cos(angles), radii * np.sin(angles), strict=True))
    return points[:: 1 if seed % 2 else -1]


@pytest.mark.parametrize("outline", [COMB, *map(star, range(24))])
def test_the_parts_are_convex_and_cover_the_outline_once(outline):
    parts = convex_parts(outline)
    for part in parts:
        assert 3 <= len(part) <= MAX_CORNERS
        assert all(turn(part[i - 2], part[i - 1], part[i]) > 0 for i in range(len(part)))
    assert sum(map(signed_area, parts)) == pytest.approx(abs(signed_area(outline)), rel=1e-12)
    probes = np.random.default_rng(0).uniform(-5, 5, (2000, 2))
    covers = sum(Path(part).contains_points(probes).astype(int) for part in parts)
    assert covers.tolist() == Path(outline).contains_points(probes).tolist()
