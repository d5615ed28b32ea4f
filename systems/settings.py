"""Checks the settings of a system."""

from carom.components.rules import Number


def check_settings(system: object, **rules: Number) -> None:
    """Replace the named fields of a frozen dataclass by their checked values."""
    for name, rule in rules.items():
        object.__setattr__(system, name, rule.check(f"{type(system).__name__}.{name}", getattr(system, name)))
