"""Terrain from a sprite, and its edits on the screen."""

import io

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

import arcade
from PIL import Image

from carom import Box, Circle, ExactSystem, Fluid, PointGravity, Position, Terrain, World
from carom.arcade import PhysicsPlugin
from carom.engine.arcade.debug import AREA_COLOR, FLUID_COLOR, STATIC_COLOR
from support.saving import saved
from support.sprites import listed, pixels_of, plugin

GREEN = (40, 200, 80)


def hill(**settings):
    rows, columns = np.indices((100, 180))
    pixels = np.dstack([np.broadcast_to(GREEN, (100, 180, 3)), 255 * (rows > 20 + columns / 4)]).astype(
        np.uint8
    )
    return arcade.Sprite(arcade.Texture(Image.fromarray(pixels)), center_x=200, center_y=150, **settings)


def shown(window, sprite, sprites):
    """Which pixels of the sprite's box are ground on the screen, with row 0 at the top."""
    window.clear(arcade.color.BLACK)
    sprites.draw(pixelated=True)
    box = (
        round(200 - sprite.width / 2),
        round(150 - sprite.height / 2),
        round(sprite.width),
        round(sprite.height),
    )
    return np.asarray(arcade.get_image(*box))[..., 1] > 100


def test_the_picture_follows_carves_fills_and_restores_and_leaves_the_shared_texture_alone(window):
    physics, sprite = plugin(), hill()
    original, sprites = sprite.texture, listed(sprite)
    land = physics.add_terrain(sprite)
    first, start = land[Terrain].mask, physics.world.copy()
    for edit, place in [
        (land.carve, (180, 140)),
        (land.fill, (270, 190)),
        (land.carve, (110, 100)),
        (land.fill, (170, 140)),
    ]:
        before = land[Terrain]
        edit(Circle(23), place)
        physics.update(0)
        assert land[Terrain] != before
        assert np.array_equal(shown(window, sprite, sprites), land[Terrain].mask)
    assert sprite.texture.image.getpixel((160, 10)) == (*GREEN, 255)
    assert np.array_equal(np.asarray(original.image)[..., 3] > 0, first)
    physics.world.restore(start)
    physics.update(0)
    assert np.array_equal(shown(window, sprite, sprites), first)


@pytest.mark.parametrize(
    "turn",
    [
        "flip_left_right",
        "flip_top_bottom",
        "rotate_90",
        "rotate_180",
        "rotate_270",
        "transpose",
        "transverse",
    ],
)
def test_a_flipped_texture_collides_as_it_is_drawn(window, turn):
    square = arcade.Texture(hill().texture.image.crop((0, 0, 100, 100)))
    sprite = arcade.Sprite(getattr(square, turn)(), 2, 200, 150)
    sprites = listed(sprite)
    before = shown(window, sprite, sprites)
    terrain = plugin().add_terrain(sprite)[Terrain]
    assert terrain.cell == 2
    assert np.array_equal(terrain.mask, before[::2, ::2])
    assert np.array_equal(shown(window, sprite, sprites), before)


def test_a_loaded_terrain_shows_its_craters_on_a_new_sprite(window):
    physics = plugin()
    land = physics.add_terrain(hill())
    land.carve(Box(30, 200), (200, 150))
    loaded, sprite = PhysicsPlugin(World.load(io.BytesIO(saved(physics.world)), ExactSystem())), hill()
    loaded.attach_sprite(sprite, loaded.world.entity(land.id))
    loaded.update(0)
    assert np.array_equal(shown(window, sprite, listed(sprite)), land[Terrain].mask)


def test_a_faint_edge_goes_with_the_ground_under_it():
    pixels = np.full((40, 40, 4), 255, np.uint8)
    pixels[:19, :, 3], pixels[19, :, 3] = 0, 90
    physics, sprite = plugin(), arcade.Sprite(arcade.Texture(Image.fromarray(pixels)))
    physics.add_terrain(sprite).carve(Circle(8), (0, 0))
    physics.update(0)
    assert [sprite.texture.image.getpixel((x, 19))[3] for x in (2, 20)] == [90, 0]


@pytest.mark.parametrize("scale", [(1, 2), (-1, 1), (-1, -1)])
def test_a_sprite_whose_pixels_are_not_square_is_refused(scale):
    physics, sprite = plugin(), hill(scale=scale)
    texture = sprite.texture
    with pytest.raises(ValueError, match="one positive scale"):
        physics.add_terrain(sprite)
    assert sprite.texture is texture and not physics.world.query()


def test_the_overlay_shows_a_terrains_surface_and_each_kind_of_place(window):
    physics = plugin()
    land = physics.world.spawn(Position(200, 150), Terrain(np.ones((100, 100), bool)))
    land.carve(Circle(30), (200, 150))
    physics.world.spawn(Position(500, 150), Circle(40), Fluid(1))
    physics.world.spawn(Position(800, 300), PointGravity(1, reach=90))
    window.clear()
    physics.draw_debug()
    for color, centre, radius in (
        (STATIC_COLOR, (200, 150), 30),
        (FLUID_COLOR, (500, 150), 40),
        (AREA_COLOR, (800, 300), 90),
    ):
        distances = np.hypot(*(pixels_of(color[:3]) - centre).T)
        assert np.count_nonzero(abs(distances - radius) < 2) > 4 * radius


def test_a_terrain_that_is_given_to_add_sprite_shows_its_craters_too(window):
    physics, sprite = plugin(), hill()
    land = physics.add_sprite(sprite, Terrain.from_image(sprite.texture.image))
    land.carve(Box(30, 200), (200, 150))
    physics.update(0)
    assert np.array_equal(shown(window, sprite, listed(sprite)), land[Terrain].mask)
