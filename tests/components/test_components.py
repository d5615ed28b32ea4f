import dataclasses
import math
import pickle

import numpy as np
import pytest

import carom
from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    ContactSpring,
    Drag,
    Friction,
    Layers,
    Mass,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Segment,
    Velocity,
)


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: Position(math.nan, 0), ValueError, r"Position\.x .* not nan"),
        (lambda: Velocity(0, math.inf), ValueError, r"Velocity\.y .* not inf"),
        (lambda: Position(10**400, 0), ValueError, r"Position\.x"),
        (lambda: Position("1", 0), TypeError, r"Position\.x .* not '1'"),
        (lambda: Position(True, 0), TypeError, r"Position\.x .* not True"),
        (lambda: Mass(0), ValueError, r"Mass\.value must be a positive number .* not 0"),
        (lambda: Mass(1, moment=-1), ValueError, r"Mass\.moment"),
        (lambda: Circle(-2), ValueError, r"Circle\.radius .* not -2"),
        (lambda: Box(1, 0), ValueError, r"Box\.height"),
        (lambda: Drag(quadratic=-1), ValueError, r"Drag\.quadratic"),
        (lambda: Restitution(-0.1), ValueError, r"Restitution\.value"),
        (lambda: Friction(1, rolling=None), TypeError, r"Friction\.rolling"),
        (lambda: ContactSpring(1, 1, push_only=1), TypeError, r"ContactSpring\.push_only"),
        (lambda: Layers(1.5, 1), TypeError, r"Layers\.member"),
        (lambda: Layers(1, 2**32), ValueError, r"Layers\.mask"),
        (lambda: OneWay((0, 0)), ValueError, r"OneWay\.direction"),
        (lambda: Segment((1, 1), (1, 1)), ValueError, "must differ"),
        (lambda: Capsule((0, 0), (1, 2, 3), 1), TypeError, r"Capsule\.b must be a pair"),
        (lambda: Chain([(0, 0), (0, 0)]), ValueError, "at least 2"),
        (lambda: Chain([(0, 0), (1, 0)], loop=True), ValueError, "at least 3"),
        (lambda: Polygon([(0, 0), (1, 1), (2, 2)]), ValueError, "no area"),
        (lambda: Polygon([(0, 0), (2, 2), (2, 0), (0, 3)]), ValueError, "crosses"),
        (lambda: Polygon([(0, 0), (1, math.nan), (0, 1)]), ValueError, r"Polygon\.points\[1\]\.y"),
    ],
)
def test_a_bad_value_is_refused_by_name(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_components_are_plain_immutable_values():
    position = Position(np.float32(1.5), np.int64(2))
    assert [type(value) for value in position] == [float, float]
    assert position == Position(1.5, 2) != Velocity(1.5, 2)
    assert pickle.loads(pickle.dumps(position)) == position
    with pytest.raises(dataclasses.FrozenInstanceError):
        position.x = 0


def test_a_shape_keeps_its_own_copy_of_the_points():
    points = np.array([(0, 0), (4, 0), (0, 3)])
    shape = Polygon(points)
    points[0] = 9
    assert {shape} == {Polygon([[0, 0], [4, 0], [0, 3]])}


def test_a_users_component_is_checked_like_ours():
    @carom.component(name="game.health")
    class Health:
        points: "int"
        owner: "NotYetDefined" = None  # noqa: F821

        def __post_init__(self):
            if self.points > 100:
                raise ValueError("too healthy")

    assert Health(3, "anyone").owner == "anyone"
    with pytest.raises(TypeError, match=r"Health\.points must be a whole number"):
        Health(1.5)
    with pytest.raises(ValueError, match="too healthy"):
        Health(101)
    with pytest.raises(TypeError, match="name="):
        carom.component("health")
