"""Turns the arrays of a bulk write into checked columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.components.declare import spec_of
from carom.components.rules import Number, as_array


def split_fields(kind: type[Any], values: Any) -> dict[str, Any]:
    """Name the columns in `values`.

    It is a mapping of field names, a sequence of components, an (n, 2) array for a component with
    `x` and `y`, or the column of a component's first field.
    """
    spec = spec_of(kind)
    if isinstance(values, Iterator):
        raise TypeError(f"{kind.__name__} needs an array or a list, not {values!r}")
    if isinstance(values, Mapping):
        if unknown := [name for name in values if name not in spec.rules]:
            raise TypeError(f"{kind.__name__} has no field {unknown[0]!r}; its fields are {list(spec.rules)}")
        return dict(values)
    if isinstance(values, kind):
        return shared_fields(kind, vars(values))
    if isinstance(values, Sequence) and values and all(type(value) is kind for value in values):
        return _fields_of_instances(kind, values)
    if spec.is_pair:
        pairs = as_array(kind.__name__, values)
        if pairs.shape == (0,):
            pairs = pairs.reshape(0, 2)
        if pairs.ndim not in (1, 2) or pairs.shape[-1] != 2:
            raise ValueError(f"{kind.__name__} needs an array of shape (n, 2), not {pairs.shape}")
        return {"x": pairs[..., 0], "y": pairs[..., 1]}
    if not spec.rules:
        raise TypeError(f"{kind.__name__} is a tag and has no columns: give it as {kind.__name__}()")
    return {next(iter(spec.rules)): values}


def shared_fields(kind: type[Any], values: Mapping[str, Any]) -> dict[str, Any]:
    """The checked fields of one component, in a form that can be written to many slots."""
    return {name: _Shared(values[name]) for name in spec_of(kind).rules}


def length_of(fields: Mapping[str, Any]) -> int | None:
    """The length of the first field that is a column, if any is."""
    for values in fields.values():
        if isinstance(values, Sequence) or np.ndim(values):
            return len(values)
    return None


def with_defaults(kind: type[Any], fields: Mapping[str, Any], count: int) -> dict[str, Any]:
    """Add the default of each field that is not given."""
    spec = spec_of(kind)
    filled = dict(fields)
    for name, rule in spec.rules.items():
        if name in fields:
            continue
        if name not in spec.defaults:
            raise TypeError(f"{kind.__name__}.{name} is missing, and has no default")
        make = spec.defaults[name]
        if isinstance(rule, Number):
            filled[name] = _Shared(rule.check(f"{kind.__name__}.{name}", make()))
        else:
            filled[name] = [make() for _ in range(count)]
    return filled


def check_fields(kind: type[Any], fields: Mapping[str, Any], count: int) -> dict[str, NDArray[Any]]:
    """Check each field as a column of `count` values, or as one value for all."""
    checked, rules = {}, spec_of(kind).rules
    for name, values in fields.items():
        rule, label = rules[name], f"{kind.__name__}.{name}"
        if isinstance(values, _Shared):
            checked[name] = (
                np.array(values.value or 0, rule.kind) if isinstance(rule, Number) else values.boxed()
            )
        elif isinstance(values, _Checked):
            _check_length(label, values, count)
            checked[name] = np.fromiter(values, rule.kind if isinstance(rule, Number) else object, count)
        elif isinstance(rule, Number):
            checked[name] = rule.check_column(label, values, count)
        else:
            _check_length(label, values, count)
            checked[name] = np.fromiter((rule.check(label, value) for value in values), object, count)
    return checked


def run_own_check(kind: type[Any], columns: Mapping[str, NDArray[Any]], count: int) -> None:
    """Let a class with a `__post_init__` see each component, as it would if that were made alone."""
    if spec_of(kind).has_own_check:
        rows = count if any(column.ndim for column in columns.values()) else min(count, 1)
        rules = spec_of(kind).rules
        optional = [name for name, rule in rules.items() if isinstance(rule, Number) and rule.optional]
        for row in range(rows):
            fields = {name: column.item(row if column.ndim else 0) for name, column in columns.items()}
            kind(**fields | {name: fields[name] or None for name in optional})


class _Shared:
    """One checked value for all entities, which numpy must not take for a column."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def boxed(self) -> NDArray[Any]:
        box = np.empty((), object)
        box[()] = self.value
        return box


class _Checked(list[Any]):
    """A column of values that were taken from components."""


def _fields_of_instances(kind: type[Any], values: Sequence[Any]) -> dict[str, Any]:
    fields = {}
    for name, rule in spec_of(kind).rules.items():
        column = (vars(value)[name] for value in values)
        fields[name] = _Checked((item or 0 for item in column) if isinstance(rule, Number) else column)
    return fields


def _check_length(label: str, values: Any, count: int) -> None:
    if isinstance(values, str | Set) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) == 0:
        raise TypeError(f"{label} needs a sequence with one value for each entity, not {values!r}")
    if len(values) != count:
        raise ValueError(f"{label} needs {count} values, one for each entity, not {len(values)}")
