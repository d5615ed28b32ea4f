"""Keeps the picture of a terrain's sprite in step with its mask."""

from __future__ import annotations

import contextlib
import uuid
from collections.abc import Iterable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

import arcade
import numpy as np
from arcade.texture_atlas import TextureAtlasBase
from numpy.typing import NDArray
from PIL import Image

from carom.components.bitmap import BAND, Bitmap
from carom.components.terrain import Terrain, bitmap_of
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.store import Store
from carom.engine.ecs.terrain import changed_bytes

Window = tuple[int, int, int, int]
"""Left, top, right and bottom, in pixels of an image."""

# Arcade flips and turns a texture by the order of its corners, and leaves the image as it is.
_TURNS = {
    (1, 0, 3, 2): Image.Transpose.FLIP_LEFT_RIGHT,
    (2, 3, 0, 1): Image.Transpose.FLIP_TOP_BOTTOM,
    (1, 3, 0, 2): Image.Transpose.ROTATE_90,
    (3, 2, 1, 0): Image.Transpose.ROTATE_180,
    (2, 0, 3, 1): Image.Transpose.ROTATE_270,
    (0, 2, 1, 3): Image.Transpose.TRANSPOSE,
    (3, 1, 2, 0): Image.Transpose.TRANSVERSE,
}
# The faint edge of a picture goes with the solid pixels that are this near to it.
_FRINGE = 2
# The colour of new ground is the mean of every so many rows and columns.
_SAMPLING = 16


class Picture:
    """A sprite's own copy of its texture, which is a function of the original and the mask alone."""

    def __init__(self, sprite: arcade.BasicSprite) -> None:
        source = sprite.texture
        turn = _TURNS.get(source._vertex_order)
        self._original = source.image if turn is None else source.image.transpose(turn)
        width, height = sprite.width / self._original.width, sprite.height / self._original.height
        if not (width > 0 and abs(width - height) <= 1e-9 * width):
            raise ValueError(
                f"a terrain's cells are square, so its sprite needs one positive scale, not {(width, height)}"
            )
        self.terrain = Terrain.from_image(self._original, cell=width)
        self._first = self._shown = bitmap_of(self.terrain)
        size = [-(-side // _SAMPLING) for side in self._original.size]
        samples = np.asarray(self._original.resize((size[0], size[1]), Image.Resampling.BOX)).reshape(-1, 4)
        self._fill = [*np.average(samples[:, :3], axis=0, weights=samples[:, 3] + 1e-6).round().tolist(), 255]
        # Arcade would take a texture with the same hash for the same picture.
        self.texture = arcade.Texture(
            self._original.copy(), hit_box_points=source.hit_box_points, hash=uuid.uuid4().hex
        )

    def show(self, bitmap: Bitmap, sprite: arcade.BasicSprite) -> None:
        """Repaint what differs from the last mask. One of another size has no picture."""
        if bitmap is self._shown or (bitmap.width, bitmap.height) != self._original.size:
            return
        atlases = {each.atlas for each in sprite.sprite_lists if each.atlas is not None}
        with contextlib.suppress(RuntimeError):  # There is no window.
            atlases.add(arcade.get_window().ctx.default_atlas)
        for window in _windows(self._shown, bitmap):
            pixels = self._painted(bitmap, window)
            self.texture.image.paste(Image.fromarray(pixels), window)
            for atlas in atlases:
                if atlas.has_image(self.texture.image_data):
                    self._upload(atlas, pixels, window)
        self._shown = bitmap

    def _painted(self, bitmap: Bitmap, window: Window) -> NDArray[np.uint8]:
        around = _grown(window, bitmap)
        was, solid = _cells_in(self._first, around), _cells_in(bitmap, around)
        gone = was & ~solid
        for _ in range(_FRINGE):
            gone[1:] |= gone[:-1]
            gone[:-1] |= gone[1:]
            gone[:, 1:] |= gone[:, :-1]
            gone[:, :-1] |= gone[:, 1:]
        pixels = np.array(self._original.crop(around))
        pixels[..., 3] *= solid | ~gone
        pixels[solid & ~was] = self._fill
        left, top, right, bottom = window
        return pixels[top - around[1] : bottom - around[1], left - around[0] : right - around[0]]

    def _upload(self, atlas: TextureAtlasBase, pixels: NDArray[np.uint8], window: Window) -> None:
        """An atlas repeats an image's outermost pixels in a border round it."""
        (left, top, right, bottom), (width, height) = window, self._original.size
        region, border = (
            atlas.get_image_region_info(self.texture.image_data.hash),
            getattr(atlas, "border", 0),
        )
        pads = border * np.array([(top == 0, bottom == height), (left == 0, right == width), (0, 0)])
        pixels = np.pad(pixels, pads, "edge") if pads.any() else pixels
        corner = region.x + left - pads.item(1, 0), region.y + top - pads.item(0, 0)
        atlas.texture.write(pixels.tobytes(), viewport=(*corner, pixels.shape[1], pixels.shape[0]))


class Pictures:
    """Those of a plug-in's sprites."""

    def __init__(self, store: Store, id_of: dict[arcade.BasicSprite, int]) -> None:
        self._store, self._id_of = store, id_of
        self._pictures: WeakKeyDictionary[arcade.BasicSprite, Picture] = WeakKeyDictionary()

    def picture_for(self, sprite: arcade.BasicSprite) -> Picture:
        """The one that a sprite has, or a new one."""
        known = self._pictures.get(sprite)
        return known if known is not None and known.texture is sprite.texture else Picture(sprite)

    def fitting(
        self, sprites: Iterable[arcade.BasicSprite], terrain: Terrain
    ) -> dict[arcade.BasicSprite, Picture]:
        """Those of the sprites that have a pixel for each cell of a terrain."""
        size = bitmap_of(terrain).width, bitmap_of(terrain).height
        return {sprite: self.picture_for(sprite) for sprite in sprites if sprite.texture.size == size}

    def hang(self, pictures: Mapping[Any, Picture]) -> None:
        """Give each sprite its picture's texture."""
        for sprite, picture in pictures.items():
            self._pictures[sprite], width, height = picture, sprite.width, sprite.height
            sprite.texture = picture.texture
            sprite.size = width, height

    def show(self) -> None:
        for sprite, picture in self._pictures.items() if self._pictures else ():
            if (entity_id := self._id_of.get(sprite)) is not None:
                columns, slot = self._store.columns(Terrain), entity_id & SLOT_MASK
                if self._store.id_cells[slot] == entity_id and columns.has(slot):
                    picture.show(columns.fields["mask"][slot], sprite)


def _windows(old: Bitmap, new: Bitmap) -> list[Window]:
    """For each run of bands that differ, the pixels that may."""
    runs: list[list[int]] = []
    for band, columns in changed_bytes(old, new):
        left, right = 8 * columns.item(0), 8 * columns.item(-1) + 8
        top, bottom = new.height - (band + 1) * BAND, new.height - band * BAND
        if runs and runs[-1][1] == bottom:
            before = runs.pop()
            left, right, bottom = min(left, before[0]), max(right, before[2]), before[3]
        runs.append([left, top, right, bottom])
    return [_grown((left, top, right, bottom), new) for left, top, right, bottom in runs]


def _grown(window: Window, bitmap: Bitmap) -> Window:
    left, top, right, bottom = window
    return (
        max(left - _FRINGE, 0),
        max(top - _FRINGE, 0),
        min(right + _FRINGE, bitmap.width),
        min(bottom + _FRINGE, bitmap.height),
    )


def _cells_in(bitmap: Bitmap, window: Window) -> NDArray[np.bool_]:
    left, top, right, bottom = window
    low, high = bitmap.height - bottom, bitmap.height - top
    rows = bitmap.rows(low // BAND, (high - 1) // BAND + 1).reshape(-1, bitmap.stride)
    rows = rows[low % BAND :][: high - low, left // 8 : (right + 7) // 8]
    return np.unpackbits(rows[::-1], axis=1, bitorder="little")[:, left % 8 :][:, : right - left].view(bool)
