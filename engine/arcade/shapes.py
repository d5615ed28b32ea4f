"""The components that follow from a sprite: its pose, and its shape."""

from __future__ import annotations

import math
from functools import lru_cache

import arcade

from carom.components import Box, Circle, Polygon, Position, Rotation
from carom.components.outline import Point


def pose_of(sprite: arcade.Sprite) -> tuple[Position, Rotation]:
    return Position(*sprite.position), Rotation(-math.radians(sprite.angle))


def shape_of(sprite: arcade.Sprite, *, dynamic: bool) -> Circle | Box | Polygon:
    """The sprite's shape before it is turned. A dynamic body can only be a circle."""
    width, height = abs(sprite.width), abs(sprite.height)
    try:
        # The hit box of a SpriteCircle is an octagon.
        if isinstance(sprite, arcade.SpriteCircle) and (dynamic or width == height):
            return Circle((width + height) / 4)
        scale_x, scale_y = sprite.hit_box.scale
        points = tuple((x * scale_x, y * scale_y) for x, y in sprite.hit_box.points)
        return _fitting_circle(points) if dynamic else _solid(points)
    except ValueError as error:
        raise ValueError(
            f"the sprite at {tuple(sprite.position)} has no usable hit box, so give it a shape: {error}"
        ) from None


def _fitting_circle(points: tuple[Point, ...]) -> Circle:
    """As wide as the mean of the hit box's width and height."""
    return Circle(sum(max(values) - min(values) for values in zip(*points, strict=True)) / 4)


# The tiles of a map share a few hit boxes, and checking an outline costs more than spawning it.
@lru_cache(maxsize=256)
def _solid(points: tuple[Point, ...]) -> Box | Polygon:
    outline = Polygon(points)
    x, y = map(abs, points[0])
    is_box = set(points) == {(x, y), (-x, y), (x, -y), (-x, -y)}
    return Box(2 * x, 2 * y) if is_box else outline
