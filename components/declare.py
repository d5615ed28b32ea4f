"""The `component` decorator, which makes an annotated class an immutable, checked value."""

from __future__ import annotations

import dataclasses
import sys
from collections.abc import Callable, Iterator
from typing import Annotated, Any, TypeVar, dataclass_transform, get_args, get_origin, overload

import numpy as np
from numpy.typing import NDArray

from carom.components.rules import FINITE, FLAG, WHOLE, Number, Object, Rule

C = TypeVar("C")

_PLAIN_RULES: dict[object, Rule] = {float: FINITE, int: WHOLE, bool: FLAG}


@dataclasses.dataclass(frozen=True, slots=True)
class Spec:
    """What storage needs to know of a component class."""

    name: str
    rules: dict[str, Rule]
    defaults: dict[str, Callable[[], Any]]
    has_own_check: bool
    """Whether the class has a `__post_init__`, which only an instance can run."""

    @property
    def is_pair(self) -> bool:
        return self.rules == {"x": FINITE, "y": FINITE}


class Pair:
    """Lets a component with `x` and `y` unpack as a pair, and mix with numpy's arrays."""

    __slots__ = ()
    x: float
    y: float

    def __iter__(self) -> Iterator[float]:
        return iter((self.x, self.y))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[np.float64]:
        if copy is False:
            raise ValueError(f"a {type(self).__name__} becomes an array only as a copy")
        return np.array((self.x, self.y), dtype)


@overload
def component(cls: type[C], /) -> type[C]: ...
@overload
def component(*, name: str | None = None) -> Callable[[type[C]], type[C]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
def component(cls: type[C] | None = None, /, *, name: str | None = None) -> Any:
    """Declare a component: an annotated class whose instances are immutable and checked when made.

    Fields annotated `float`, `int` or `bool` become numpy columns, and others are kept as objects.
    A class without fields is a tag. `name` identifies the component apart from its class's name.
    """
    if name is not None and not (isinstance(name, str) and name):
        raise TypeError(f"a component's name must be a non-empty string, not {name!r}")
    if cls is None:
        return lambda cls: _declare(cls, name)
    if not isinstance(cls, type):
        raise TypeError(f"component decorates a class, not {cls!r}; give a name as name=...")
    return _declare(cls, name)


def spec_of(kind: object) -> Spec:
    """Return the description of a component class, or explain why `kind` is not one."""
    if not isinstance(kind, type):
        raise TypeError(f"expected a component class such as Position, not {kind!r}")
    spec: Spec | None = kind.__dict__.get("__carom__")
    if spec is None:
        raise TypeError(f"{kind.__name__} is not a component: declare it with @carom.component")
    return spec


def _declare(cls: type[Any], name: str | None) -> type[Any]:
    inherited = getattr(cls, "__post_init__", None)
    own_check = getattr(inherited, "own_check", inherited)
    checks: list[tuple[str, str, Callable[[str, Any], Any]]] = []

    def check_fields(self: Any) -> None:
        values = self.__dict__
        for field, label, check in checks:
            values[field] = check(label, values[field])
        if own_check is not None:
            own_check(self)

    check_fields.own_check = own_check  # type: ignore[attr-defined]
    cls.__post_init__ = check_fields
    cls = dataclasses.dataclass(frozen=True)(cls)
    fields = dataclasses.fields(cls)
    rules = {field.name: _rule_for(cls, field.type) for field in fields}
    checks.extend((field, f"{cls.__name__}.{field}", rule.check) for field, rule in rules.items())
    defaults = {field.name: default for field in fields if (default := _default_of(field))}
    cls.__carom__ = spec = Spec(name or cls.__name__, rules, defaults, own_check is not None)
    for method in ("__iter__", "__array__"):
        if spec.is_pair and not hasattr(cls, method):
            setattr(cls, method, getattr(Pair, method))
    return cls


def _default_of(field: dataclasses.Field[Any]) -> Callable[[], Any] | None:
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory
    return None if field.default is dataclasses.MISSING else lambda: field.default


def _rule_for(cls: type[Any], annotation: object) -> Rule:
    if isinstance(annotation, str):
        # One annotation at a time, as typing.get_type_hints gives up on the whole class
        # at the first forward reference. What cannot be resolved is not a number.
        try:
            annotation = eval(annotation, getattr(sys.modules.get(cls.__module__), "__dict__", {}))
        except (NameError, AttributeError):
            return Object()
    if get_origin(annotation) is Annotated:
        annotation, *notes = get_args(annotation)
        for note in notes:
            if isinstance(note, Number | Object):
                return note
    return _PLAIN_RULES.get(annotation, Object()) if isinstance(annotation, type) else Object()
