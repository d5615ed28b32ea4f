"""Parts and contact impulses through the plug-in."""

import math

import numpy as np
import pytest

from carom import Circle, Kinematic, Mass, PartOf, Polygon, Position, PulleyJoint, Rotation, Spin, Velocity

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from carom.engine.arcade import debug
from support.sprites import disc, listed, pixels_of, plugin, slab


@pytest.mark.parametrize("rate", [30, 60, 144])
def test_the_sprite_of_a_part_rides_on_its_bodys_in_every_frame(rate):
    physics, hull, gun = plugin((0, -900)), slab(100, 200, 60, 20), slab(0, 0, 30, 6)
    body = physics.add_sprite(hull, Velocity(200, 300), Spin(3))
    physics.add_sprite(gun, PartOf(body, (40, 30), 0.5))
    for _ in range(rate):
        physics.update(1 / rate)
        offset = complex(*gun.position) - complex(*hull.position)
        # Between two steps each sprite moves on a chord, whose sagitta is 50 (3 / 60)^2 / 8.
        assert abs(offset - (40 + 30j) * np.exp(-1j * math.radians(hull.angle))) < 0.02
        assert gun.angle - hull.angle == pytest.approx(-math.degrees(0.5))


def test_the_sprite_of_a_part_goes_with_the_body_or_flies_on_when_it_is_removed():
    physics, sprites = plugin(), listed(slab(0, 0, 20, 20), disc(), disc())
    body = physics.add_sprite(sprites[0], Spin(2))
    loose, _ = (physics.add_sprite(sprites[n], PartOf(body, (x, 0))) for n, x in ((1, 50), (2, -50)))
    loose.remove(PartOf)
    body.despawn()
    for _ in range(61):
        physics.update(1 / 60)
    (sprite,) = sprites
    assert sprite.position == pytest.approx((50, 100))


@pytest.mark.parametrize("rate", [20, 60, 144])
def test_the_contact_impulses_of_the_updates_add_up_to_the_weight_times_the_time(rate):
    physics = plugin((0, -900))
    physics.add_sprite(slab(0, -10))
    crate = physics.add_sprite(slab(0, 10, 20, 20), Spin(0), Mass(2))
    total = 0
    for _ in range(2 * rate):
        physics.update(1 / rate)
        total += crate.contact_impulse
    assert total == pytest.approx(2 * 900 * physics.world.time, rel=0.01)


def test_draw_debug_shows_a_round_cornered_part_in_its_bodys_colour_and_a_pulleys_rope(window):
    physics = plugin()
    world = physics.world
    body = world.spawn(Position(300, 300), Rotation(math.pi / 2), Kinematic())
    world.spawn(Polygon([(0, 0), (40, 0), (0, 20)], radius=10), PartOf(body, (100, 0)))
    a, b = (world.spawn(Position(x, 100), Velocity(0, 0), Circle(5)) for x in (600, 700))
    world.spawn(PulleyJoint(a, b, (600, 500), (700, 500)))
    window.clear()
    physics.draw_debug()
    outline, rope = pixels_of(debug.KINEMATIC_COLOR), pixels_of(debug.JOINT_COLOR)
    outline = outline[outline[:, 1] > 350]
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx([270, 390, 310, 450], abs=1.5)
    for point in ((600, 300), (650, 500), (700, 300)):
        assert np.hypot(*(rope - point).T).min() < 1.5


@pytest.mark.parametrize("has_sprite", [False, True])
def test_parts_without_an_offset_stay_where_their_sprites_are(has_sprite):
    physics, hull, guns = plugin(), slab(100, 200, 60, 20), [slab(100, 250, 30, 6), slab(60, 200, 30, 6)]
    hull.angle, guns[0].angle = -90, -120
    if has_sprite:
        body = physics.add_sprite(hull, Spin(0))
    else:
        body = physics.world.spawn(Position(100, 200), Rotation(math.pi / 2), Spin(0))
    parts = [part[PartOf] for part in physics.add_sprite_list(guns, PartOf(body))]
    physics.update(1 / 60)
    expected = [(50, 0, math.pi / 6), (0, 40, -math.pi / 2)]
    assert np.array([(*part.offset, part.angle) for part in parts]) == pytest.approx(np.array(expected))
    assert np.array([(*gun.position, gun.angle) for gun in guns]) == pytest.approx(
        np.array([(100, 250, -120), (60, 200, 0)])
    )
