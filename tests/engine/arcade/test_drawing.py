"""What reaches the pixels of a real window."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

import arcade

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    ExactSystem,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    SpringContactSystem,
    Velocity,
    World,
)
from carom.arcade import PhysicsPlugin
from carom.engine.arcade import debug


def pixels_of(color):
    """The centres of the window's pixels of a colour, with y up."""
    rows, columns = np.nonzero((np.asarray(arcade.get_image())[::-1, :, :3] == color[:3]).all(axis=2))
    return np.column_stack([columns, rows]) + 0.5


def test_the_balls_pixels_are_where_the_physics_says(window):
    sprites = arcade.SpriteList()
    sprites.append(arcade.SpriteSolidColor(1200, 40, 640, 80))
    sprites.append(arcade.SpriteCircle(20, arcade.color.RED, center_x=100, center_y=570))
    physics = PhysicsPlugin(World(ExactSystem(), gravity=(0, -900)))
    physics.add_sprite(sprites[0])
    physics.add_sprite(sprites[1], Velocity(300, 0), Restitution(0.8))
    for _ in range(91):
        physics.update(1 / 60)
    window.clear()
    sprites.draw()
    # Sprites show 1.5 s. The fall of 450 took 1 s, and the ball left the floor at 720.
    ball = pixels_of(arcade.color.RED)
    assert ball.mean(axis=0) == pytest.approx((550, 120 + 720 * 0.5 - 450 * 0.5**2), abs=1)
    assert math.sqrt(len(ball) / math.pi) == pytest.approx(20, abs=1)


@pytest.mark.parametrize(
    ("shape", "low", "high"),
    [
        (Circle(30), (-30, -30), (30, 30)),
        (Box(80, 20), (-10, -40), (10, 40)),
        (Polygon([(0, 0), (50, 0), (0, 20)]), (-20, 0), (0, 50)),
        (Capsule((0, 0), (50, 0), 10), (-10, -10), (10, 60)),
        (Segment((0, 0), (50, 30)), (-30, 0), (0, 50)),
        (Chain([(0, 0), (50, 0), (50, -30)], loop=True), (0, 0), (30, 50)),
    ],
)
def test_draw_debug_outlines_each_shape_in_its_place(window, shape, low, high):
    physics = PhysicsPlugin(World(ExactSystem()))
    physics.world.spawn(shape, Position(300, 200), Rotation(math.pi / 2))
    window.clear()
    physics.draw_debug()
    outline = pixels_of(debug.STATIC_COLOR) - (300, 200)
    assert (*outline.min(axis=0), *outline.max(axis=0)) == pytest.approx((*low, *high), abs=1.5)


def test_draw_debug_marks_moving_bodies_and_contacts(window):
    physics = PhysicsPlugin(World(SpringContactSystem(), gravity=(0, -900)))
    physics.draw_debug()
    physics.world.spawn(Segment((0, 100), (600, 100)))
    physics.world.spawn(Position(300, 130), Velocity(0, 0), Circle(30))
    physics.update(0.25)
    window.clear()
    physics.draw_debug()
    assert pixels_of(debug.MOVING_COLOR).max(axis=0) == pytest.approx((330, 160), abs=1.5)
    assert pixels_of(debug.CONTACT_COLOR).mean(axis=0) == pytest.approx((300, 100), abs=1)


def test_the_manuals_game_breaks_a_brick(window):
    manual = (Path(__file__).parents[3] / "docs" / "arcade.md").read_text(encoding="utf-8")
    names = {"__name__": "manual"}
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    game = names["Game"]()
    window.show_view(game)
    before = len(game.sprites)
    for _ in range(120):
        game.on_update(1 / 60)
    game.on_draw()
    assert len(game.sprites) < before
    assert pixels_of(arcade.color.RED).mean(axis=0) == pytest.approx(game.ball_sprite.position, abs=1)
