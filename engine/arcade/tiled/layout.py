"""Finds the cell or object of each of a map's sprites, and where Tiled shows it.

Arcade lays out every map as an orthogonal one without offsets, and of layers that share a name it keeps one.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable, Iterator
from functools import cache, partial, reduce
from operator import add
from typing import Any, NamedTuple

import arcade
from arcade.math import rotate_point
from pytiled_parser import ImageLayer, Layer, LayerGroup, ObjectLayer, TileLayer, tiled_object

from carom.engine.arcade.tiled.grid import Grid
from carom.engine.arcade.tiled.source import Source
from carom.engine.arcade.tiled.tiles import UsedTile
from carom.engine.core.complex_vectors import turned

Line = tuple[Layer, ...]
"""A layer, after the groups that it is in."""

# Places are told apart on a grid of this many lines to a pixel, none of which lies on a round number.
_LINES, _FIRST_LINE = 1000, 1 / math.pi


class Spot(NamedTuple):
    """A cell or a tile object."""

    line: int
    tile: UsedTile
    drawn: tiled_object.TiledObject | None
    column: int = 0
    row: int = 0


class Layout:
    def __init__(self, tilemap: arcade.TileMap) -> None:
        self.grid, self.source = Grid(tilemap.tiled_map), Source(tilemap.tiled_map)
        self.lines = [*_lines(tilemap.tiled_map.layers, ())]
        self.spots: dict[arcade.Sprite, Spot] = {}
        self._scaling, self._offset = tilemap.scaling, complex(*tilemap.offset)
        self._cell, self._rows = complex(tilemap.tile_width, tilemap.tile_height), tilemap.height
        self._tile = cache(partial(UsedTile, tilemap.tiled_map, self.source))
        self._line_of: dict[arcade.Sprite, int] = {}
        spots = [[*self._spots_in(number)] for number in range(len(self.lines))]
        shown = [
            n for n, line in enumerate(self.lines) if spots[n] or isinstance(line[-1], TileLayer | ImageLayer)
        ]
        self._listed = {self.lines[number][-1].name: number for number in shown}
        """By name, the line whose sprites Arcade has kept."""
        for number in reversed(shown):
            layer = self.lines[number][-1]
            if (listed := tilemap.sprite_lists.get(layer.name)) is None:
                continue
            sprites = [*listed] if self._listed[layer.name] == number else _load_lost(tilemap, layer, listed)
            self._line_of |= dict.fromkeys(sprites, number)
            if isinstance(layer, ImageLayer):
                self._place_images(sprites, self.lines[number])
            else:
                self._match(sprites, spots[number])

    def sprites_in(self, tilemap: arcade.TileMap, number: int) -> list[arcade.Sprite]:
        """Those that a line has now. One that the game has added is of the last layer of that name."""
        name = self.lines[number][-1].name
        last = self._listed.get(name, number)
        return [
            each for each in tilemap.sprite_lists.get(name, ()) if self._line_of.get(each, last) == number
        ]

    def in_world(self, point: complex, line: Line) -> complex:
        """Of a point in Tiled's picture of a layer without its offset."""
        point = reduce(add, (complex(*layer.offset) for layer in line), point)
        return complex(point.real, self.grid.height - point.imag) * self._scaling + self._offset

    def _as_loaded(self, point: complex) -> complex:
        """Where Arcade puts a point of the map."""
        return complex(point.real, self._rows * self._cell.imag - point.imag) * self._scaling + self._offset

    def _spots_in(self, number: int) -> Iterator[Spot]:
        layer = self.lines[number][-1]
        if isinstance(layer, TileLayer):
            for row, gids in enumerate(layer.data or ()):
                yield from (
                    Spot(number, self._tile(gid), None, at, row) for at, gid in enumerate(gids) if gid
                )
        elif isinstance(layer, ObjectLayer):
            for drawn in self.source.objects_of(layer):
                if isinstance(drawn, tiled_object.Tile):
                    yield Spot(number, self._tile(drawn.gid), drawn)

    def _match(self, sprites: list[arcade.Sprite], spots: list[Spot]) -> None:
        """Place those that are where Arcade puts them. The rest are known by their order, and stay."""
        waiting: dict[tuple[Any, ...], list[int]] = {}
        for index, spot in reversed([*enumerate(spots)]):
            at = complex(spot.column * self._cell.real, (spot.row + 1) * self._cell.imag)
            at = at if spot.drawn is None else complex(*spot.drawn.coordinates)
            waiting.setdefault(_key(spot.tile.id, self._as_loaded(at)), []).append(index)
        left, strays = dict(enumerate(spots)), []
        for sprite in sprites:
            way = complex(*rotate_point(sprite.width / 2, sprite.height / 2, 0, 0, sprite.angle))
            if found := waiting.get(_key(sprite.properties.get("tile_id"), complex(*sprite.position) - way)):
                self.spots[sprite] = spot = left.pop(found.pop())
                self._place(sprite, spot)
            elif "tile_id" in sprite.properties:
                strays.append(sprite)
        rest = iter(left.values())
        for sprite in strays:
            if (
                own := next((spot for spot in rest if spot.tile.id == sprite.properties["tile_id"]), None)
            ) is not None:
                self.spots[sprite] = own

    def _place(self, sprite: arcade.Sprite, spot: Spot) -> None:
        tile, drawn, tileset = spot.tile, spot.drawn, spot.tile.tileset
        if sprite.physics_engines:
            return
        if drawn is None:
            box = self._cell if tileset.tile_render_size == "grid" else tile.size
            anchor, turn, (across, down) = self.grid.corner_of(spot.column, spot.row), 0.0, (0.0, 1.0)
        else:
            box, turn = complex(*drawn.size) or tile.size, drawn.rotation
            anchor = self.grid.point(complex(*drawn.coordinates))
            across, down = _anchor_of(tileset.alignment, self.grid.orientation)
        x, y = box.real / tile.size.real, box.imag / tile.size.imag
        x, y = (min(x, y), min(x, y)) if tileset.fill_mode == "preserve-aspect-fit" else (x, y)
        width, height = (box.imag, box.real) if tile.is_transposed else (box.real, box.imag)
        shift_x, shift_y = tileset.tile_offset or (0, 0)
        way = complex((0.5 - across) * width + shift_x * x, (0.5 - down) * height + shift_y * y)
        centre = self.in_world(anchor + turned(way, math.radians(turn)), self.lines[spot.line])
        size = tile.size.real * x * self._scaling, tile.size.imag * y * self._scaling
        # A scale that a class of the game's gives its tiles stands.
        if (drawn is not None or (x, y) != (1, 1)) or sprite.scale == (self._scaling, self._scaling):
            _write(sprite, "size", size[::-1] if tile.is_transposed else size)
            _write(sprite, "position", (centre.real, centre.imag))
        if drawn is not None and not math.isclose(sprite.angle, turn):
            sprite.angle = turn

    def _place_images(self, sprites: list[arcade.Sprite], line: Line) -> None:
        """Arcade takes the top of the hit box for that of the image."""
        loaded = self._as_loaded(complex(*line[-1].offset))
        for sprite in sprites:
            is_unmoved = _key(0, complex(sprite.center_x - sprite.width / 2, sprite.top)) == _key(0, loaded)
            if is_unmoved and not sprite.physics_engines:
                centre = self.in_world(0j, line) + complex(sprite.width, -sprite.height) / 2
                _write(sprite, "position", (centre.real, centre.imag))


def layout_of(tilemap: arcade.TileMap) -> Layout:
    """The first call for a map puts its sprites in place. The map keeps it, so both are freed as one."""
    if (layout := vars(tilemap).get("_carom_layout")) is None:
        layout = vars(tilemap)["_carom_layout"] = Layout(tilemap)
    return layout


def _lines(layers: Iterable[Layer], groups: Line) -> Iterator[Line]:
    for layer in layers:
        yield (*groups, layer)
        if isinstance(layer, LayerGroup):
            yield from _lines(layer.layers or (), (*groups, layer))


def _load_lost(tilemap: arcade.TileMap, layer: Layer, listed: arcade.SpriteList[Any]) -> list[arcade.Sprite]:
    """Make the sprites of a layer that a later one has replaced, and put them under that one's."""
    tiled = copy.copy(tilemap.tiled_map)
    tiled.layers = [layer]
    options: dict[str, Any] = {
        key: getattr(tilemap, key) for key in ("scaling", "offset", "hit_box_algorithm")
    }
    lost = arcade.TileMap(tiled_map=tiled, lazy=True, **options).sprite_lists[layer.name]
    sprites, later = [*lost], [*listed]
    lost.clear()
    for sprite in sprites * (not layer.visible) + later * (not listed.visible):
        sprite.visible = False
    listed.clear()
    listed.extend(sprites + later)
    listed.visible |= layer.visible
    return sprites


def _key(tile_id: object, corner: complex) -> tuple[Any, ...]:
    return tile_id, round(corner.real * _LINES + _FIRST_LINE), round(corner.imag * _LINES + _FIRST_LINE)


def _write(sprite: arcade.Sprite, name: str, pair: tuple[float, float]) -> None:
    if _key(0, complex(*getattr(sprite, name))) != _key(0, complex(*pair)):
        setattr(sprite, name, pair)


def _anchor_of(alignment: str | None, orientation: str) -> tuple[float, float]:
    """Where a tile object's position is in it, as shares of its size from the top left."""
    if alignment in (None, "unspecified"):
        alignment = "bottom" if orientation == "isometric" else "bottomleft"
    words = str(alignment)
    return (1 + ("right" in words) - ("left" in words)) / 2, (1 + ("bottom" in words) - ("top" in words)) / 2
