"""Light bodies under a great pull of their joints. Nothing drives them, so their energy cannot rise."""

import numpy as np
import pytest

from carom import (
    Box,
    DistanceJoint,
    Friction,
    HingeJoint,
    Layers,
    Mass,
    Position,
    Rotation,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_rigid_system, each_system, on_floor
from support.chains import LINK, ROUGH, chain, planar, widest_gap


def head(bodies):
    """The least that their energy can be, as a height. A stepped velocity may be half a tick away."""
    velocities = planar(bodies, Velocity)
    heights = planar(bodies).imag - abs(velocities.imag) / 480 + abs(velocities) ** 2 / (2 * G)
    return np.average(heights, weights=[body.mass for body in bodies])


def arc(links, slack):
    """Points from the origin to the right, whose direction turns from `slack` radians down to as many up."""
    return np.append(0, np.cumsum(LINK * np.exp(1j * np.linspace(-slack, slack, links))))


def load_at(world, place, shape, mass):
    if shape == "ball":
        return ball_at(world, place, (0, 0), Spin(0), Mass(mass), ROUGH, radius=8)
    return crate_at(world, place, (0, 0), Mass(mass), ROUGH, size=(16, 16))


@each_rigid_system
@pytest.mark.parametrize("shape", ["ball", "crate"])
@pytest.mark.parametrize(("count", "mass"), [(3, 30), (3, 1000), (24, 100), (36, 1000)])
@pytest.mark.parametrize("slack", [0, 0.1, 0.45])
def test_a_light_bridge_neither_flings_its_load_nor_opens(system, shape, count, mass, slack):
    world, points = World(system(), gravity=(0, -G)), arc(20, slack)
    links = chain(world, points)
    for end in (0, -1):
        world.spawn(HingeJoint(links[end], None, (points[end].real, 0)))
    for x in (-14, points[-1].real + 14):
        world.spawn(Position(x, 300), Box(20, 600), Friction(0))
    shifts = np.random.default_rng(0).uniform(-1, 1, (count, 2))
    places = shifts + [(90 + 20 * (n % 12), 30 + 20 * (n // 12)) for n in range(count)]
    bodies = [load_at(world, place, shape, mass) for place in places] + links
    start = head(bodies)
    for _ in range(40):
        world.step(1 / 20)
        assert head(bodies) < start + 1
    assert widest_gap(links) < 0.01 * LINK
    assert planar(bodies).imag.min() > -100


@each_system
@pytest.mark.parametrize("rope", [False, True], ids=["rods", "ropes"])
@pytest.mark.parametrize("spins", [False, True])
@pytest.mark.parametrize("knots", [3, 8, 20])
def test_a_slack_line_of_light_knots_stops_a_thousand_times_their_mass(system, rope, spins, knots):
    world, beads = World(system(), gravity=(0, -G)), []
    for point in arc(knots, 1.5)[1:]:
        beads.append(world.spawn(Position(point.real, point.imag), Velocity(0, 0), *[Spin(0)] * spins))
        ends = (beads[-2],) if len(beads) > 1 else (None, None, (0, 0))
        world.spawn(DistanceJoint(beads[-1], *ends, rope=rope))
    beads[-1].set(Mass(1000))
    start = head(beads)
    for _ in range(60):
        world.step(1 / 20)
        assert head(beads) < start + 1
    assert abs(np.diff(planar(beads), prepend=0)).max() < 1.01 * LINK


@each_rigid_system
@pytest.mark.parametrize("mass", [10, 100])
def test_light_wheels_stay_on_their_axles_while_a_load_lands_on_the_cart(system, mass):
    world, _ = on_floor(system(), ROUGH)
    cart = crate_at(world, (0, 25), (0, 0), Mass(mass), ROUGH, size=(80, 16))
    wheels = [ball_at(world, (x, 10), (0, 0), Spin(0), ROUGH) for x in (-30, 30)]
    axles = [world.spawn(HingeJoint(wheel, cart, wheel[Position])) for wheel in wheels]
    for n in range(12):
        crate_at(world, (20 * (n % 3 - 1), 60 + 20 * (n // 3)), (0, -700), Mass(mass), ROUGH, size=(16, 16))
    for _ in range(120):
        world.step(1 / 240)
        # The cart may be struck for a tick before its wheels hear of it.
        assert max(np.hypot(*np.subtract(*axle.joint_anchors)) for axle in axles) < 700 / 240


@each_rigid_system
@pytest.mark.parametrize(("radius", "arm"), [(8, 200), (4, 200), (2, 300)])
@pytest.mark.parametrize("bobs", [1, 2])
def test_small_bobs_on_long_hinged_arms_keep_swinging(system, radius, arm, bobs):
    world, balls = World(system(), gravity=(0, -G)), []
    for n in range(bobs):
        balls.append(ball_at(world, (arm * (n + 1), 0), (0, 0), Spin(0), Layers(2, 1), radius=radius))
        world.spawn(HingeJoint(balls[n], balls[n - 1] if n else None, (arm * n, 0)))
    world.step(20)
    assert abs(head(balls)) < 0.02 * arm * bobs


@each_rigid_system
def test_a_small_bob_that_whirls_on_a_hinge_keeps_its_speed(system):
    world = World(system())
    bob = ball_at(world, (200, 0), (0, 1500), Spin(7.5), radius=4)
    world.spawn(HingeJoint(bob, None, (0, 0)))
    world.step(5)
    assert bob[Velocity].length == pytest.approx(1500, rel=1e-3)


@each_system
@pytest.mark.parametrize("joints", ["hinges", "rods", "ropes"])
@pytest.mark.parametrize(("count", "mass"), [(3, 100), (10, 30), (30, 1000)])
def test_a_load_that_is_whirled_on_a_light_chain_keeps_its_speed(system, joints, count, mass):
    world, rate, last = World(system(), gravity=(0, 0)), 10, None
    for n in range(count + 1):
        x, weight = LINK * (n + 0.5), Mass(mass if n == count else 1)
        body = world.spawn(
            Position(x, 0), Velocity(0, rate * x), Spin(rate), Box(LINK, 2), weight, Layers(2, 1)
        )
        if joints == "hinges":
            world.spawn(HingeJoint(body, last, (LINK * n, 0)))
        else:
            world.spawn(DistanceJoint(body, last, at_b=None if last else (0, 0), rope=joints == "ropes"))
        last = body
    world.step(5)
    assert abs(planar([last], Velocity)) == pytest.approx(rate * x, rel=0.01)


@each_rigid_system
@pytest.mark.parametrize("spokes", [6, 8, 12])
def test_jerks_do_not_stop_a_wheel_of_hinged_bars(system, spokes):
    """Its hub can just turn against the rim, which jerks the spokes. Each jerk costs some speed."""
    world, rate = World(system(), gravity=(0, 0)), 20

    def bar(start, end):
        centre, angle = (start + end) / 2, Rotation(np.angle(end - start))
        motion = Position(centre.real, centre.imag), Velocity(-rate * centre.imag, rate * centre.real)
        return world.spawn(*motion, angle, Spin(rate), Box(abs(end - start), 4), Layers(2, 1))

    hub, corners = bar(-10 + 0j, 10 + 0j), 100 * np.exp(2j * np.pi * np.arange(spokes) / spokes)
    rim = [bar(start, end) for start, end in zip(corners, np.roll(corners, -1), strict=True)]
    for n, corner in enumerate(corners):
        spoke = bar(0.1 * corner, corner)
        for a, b, at in ((rim[n], rim[n - 1], corner), (spoke, rim[n], corner), (spoke, hub, 0.1 * corner)):
            world.spawn(HingeJoint(a, b, (at.real, at.imag)))
    world.step(3)
    assert rate / 2 < rim[0][Spin].rate < 1.01 * rate


@each_rigid_system
@pytest.mark.parametrize("is_rope", [False, True])
@pytest.mark.parametrize("stiffness", [6e5, 4e6, 2e7])
def test_a_heavy_bob_swings_on_a_string_of_stiff_springs(system, is_rope, stiffness):
    world, beads = World(system(), gravity=(0, -G)), []
    for n in range(1, 21):
        beads.append(ball_at(world, (5 * n, 0), (0, 0), Mass(1000 if n == 20 else 1), radius=2))
        last, at = (beads[-2], None) if n > 1 else (None, (0, 0))
        world.spawn(DistanceJoint(beads[-1], last, at_b=at, stiffness=stiffness, rope=is_rope))
    for _ in range(100):
        world.step(1 / 20)
        assert head(beads) < 1


@each_rigid_system
@pytest.mark.parametrize("stiffness", [1e7, 1e8, 5e8])
def test_so_does_a_crate_on_a_light_link_between_two_springs(system, stiffness):
    world = World(system(), gravity=(0, -G))
    link, crate = crate_at(world, (30, 0), size=(20, 6)), crate_at(world, (70, 0), (0, 0), Mass(1000))
    world.spawn(DistanceJoint(link, None, at_a=(20, 0), at_b=(0, 0), stiffness=stiffness))
    world.spawn(DistanceJoint(link, crate, at_a=(40, 0), at_b=(60, 5), stiffness=stiffness, collide=False))
    for _ in range(100):
        world.step(1 / 20)
        assert head([link, crate]) < 1
