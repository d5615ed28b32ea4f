"""PhysicsPlugin's clock, sprites and events. None of this needs a window."""

import math

import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

import arcade

from carom import (
    Circle,
    ExactSystem,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    Velocity,
    World,
)
from carom.arcade import PhysicsPlugin
from support.sprites import disc, listed, plugin, slab


def steps_of(physics):
    steps = []
    physics.world.add_system(lambda world, dt: steps.append(dt))
    return steps


@pytest.mark.parametrize(("frame", "step"), [(1 / 60, 1 / 60), (1 / 144, 1 / 60), (0.1, 1 / 70), (0.01, 0.1)])
def test_each_second_of_frames_is_a_second_of_whole_steps(frame, step):
    physics = plugin(fixed_step=step)
    steps = steps_of(physics)
    for second in range(1, 6):
        for _ in range(round(1 / frame)):
            physics.update(frame)
        assert steps == [step] * round(second / step)


def test_time_beyond_max_frame_is_dropped():
    physics = plugin()
    steps = steps_of(physics)
    physics.update(2)
    assert len(steps) == 15
    physics.update(1 / 60)
    assert len(steps) == 16


def test_without_a_fixed_step_each_frame_is_a_step_and_sprites_do_not_lag():
    physics, ball = plugin(fixed_step=None), disc()
    steps = steps_of(physics)
    physics.add_sprite(ball, Velocity(100, 0))
    for dt in (0.013, 0.2, 3):
        physics.update(dt)
    assert steps == [0.013, 0.2, 0.25]
    assert ball.center_x == pytest.approx(46.3)


def test_sprites_move_and_turn_evenly_one_step_behind():
    physics, ball = plugin(fixed_step=0.1), disc()
    physics.add_sprite(ball, Velocity(100, -50), Spin(math.pi))
    for frame in range(1, 30):
        physics.update(0.03)
        shown = max(0.03 * frame - 0.1, 0)
        assert (*ball.position, ball.angle) == pytest.approx((100 * shown, -50 * shown, -180 * shown))


def test_a_teleport_is_not_smeared():
    physics, ball = plugin(fixed_step=0.1), disc()
    entity = physics.add_sprite(ball, Velocity(100, 0))
    physics.update(0.12)
    entity.set(Position(13, 0))
    physics.update(0.02)
    assert ball.position == (13, 0)
    entity.set(Position(500, 7))
    physics.update(0.11)
    assert ball.position == pytest.approx((505, 7))


@pytest.mark.parametrize(("after", "x"), [(False, -490), (True, -500)])
def test_a_teleport_by_an_added_system_is_not_smeared(after, x):
    physics, ball = plugin(fixed_step=0.1), disc()
    entity = physics.add_sprite(ball, Velocity(100, 0))
    physics.world.add_system(lambda world, dt: entity.set(Position(-500, 0)), after=after)
    physics.update(0.15)
    assert ball.position == pytest.approx((x, 0))


def test_a_sprite_follows_a_static_entity_and_one_that_stops():
    physics, wall, ball = plugin(fixed_step=0.1), slab(0, -100), disc()
    physics.add_sprite(wall).set(Position(5, -200), Rotation(math.pi / 2))
    entity = physics.add_sprite(ball, Velocity(100, 0))
    physics.update(0.15)
    assert (*wall.position, wall.angle) == (5, -200, -90)
    entity.remove(Velocity)
    physics.update(0.1)
    assert ball.position == pytest.approx((10, 0))


def test_only_sprites_that_moved_are_written():
    written = []

    class Watched(arcade.SpriteCircle):
        def __setattr__(self, name, value):
            written.append(self)
            super().__setattr__(name, value)

    physics = plugin()
    wall, still, moving = (Watched(5, arcade.color.RED, center_y=y) for y in (0.1, 50.1, 100.1))
    physics.add_sprite(wall)
    physics.add_sprite(still, Velocity(0, 0))
    physics.add_sprite(moving, Velocity(9, 0))
    written.clear()
    for _ in range(5):
        physics.update(0.021)
    assert set(written) == {moving}


def test_a_ball_bounces_off_the_slope_that_is_drawn():
    physics, slope = plugin(), slab()
    slope.angle = 45
    physics.add_sprite(slope)
    ball = physics.add_sprite(disc(0, 60), Velocity(0, -300), Restitution(1))
    (hit,) = physics.update(0.25).hits.between(ball)
    assert physics.sprite_of(hit.b) is slope
    assert tuple(ball[Velocity]) == pytest.approx((300, 0), abs=1e-9)


def rally(physics):
    """A ball that meets a wall at 0.05 s and every 0.1 s from then on."""
    for x in (-15, 15):
        physics.world.spawn(Segment((x, -50), (x, 50)))
    return physics.add_sprite(disc(), Velocity(100, 0), Restitution(1))


def test_update_returns_the_events_of_all_its_steps_or_of_none():
    physics = plugin(fixed_step=0.04, max_frame=1)
    rally(physics)
    assert not physics.update(0.01).hits
    assert [hit.time for hit in physics.update(0.31).hits] == pytest.approx([0.05, 0.15, 0.25])


@pytest.mark.parametrize("pause", [0, 0.04])
def test_no_event_and_no_sprite_is_lost_if_a_step_raises(pause):
    physics = plugin(fixed_step=0.04, max_frame=1)
    ball = rally(physics)
    sprite = physics.sprite_of(ball)

    def fail(world, dt):
        if world.time > 0.15:
            world.remove_system(fail)
            ball.despawn()
            raise ZeroDivisionError

    physics.world.add_system(fail, after=True)
    with pytest.raises(ZeroDivisionError):
        physics.update(0.4)
    seen = [(hit.time, physics.sprite_of(ball)) for dt in (pause, 0.04) for hit in physics.update(dt).hits]
    assert seen == [(pytest.approx(0.05), sprite), (pytest.approx(0.15), sprite)]


def test_despawning_removes_the_sprite():
    physics, sprites = plugin(), listed(disc(), disc(50), disc(100))
    first, second, third = sprites
    entities = physics.add_sprite_list(sprites)
    entities[0].despawn()
    assert physics.sprite_of(entities[0]) is first
    physics.world.add_system(lambda world, dt: entities[1].alive and entities[1].despawn())
    physics.update(1 / 60)
    assert list(sprites) == [third]
    assert [physics.sprite_of(entity) for entity in entities] == [None, second, third]
    physics.update(0)
    assert physics.sprite_of(entities[1]) is None


def test_kill_despawns_in_every_plugin_and_remove_sprite_keeps_the_sprite():
    ours, theirs, sprites = plugin(), plugin(), listed(disc(), disc(50))
    killed, removed = sprites
    entities = [*ours.add_sprite_list(sprites), theirs.add_sprite(killed)]
    killed.kill()
    ours.remove_sprite(removed)
    assert not any(entity.alive for entity in entities)
    assert ours.sprite_of(entities[0]) is killed
    ours.update(1 / 60)
    assert list(sprites) == [removed]
    with pytest.raises(LookupError, match="not in this PhysicsPlugin"):
        ours.entity_of(removed)
    removed.kill()
    assert not sprites


def test_a_handler_can_kill_a_sprite_that_the_frames_events_still_name():
    physics, sprites = plugin(), listed(slab(0, -30))
    (brick,) = sprites
    ball = physics.add_sprite(disc(), Velocity(0, -300), Restitution(1))
    physics.world.on_hit(ball, physics.add_sprite(brick), lambda hit: physics.sprite_of(hit.b).kill())
    (hit,) = physics.update(0.25).hits.between(ball)
    assert physics.sprite_of(hit.b) is brick
    assert not sprites


def test_a_frames_hits_know_the_components_of_an_entity_despawned_in_its_first_step():
    world = World(ExactSystem())
    brick = world.spawn(Position(21, 0), Circle(10), Restitution(1))
    world.spawn(Velocity(300, 0), Circle(10))
    world.on_hit(brick, Velocity, lambda hit: brick.despawn())
    assert [hit.a for hit in PhysicsPlugin(world).update(3 / 60).hits.between(Restitution)] == [brick]


def test_rows_and_sprites_can_be_used_again_before_the_next_update():
    physics, sprites = plugin(fixed_step=None), listed(disc(), disc(50), disc(100))
    old, pooled, new = sprites
    physics.add_sprite(old).despawn()
    physics.add_sprite(pooled)
    physics.remove_sprite(pooled)
    again = physics.add_sprite(pooled, Velocity(0, 10))
    physics.add_sprite(new, Velocity(0, 20))
    physics.update(0.1)
    assert list(sprites) == [pooled, new]
    assert physics.entity_of(pooled) == again
    assert (pooled.center_y, new.center_y) == pytest.approx((1, 2))


def test_a_thousand_sprites_keep_their_entities_as_the_world_grows():
    physics, sprites = plugin(fixed_step=None), [disc(30 * index) for index in range(1000)]
    for index, sprite in enumerate(sprites):
        physics.add_sprite(sprite, Velocity(0, index))
    physics.update(0.1)
    assert [sprite.center_y for sprite in sprites] == pytest.approx([index / 10 for index in range(1000)])


def test_bad_input_is_explained_and_changes_nothing():
    physics, known, fresh, flat, lost = plugin(), disc(), disc(), slab(), disc(math.nan)
    flat.scale = (1, 0)
    physics.add_sprite(known)
    stranger = World(ExactSystem()).spawn()
    for error, message, call in [
        (TypeError, "takes a World", lambda: PhysicsPlugin(ExactSystem())),
        (ValueError, "fixed_step", lambda: plugin(fixed_step=0)),
        (ValueError, "max_frame", lambda: plugin(max_frame=-1)),
        (ValueError, "dt", lambda: physics.update(math.nan)),
        (TypeError, "use add_sprite_list", lambda: physics.add_sprite(listed(fresh))),
        (TypeError, "takes a SpriteList", lambda: physics.add_sprite_list(fresh)),
        (TypeError, "arcade.Sprite", lambda: physics.add_sprite_list([fresh, "ball"])),
        (TypeError, "not its class", lambda: physics.add_sprite(fresh, Velocity)),
        (ValueError, "comes from the sprite", lambda: physics.add_sprite(fresh, Position(1, 2))),
        (
            ValueError,
            "cannot have",
            lambda: physics.add_sprite(fresh, Velocity(0, 0), Segment((0, 0), (1, 1))),
        ),
        (ValueError, "twice", lambda: physics.add_sprite_list([fresh, known])),
        (ValueError, "twice", lambda: physics.add_sprite_list([fresh, fresh])),
        (ValueError, "no usable hit box", lambda: physics.add_sprite_list([fresh, flat])),
        (ValueError, "Position.x", lambda: physics.add_sprite_list([fresh, lost])),
        (LookupError, "not in this", lambda: physics.remove_sprite(fresh)),
        (ValueError, "another world", lambda: physics.sprite_of(stranger)),
    ]:
        with pytest.raises(error, match=message):
            call()
        assert (len(physics.world.query()), physics.world.time, fresh.physics_engines) == (1, 0, [])


def test_update_cannot_be_called_from_a_step():
    physics = plugin()
    physics.world.add_system(lambda world, dt: physics.update(dt))
    with pytest.raises(RuntimeError, match="during an update"):
        physics.update(1 / 60)
