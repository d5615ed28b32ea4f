"""What every public function accepts, returns and refuses."""

import inspect
import math

import numpy as np
import pytest

from carom import Position, Velocity, ballistics

pytestmark = pytest.mark.filterwarnings("error")

GOOD = {
    "position": (1, 2),
    "velocity": (30, 40),
    "target": (20, 5),
    "point": (0, -3),
    "normal": (0.1, 1),
    "gravity": (0.5, -10),
    "wind": (-2, 0.25),
    "drag_rate": 0.3,
    "seconds": 2,
    "speed": 50,
    "angle": 1,
    "radius": 0.5,
    "acceleration": 10,
    "stiffness": 500,
    "damping": 3,
    "restitution": 0.6,
    "mass": 2,
}
FUNCTIONS = [getattr(ballistics, name) for name in ballistics.__all__]


def arguments_of(function):
    return {name: GOOD[name] for name in inspect.signature(function).parameters if name in GOOD}


EVERY_ARGUMENT = [(function, name) for function in FUNCTIONS for name in arguments_of(function)]


def flat(result):
    """All the numbers of a result for scalars."""
    return [number for part in result for number in flat(part)] if isinstance(result, tuple) else [result]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("convert", [lambda value: value, np.array, np.float32])
def test_scalars_give_plain_floats(function, convert):
    numbers = flat(function(**{name: convert(value) for name, value in arguments_of(function).items()}))
    assert all(type(number) is float and math.isfinite(number) for number in numbers)


@pytest.mark.parametrize(("function", "name"), EVERY_ARGUMENT)
def test_an_array_gives_what_its_elements_give(function, name):
    values = np.multiply.outer([0.8, 0.9, 1.1], GOOD[name])
    result = function(**arguments_of(function) | {name: values})
    expected = [flat(function(**arguments_of(function) | {name: value})) for value in values]
    found = np.column_stack(result if isinstance(result, tuple) else [result])
    assert found == pytest.approx(np.array(expected), rel=1e-14)


@pytest.mark.parametrize(("function", "name"), EVERY_ARGUMENT)
def test_an_empty_array_gives_an_empty_one(function, name):
    result = function(**arguments_of(function) | {name: np.zeros((0, *np.shape(GOOD[name])))})
    assert all(len(part) == 0 for part in (result if isinstance(result, tuple) else [result]))


@pytest.mark.parametrize(("function", "name"), EVERY_ARGUMENT)
def test_a_bad_value_is_refused_by_name(function, name):
    good = np.array(GOOD[name], float)
    for bad in good * math.nan, [good, good + math.inf], "high", None, [good, [good]], good * 1j, True:
        with pytest.raises((ValueError, TypeError), match=f"^{name}"):
            function(**arguments_of(function) | {name: bad})


@pytest.mark.parametrize("function", FUNCTIONS)
def test_extreme_values_neither_warn_nor_raise(function):
    rng = np.random.default_rng(5)
    arguments = {}
    for name, good in arguments_of(function).items():
        sizes = [1e-30, 1e-12, 1] + [1e12, 1e30] * (name != "restitution")
        if np.ndim(good) or name in ("drag_rate", "damping", "acceleration", "restitution"):
            sizes += [5e-324, 1e-200] + [0] * (name != "normal")
        arguments[name] = rng.choice(sizes, (1000, *np.shape(good)))
        if np.ndim(good):
            arguments[name] *= rng.choice([-1, 1], (1000, 2))
    result = function(**arguments)
    first = result[0] if isinstance(result, tuple) else result
    assert len(first) == 1000
    assert function in (ballistics.angles_to_reach, ballistics.speed_to_reach) or not np.isnan(first).any()


def test_arguments_broadcast_against_each_other():
    velocities, times = np.array([[[1, 0]], [[2, 0]]]), [0, 1, 2]
    found = ballistics.position_at((0, 0), velocities, times, gravity=(0, -2))
    assert found.tolist() == [[[0, 0], [1, -1], [2, -4]], [[0, 0], [2, -1], [4, -4]]]


def test_components_serve_as_vectors():
    assert ballistics.position_at(Position(1, 2), Velocity(3, 4), 1, gravity=(0, -2)) == (4, 5)


@pytest.mark.parametrize(
    ("function", "bad", "message"),
    [
        (ballistics.position_at, {"drag_rate": -1}, "drag_rate must be a number from 0"),
        (ballistics.position_at, {"seconds": [1, -1]}, "seconds must be .* not -1.0 .at index 1"),
        (ballistics.position_at, {"gravity": -9.8}, "gravity must be a pair .* not -9.8"),
        (ballistics.position_at, {"velocity": (1, 2, 3)}, r"velocity must be a pair .* shape \(3,\)"),
        (
            ballistics.position_at,
            {"velocity": np.ones((3, 2)), "seconds": [1, 2]},
            "seconds and velocity do not",
        ),
        (ballistics.velocity_to_reach, {"seconds": 0}, "seconds must be a positive"),
        (ballistics.angles_to_reach, {"speed": 0}, "speed must be a positive"),
        (ballistics.time_to_impact, {"normal": [(0, 1), (0, 0)]}, "normal needs a direction"),
        (ballistics.safe_time_step, {"radius": 0}, "radius must be a positive"),
        (ballistics.spring_damping, {"restitution": 1.1}, "restitution must be a number from 0 to 1"),
    ],
)
def test_errors_say_what_is_wanted(function, bad, message):
    with pytest.raises(ValueError, match=message):
        function(**arguments_of(function) | bad)
