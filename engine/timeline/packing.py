"""Takes the tables out of a runner and puts them into another, without looking inside them."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.records import bytes_of, table


def tables_of(owner: object, borrowed: Collection[object]) -> dict[str, NDArray[np.uint8]]:
    """The bytes of each array among the attributes of `owner` and in its named tuples, by dotted name.

    The `borrowed` arrays are someone else's, and left out. So is all else: it must follow from settings.
    """
    skipped = set(map(id, borrowed))
    return {name: bytes_of(array) for name, array in _arrays(vars(owner)) if id(array) not in skipped}


def put_tables(owner: object, tables: Mapping[str, NDArray[np.uint8]]) -> None:
    """Give a new owner copies of what `tables_of` found in another of its kind."""
    vars(owner).update(_filled(vars(owner), tables))


def _arrays(parts: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    for name, part in parts.items():
        if isinstance(part, np.ndarray):
            yield prefix + name, part
        elif hasattr(part, "_asdict"):
            yield from _arrays(part._asdict(), f"{prefix}{name}.")


def _filled(parts: Mapping[str, Any], tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    filled = dict(parts)
    for name, part in parts.items():
        if hasattr(part, "_asdict"):
            filled[name] = type(part)(**_filled(part._asdict(), tables, f"{prefix}{name}."))
        elif (raw := tables.get(prefix + name)) is not None:
            # A table of fixed size is filled in place, as the owner may keep views of its fields.
            if len(raw) != part.nbytes:
                filled[name] = table(part.dtype, len(raw) // part.itemsize)
            bytes_of(filled[name])[:] = raw
    return filled
