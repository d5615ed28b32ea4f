"""Each lane gives the bits that numpy gives for a lone float."""

from support.checkout import KERNELS

LANES = """
from carom.engine.core.lanes import (
    Indices, Lanes, add_to, bits_of, copy_lane, gather, lane_of, larger, load, scatter, smaller,
    square_root, store, where
)


class Point(Record):
    x: float
    y: float
    z: float
    padding: float


class Block(Record):
    at: Indices
    gain: Lanes


@kernel
def mix(points: Table[Point], blocks: Table[Block]) -> int:
    block = blocks[0]
    x, y, z = gather(points, block.at)
    first, second = x * block.gain + y / z - 0.1, larger(-x, y) + smaller(square_root(abs(z)), 0.5)
    scatter(points, block.at, first, second, where((x > y) | (z <= -1.0), x, 3.0))
    copy_lane(lane_of(blocks[1], 0), lane_of(block, 2))
    lane_of(blocks[1], 3).gain = lane_of(block, 1).gain
    return bits_of((x < y) & (z >= 0.0))


@kernel
def spread(points: Table[Point], blocks: Table[Block], sums: Table[float]) -> None:
    store(points[1], 1.0 / load(points[0]) + load(sums))
    store(points[2], 7.0)
    add_to(sums, blocks[0].at, blocks[0].gain)
"""

CHECK = """
import numpy as np
for seed in range(50):
    random, points, blocks = np.random.default_rng(seed), table(Point, 12), table(Block, 2)
    for name in "xyz":
        points[name] = random.normal(size=12)
    at, gain = blocks["at"][0], blocks["gain"][0] = random.permutation(12)[:8], random.normal(size=8)
    x, y, z = (points[name][at] for name in "xyz")
    right = points.copy()
    right["x"][at] = x * gain + y / z - 0.1
    right["y"][at] = np.maximum(-x, y) + np.minimum(np.sqrt(abs(z)), 0.5)
    right["z"][at] = np.where((x > y) | (z <= -1), x, 3)
    assert mix(points, blocks) == ((x < y) & (z >= 0)) @ 2 ** np.arange(8)
    assert all((points[name] == right[name]).all() for name in "xyz")
    assert [*blocks["gain"][1], blocks["at"][1, 0]] == [gain[2], 0, 0, gain[1], 0, 0, 0, 0, at[2]]
    sums, first = random.normal(size=12), np.array(points[0].tolist()[:3] + (2.0,))
    points["padding"][0], right = 2, sums + np.bincount(at, gain, 12)
    row = 1 / first + sums[:4]
    spread(points, blocks, sums)
    assert (sums == right).all() and points[1:3].tolist() == [tuple(row), (7, 7, 7, 7)]
print(seed)
"""


def test_lanes_agree_with_numpy(checkout):
    checkout.edit("engine/sample.py", KERNELS, KERNELS + LANES)
    for bits in ("128", "256", "512"):
        assert checkout.output_of(CHECK, CAROM_VECTOR_BITS=bits).strip() == "49"
