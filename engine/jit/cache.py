"""A disk cache for kernels that notices a change in any source they are built from."""

from __future__ import annotations

import hashlib
import re
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

_IMPORT = re.compile(rb"^from (carom[\w.]*) import", re.MULTILINE)


@cache
def sources_digest(module: str) -> str:
    """A hash of a module, of all that it imports of ours, and of the setting that changes their code."""
    return _digest(module, f"boundscheck={numba.config.BOUNDSCHECK}")


@cache
def build() -> str:
    """What two installations must share for the tables of one to be laid out and meant as the other's."""
    return _digest("carom", f"{sys.byteorder} {sys.maxsize}")


def _digest(module: str, setting: str) -> str:
    sources: dict[str, bytes] = {}
    waiting = [module]
    while waiting:
        if (name := waiting.pop()) not in sources:
            sources[name] = _source_of(name)
            waiting += [found.decode() for found in _IMPORT.findall(sources[name])]
    digest = hashlib.sha256(setting.encode())
    for name in sorted(sources):
        digest.update(sources[name])
    return digest.hexdigest()


@cache
def _source_of(module: str) -> bytes:
    return Path(str(import_module(module).__file__)).read_bytes()


class _Files(IndexDataCacheFile):  # type: ignore[misc]
    def _load_index(self) -> Any:
        try:
            return super()._load_index()
        except Exception:  # It is cut off, or a pickle of classes that only another release has.
            return {}


class _Cache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load all that it needs to compile, which takes half a second."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def cache_for(function: Callable[..., Any]) -> Any:
    """Numba's cache for one kernel, stamped with `sources_digest`.

    Numba's own stamp is that of the kernel's file alone, which misses a change in a callee.
    """
    try:
        stored = _Cache(function)
    except RuntimeError:  # No folder can be written, so every process compiles for itself.
        return NullCache()
    name = stored._impl.filename_base + ("-checked" if numba.config.BOUNDSCHECK else "")
    stored._cache_file = _Files(stored.cache_path, name, sources_digest(function.__module__))
    return stored
