import numpy as np
import pytest

import carom
from carom import (
    Box,
    Circle,
    Drag,
    ExactSystem,
    Friction,
    Mass,
    Polygon,
    Position,
    Restitution,
    Segment,
    Sensor,
    Spin,
    Velocity,
    World,
)
from support import (
    Still,
    ball_at,
    crate_at,
    each_rigid_system,
    each_system,
    motion,
    near,
    on_floor,
    play,
    room,
)


@carom.component
class Ball:
    pass


@carom.component
class Brick:
    pass


def alley(system):
    """A ball at 1000 a second, between a wall at x = -20 and bricks whose faces are at 110, 130 and 150."""
    world = World(system)
    world.spawn(Segment((-20, -50), (-20, 50)))
    bricks = world.spawn_many({Position: [(120, 0), (140, 0), (160, 0)]}, Box(20, 40), Brick())
    return world, ball_at(world, (0, 0), (1000, 0), Restitution(1), Ball()), bricks


@each_system
def test_a_handler_runs_at_the_instant_with_its_first_side_as_a(system):
    world, ball, bricks = alley(system())
    seen = []
    world.on_hit(
        Brick, Ball, lambda hit: seen.append((hit.a, hit.b, hit.normal, world.time, ball[Position].x))
    )
    world.step(0.2)
    assert [each[:3] for each in seen] == [(bricks[0], ball, (-1, 0))]
    assert seen[0][3:] == near((0.1, 100), 1e-9)


@each_system
def test_a_brick_is_gone_before_the_ball_can_meet_it_again(system):
    world, ball, bricks = alley(system())
    world.on_hit(Ball, Brick, lambda hit: hit.b.despawn())
    hits = world.step(1).hits.between(Ball, Brick)
    assert [hit.point[0] for hit in hits] == near([110, 130, 150], 1e-6)
    assert len(bricks) == 0
    assert ball[Velocity].x == near(1000, 1)


@each_system
@pytest.mark.parametrize("remove", [False, True])
def test_pass_through_undoes_the_bounce(system, remove):
    world, ball, _ = alley(system())
    world.spawn(Position(300, 0), Polygon([(0, -30), (60, -30), (10, 0), (60, 30), (0, 30)]), Brick())

    def smash(hit):
        if remove:
            hit.b.despawn()
        hit.pass_through()

    subscription = world.on_hit(Ball, Brick, smash)
    assert len(world.step(0.5).hits) == 4
    assert motion(ball)[0] == near((500, 0, 1000, 0), 1e-9)
    subscription.cancel()
    ball.set(Velocity(-1000, 0))
    assert world.step(0.6).hits[0].point[0] == near(
        -20 if remove else 310 + 10 * (34**0.5 / 3 - 3 / 34**0.5), 1e-6
    )


@each_system
@pytest.mark.parametrize("speed", [100, 237])
def test_a_heavy_stack_passes_through_a_pane_and_leaves_it_where_it_is(system, speed):
    world, _ = on_floor(system())
    pane = world.spawn(Position(100, 100), Box(4, 200))
    world.on_hit(pane, None, lambda hit: hit.pass_through())
    stack = [crate_at(world, (0, 16 + 32 * n), (speed, 0), Mass(100)) for n in range(3)]
    play(world, 1.5)
    assert pane[Position] == Position(100, 100)
    assert [crate[Position].x for crate in stack] == near([1.5 * speed] * 3, 1)


def test_pass_through_leaves_alone_what_has_just_had_an_impact_elsewhere():
    world = World(carom.SpringContactSystem(), gravity=(0, -1000))
    pad = world.spawn(Position(0, -10), Box(100, 20), carom.ContactSpring(2000, 20))
    low, _ = (ball_at(world, (0, y), (0, 0), Restitution(0.5)) for y in (9.5, 75))
    world.spawn(Position(500, -10), Box(100, 20))
    # It lands while the upper ball's blow squeezes the pad, whose hit comes when that is over.
    crate = crate_at(world, (500, 70), (0, 0), Restitution(0), size=(20, 20))
    world.on_hit(low, pad, lambda hit: hit.pass_through())
    hits = world.step(0.5).hits
    assert [hit.time for hit in hits.between(crate)] == near([(2 * 60 / 1000) ** 0.5], 1e-3)
    assert low[Position].y < 0


def test_pass_through_keeps_what_the_handler_wrote():
    world, ball, _ = alley(ExactSystem())
    world.on_hit(ball, Brick, lambda hit: (ball.set(Velocity(1, 0)), hit.pass_through()))
    world.step(1.1)
    assert motion(ball)[0] == near((101, 0, 1, 0), 1e-9)


def test_pass_through_is_refused_when_it_is_too_late():
    world, _, _ = alley(ExactSystem())
    kept = []
    world.on_hit(Ball, Brick, kept.append)
    for hit in (world.step(0.2).hits[0], kept[0]):
        with pytest.raises(RuntimeError, match="pass_through"):
            hit.pass_through()


@each_system
def test_an_exception_stops_the_step_at_the_hit_and_loses_nothing(system):
    world, ball, _ = alley(system())
    calls = []
    world.on_hit(Ball, Brick, lambda hit: (calls.append("first"), 1 / 0))
    world.on_hit(Ball, Brick, lambda hit: calls.append("second"))
    with pytest.raises(ZeroDivisionError):
        world.step(0.15)
    assert (world.time, ball[Position].x) == near((0.1, 100), 1e-9)
    assert [hit.time for hit in world.step(0.05).hits] == near([0.1], 1e-9)
    assert calls == ["first", "second"]
    assert ball[Position].x == near(50, 2.1)


@each_system
def test_a_handler_can_spawn_more_than_the_world_has_room_for(system):
    world, floor = on_floor(system())
    first = ball_at(world, (-100, 15))
    places = np.column_stack([np.arange(300) * 30, np.full(300, 15)])
    world.on_hit(
        first, floor, lambda hit: world.spawn_many({Position: places}, Velocity(0, 0), Circle(10), Ball())
    )
    landed = []
    world.on_hit(Ball, floor, lambda hit: landed.append(hit.time))
    world.step(0.5)
    assert landed == near([0.2] * 300, 0.005)


def test_only_matching_events_are_handled_until_cancelled():
    world, ball, _ = alley(ExactSystem())
    gate, calls = world.spawn(Position(50, 0), Box(2, 50), Sensor()), []
    subscriptions = [world.on_hit(Brick, Brick, calls.append) for _ in range(70)]
    subscriptions += [world.on_hit(ball, gate, calls.append), world.on_enter(gate, Ball, calls.append)]
    world.step(0.2)
    assert [(call.a, call.time) for call in calls] == [(gate, near(0.039, 1e-12)), (gate, near(0.139, 1e-12))]
    for subscription in subscriptions * 2:
        subscription.cancel()
    assert play(world, 1, "entries")
    assert len(calls) == 2


def test_a_handler_that_keeps_causing_its_own_event_through_fresh_entities_is_named():
    world, _, _ = alley(ExactSystem())

    def replace(hit):  # Each hit is of a new pair, so none is seen to repeat.
        ball_at(world, hit.a[Position], (1000, 0), Restitution(1), Ball())
        hit.a.despawn()

    world.on_hit(Ball, Brick, replace)
    with pytest.raises(RuntimeError, match="replace causes its own event"):
        world.step(1)


def test_bad_subscriptions_are_refused():
    world = World(Still())
    with pytest.raises(TypeError, match="entity or a component class"):
        world.on_hit(Ball(), Brick, print)
    with pytest.raises(TypeError, match="handler must be a function"):
        world.on_enter(Ball, Brick, None)
    with pytest.raises(ValueError, match="another world"):
        world.on_hit(World(Still()).spawn(), Brick, print)


@each_rigid_system
def test_a_handler_that_causes_its_own_hit_is_named_at_once(system):
    world, calls = World(system()), []
    paddle = world.spawn(Box(100, 20), carom.Kinematic(), Velocity(3000, 0))
    ball = ball_at(world, (90, 0), (0, 0), Restitution(1))

    def steer(hit):
        calls.append(hit.time)
        ball.set(Velocity(-300, 400))

    subscription = world.on_hit(ball, paddle, steer)
    with pytest.raises(
        RuntimeError, match=rf"steer causes its own event.*Entity {ball.id}.*Entity {paddle.id}"
    ):
        world.step(0.1)
    assert len(calls) == 1000 and world.time == near(0.01, 1e-9)
    subscription.cancel()
    assert len(world.step(0.1).hits) == 1001
    assert ball[Velocity].x == near(6300, 1e-6)


def test_a_handler_may_write_at_thousands_of_honest_hits_in_one_step():
    world, ball, bricks = alley(ExactSystem())
    ball.set(Velocity(1e6, 0))
    world.on_hit(ball, Brick, lambda hit: ball.set(Velocity(-1e6, 0)))
    assert len(world.step(0.242).hits.between(bricks[0])) == 1100


@pytest.mark.parametrize("count", [1, 30])
def test_handlers_follow_components_that_come_and_go_between_steps(count):
    world, seen = World(ExactSystem()), []
    world.spawn(Segment((100, -50), (100, 1000)), Brick())
    world.on_hit(Ball, Brick, lambda hit: seen.append((hit.a, world.time - hit.time)))
    world.step(0.1)

    def volley():
        """The balls whose hits were handled, each at its instant."""
        seen.clear()
        balls.set(Position, places)
        balls.set(Velocity(1000, 0))
        assert len(world.step(0.2).hits) == count
        assert all(late == 0 for _, late in seen)
        return {ball for ball, _ in seen}

    places = [(0, 30 * n) for n in range(count)]
    balls = world.spawn_many({Position: places}, Velocity(0, 0), Circle(10), Restitution(1))
    assert volley() == set()
    balls.set(Ball())
    assert volley() == set(balls)
    twin = world.copy()
    balls[0].remove(Ball)
    assert volley() == set(balls) - {balls[0]}
    world.restore(twin)
    assert volley() == set(balls)


@each_system
@pytest.mark.parametrize("growth", [0, 1e-4])
def test_a_crate_whose_handler_gives_it_a_new_shape_has_one_hit_for_the_bounce(system, growth):
    world, floor = on_floor(system())
    crate = world.spawn(Position(0, 60), Velocity(0, 0), Box(20, 20), Restitution(0.5))
    world.on_hit(crate, floor, lambda _: crate.set(Box(crate[Box].width + growth, 20)))
    assert len(play(world, 0.45)) == 1
    assert crate[Position].y > 15


@each_system
@pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["balls", "crates"])
@pytest.mark.parametrize("seed", [4, 7, 8])
def test_a_heap_settles_although_each_hit_writes_to_its_body(system, shape, seed):
    world, random = World(system(), gravity=(0, -1000)), np.random.default_rng(seed)
    room(world, 70, 500)
    places = [(11 + 22 * (n % 3) + random.random(), 20 + 25 * (n // 3)) for n in range(18)]
    columns = {Position: places, Mass: random.choice([1, 1, 5], 18)}
    # Without rolling resistance, a ball may creep over another's top and drop at any time.
    heap = world.spawn_many(columns, Spin(0), shape, Restitution(0.8), Friction(0.4, rolling=0.01))
    world.on_hit(Spin, None, lambda hit: hit.a.set(Drag(random.uniform(0, 0.01))))
    play(world, 4)
    assert abs(heap[Velocity]).max() < 10
