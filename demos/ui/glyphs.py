"""Letters in a texture. A label that changes every frame then costs no more than one that does not."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import arcade
from PIL import Image, ImageDraw, ImageFont

_SIZE = 2048


class Glyph(NamedTuple):
    """In pixels. `left` and `top` count from the pen on the baseline; `u` and `v` lie in the texture."""

    advance: float
    left: int
    top: int
    width: int
    height: int
    u: int
    v: int


class Glyphs:
    """Draws each letter into the texture when it is first asked for."""

    def __init__(self, context: arcade.ArcadeContext) -> None:
        self.texture = context.texture((_SIZE, _SIZE), components=1)
        self.clear()

    def clear(self) -> None:
        """Make room for letters of other sizes."""
        self._known: dict[tuple[str, float, bool], Glyph] = {}
        self._u = self._v = self._shelf_height = 0

    def of(self, text: str, size: float, bold: bool) -> list[Glyph]:
        known = self._known
        return [known.get((letter, size, bold)) or self._add(letter, size, bold) for letter in text]

    def _add(self, letter: str, size: float, bold: bool) -> Glyph:
        font = _font(size, bold)
        left, top, right, bottom = map(int, font.getbbox(letter, anchor="ls"))
        width, height = max(right - left, 1), max(bottom - top, 1)
        image = Image.new("L", (width, height))
        ImageDraw.Draw(image).text((-left, -top), letter, 255, font, anchor="ls")
        if self._u + width > _SIZE:
            self._u, self._v, self._shelf_height = 0, self._v + self._shelf_height, 0
        self.texture.write(image.tobytes(), viewport=(self._u, self._v, width, height))
        glyph = Glyph(font.getlength(letter), left, top, width, height, self._u, self._v)
        self._known[letter, size, bold] = glyph
        self._u, self._shelf_height = self._u + width, max(self._shelf_height, height)
        return glyph


@lru_cache(maxsize=32)
def _font(size: float, bold: bool) -> ImageFont.FreeTypeFont:
    # Arcade ships this font, so text has the same width on every machine.
    name = f":system:fonts/ttf/Liberation/Liberation_Sans_{'Bold' if bold else 'Regular'}.ttf"
    return ImageFont.truetype(arcade.resources.resolve(name), size, layout_engine=ImageFont.Layout.BASIC)
