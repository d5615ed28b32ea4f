"""Decides which of Pymunk's contacts with one-way shapes push."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pymunk
from pymunk import Vec2d

from carom.engine.tolerances import ONE_WAY_CORNER, ONE_WAY_FACE, OVERLAP
from carom.systems.pymunk.limits import ON_A_FACE, SAME_TOUCH
from carom.systems.pymunk.meeting import Meeting, is_ball, meeting_of
from carom.systems.pymunk.touches import Touches

Support = tuple[int, Vec2d, float]
"""What a ball pressed on: its id, the normal towards it, and the depth."""


class OneWays:
    """Judges each contact afresh in each substep, given what the ball touched in the one before."""

    def __init__(self, rows: Mapping[int, Any]) -> None:
        """`rows` holds each Pymunk body's row by its id."""
        self.directions: dict[int, Vec2d] = {}
        """For each one-way body's id, a unit vector in its own frame."""
        self._rows = rows
        self._passing: set[int] = set()
        self.before_substep(0.0, None)

    def before_substep(self, h: float, touches: Touches | None) -> None:
        self._h, self._touches = h, touches
        self._supports: dict[int, list[Support]] | None = None
        self._were_passing, self._passing = self._passing, set()

    def is_solid(self, arbiter: pymunk.Arbiter) -> bool:
        a, b = arbiter.shapes
        meeting = meeting_of(a, b, arbiter.contact_point_set, self._rows)
        if meeting is None:
            return False
        solid = self._stops(meeting, *((a, b) if is_ball(a) else (b, a)))
        if not solid:
            self._passing.add(meeting.ball)
        return solid

    def _stops(self, meeting: Meeting, ball: pymunk.Shape, wall: pymunk.Shape) -> bool:
        assert ball.body and wall.body
        alike = [
            (other, depth)
            for other, normal, depth in self._supports_of(meeting.ball)
            if normal.dot(meeting.normal) > SAME_TOUCH
        ]
        if any(other == meeting.other for other, _ in alike):
            return True
        # Pymunk lets a ball sink in on landing, and it is as deep in the next tile that it slides onto.
        sunk = max((depth for _, depth in alike), default=0.0)
        if meeting.depth - meeting.approach * self._h > sunk + OVERLAP * self._rows[ball.body.id]["radius"]:
            return False
        outward = -meeting.normal.rotated(-wall.body.angle)
        facing = outward.dot(self.directions[wall.body.id])
        if any(abs(edge.dot(outward)) < ON_A_FACE * edge.length for edge in _edges(wall)):
            return facing > ONE_WAY_FACE
        # Half way through one tile, a ball must not catch on the corner of the next.
        return facing > ONE_WAY_CORNER and meeting.ball not in self._were_passing

    def _supports_of(self, ball: int) -> list[Support]:
        if self._supports is None:
            self._supports = defaultdict(list)
            for a, b, _, _, nx, ny, depth, _ in self._touches.contacts().tolist() if self._touches else ():
                self._supports[a].append((b, Vec2d(nx, ny), depth))
                self._supports[b].append((a, Vec2d(-nx, -ny), depth))
        return self._supports[ball]


def _edges(shape: pymunk.Shape) -> list[Vec2d]:
    if isinstance(shape, pymunk.Poly):
        corners = shape.get_vertices()
        return [corner - corners[index - 1] for index, corner in enumerate(corners)]
    return [shape.b - shape.a] if isinstance(shape, pymunk.Segment) else []
