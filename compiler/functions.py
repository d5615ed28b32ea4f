"""The functions that kernels reach, and a fingerprint of all that the translation of each depends on."""

import hashlib
import inspect
import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, get_args, get_type_hints

import numpy as np

from carom.engine.core.checkout import CHECKED
from carom.engine.core.kernel import HELPERS, INLINED, KERNELS, OVERRIDES, symbol_of
from carom.engine.core.records import fields_of, is_bundle, is_record

# A helper of more lines stays a function. Copying it into its callers would double the time to compile.
_SHORT = 7

# The compiler's own files that bear on a translated function, and on the machine code of the whole.
_TRANSLATING = "functions.py", "intrinsics.py", "lanes.py", "pointers.py", "translation.py"
_GENERATING = "codegen.py", "entries.py", "targets.py"


@cache
def hints_of(function: Any) -> list[Any]:
    """The annotations of the parameters, and last that of the result."""
    return list(get_type_hints(function, include_extras=True).values())


def callees_of(function: Any) -> dict[str, Any]:
    """The helpers and kernels that a function names, and their overrides."""
    named = {name: inspect.unwrap(value) for name, value in _globals_of(function).items() if callable(value)}
    named = {name: value for name, value in named.items() if value in HELPERS or value in KERNELS}
    return named | {
        f"{name} of {symbol_of(kind)}": override
        for name, value in named.items()
        for kind, override in overrides_of(value).items()
    }


def overrides_of(function: Any) -> dict[Any, Any]:
    """What replaces a virtual function, for each class of bundle that has or inherits an override."""
    found = {}
    for base, override in sorted(OVERRIDES.get(function, {}).items(), key=lambda each: len(each[0].__mro__)):
        heirs = [base]
        for heir in heirs:
            heirs += heir.__subclasses__()
            found[heir] = override
    return found


@cache
def reachable() -> dict[str, Any]:
    """Every kernel and all that it calls, by symbol."""
    found, waiting = {}, list(KERNELS)
    while waiting:
        if symbol_of(function := waiting.pop()) not in found:
            found[symbol_of(function)] = function
            waiting += callees_of(function).values()
    return dict(sorted(found.items()))


def inlining_of(function: Any) -> str | None:
    """LLVM's attribute for a function; None leaves the choice to it."""
    lines = {line for *_, line in function.__code__.co_lines()}
    return "alwaysinline" if function in INLINED else "noinline" if len(lines) > _SHORT else None


def fingerprint(function: Any) -> str:
    code, callees = function.__code__, callees_of(function)
    values = {name: _meaning(value, code.co_names) for name, value in _globals_of(function).items()}
    values |= {name: symbol_of(callee) for name, callee in callees.items()}
    hints = [hint for each in (function, *callees.values()) for hint in hints_of(each)]
    own = symbol_of(function), code.co_code, code.co_consts, code.co_names, inlining_of(function)
    return _digest(_TRANSLATING, own, values, [_layout(hint, code.co_names) for hint in hints])


def program_fingerprint(parts: Iterable[str]) -> str:
    """Of the machine code that is made of translated functions with these fingerprints."""
    return _digest(_GENERATING, list(parts), sorted(map(symbol_of, KERNELS)))


def _digest(stage: tuple[str, ...], *facts: object) -> str:
    return hashlib.sha256(_compiler(stage) + repr(facts).encode()).hexdigest()[:24]


def _meaning(value: Any, names: tuple[str, ...]) -> object:
    """What a global value is to a function that uses these names, of attributes too."""
    if inspect.isfunction(value):
        return symbol_of(value)
    if inspect.ismodule(value) or inspect.isclass(value):
        # Each level of attributes uses up a name, which ends a cycle of modules.
        found = sorted({*names} & {*dir(value)})
        return value.__name__, [
            (name, _meaning(getattr(value, name), tuple(n for n in names if n != name))) for name in found
        ]
    return (value.dtype, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else repr(value)


def _globals_of(function: Any) -> dict[str, Any]:
    known = function.__globals__
    return {name: known[name] for name in function.__code__.co_names if name in known}


@cache
def _layout(hint: Any, names: tuple[str, ...]) -> object:
    """How a type lies in memory. Of a record only the size and the fields with these names matter."""
    if is_record(hint):
        size, places = hint.dtype.itemsize, {name: field[1] for name, field in hint.dtype.fields.items()}
        return (
            hint,
            size,
            [(places[n], n, _layout(h, names)) for n, h in fields_of(hint).items() if n in names],
        )
    if is_bundle(hint):
        fields = fields_of(hint).items()
        return hint, [(n, _layout(h, names) if n in names or is_bundle(h) else None) for n, h in fields]
    return repr(hint), [_layout(inner, names) for inner in get_args(hint)]


@cache
def _compiler(stage: tuple[str, ...]) -> bytes:
    tools = sys.version_info[:2], version("numba"), version("llvmlite"), CHECKED
    sources = [Path(__file__).with_name(name).read_text("utf-8") for name in stage]
    return hashlib.sha256(repr((tools, sources)).encode()).digest()
