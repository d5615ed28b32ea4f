"""Components, queries and worlds as Python values."""

import numpy as np
import pytest

import carom
from carom import Force, Position, World
from support import Still


@carom.component
class Target:
    x: float
    y: float


@carom.component
class Home:
    place: object


def test_components_with_x_and_y_mix_with_arrays():
    bodies = World(Still()).spawn_many({Position: [(1, 2), (4, 6)]}, carom.Velocity(0, 0))
    assert (bodies[Position] - bodies[0][Position]).tolist() == [[0, 0], [3, 4]]
    assert np.linalg.norm(Target(3, 4)) == 5
    bodies.apply_force(Force(0, 7))
    assert bodies.applied_force.tolist() == [[0, 7], [0, 7]]
    with pytest.raises(ValueError, match="only as a copy"):
        np.asarray(Force(0, 7), copy=False)


def test_such_a_component_stays_whole_in_a_field_that_holds_objects():
    world, here, there = World(Still()), Position(1, 2), Position(3, 4)
    world.spawn(Home(here))
    world.spawn_many({Home: [here, there]})
    world.spawn_many({Position: [(0, 0), (0, 0)]}, Home(there))
    homes = world.query(Home)
    assert [each[Home].place for each in world.copy().query(Home)] == [here, here, there, there, there]
    homes.set(Home(here))
    assert homes[Home].place.tolist() == [here] * 5


def test_a_list_of_components_is_told_how_to_be_given():
    with pytest.raises(TypeError, match=r"unpack a list of components with \*"):
        World(Still()).spawn([Position(0, 0)])


def test_worlds_and_queries_print_what_they_hold():
    world = World(carom.ExactSystem())
    assert repr(world.spawn_many({Position: np.zeros((3, 2))})) == "<Query of 3 entities>"
    assert repr(world) == "<World of 3 entities at time 0, under ExactSystem()>"
