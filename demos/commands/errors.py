"""Errors as one line for the terminal."""

import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

import carom

# Frames in Carom, in Python and in installed libraries are not the user's.
_NOT_THEIRS = (
    str(Path(carom.__file__).parent),
    "<",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


class UsageError(Exception):
    """A mistake in the arguments."""


def no_such(what: str, name: str, right: Iterable[str], otherwise: str = "") -> UsageError:
    names = ", ".join(right)
    choice = f"choose from {names}" if names else "there are none"
    return UsageError(f"{f'there is no {what} {name!r}' if name else f'name a {what}'}: {choice}{otherwise}")


def explain(error: Exception) -> str:
    """The error, after the last line of the user's own code that led to it."""
    frames = [f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(_NOT_THEIRS)]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
