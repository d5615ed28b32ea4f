"""A disk cache for kernels that notices a change in any source they are built from."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache

_PACKAGES = ("carom.components", "carom.engine", "carom.systems")


@cache
def sources_digest() -> str:
    """A hash of all code that can end up in a kernel, and of the setting that changes it."""
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for package in _PACKAGES:
        for path in sorted(Path(import_module(package).__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def cache_for(function: Callable[..., Any]) -> Any:
    """Numba's cache for one kernel, stamped with `sources_digest`.

    Numba's own stamp is that of the kernel's file alone, which misses a change in a callee.
    """
    try:
        stored = FunctionCache(function)
    except RuntimeError:  # No folder can be written, so every process compiles for itself.
        return NullCache()
    name = stored._impl.filename_base + ("-checked" if numba.config.BOUNDSCHECK else "")
    stored._cache_file = IndexDataCacheFile(stored.cache_path, name, sources_digest())
    return stored
