"""Sprites whose bodies are not balls: crates, lopsided pieces and characters."""

import cmath
import math

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

import arcade

from carom import Capsule, Character, Friction, Kinematic, Polygon, Position, Spin, Velocity
from support.sprites import plugin, slab

ROBOT = ":resources:images/animated_characters/robot/robot_idle.png"


def play(physics, seconds, each_frame=lambda: None):
    for _ in range(round(60 * seconds)):
        each_frame()
        physics.update(1 / 60)


def test_a_tilted_crate_lands_and_its_sprite_lies_flat_on_the_floor():
    physics, crate = plugin(gravity=(0, -900)), slab(0, 100, 60, 30)
    crate.angle = 20
    physics.add_sprite(slab(0, -10, 2000, 20))
    physics.add_sprite(crate, Spin(0), Friction(0.6))
    play(physics, 2)
    assert (crate.bottom, crate.top, crate.angle) == pytest.approx((0, 30, 0), abs=0.1)


@pytest.mark.parametrize("shape", [Polygon([(0, 0), (90, -30), (90, 30)]), Capsule((30, 0), (90, 0), 5)])
def test_a_sprite_that_turns_about_a_centre_of_mass_beside_it_is_drawn_between_the_steps(shape):
    physics, sprite = plugin(), slab(-60, 0)
    entity = physics.add_sprite(sprite, shape, Spin(3))
    physics.update(1 / 60)
    for frame in range(1, 40):
        physics.update(1 / 240)
        turn = 3 * frame / 240
        assert math.radians(-sprite.angle) == pytest.approx(turn)
        # It is on a chord of 1/20 radian, which is within r / 3200 of the circle.
        assert abs(complex(*sprite.position) - cmath.rect(-60, turn)) < 60 / 3200
    physics.world.add_system(lambda world, dt: entity.set(Position(500, 0)), after=True)
    physics.update(1 / 240)
    assert sprite.position == (500, 0)


def test_a_character_in_its_traced_hit_box_walks_over_the_hill_of_a_bundled_map():
    tilemap = arcade.load_tilemap(":resources:tiled_maps/level_1.json", 0.5, lazy=True)
    physics, robot = plugin(gravity=(0, -1500)), arcade.Sprite(ROBOT, 0.5, 22 * 64, 100)
    physics.add_tilemap(tilemap, "Platforms")
    player, feet = physics.add_sprite(robot, Character()), []
    play(physics, 0.5)
    player.walk(300)
    play(physics, 4.5, lambda: feet.append(robot.bottom if player.ground else math.nan))
    assert (np.min(feet), np.max(feet), feet[-1]) == pytest.approx((64, 6 * 64, 64), abs=0.5)
    assert robot.angle == 0


def test_a_character_rides_a_lift_that_is_moved_by_its_sprite():
    physics, lift, robot = plugin(gravity=(0, -1500)), slab(0, -10), slab(0, 20, 20, 40)
    carrier, player = physics.add_sprite(lift, Kinematic()), physics.add_sprite(robot, Character())
    play(physics, 0.1)
    for lift.change_x, lift.change_y in (3, 4), (-1, -6), (0, 0):
        play(physics, 0.5, lift.update)
        assert player.ground == carrier
        assert tuple(player[Position]) == pytest.approx((lift.center_x, lift.top + 20), abs=0.1)


def test_a_character_whose_sprite_is_put_in_the_air_falls_from_there():
    physics, robot = plugin(gravity=(0, -1000), fixed_step=None), slab(0, 20, 20, 40)
    physics.add_sprite(slab(0, -10))
    player = physics.add_sprite(robot, Character())
    play(physics, 0.1)
    robot.position = 50, 300
    play(physics, 0.5)
    assert (player.ground, player[Velocity].y) == (None, pytest.approx(-500))
    assert robot.position == pytest.approx((50, 300 - 125))


def test_the_dynamic_items_of_arcades_own_map_come_to_rest_on_its_platforms():
    tilemap = arcade.load_tilemap(":resources:tiled_maps/pymunk_test_map.json", 0.5, lazy=True)
    physics = plugin(gravity=(0, -1500))
    level = physics.add_tilemap(
        tilemap, {"Platforms": [], "Dynamic Items": [Spin(0), Friction(0.6, rolling=0.1)]}
    )
    play(physics, 10)  # One of them rocks for seconds.
    assert all(item.is_asleep for item in level["Dynamic Items"])
    for item in level["Dynamic Items"]:
        assert not set(physics.world.entities_at(tuple(item[Position]))) & set(level["Platforms"])
        assert physics.sprite_of(item).position == tuple(item[Position])
