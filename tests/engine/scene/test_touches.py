"""Touches, slaps, blows passed on, and the impulses that entities take."""

import io

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Character,
    Circle,
    EulerSystem,
    ExactSystem,
    Friction,
    GravityScale,
    HingeJoint,
    Layers,
    Mass,
    PartOf,
    Polygon,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    Velocity,
    World,
)
from support import G, Still, ball_at, crate_at, each_system, each_system_and_pymunk, on_floor, room
from support.saving import saved


def story(world, seconds, dt=1 / 60):
    """The touches and separations, as "(" and ")", of each pair of entities."""
    told = {}
    listeners = [
        listen(
            Position,
            None,
            lambda event, mark=mark: told.setdefault(frozenset((event.a, event.b)), []).append(mark),
        )
        for listen, mark in ((world.on_separate, ")"), (world.on_touch, "("))
    ]
    steps = [world.step(dt) for _ in range(round(seconds / dt))]
    for listener in listeners:
        listener.cancel()
    assert sum(len(step.touches) + len(step.separations) for step in steps) == sum(map(len, told.values()))
    return {pair: "".join(marks) for pair, marks in told.items()}


SHAPES = pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["ball", "crate"])


@each_system_and_pymunk
@SHAPES
def test_each_bounce_is_a_touch_and_the_last_one_lasts(system, shape):
    world, _ = on_floor(system(), Restitution(0.4))
    world.spawn(Position(0, 60), Velocity(0, 0), shape)
    (told,) = story(world, 2).values()
    assert told == "()" * (len(told) // 2) + "(" and len(told) >= 5


@each_system_and_pymunk
@SHAPES
def test_a_touch_begins_without_a_hit_when_spawned_overlapping(system, shape):
    world = World(system())
    wall, body = world.spawn(Box(40, 40)), world.spawn(Position(27, 0), Velocity(0, 0), shape)
    events = world.step(0.05)
    assert [(touch.a, touch.b) for touch in events.touches.between(body)] == [
        (body, wall)
    ] and not events.hits


@each_system_and_pymunk
@SHAPES
def test_sliding_on_to_the_next_tile_touches_it(system, shape):
    world = World(system(), gravity=(0, -G))
    first, second = (world.spawn(Position(x, -50), Box(100, 100)) for x in (0, 100))
    body = world.spawn(Position(0, 10), Velocity(100, 0), shape)
    told = story(world, 1)
    assert told[frozenset((body, first))].endswith("()") and told[frozenset((body, second))].endswith("(")


@each_system_and_pymunk
def test_a_ball_that_grows_touches_once_and_parts_when_it_shrinks(system):
    world = World(system())
    world.spawn(Segment((12, -50), (12, 50)))
    ball = ball_at(world, (0, 0))
    growth = world.add_system(lambda *_: ball.set(Circle(ball[Circle].radius + 0.2))) or story(world, 1)
    assert [*growth.values()] == ["("]
    other = World(system(), gravity=(0, -G))
    other.spawn(Segment((-50, 0), (50, 0)))
    ball = ball_at(other, (0, 10))
    other.step(1)
    ball.set(Circle(5), GravityScale(0))
    assert [*story(other, 0.1).values()] == [")"]


@each_system
@pytest.mark.parametrize("change", ["system", "file", "layers", "floor", "part"])
def test_a_touch_and_an_overlap_outlast_a_change_that_drops_their_pairs(system, change):
    world, floor = on_floor(system())
    zone, crate = world.spawn(Circle(50), Sensor()), crate_at(world, (0, 17))
    world.step(1)
    if change == "file":
        world = World.load(io.BytesIO(saved(world)), system(), trusted=False)
    elif change == "system":
        world.system = EulerSystem(max_step=0.002)
    elif change == "part":
        world.spawn(PartOf(crate, (0, 200)), Circle(3))
    else:
        for each in [crate] if change == "layers" else [floor, zone]:
            each.set(Layers(3, 3))
    events = world.step(0.5)
    assert not (events.touches or events.separations or events.entries or events.exits)
    left = []
    world.on_exit(Sensor, None, left.append)
    world.on_separate(Segment, Box, left.append)
    world.entity(crate.id).set(Layers(8, 8))
    world.step(0)
    assert sorted(event.a.id for event in left) == [floor.id, zone.id]


@each_system_and_pymunk
@pytest.mark.parametrize("seed", range(3))
def test_in_a_tumbling_heap_they_alternate_and_agree_with_the_contacts(system, seed):
    random, world = np.random.default_rng(seed), World(system(), gravity=(0, -G))
    room(world, 160, 400, Friction(0.4), Restitution(0.3))
    for i in range(12):
        shape = [Circle(14), Box(26, 18), Polygon([(-12, -9), (12, -9), (12, 9), (0, 0), (-12, 9)])][i % 3]
        body = world.spawn(
            Position(40 + 40 * (i % 3), 30 + 50 * (i // 3)),
            Velocity(*random.normal(0, 200, 2)),
            Spin(0),
            shape,
        )
        if i % 4 == 0:
            world.spawn(PartOf(body, (0, 14)), Box(8, 12))
    told = story(world, 2)
    assert all(marks == "()" * (len(marks) // 2) + "(" * (len(marks) % 2) for marks in told.values())
    pressed = {frozenset((contact.a, contact.b)) for contact in world.contacts() if contact.depth > 0.02}
    lasting = {pair for pair, marks in told.items() if marks.endswith("(")}
    assert pressed <= lasting and len(lasting) >= 12


@each_system_and_pymunk
@pytest.mark.parametrize(
    "shape", [Circle(10), Box(20, 20), Capsule((-5, 0), (5, 0), 10)], ids=["ball", "crate", "capsule"]
)
@pytest.mark.parametrize("walks", [False, True])
def test_what_slides_over_a_flush_plate_enters_and_leaves_it_once(system, shape, walks):
    if walks and system is PymunkSystem:
        return
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, -10), Box(2000, 20))
    world.spawn(Position(100, -10), Box(60, 20), Sensor())
    world.spawn(Position(0, 10), Velocity(100, 0), shape, *[Character(100)] * walks)
    events = world.step(2)
    (entry,), (exit,) = events.entries, events.exits
    assert 0.59 < entry.time < 0.71 and 1.29 < exit.time < 1.41


@each_system_and_pymunk
@pytest.mark.parametrize("is_hinged", [False, True])
def test_a_toppled_column_slaps_the_floor_with_its_tip(system, is_hinged):
    world, floor = on_floor(system(), Friction(2))
    column = crate_at(world, (0, 100), (0, 0), Mass(10), size=(12, 200))
    if is_hinged:
        world.spawn(HingeJoint(column, None, (6, 0)))
    world.step(0.5)
    column.set(Spin(-0.5), Velocity(50, 3))
    speeds, hits = [], []
    for _ in range(960):
        speeds.append(-column.velocity_at(column[Position] * 2 - (6, 0)).y)
        hits += world.step(1 / 480).hits.between(floor)
    hardest = max(hits, key=lambda hit: hit.speed)
    assert hardest.speed == pytest.approx(max(speeds), rel=0.05) and hardest.point[0] > 100


@each_system
@pytest.mark.parametrize("mass", [3, 20, 50])
@pytest.mark.parametrize("shape", [Box(40, 40), Circle(20)], ids=["crate", "ball"])
def test_a_blow_is_passed_on_through_a_stack(system, mass, shape):
    world, floor = on_floor(system())
    pig = world.spawn(Position(0, 20), Velocity(0, 0), shape)
    plank = world.spawn(Position(0, 45), Velocity(0, 0), Box(60, 10))
    world.step(2)
    anvil = world.spawn(Position(0, 70.5), Velocity(0, -800), Box(40, 40), Mass(mass))
    hits = world.step(0.25).hits
    taken = mass * (800 + anvil[Velocity].y) + (mass + 2) * G * 0.25
    assert floor.contact_impulse == pytest.approx(taken, rel=0.02)
    assert pig.contact_impulse == pytest.approx(2 * taken - G * 0.25, rel=0.02)
    for below, above in ((floor, pig), (pig, plank)):
        passed = hits.between(below, above)
        assert sum(hit.impulse for hit in passed) == pytest.approx(800 * mass, rel=0.25)
        assert 100 < max(hit.speed for hit in passed) < 810 and len(passed) <= 3


@each_system
@pytest.mark.parametrize("angle", [0, 1e-7, 1e-4, 1e-3, 3e-3, 0.01, 0.03])
def test_a_planks_impulse_does_not_jump_with_its_angle(system, angle):
    world, _ = on_floor(system())
    crate_at(world, (0, 10), (0, -500), size=(200, 10), angle=angle)
    hits = world.step(0.3).hits
    assert sum(hit.impulse for hit in hits) == pytest.approx(510, rel=0.1) and len(hits) <= 4


@each_system
@pytest.mark.parametrize("rate", [30, 144, 1000])
@pytest.mark.parametrize("sleeps", [True, False])
def test_at_rest_each_reads_its_load_times_the_step_and_gives_no_hit(system, rate, sleeps):
    world, floor = on_floor(system(), Friction(0.5))
    world.allow_sleep = sleeps
    low, high, ball = (
        crate_at(world, (0, 16)),
        crate_at(world, (0, 48), (0, 0), Mass(2)),
        ball_at(world, (99, 10)),
    )
    crate_at(world, (200, 16)), crate_at(world, (200, 48), (0, 0), Mass(100))
    world.step(3)
    assert low.is_asleep == sleeps
    for _ in range(10):
        assert not world.step(1 / rate).hits
        impulses = world.query().contact_impulse * rate / G
        assert impulses == pytest.approx([105, 5, 2, 1, 202 - 1, 100], rel=0.01)
    assert [each.contact_impulse for each in (floor, low, high, ball)] == list(
        world.query().contact_impulse[:4]
    )


@each_system_and_pymunk
def test_a_bounce_reads_its_change_of_momentum_for_one_step_and_in_twins(system):
    world = World(system())
    wall = world.spawn(Segment((50, -99), (50, 99)), Restitution(0.5))
    ball = ball_at(world, (0, 0), (100, 0), Mass(2))
    world.step(1)
    twin, loaded = world.copy(), World.load(io.BytesIO(saved(world)), system())
    assert (ball.contact_impulse, wall.contact_impulse) == pytest.approx((300, 300), rel=1e-4)
    taken, seen = ball.contact_impulse, []
    world.add_system(lambda *_: seen.append(ball.contact_impulse))
    world.step(1)
    assert ball.contact_impulse == 0
    world.restore(twin)
    assert [ball.contact_impulse, loaded.entity(ball.id).contact_impulse, *seen] == [taken] * 3


def test_a_hit_that_a_games_system_reports_counts():
    world = World(Still())
    a, b = ball_at(world, (0, 0)), ball_at(world, (20, 0))
    world.add_system(
        lambda *_: world.report_hit(a, b, point=(10, 0), normal=(1, 0), speed=1, impulse=7), after=True
    )
    for _ in range(2):
        assert not world.step(1).touches and world.query().contact_impulse.tolist() == [7, 7]


@each_system
def test_blows_and_touches_are_the_same_at_any_frame_rate_and_in_a_preview(system):
    def events(frames):
        world, _ = on_floor(system(), Friction(0.6))
        column = crate_at(world, (0, 50), (0, 0), size=(10, 100), spin=-2)
        crate_at(world, (70, 16)), crate_at(world, (70, 48))
        path = world.predict(column, 1.5, others="moving")
        steps = [world.step(1.5 / frames) for _ in range(frames)]
        assert [hit.impulse for hit in path.hits] == pytest.approx(
            [hit.impulse for step in steps for hit in step.hits.between(column)]
        )
        return [
            (each.a.id, each.b.id, round(each.time, 6))
            for kind in ("touches", "hits")
            for step in steps
            for each in getattr(step, kind)
        ]

    if system is EulerSystem:  # Its substeps follow the frames.
        assert len(events(90)) > 6
    else:
        assert events(3) == events(96)


@pytest.mark.parametrize("restitution", [0.5, 1])
def test_a_crate_that_a_blow_throws_off_the_floor_parts_from_it_within_a_tick(restitution):
    world = World(ExactSystem())
    floor = world.spawn(Position(0, -10), Box(9000, 20))
    world.spawn(Position(60, 0), Box(20, 100), Rotation(0.3))
    crate = crate_at(world, (0, 10), (2000, 0), Restitution(restitution), size=(20, 20))
    events = world.step(0.5)
    (hit,), (parting,) = events.hits.between(crate, floor), events.separations.between(crate, floor)
    assert hit.time <= parting.time < hit.time + 1 / 240
