"""Carom's rules for a pair of materials, imposed on Pymunk's contacts.

Pymunk multiplies elasticities and frictions, so an entity without a say gets 1. That leaves the
pairs in which neither has a say, and only those pay for a callback.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from itertools import combinations_with_replacement
from typing import Any

import pymunk

from carom.engine.ecs.body import HAS_FRICTION, HAS_RESTITUTION, HAS_SPRING, HAS_VELOCITY
from carom.systems.pymunk.callbacks import before_solving

_MATERIAL = HAS_RESTITUTION | HAS_FRICTION | HAS_SPRING
_COLLISION_TYPES = [
    bouncy | rough | soft
    for bouncy in (0, HAS_RESTITUTION)
    for rough in (0, HAS_FRICTION)
    for soft in (0, HAS_SPRING)
]


def give_material(shape: pymunk.Shape, row: Any) -> None:
    """Give a shape the material and the layers in a row of the store."""
    has = int(row["has"])
    shape.collision_type = has & _MATERIAL
    shape.elasticity = row["restitution"] if has & HAS_RESTITUTION else 1.0
    shape.friction = row["friction"] if has & HAS_FRICTION else 1.0
    shape.filter = pymunk.ShapeFilter(categories=int(row["member"]), mask=int(row["mask"]))


def impose_rules(space: pymunk.Space, rows: Mapping[int, Any]) -> None:
    """Correct the pairs that Pymunk's products get wrong. `rows` holds each Pymunk body's row by its id."""
    for a, b in combinations_with_replacement(_COLLISION_TYPES, 2):
        if not (a | b) & HAS_RESTITUTION or not (a | b) & HAS_FRICTION:
            before_solving(space, a, b, partial(_adjust, a | b, rows))


def _adjust(given: int, rows: Mapping[int, Any], arbiter: pymunk.Arbiter) -> None:
    if not given & HAS_FRICTION:
        arbiter.friction = 0.0
    if given & HAS_RESTITUTION:
        return
    if given & HAS_SPRING:
        arbiter.restitution = _spring_restitution([rows[s.body.id] for s in arbiter.shapes if s.body])
    else:
        arbiter.restitution = 0.0


def _spring_restitution(pair: list[Any]) -> float:
    springs = [row for row in pair if row["has"] & HAS_SPRING]
    # In series each spring takes the share k / k_i of the depth, and its damper counts by the square.
    stiffness = 1 / sum(1 / row["stiffness"] for row in springs)
    damping = sum(row["damping"] * (stiffness / row["stiffness"]) ** 2 for row in springs)
    reduced_mass = 1 / sum(1 / row["mass"] for row in pair if row["has"] & HAS_VELOCITY)
    z = damping / math.sqrt(4 * reduced_mass * stiffness)
    if not any(row["push_only"] for row in springs):
        return math.exp(-math.pi * z / math.sqrt(1 - z * z)) if z < 1 else 0.0
    if z == 1:
        return math.exp(-2)
    phase = math.acos(z) if z < 1 else math.acosh(z)
    return math.exp(-2 * z * phase / math.sqrt(abs((1 - z) * (1 + z))))
