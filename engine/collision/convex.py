"""Splits a simple outline into convex parts."""

from collections.abc import Sequence

from carom.components.outline import Point, signed_area, turn, without_repeats

MAX_CORNERS = 8
"""Parts are kept this small so that one fits in a record of fixed size."""


def convex_parts(points: Sequence[Point]) -> list[list[Point]]:
    """Counter-clockwise convex parts of at most MAX_CORNERS corners that together cover the outline."""
    ring = without_repeats(points, closed=True)
    if signed_area(ring) < 0:
        ring.reverse()
    ring = _without_flat_corners(ring)
    if len(ring) <= MAX_CORNERS and _is_convex(ring):
        return [ring]
    return [_without_flat_corners(part) for part in _merged(_triangles(ring))]


def _turns(ring: list[Point]) -> list[float]:
    return [turn(ring[i - 1], ring[i], ring[(i + 1) % len(ring)]) for i in range(len(ring))]


def _is_convex(ring: list[Point]) -> bool:
    return min(_turns(ring)) >= 0


def _without_flat_corners(ring: list[Point]) -> list[Point]:
    return [corner for corner, bend in zip(ring, _turns(ring), strict=True) if bend != 0]


def _triangles(ring: list[Point]) -> list[list[Point]]:
    """Ear clipping: cut off, again and again, a convex corner whose triangle holds no other corner."""
    ring = list(ring)
    dents = {corner for corner, bend in zip(ring, _turns(ring), strict=True) if bend <= 0}
    triangles = []
    index = misses = 0
    while len(ring) > 2:
        index %= len(ring)
        a, b, c = ring[index - 1], ring[index], ring[(index + 1) % len(ring)]
        bend = turn(a, b, c)
        is_ear = bend > 0 and not any(
            min(turn(a, b, dent), turn(b, c, dent), turn(c, a, dent)) >= 0 for dent in dents - {a, b, c}
        )
        # Every simple outline has an ear, but rounding can hide the last ones among flat corners.
        if not is_ear and misses > len(ring):
            flattest = min(zip(map(abs, _turns(ring)), ring, strict=True))[1]
            ring.remove(flattest)
            dents.discard(flattest)
            misses = 0
        elif is_ear:
            triangles.append([a, b, c])
            dents.discard(ring.pop(index))
            misses = 0
        else:
            index, misses = index + 1, misses + 1
    return triangles


def _merged(triangles: list[list[Point]]) -> list[list[Point]]:
    """Join neighbours across each cut that is not needed for convexity (Hertel and Mehlhorn)."""
    parts = dict(enumerate(triangles))
    owners = {(part[i - 1], part[i]): key for key, part in parts.items() for i in range(3)}
    for a, b in list(owners):
        if (a, b) not in owners or (b, a) not in owners:
            continue
        ours, theirs = owners[a, b], owners[b, a]
        union = _starting_at(parts[ours], b)[:-1] + _starting_at(parts[theirs], a)[:-1]
        if len(union) <= MAX_CORNERS and _is_convex(union):
            del owners[a, b], owners[b, a], parts[theirs]
            parts[ours] = union
            owners.update({(union[i - 1], union[i]): ours for i in range(len(union))})
    return list(parts.values())


def _starting_at(ring: list[Point], corner: Point) -> list[Point]:
    index = ring.index(corner)
    return ring[index:] + ring[:index]
