"""Draws a world's shapes and contacts as lines."""

from __future__ import annotations

from typing import Any, assert_never

import arcade
import numpy as np
from numpy.typing import NDArray

from carom.components import Box, Capsule, Chain, Circle, Polygon, Segment
from carom.components.shape import Shape
from carom.engine.ecs.body import HAS_CIRCLE, HAS_SHAPE, HAS_VELOCITY
from carom.engine.state import state_of
from carom.engine.world import World

STATIC_COLOR = (96, 200, 255, 255)
MOVING_COLOR = (120, 255, 140, 255)
CONTACT_COLOR = (255, 90, 90, 255)

# Points are complex numbers here, so that turning one is a product.
Points = NDArray[np.complex128]

_RING = np.exp(2j * np.pi * np.arange(33) / 32)
# The spoke from the centre shows a circle's rotation.
_WHEEL = np.concatenate([[0], _RING])


def draw_world(world: World) -> None:
    """One call for the static shapes, one for the moving ones, and one for the contacts."""
    store = state_of(world).store
    circles = store.bodies[np.flatnonzero(store.has & HAS_CIRCLE)]
    wheels = _placed(circles["radius"][:, None] * _WHEEL, circles)
    moving = circles["has"] & HAS_VELOCITY != 0
    lines = {STATIC_COLOR: [_line_ends(wheels[~moving])], MOVING_COLOR: [_line_ends(wheels[moving])]}
    for row in np.flatnonzero(store.has & HAS_SHAPE & ~HAS_CIRCLE).tolist():
        if (shape := store.shape_in(row)) is not None:
            outline = _line_ends(_placed(_outline(shape), store.bodies[row : row + 1]))
            lines[MOVING_COLOR if store.has[row] & HAS_VELOCITY else STATIC_COLOR].append(outline)
    for color, parts in lines.items():
        if len(ends := np.concatenate(parts)):
            arcade.draw_lines(list(zip(ends.real.tolist(), ends.imag.tolist(), strict=True)), color)
    if contacts := world.contacts():
        arcade.draw_points([contact.point for contact in contacts], CONTACT_COLOR, 5)


def _placed(paths: Points, bodies: NDArray[Any]) -> Points:
    """Each body's path in world axes, as a row."""
    placed: Points = paths * np.exp(1j * bodies["angle"])[:, None] + (bodies["x"] + 1j * bodies["y"])[:, None]
    return placed


def _line_ends(paths: Points) -> Points:
    return np.stack([paths[:, :-1], paths[:, 1:]], axis=-1).ravel()


def _outline(shape: Shape) -> Points:
    match shape:
        case Circle():
            return np.array(shape.radius * _WHEEL)
        case Box():
            corner = complex(shape.width, shape.height) / 2
            return np.array([corner, -corner.conjugate(), -corner, corner.conjugate(), corner])
        case Polygon() | Chain():
            closed = isinstance(shape, Polygon) or shape.loop
            return np.array([complex(*point) for point in (*shape.points, *shape.points[:closed])])
        case Segment():
            return np.array([complex(*shape.a), complex(*shape.b)])
        case Capsule():
            a, b = complex(*shape.a), complex(*shape.b)
            cap = 1j * np.exp(1j * np.angle(b - a)) * shape.radius * _RING[:17]
            return np.concatenate([a + cap, b - cap, a + cap[:1]])
        case _:
            assert_never(shape)
