"""The plain data in object fields, as JSON."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from carom.engine.ecs.entity import Entity, id_in
from carom.engine.state import State

_SCALARS = (type(None), bool, int, float, str)
_DEEPEST = 32


def encoded(state: State, value: Any, depth: int = 0) -> Any:
    """What JSON is to hold for a value. Raises `ValueError` unless it is plain data of this world."""
    if isinstance(value, np.generic):
        value = value.item()
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is Entity:
        return {"entity": id_in(state, value)}
    if kind not in (tuple, list, dict) or depth == _DEEPEST:
        raise ValueError(f"a {kind.__name__} is not plain data")
    items = [encoded(state, item, depth + 1) for item in (value.items() if kind is dict else value)]
    return items if kind is tuple else {kind.__name__: items}


def decoded(value: Any, entity: Callable[[Any], Entity]) -> Any:
    """The reverse of `encoded`. `entity` checks an id and makes its handle."""
    match value:
        case list():
            return tuple(decoded(item, entity) for item in value)
        case {"entity": entity_id}:
            return entity(entity_id)
        case {"list": list(items)}:
            return list(decoded(items, entity))
        case {"dict": list(items)}:
            return dict(decoded(items, entity))
        case dict():
            raise ValueError(f"{value!r:.80} is not a known kind of value")
    return value
