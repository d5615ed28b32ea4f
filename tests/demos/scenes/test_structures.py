"""The tower and the bridge stand, and then fall, as they claim, with no window."""

import numpy as np
import pytest

from carom import Motor, Position, Velocity
from carom.demos.scenes import bridge, crates
from carom.demos.systems import SYSTEMS
from support import near, play


@pytest.mark.parametrize("system", ["exact", "pymunk"])
def test_the_tower_stands_until_the_shot_topples_it_and_the_stack_under_its_path_is_left_alone(system):
    (yard,) = crates.build(SYSTEMS[system].make())
    world, places = yard.world, yard.bodies[Position]
    play(world, crates.SHOT_TIME)
    assert np.abs(yard.bodies[Position] - places).max() < 0.02
    assert yard.headline() == ("Asleep", f"{0 if system == 'pymunk' else len(places)} of {len(places)}")
    play(world, 0.5)
    assert crates.state_of(yard.ball) == "exact" or system != "exact"
    # Stepping systems are out by g t h / 2, which is 1 cm.
    flown = np.add(crates.START, np.multiply(crates.SHOT, 0.5)) - (0, crates.GRAVITY / 8)
    assert tuple(yard.ball[Position]) == near(flown, 1e-3 if system == "exact" else 0.02)
    play(world, 1.2)
    moves = yard.bodies[Position] - places
    assert moves[places[:, 1].argmax(), 1] < -1
    assert np.abs(moves[np.abs(places[:, 0] - crates.STACK_X) < 1]).max() < 0.02
    assert yard.bodies[Position].min() > 0


@pytest.mark.parametrize("system", SYSTEMS)
def test_the_empty_bridge_hangs_as_statics_says(system):
    (gorge,) = bridge.build(SYSTEMS[system].make())
    for axle in gorge.driver.axles:
        axle.set(Motor(0, bridge.TORQUE))
    play(gorge.world, 1)
    plank = bridge.PLANK_MASS * bridge.GRAVITY
    # The cable's level pull is w L^2 / (8 sag), for a weight w on each metre of the span L.
    weight = (plank + bridge.KNOT_MASS * bridge.GRAVITY) / bridge.PITCH
    pull = weight * (2 * bridge.HALF_SPAN) ** 2 / (8 * bridge.SAG)
    assert [rope.joint_force[1] for rope in gorge.hangers] == pytest.approx([plank] * 11, rel=0.02)
    assert [rope.joint_force[0] for rope in gorge.cable] == pytest.approx([pull] * 12, rel=0.02)
    assert bridge.strain_of(gorge.hangers[0]) == pytest.approx(plank / bridge.ROPE_STRENGTH, rel=0.02)


@pytest.mark.parametrize("system", ["euler", "exact", "spring"])
def test_the_cart_snaps_only_the_frayed_rope_gets_across_and_turns_round(system):
    (gorge,) = bridge.build(SYSTEMS[system].make())
    breaks = play(gorge.world, 9, "breaks")
    assert [each.joint for each in breaks] == [gorge.hangers[bridge.FRAYED]]
    assert gorge.headline() == ("Ropes", "10 of 11")
    cart = gorge.driver.cart
    assert (cart[Position].x > 2, cart[Velocity].x) == (True, pytest.approx(-bridge.SPEED, rel=0.1))
    touched = set()
    for _ in range(15):  # The boulder still rattles from the turn.
        gorge.world.step(1 / 60)
        touched |= {contact.b for contact in gorge.world.contacts(gorge.ball)}
    assert touched == {cart}


def test_a_heavy_load_brings_the_bridge_down():
    (gorge,) = lanes = bridge.build(SYSTEMS["exact"].make())
    bridge.tune(lanes, load=500)
    assert len(play(gorge.world, 5, "breaks")) > 1
    assert 0 < gorge.ball[Position].y < bridge.ROAD / 2
