"""Linkages that lie on themselves or in each other."""

import itertools

import numpy as np
import pytest

from carom import DistanceJoint, Friction, HingeJoint, Position, World
from support import G, ball_at, crate_at, each_system, near, on_floor, play, room
from support.chains import LINK, ROUGH, chain, widest_gap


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


@each_system
@pytest.mark.parametrize("seed", range(4))
def test_rings_that_are_put_through_each_other_keep_their_hinges_closed(system, seed):
    world, _ = on_floor(system(), ROUGH)
    random, rings = np.random.default_rng(seed), []
    for _ in range(2):
        centre = complex(*random.uniform(-12, 12, 2)) + 40j
        points = centre + LINK * np.exp(1j * (random.uniform(0, 1) + np.arange(7) * np.pi / 3))
        rings.append(chain(world, points))
        world.spawn(HingeJoint(rings[-1][0], rings[-1][-1], (points[0].real, points[0].imag)))
    play(world, 2)
    assert max(widest_gap([*ring, ring[0]]) for ring in rings) < 0.2


@each_system
@pytest.mark.parametrize("is_hung", [False, True])
def test_links_that_overlap_at_their_hinges_and_collide_land_with_those_closed(system, is_hung):
    world, _ = on_floor(system(), ROUGH)
    links = [crate_at(world, (LINK * n, 30), (0, 0), ROUGH, size=(LINK + 3, 6)) for n in range(6)]
    for n in range(not is_hung, 6):
        world.spawn(HingeJoint(links[n], links[n - 1] if n else None, (LINK * (n - 0.5), 30), collide=True))
    play(world, 3)
    assert widest_gap(links) < 0.2
