"""What a game writes to sprites, and removals that set off others. None of this needs a window."""

import math

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

import arcade

from carom import (
    Circle,
    EulerSystem,
    ExactSystem,
    HingeJoint,
    Kinematic,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Sensor,
    Servo,
    Spin,
    SpringContactSystem,
    Velocity,
    component,
)
from support import near
from support.sprites import disc, listed, plugin, slab

all_systems = pytest.mark.parametrize("system", [EulerSystem, ExactSystem, SpringContactSystem, PymunkSystem])
frame_rates = pytest.mark.parametrize("rate", [30, 60, 144])


@component
class Brick:
    pass


def test_a_dynamic_body_is_placed_and_keeps_its_velocity():
    physics, ball = plugin(fixed_step=0.1), disc()
    entity = physics.add_sprite(ball, Velocity(100, 50))
    physics.update(0.15)
    ball.position, ball.angle = (500, 600), 90
    physics.update(0.01)
    assert (*entity[Position], entity[Rotation].angle) == (500, 600, -math.pi / 2)
    assert (*ball.position, ball.angle) == (500, 600, 90)
    physics.update(0.09)
    assert (*entity[Position], *ball.position) == pytest.approx((510, 605, 505, 602.5))


@frame_rates
def test_a_nudge_along_x_does_not_rewind_y_or_the_angle(rate):
    physics, ball = plugin(gravity=(0, -900)), disc()
    entity = physics.add_sprite(ball, Spin(2))
    for frame in range(1, rate + 1):
        ball.center_x += 5
        physics.update(1 / rate)
        shown = max(frame / rate - 1 / 60, 0)
        # A chord of the arc is off by at most g h^2 / 8.
        assert ball.position == near((5 * frame, -450 * shown**2), 900 / 60**2 / 8 + 1e-9)
    assert (*entity[Position], entity[Rotation].angle) == pytest.approx((5 * rate, -450, 2))


def test_a_write_between_adding_and_the_first_update_counts():
    physics, ball, still = plugin(fixed_step=None), disc(), disc(0, 100)
    ball.angle = still.angle = 33.3
    entity, other = physics.add_sprite_list([ball, still], Velocity(0, 0))
    ball.position, ball.angle = (7, 8), 180
    other.set(Rotation(1))
    physics.update(0.1)
    assert (*entity[Position], entity[Rotation].angle) == (7, 8, -math.pi)
    assert (other[Rotation].angle, still.radians) == pytest.approx((1, -1))


@all_systems
@frame_rates
def test_a_kinematic_sprite_stays_where_it_is_put_and_its_body_follows(system, rate):
    physics, paddle = plugin(system=system), slab()
    entity = physics.add_sprite(paddle, Kinematic())
    for frame in range(1, rate // 2 + 1):
        paddle.center_x += 5
        paddle.angle += 1
        physics.update(1 / rate)
        assert (*paddle.position, paddle.angle) == near((5 * frame, 0, frame), 1e-9)
    for _ in range(3):
        physics.update(1 / 60)
        assert (*entity[Position], *paddle.position) == near((2.5 * rate, 0) * 2, 1e-9)
    assert entity[Rotation].angle == pytest.approx(-math.radians(rate / 2))
    assert (*entity[Velocity], entity[Spin].rate) == (0, 0, 0)


@pytest.mark.parametrize("system", [EulerSystem, ExactSystem])
def test_a_paddle_that_follows_the_mouse_strikes_the_ball(system):
    physics, paddle = plugin(system=system), slab(width=20)
    physics.add_sprite(paddle, Kinematic())
    ball = physics.add_sprite(disc(100), Velocity(0, 0), Restitution(0.5))
    paddle.center_x = 200
    (hit,) = physics.update(1 / 60).hits
    assert (hit.time, hit.speed) == pytest.approx((80 / 12000, 12000))
    assert tuple(ball[Velocity]) == pytest.approx((18000, 0))


@all_systems
def test_a_kinematic_body_keeps_its_own_motion(system):
    physics, lift = plugin(fixed_step=0.1, system=system), slab()
    entity = physics.add_sprite(lift, Kinematic(), Velocity(0, 50), Spin(1))
    for frame in range(1, 6):
        lift.center_x += 5
        physics.update(0.1)
        assert (*entity[Position], *lift.position) == pytest.approx((5 * frame,) * 3 + (5 * frame - 5,))
    physics.update(0.1)
    assert (*entity[Position], entity[Rotation].angle, *entity[Velocity]) == pytest.approx(
        (25, 30, 0.6, 0, 50)
    )


def test_a_kinematic_body_turns_the_short_way_and_its_sprite_keeps_its_angle():
    physics, arm = plugin(), slab()
    arm.angle = 359
    entity = physics.add_sprite(arm, Kinematic())
    arm.angle = 1
    for _ in range(3):
        physics.update(1 / 60)
    assert (entity[Rotation].angle, arm.angle) == pytest.approx((-math.radians(361), 1))


@frame_rates
def test_keeping_a_sprites_angle_in_range_changes_nothing(rate):
    def swing(wraps):
        physics, arm = plugin(), slab()
        entity = physics.add_sprite(arm, Velocity(0, 0), Spin(0))
        hinge = physics.world.spawn(HingeJoint(entity, None, (0, 0)), Servo(15, frequency=1))
        for _ in range(rate):
            physics.update(1 / rate)
            arm.angle = arm.angle % 360 if wraps else arm.angle
            yield hinge.joint_position, arm.angle % 360

    assert np.array([*swing(True)]) == near(np.array([*swing(False)]), 1e-9)


def test_a_goal_waits_for_a_step_that_takes_time():
    physics, paddle = plugin(fixed_step=None), slab()
    entity = physics.add_sprite(paddle, Kinematic())
    paddle.center_x = 30
    physics.update(0)
    paddle.center_y = 40
    physics.update(0)
    assert (*entity[Position], *paddle.position) == (0, 0, 30, 40)
    physics.update(0.1)
    assert tuple(entity[Position]) == (30, 40)


def test_a_handlers_write_to_a_sprite_counts_from_the_end_of_its_step():
    physics, ball = plugin(fixed_step=0.1, max_frame=1), disc()
    entity = physics.add_sprite(ball, Velocity(100, 0))
    portal = physics.world.spawn(Position(25, 0), Circle(10), Sensor())
    physics.world.on_enter(entity, portal, lambda entry: setattr(ball, "position", (1000, 70)))
    physics.update(0.3)
    assert (*entity[Position], *ball.position) == pytest.approx((1020, 70, 1010, 70))


def test_place_sprite_moves_any_sprite_at_once_and_strikes_nothing():
    physics, wall, paddle = plugin(), slab(0, -500), slab(-300, 0, 20, 20)
    physics.add_sprite(wall)
    driven = physics.add_sprite(paddle, Kinematic())
    ball = physics.add_sprite(disc(), Velocity(0, -100), Restitution(1))
    physics.update(0)
    paddle.center_y = 77
    physics.update(0)
    physics.place_sprite(wall, (0, -130), angle=90)
    physics.place_sprite(paddle, (300, 0))
    assert physics.world.predict(ball, 1).hits[0].time == pytest.approx(0.2)
    assert [hit.time for hit in physics.update(0.25).hits] == pytest.approx([0.2])
    assert (*wall.position, wall.angle, *paddle.position, *driven[Position]) == (0, -130, 90, 300, 0, 300, 0)


def test_a_static_sprite_is_not_even_read_until_its_entity_moves():
    reads = []

    class Watched(arcade.SpriteSolidColor):
        def __getattribute__(self, name):
            reads.append(name)
            return super().__getattribute__(name)

    physics, tile, paddle = plugin(fixed_step=None), Watched(10, 10, 0, 500), slab()
    entity = physics.add_sprite(tile)
    physics.add_sprite(paddle, Kinematic())
    reads.clear()
    for _ in range(3):
        paddle.center_x += 1
        physics.add_sprite(disc(0, -100), Velocity(1, 0)).despawn()
        physics.update(0.1)
    assert reads == []
    entity.set(Velocity(10, 0))
    physics.update(0.1)
    tile.center_y = 400
    physics.update(0.1)
    assert (*tile.position, *entity[Position]) == pytest.approx((2, 400) * 2)


@pytest.mark.parametrize("bad", [math.nan, math.inf, 1e31])
def test_a_bad_write_is_refused_once_and_the_others_count(bad):
    physics, lost, good = plugin(fixed_step=None), disc(1, 2), disc(100)
    entities = physics.add_sprite_list([lost, good], Velocity(0, 0))
    lost.center_x, good.center_x = bad, 200
    with pytest.raises(ValueError, match=r"a sprite was set to the position \(.*, 2\).* finite"):
        physics.update(0.1)
    physics.update(0.1)
    assert (
        [tuple(each[Position]) for each in entities] == [lost.position, good.position] == [(1, 2), (200, 0)]
    )
    with pytest.raises(ValueError, match=r"position\.x"):
        physics.place_sprite(good, (bad, 0))


@pytest.mark.parametrize("system", [EulerSystem, ExactSystem])
@pytest.mark.parametrize("hook", ["kill", "remove_from_sprite_lists"])
@pytest.mark.parametrize("by_sprite", [False, True], ids=["despawn", "kill"])
def test_a_removal_that_removes_another_leaves_no_later_event_for_either(system, hook, by_sprite):
    physics, second = plugin(system=system, fixed_step=0.25), slab(0, -50)

    def and_the_other(self):
        getattr(arcade.Sprite, hook)(self)
        second.kill()

    first = type("Bomb", (arcade.SpriteSolidColor,), {hook: and_the_other})(200, 20, 0, 50)
    bricks, handled = listed(first, second), []
    entities = physics.add_sprite_list(bricks, Brick())
    # Within this one step the ball would go on to meet the second brick, and the first again.
    ball = physics.add_sprite(disc(), Velocity(0, 1000), Restitution(1))

    def smash(hit):
        physics.sprite_of(hit.b).kill() if by_sprite else hit.b.despawn()
        handled.append((hit.b, len(bricks)))

    physics.world.on_hit(ball, Brick, smash)
    events = physics.update(0.25)
    assert handled == [(entities[0], 0)]
    assert [physics.sprite_of(hit.b) for hit in events.hits.between(ball, Brick)] == [first]
    assert [event.time for event in (*events.hits, *events.separations) if event.time > 0.0301] == []
    assert not entities[1].alive and not physics.update(0.25).hits


def test_a_kill_that_raises_loses_no_other_removal():
    class Faulty(arcade.SpriteSolidColor):
        def kill(self):
            super().kill()
            raise ZeroDivisionError

    physics, sprites = plugin(), listed(Faulty(5, 5), slab(), slab())
    physics.add_sprite_list(sprites)
    with pytest.raises(ZeroDivisionError):
        physics.world.query().despawn()
    physics.update(0)
    assert (len(sprites), len(physics.world.query())) == (0, 0)


def test_a_body_with_a_joint_can_be_killed():
    physics, bob = plugin(), disc()
    joint = physics.world.spawn(HingeJoint(physics.add_sprite(bob, Spin(0)), None, (0, 50)))
    bob.kill()
    physics.update(0)
    assert not joint.alive


@frame_rates
def test_after_a_hitch_of_two_seconds_the_next_frames_run_at_normal_speed(rate):
    physics, ball = plugin(), disc()
    physics.add_sprite(ball, Velocity(100, 0))
    physics.update(2)
    places = [ball.center_x]
    for _ in range(20):
        physics.update(1 / rate)
        places.append(ball.center_x)
    assert np.diff(places) == pytest.approx([100 / rate] * 20)


def test_a_ball_keeps_its_speed_among_flush_bricks_that_it_breaks():
    physics = plugin()
    walls = [slab(0, y, 700, 20) for y in (-210, 210)] + [slab(x, 0, 20, 400) for x in (-330, 330)]
    bricks = listed(*(slab(x, y, 40, 20) for x in range(-300, 301, 40) for y in range(50, 191, 20)))
    physics.add_sprite_list(walls)
    physics.add_sprite_list(bricks, Brick())
    ball = physics.add_sprite(disc(3, 0, 6), Velocity(900, 1200), Restitution(1))
    physics.world.on_hit(ball, Brick, lambda hit: hit.b.despawn())
    for _ in range(600):
        physics.update(1 / 60)
        assert math.hypot(*ball[Velocity]) == near(1500, 1e-9)
    assert len(bricks) < 100


def test_random_writes_spawns_and_removals_keep_sprites_and_entities_together():
    rng, physics, places = np.random.default_rng(5), plugin(fixed_step=None), {}
    kinds = [(), (Kinematic(),), (Velocity(0, 0),)]
    for _ in range(150):
        for _ in range(rng.integers(5)):
            action, place = rng.integers(7), tuple(rng.uniform(-100, 100, 2).tolist())
            if action < 2 or not places:
                physics.add_sprite(sprite := disc(*place), Sensor(), *kinds[rng.integers(3)])
                places[sprite] = place
                continue
            sprite = [*places].pop(rng.integers(len(places)))
            entity = physics.entity_of(sprite)
            if action == 2:
                sprite.kill() if rng.integers(2) else entity.despawn()
                del places[sprite]
            elif action == 3 and Velocity in entity:
                sprite.position = places[sprite] = place
            elif action == 4 and sprite.position == tuple(entity[Position]):
                entity.remove(Velocity, Kinematic)
                entity.set(*kinds[rng.integers(3)])
            else:
                physics.place_sprite(sprite, place)
                places[sprite] = place
        physics.update(0.02)
        for sprite, place in places.items():
            assert (*sprite.position, *physics.entity_of(sprite)[Position]) == pytest.approx(place * 2)
    assert len(physics.world.query()) == len(places)


def test_a_write_to_a_sprite_by_the_games_own_system_counts():
    ball = disc()

    class Meddler(ExactSystem):
        def step(self, world, dt):
            super().step(world, dt)
            ball.center_y = 70

    physics = plugin(system=Meddler, fixed_step=None)
    entity = physics.add_sprite(ball, Velocity(100, 0))
    physics.update(0.1)
    assert tuple(entity[Position]) == ball.position == near((10, 70), 1e-9)


def test_a_sprite_that_rounds_its_position_does_not_move_its_body():
    class Snapped(arcade.SpriteSolidColor):
        @arcade.Sprite.position.setter
        def position(self, value):
            arcade.Sprite.position.fset(self, (round(value[0]), round(value[1])))

    physics, sprite = plugin(fixed_step=None), Snapped(10, 10)
    entity = physics.add_sprite(sprite, Velocity(3, 0), Circle(5))
    for _ in range(9):
        physics.update(0.1)
    assert (entity[Position].x, sprite.center_x) == near((2.7, 3), 1e-9)
