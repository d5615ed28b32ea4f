"""Slender bodies get their contacts as early as stout ones of their length."""

import numpy as np
import pytest

from carom import Velocity
from carom.engine.ecs.state import state_of
from support import each_rigid_system, near, on_floor, play
from support.chains import LINK, ROUGH, chain, planar


@each_rigid_system
@pytest.mark.parametrize("height", [25.0, 25.1, 25.2, 25.3, 25.4])
def test_a_chain_that_lands_flat_on_two_others_needs_no_impact_of_the_timeline(system, height):
    """Its links are 6 px thick, and it falls by about 0.6 px in a tick."""
    world, _ = on_floor(system(), ROUGH)
    world.allow_sleep = False
    for y in (3, 9):
        chain(world, LINK * np.arange(4) + 1j * y)
    links, hits = chain(world, LINK * np.arange(4) + 1j * height), []
    play(world, 0.1)
    while not hits and world.time < 0.2:
        hits = world.step(1 / 240).hits
        assert not state_of(world).workspace.sim.states["struck"].any()
    assert hits[0].speed == near(np.sqrt(2 * 1000 * (height - 15)), 2 * 1000 / 240)
    play(world, 0.5)
    assert (planar(links).imag, planar(links, Velocity)) == (near(15, 0.1), near(0, 1))
