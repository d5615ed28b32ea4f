import numpy as np
import pytest

from carom.engine.solver import direct, dual, factorisation, newton, rows


@pytest.fixture
def lanes_in_python(monkeypatch):
    """The direct solves use three lanes of four, which are the first fields of a record."""

    def names(record):
        return ("x", "y", "angle") if hasattr(record, "angle") else ("vx", "vy", "spin")

    def store(record, value):
        for name, lane in zip(names(record), value * np.ones(3), strict=True):
            setattr(record, name, lane)

    stand_ins = {
        "load": lambda record: np.array([getattr(record, name) for name in names(record)]),
        "store": store,
        "quad_of": lambda *floats: np.array(floats[:3]),
        "sum_of_three": np.sum,
    }
    for module in (direct, dual, factorisation, newton, rows):
        for name in stand_ins.keys() & vars(module):
            monkeypatch.setattr(module, name, stand_ins[name])
    with np.errstate(divide="ignore"):
        yield
