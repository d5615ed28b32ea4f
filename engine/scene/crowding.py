"""The limit on pairs of shapes near each other, which every system enforces before it finds room for them."""

# With its rows in a solver and its spring, a pair takes over 1,000 bytes.
MAX_NEAR_PAIRS = 1_000_000
# A heap that is settling has about eight for each ball. So that one of any size runs, it may have this many.
PAIRS_PER_BODY = 16
# Growing takes a millisecond however small the tables are, so below this many pairs they grow faster.
_FEW_PAIRS = 2000


def most_pairs(bodies: int) -> int:
    """The limit for the pairs among so many bodies."""
    return max(MAX_NEAR_PAIRS, PAIRS_PER_BODY * bodies)


def room_for_pairs(pairs: int, bodies: int, limit: int) -> int:
    """What a table that is too small for some pairs grows to.

    Rows take no memory until they are written, but to copy them takes time. So it soon jumps to what a heap
    of some bodies needs. The old tables are held while the new are made, so the last growth, to the limit,
    starts from a small share of that.
    """
    if 32 * pairs >= limit:
        return limit + 1
    roomy, heap = (4 if pairs < _FEW_PAIRS else 2) * pairs, min(PAIRS_PER_BODY // 2 * bodies, limit // 24)
    return max(roomy, heap) if 256 * pairs >= heap else roomy


def too_many_pairs(limit: int) -> RuntimeError:
    return RuntimeError(
        f"over {limit} pairs of shapes are near each other: are many on one spot? "
        "Despawn some or move them apart, and the world can go on."
    )
