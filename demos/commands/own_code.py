"""Loads `file.py:name`."""

import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from carom.demos.commands.errors import UsageError, no_such


def is_own(argument: str) -> bool:
    """Whether an argument names a user's file."""
    return ":" in argument or argument.endswith(".py")


def load(argument: str, what: str, fits: Callable[[object], bool]) -> Any:
    """The callable that an argument names. If there is none, the error lists those that `fits` accepts."""
    file, _, name = (argument, "", "") if argument.endswith(".py") else argument.rpartition(":")
    path = Path(file)
    if path.suffix != ".py" or not path.is_file():
        raise UsageError(f"{file!r} is not a Python file that exists")
    members = vars(module := _module_at(path.resolve()))
    if not callable(members.get(name)):
        own = (
            key
            for key, value in members.items()
            if fits(value) and inspect.getmodule(value) is module and not key.startswith("_")
        )
        raise no_such(what, name, (f"{file}:{key}" for key in own))
    return members[name]


def _module_at(path: Path) -> ModuleType:
    """Import a file as a script's neighbour would, and only once, so that its components stay the same."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    name = path.stem.replace(".", "_")
    while (taken := _file_of(name)) is not None and taken != path:
        name += "_"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _file_of(name: str) -> Path | None:
    """Where `import name` leads, if anywhere."""
    if name in sys.modules:
        return Path(getattr(sys.modules[name], "__file__", None) or "").resolve()
    spec = importlib.util.find_spec(name)
    return None if spec is None else Path(spec.origin or "").resolve()
