"""Sprites and readings that the plug-in's tests share. Import it once Arcade is known to load."""

import arcade
import numpy as np

from carom import ExactSystem, World
from carom.arcade import PhysicsPlugin


def plugin(gravity=(0, 0), system=ExactSystem, **settings):
    return PhysicsPlugin(World(system(), gravity=gravity), **settings)


def disc(x=0, y=0, radius=10):
    return arcade.SpriteCircle(radius, arcade.color.RED, center_x=x, center_y=y)


def slab(x=0, y=0, width=200, height=20):
    return arcade.SpriteSolidColor(width, height, x, y)


def listed(*sprites):
    sprite_list = arcade.SpriteList(lazy=True)
    sprite_list.extend(sprites)
    return sprite_list


def screen():
    """The window's pixels as RGB, by y and x, with y up."""
    return np.asarray(arcade.get_image())[::-1, :, :3].astype(int)


def pixels_of(color):
    """The centres of the window's pixels of a colour."""
    rows, columns = np.nonzero((screen() == color[:3]).all(axis=2))
    return np.column_stack([columns, rows]) + 0.5


def inside(outline, points):
    """Which of the (n, 2) points lie in an outline, by the parity of the edges to their right."""
    x, y = np.asarray(points, float).T
    found = np.zeros(len(x), bool)
    for (ax, ay), (bx, by) in zip(outline, np.roll(outline, 1, axis=0), strict=True):
        if ay != by:
            found ^= ((ay > y) != (by > y)) & (x < ax + (y - ay) * (bx - ax) / (by - ay))
    return found
