"""The plug-in when its world is restored, and sprites for entities that have none."""

import gc
import io
import math
import weakref

import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from carom import Box, Circle, ExactSystem, Kinematic, Position, Rotation, Spin, Velocity, World
from support import near
from support.saving import saved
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


def roll_back(physics, confirmed, then=lambda: None):
    steps = round((physics.world.time - confirmed.time) * 60)
    physics.world.restore(confirmed)
    then()
    for _ in range(steps):
        physics.world.step(1 / 60)


def test_a_rollback_that_ends_in_the_same_state_leaves_sprites_gliding():
    ways = []
    for rolls_back in (False, True):
        physics, sprite, way = plugin(), disc(), []
        physics.add_sprite(sprite, Velocity(600, 0), Spin(2))
        confirmed = physics.world.copy()
        for _ in range(24):
            if rolls_back:
                roll_back(physics, confirmed)
            physics.update(1 / 144)
            way.append((*sprite.position, sprite.angle))
        ways.append(way)
    assert ways[0] == ways[1]
    assert ways[0][-1][0] - ways[0][-2][0] == near(600 / 144, 1e-9)


def test_sprites_are_made_once_and_outlast_a_replay_that_brings_their_entities_back():
    physics, sprites, made = plugin(), listed(), []
    world = physics.world
    physics.auto_sprites(Circle, lambda entity: made.append(disc()) or made[-1], sprites)
    wall, gone = world.spawn(Position(5, 6), Circle(9)), world.spawn(Circle(1))
    confirmed = world.copy()

    def shoot():
        return world.spawn(Position(0, 99), Velocity(600, 0), Circle(1))

    shoot(), shoot()
    physics.update(2.5 / 60)
    assert (list(sprites), physics.sprite_of(wall).position, made[2].center_x) == (
        made,
        (5, 6),
        near(15, 1e-9),
    )
    gone.despawn()
    roll_back(physics, confirmed, shoot)
    physics.update(0.25 / 60)
    assert (len(made), list(sprites)) == (4, [made[0], made[2], made[1]])
    assert (physics.sprite_of(gone), made[2].center_x) == (made[1], near(17.5, 1e-9))
    world.restore(confirmed)
    physics.update(0)
    shot = shoot()
    physics.update(0)
    assert (len(made), len(sprites), physics.sprite_of(shot)) == (5, 3, made[4])


def test_what_a_step_spawns_has_its_sprite_by_the_end_of_that_update():
    physics, sprites = plugin(), listed()
    physics.auto_sprites(Circle, lambda entity: disc(), sprites)
    physics.world.add_system(lambda world, dt: world.spawn(Position(7, 9 * len(sprites)), Circle(1), Spin(0)))
    physics.update(1 / 60)
    assert [sprite.position for sprite in sprites] == [(7, 0)]
    physics.update(1 / 60)
    sprites[0].kill()
    assert (len(sprites), len(physics.world.query(Circle))) == (1, 1)


def test_a_bad_maker_is_named_and_tried_again():
    physics, sprites, results = plugin(), listed(), [disc(), "a ball"]
    for arguments, message in [
        ((int, disc, sprites), "component"),
        ((Circle, 3, sprites), "function from an entity"),
        ((Circle, lambda entity: None, []), "SpriteList"),
    ]:
        with pytest.raises(TypeError, match=message):
            physics.auto_sprites(*arguments)
    physics.auto_sprites(Circle, lambda entity: results.pop(), sprites)
    physics.world.spawn(Circle(1))
    with pytest.raises(TypeError, match="Sprite"):
        physics.update(0)
    physics.update(0)
    assert (len(sprites), results) == (1, [])


def test_a_plug_in_is_freed_with_its_sprites():
    physics = plugin()
    physics.add_sprite(disc(), Velocity(1, 0))
    physics.update(0.1)
    world = weakref.ref(physics.world)
    del physics
    gc.collect()
    assert world() is None


@pytest.mark.parametrize("is_loaded", [False, True])
@pytest.mark.parametrize("clears_first", [False, True])
def test_made_sprites_are_those_of_the_level_that_was_restored_last(is_loaded, clears_first):
    physics, sprites, level = plugin(), listed(), World(ExactSystem())
    physics.auto_sprites(Box, lambda entity: slab(0, 0, entity[Box].width, 10), sprites)
    physics.world.spawn(Position(0, 0), Box(10, 10))
    physics.update(1 / 60)
    first = physics.world.copy()
    level.spawn(Position(0, 0), Box(99, 10))
    if is_loaded:
        level = World.load(io.BytesIO(saved(level)), ExactSystem())
    for world, width in ((level, 99), (first, 10), (level, 99)):
        if clears_first:
            physics.world.query().despawn()
        physics.world.restore(world)
        physics.update(1 / 60)
        assert [sprite.width for sprite in sprites] == [width]
    (kept,) = sprites
    physics.world.restore(level)
    physics.update(1 / 60)
    assert [*sprites] == [kept]
