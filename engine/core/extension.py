"""Loads the machine code of the kernels. A checkout first builds it anew if a source has changed."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
import threading
from typing import Any

from carom.engine.core import checkout
from carom.engine.core.progress import Progress, TerminalProgress

_NAME = "carom._kernels"
# Taken as the modules are imported, since their records must be laid out as the machine code's are.
_IMPORTED = checkout.identity_of_sources() if checkout.IS_CHECKOUT else ""

_loading = threading.RLock()
_loaded: Any = None


def warm_up(*, progress: Progress | None = None) -> None:
    """Load all of Carom's machine code now, and not at its first use. It may be called from a thread.

    That takes a moment. But a checkout whose sources have changed compiles them first, behind a bar
    on stderr. `progress(done, total, label)` replaces the bar: it is called before each part of the
    work, and at the end with `done == total`.
    """
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function (done, total, label), not {progress!r}")
    global _loaded
    with _loading:
        if _loaded is None and checkout.IS_CHECKOUT and not checkout.is_built(_IMPORTED):
            progress = progress or TerminalProgress()
            done = _compile(progress)
        else:
            done, progress = 0, progress or (lambda *_: None)
        progress(done, done + 1, "loading")
        _loaded = _loaded or _load()
        progress(done + 1, done + 1, "ready")


def extension() -> Any:
    """The module that `compiler/module.c` describes."""
    if _loaded is None:
        warm_up()
    return _loaded


def build_identity() -> str:
    """What two installations must share for the tables of one to be laid out and meant as the other's."""
    identity: str = extension().identity
    return identity


def _load() -> Any:
    if checkout.IS_CHECKOUT:
        if not checkout.is_built(_IMPORTED):
            raise RuntimeError("Carom's sources have changed since it was imported: start the program again")
        spec = importlib.util.spec_from_file_location(_NAME, checkout.LIBRARY)
        assert spec is not None
        module: Any = importlib.util.module_from_spec(spec)
        if module.identity != _IMPORTED:
            raise RuntimeError("Carom was compiled anew while it was being loaded: start the program again")
    else:
        module = importlib.import_module(_NAME)
    bits = os.environ.get("CAROM_VECTOR_BITS") or "512"
    if bits not in ("128", "256", "512"):
        raise ValueError(f"CAROM_VECTOR_BITS must be 128, 256 or 512, not {bits!r}")
    module.choose(int(bits))
    return module


def _compile(progress: Progress) -> int:
    """Run the compiler in a process of its own, pass on its progress, and return how many parts it did."""
    import subprocess

    command, said, parts = [sys.executable, "-m", "compiler", "--report"], [], 0
    environment = os.environ | {"PYTHONSAFEPATH": "", "PYTHONIOENCODING": "utf-8"}
    environment["CAROM_CHECKED"] = str(int(checkout.CHECKED))
    with subprocess.Popen(
        command,
        cwd=checkout.ROOT,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        for line in process.stdout or ():
            match line.rstrip().split("\t"):
                case ["progress", total, label]:
                    progress(parts, max(int(total), parts + 1) + 1, label)
                    parts += 1
                case _:
                    said.append(line)
    if process.returncode:
        raise RuntimeError(f"Carom's sources in {checkout.ROOT} could not be compiled:\n{''.join(said)}")
    return parts
