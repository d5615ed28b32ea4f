"""The plug-in when its world is restored, and sprites for entities that have none."""

import math

import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from carom import Circle, Kinematic, Position, Rotation, Spin, Velocity
from support import near
from support.sprites import disc, listed, plugin, slab


def test_sprites_go_back_at_once_and_carry_on():
    physics, ball, door, paddle = plugin(fixed_step=None), disc(), slab(0, 500), slab(0, -500)
    physics.add_sprite(ball, Velocity(100, 0), Spin(1))
    physics.add_sprite(door)
    driven = physics.add_sprite(paddle, Kinematic())
    earlier = physics.world.copy()
    physics.place_sprite(door, (50, 600))
    physics.update(0.2)
    paddle.center_x = 70
    physics.update(0)  # Too short for the trip, which waits.
    ball.center_y = 33
    physics.world.restore(earlier)
    assert (ball.position, ball.angle, door.position, paddle.position) == ((0, 0), 0, (0, 500), (0, -500))
    physics.update(0.1)
    assert (*ball.position, ball.angle) == near((10, 0, -math.degrees(0.1)), 1e-9)
    assert tuple(driven[Position]) == paddle.position == (0, -500)


def test_a_sprite_from_an_undone_future_leaves_without_being_killed():
    physics, shot, kills = plugin(), disc(), []
    earlier, sprites = physics.world.copy(), listed(shot)
    other_future = earlier.copy()
    namesake = other_future.spawn(Position(9, 9), Velocity(0, 0))
    shot.kill = lambda: kills.append(shot)
    assert physics.add_sprite(shot, Velocity(100, 0)).id == namesake.id
    physics.update(0.1)
    physics.world.restore(other_future)
    physics.update(0.1)
    assert (len(sprites), kills, physics.sprite_of(physics.world.entity(namesake.id))) == (0, [], None)
    with pytest.raises(LookupError):
        physics.entity_of(shot)


@pytest.mark.parametrize("updated", [False, True])
def test_an_entity_that_has_come_back_takes_a_sprite_again(updated):
    physics, sprite = plugin(fixed_step=None), disc(5, 6)
    ball = physics.add_sprite(sprite, Velocity(100, 0))
    ball.set(Rotation(math.pi / 2))
    earlier = physics.world.copy()
    physics.update(0.2)
    sprite.kill()
    physics.world.restore(earlier)
    if updated:
        physics.update(0)
    assert physics.sprite_of(ball) is None
    physics.attach_sprite(sprite, ball)
    assert (sprite.position, sprite.angle, physics.entity_of(sprite)) == ((5, 6), -90, ball)
    physics.update(0.1)
    assert sprite.position == near((15, 6), 1e-9)
    sprite.kill()
    assert not ball.alive


def test_attaching_is_refused_for_what_is_taken_gone_or_foreign():
    physics, sprite = plugin(), disc()
    taken, bare, gone = physics.add_sprite(sprite), physics.world.spawn(Circle(1)), physics.world.spawn()
    gone.despawn()
    for arguments, error, message in [
        ((sprite, bare), ValueError, "already has an entity"),
        ((disc(), taken), ValueError, "already has a sprite"),
        ((disc(), gone), LookupError, "despawned"),
        ((disc(), plugin().world.spawn()), ValueError, "another world"),
        ((bare, disc()), TypeError, r"arcade\.Sprite"),
    ]:
        with pytest.raises(error, match=message):
            physics.attach_sprite(*arguments)
    assert (physics.sprite_of(taken), physics.sprite_of(bare)) == (sprite, None)
