"""A long linkage that lies on itself is a heap like any other."""

import itertools

import numpy as np

from carom import DistanceJoint, Friction, Position, World
from support import G, ball_at, each_system, near, play, room


@each_system
def test_a_string_of_beads_that_falls_into_a_jar_keeps_its_length_and_is_not_crushed(system):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(1)
    room(world, 120, 2000, Friction(0.7))
    places = [(60 + random.uniform(-0.1, 0.1), 20 + 10 * n) for n in range(150)]
    beads = [ball_at(world, place, (0, 0), Friction(0.7), radius=4) for place in places]
    for lower, upper in itertools.pairwise(beads):
        world.spawn(DistanceJoint(upper, lower))
    play(world, 5)
    points = np.array([tuple(bead[Position]) for bead in beads])
    assert np.hypot(*np.diff(points, axis=0).T) == near(10, 0.1)
    assert max(contact.depth for contact in world.contacts()) < 1
