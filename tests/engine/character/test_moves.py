"""What a character can do and feel beyond walking, each at three frame rates."""

import io
import math

import pytest

from carom import (
    Area,
    Box,
    Capsule,
    Character,
    Circle,
    Drag,
    Kinematic,
    Ladder,
    Mass,
    OneWay,
    PointGravity,
    Position,
    PymunkSystem,
    Rotation,
    Segment,
    Steer,
    Velocity,
    World,
)
from support import G, ball_at, each_system, each_system_and_pymunk, near, on_floor
from support.saving import saved

pytestmark = pytest.mark.parametrize("rate", [30, 60, 144])
each_shape = pytest.mark.parametrize(
    "shape", [Box(20, 40), Capsule((0, -10), (0, 10), 10)], ids=["box", "capsule"]
)
TICK = 1 / 240


class Stage:
    """A floor along y = 0, and a character of 20 by 40."""

    def __init__(self, system, rate, at=(0, 20), shape=None, **traits):
        (self.world, self.floor), self.dt = on_floor(system()), 1 / rate
        self.spawn = self.world.spawn
        self.hero = self.spawn(Position(*at), Rotation(0), shape or Box(20, 40), Character(**traits))

    def frames(self, seconds):
        """Yields after each. The last may be short."""
        end = self.world.time + seconds
        while end - self.world.time > 1e-9:
            yield self.world.step(min(self.dt, end - self.world.time))

    def run(self, seconds):
        return [hit for events in self.frames(seconds) for hit in events.hits]

    def highest(self, seconds):
        return max(self.y for _ in self.frames(seconds))

    x = property(lambda self: self.hero[Position].x)
    y = property(lambda self: self.hero[Position].y)
    velocity = property(lambda self: tuple(self.hero[Velocity]))


@each_system
def test_a_fall_is_capped_and_a_jump_is_not(system, rate):
    stage = Stage(system, rate, (0, 2000), max_fall=300)
    assert min(stage.velocity[1] for _ in stage.frames(2)) == near(-300, 1e-6)
    assert stage.y == near(2000 - 300**2 / (2 * G) - 300 * 1.7, 0.01)
    stage.hero.jump(600)
    start = stage.y
    assert stage.highest(1) - start == near(180, G * stage.dt**2)


@each_system
@each_shape
def test_it_slides_down_a_wall_of_tiles_while_it_walks_against_it(system, rate, shape):
    stage = Stage(system, rate, (0, 900), shape, walk=200, wall_slide=60, max_fall=500)
    tiles = stage.world.spawn_many({Position: [(46, 32 * i) for i in range(40)]}, Box(32, 32))
    stage.run(0.5)
    for _ in stage.frames(2):
        assert stage.velocity == near((0, -60), 1e-6)
        assert stage.hero.wall in tiles and stage.hero.ground is None
    stage.hero.walk(0)
    stage.run(0.2)
    assert stage.velocity[1] == near(-260, G * TICK)
    stage.hero.walk(-200)
    stage.run(0.1)
    assert stage.hero.wall is None


@each_system
@pytest.mark.parametrize(("late", "jumps"), [(0.08, True), (0.12, False)])
def test_it_may_jump_for_a_while_after_an_edge_but_only_once(system, rate, late, jumps):
    stage = Stage(system, rate, (0, 520), coyote=0.1, acceleration=1e9, walk=200)
    stage.spawn(Position(0, 450), Box(180, 100))
    stage.run(0.5 + late)
    assert stage.hero.air_time == near(late, 2 * TICK)
    assert stage.hero.try_jump(400) is jumps
    assert (stage.velocity[1] == 400) is jumps
    assert not stage.hero.try_jump(400)
    stage.run(0.01)
    assert not stage.hero.try_jump(400)


@each_system
@pytest.mark.parametrize(
    "leave",
    [lambda hero: hero.set(Velocity(0, 300)), lambda hero: hero.set(Position(0, 99))],
    ids=["thrown", "moved"],
)
def test_there_is_no_grace_after_being_thrown_or_moved(system, rate, leave):
    stage = Stage(system, rate, coyote=0.2)
    stage.run(1)
    leave(stage.hero)
    stage.run(0.05)
    assert stage.hero.air_time == near(0.05, 1e-9)
    assert not stage.hero.try_jump(400)


@each_system
@pytest.mark.parametrize(("early", "jumps"), [(0.08, True), (0.12, False)])
def test_a_jump_waits_for_the_ground(system, rate, early, jumps):
    stage = Stage(system, rate, (0, 145), jump_buffer=0.1)
    stage.run(0.5 - early)
    assert not stage.hero.try_jump(400)
    stage.run(early + 0.02)
    assert stage.highest(0.7) == near(20 + 80 * jumps, 0.3)
    stage.run(1)
    assert stage.hero.ground == stage.floor


@each_system
@each_shape
@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize(("clip", "passes"), [(1, True), (5.5, True), (8, False)])
def test_a_head_that_clips_a_corner_is_nudged_round_it(system, rate, shape, side, clip, passes):
    stage = Stage(system, rate, shape=shape, corner=6)
    roof = stage.spawn(Position(side * (60 - clip), 100), Box(100, 20))
    stage.run(0.2)
    stage.hero.jump(600)
    ceilings, top = set(), 0
    for _ in stage.frames(0.7):
        ceilings, top = ceilings | {stage.hero.ceiling}, max(top, stage.y)
    if passes:
        assert (top, stage.x, ceilings) == (near(200, 0.3), near(-side * clip, 0.1), {None})
    else:
        assert top < 150 and ceilings == {None, roof}


@each_system
def test_it_is_not_nudged_into_a_wall_or_at_a_seam(system, rate):
    stage = Stage(system, rate, corner=6)
    stage.spawn(Position(57, 100), Box(100, 20))
    wall = stage.spawn(Position(-21, 100), Box(20, 200))
    for _ in range(2):
        stage.run(1)
        stage.hero.jump(600)
        assert (stage.highest(0.5), stage.x) == (near(65, 5.1), near(0, 1e-6))
        wall.set(Position(-43, 100), Box(100, 20))


@each_system
@pytest.mark.parametrize("velocity", [(800, 0), (-500, 500), (0, 700)])
@pytest.mark.parametrize("height", [20, 500])
def test_a_dash_holds_its_velocity_and_then_gravity_returns(system, rate, velocity, height):
    stage = Stage(system, rate, (0, height), walk=-50)
    stage.hero.set(Drag(2, quadratic=0.01))
    stage.run(0.103)
    x, y = stage.x, stage.y
    stage.hero.dash(velocity, 0.2)
    for _ in stage.frames(0.195):
        assert stage.velocity == near(velocity, 1e-6)
    assert (stage.x - x, stage.y - y) == near((0.195 * velocity[0], 0.195 * velocity[1]), 0.05)
    stage.run(6)
    assert stage.hero.ground == stage.floor


@each_system
def test_a_thin_wall_stops_a_dash(system, rate):
    stage = Stage(system, rate, (0, 500))
    wall = stage.spawn(Segment((110, 0), (110, 900)))
    stage.hero.dash((1e5, 0), 1)
    assert len(stage.run(0.2)) == 1
    fall = near((0, -G * (0.2 - 100 / 1e5)), G * TICK)
    assert (stage.x, stage.velocity, stage.hero.wall) == (near(100, 0.1), fall, wall)


def with_ladder(system, rate, *more):
    stage = Stage(system, rate)
    ladder = stage.spawn(Position(0, 100), Box(20, 200), Ladder(), *more)
    stage.run(0.1)
    assert stage.hero.ladder == ladder
    return stage, ladder


@each_system
def test_it_climbs_a_ladder_hangs_on_it_and_steps_off_at_both_ends(system, rate):
    stage, ladder = with_ladder(system, rate)
    top, hero = stage.spawn(Position(0, 195), Box(200, 10), OneWay()), stage.hero
    assert hero.climb(100)
    stage.run(1)
    assert (stage.y, hero.ground, hero.air_time) == (near(120, 0.05), None, 0)
    hero.climb(0)
    stage.run(2)
    assert stage.y == near(120, 0.05)
    hero.climb(100)
    stage.run(2)
    assert (stage.y, hero.ground, hero.ladder) == (near(220, 0.2), top, ladder)
    hero.climb(-100)
    stage.run(1)
    assert stage.y == near(120, 1)
    stage.run(2)
    assert (stage.y, hero.ground) == (near(20, 0.1), stage.floor)
    hero.walk(100)
    stage.run(1)
    assert hero.ladder is None and not hero.climb(100)


@each_system
@pytest.mark.parametrize("how", ["jump", "walk", "despawn"])
def test_it_lets_go_of_a_ladder(system, rate, how):
    stage, ladder = with_ladder(system, rate)
    stage.hero.climb(100)
    stage.run(1)
    stage.hero.climb(0)
    stage.run(1)
    {
        "jump": lambda: stage.hero.try_jump(200),
        "walk": lambda: stage.hero.walk(99),
        "despawn": ladder.despawn,
    }[how]()
    assert stage.highest(1.5) == near(140 if how == "jump" else 120, 0.6)
    assert stage.hero.ground == stage.floor


@each_system
def test_a_moving_ladder_takes_it_along_and_a_ceiling_holds_it(system, rate):
    stage, ladder = with_ladder(system, rate, Kinematic())
    stage.hero.climb(100)
    stage.run(0.5)
    stage.hero.climb(0)
    ladder.set(Velocity(30, 20))
    stage.run(2)
    assert (stage.x, stage.y) == near((60, 110), 0.3)
    roof = stage.spawn(Segment((-900, 200), (900, 200)))
    stage.hero.climb(100)
    assert len(stage.run(2)) == 1
    assert (stage.y, stage.hero.ceiling) == (near(180, 0.1), roof)


@each_system
def test_it_feels_the_slope_under_it_and_nothing_after_being_moved(system, rate):
    stage = Stage(system, rate, (0, 80))
    slope = stage.spawn(Segment((-100, 0), (100, 100)))
    assert (stage.hero.air_time, stage.hero.ground_normal) == (0, None)
    stage.run(1)
    assert (stage.hero.ground, stage.hero.air_time) == (slope, 0)
    assert tuple(stage.hero.ground_normal) == near((-1 / math.sqrt(5), 2 / math.sqrt(5)), 1e-9)
    stage.hero.set(stage.hero[Position])
    assert stage.hero.ground == slope
    stage.hero.set(Position(0, 500))
    assert (stage.hero.ground, stage.hero.ground_normal, stage.hero.air_time) == (None, None, 0)


@each_system
@each_shape
def test_it_is_crushed_while_a_press_is_in_it(system, rate, shape):
    stage = Stage(system, rate, shape=shape)
    press = stage.spawn(Position(0, 60), Box(100, 20), Kinematic())
    stage.spawn(Position(0, 20), Box(100, 5), OneWay(), Kinematic())
    for height, crushed in ((50.5, False), (35, True), (90, False)):
        press.move_to((0, height), seconds=0.3)
        stage.run(0.5)
        assert stage.hero.is_crushed is crushed


@each_system
@each_shape
@pytest.mark.parametrize("way", [1, -1])
def test_it_walks_upright_round_a_planet_and_jumps_from_its_underside(system, rate, shape, way):
    stage = Stage(system, rate, (0, 1120), shape, walk=120 * way)
    stage.world.gravity, hero = (0, 0), stage.hero
    planet = stage.spawn(Position(0, 1000), Circle(100), PointGravity(G, falloff=0))
    stage.run(0.1)
    for _ in stage.frames(math.pi - 0.1):
        assert hero.ground == planet
        assert math.sin(hero[Rotation].angle + math.atan2(stage.x, stage.y - 1000)) == near(0, 0.02)
    assert stage.y == near(880, 1) and way * stage.velocity[0] < -100
    hero.walk(0)
    stage.run(0.5)
    assert hero.try_jump(400)
    assert max(math.hypot(stage.x, stage.y - 1000) for _ in stage.frames(1)) == near(200, 0.5)


@each_system
def test_it_walks_on_the_ceiling_of_an_area_and_turns_back_after_it(system, rate):
    stage = Stage(system, rate)
    roof = stage.spawn(Segment((-900, 200), (900, 200)))
    stage.spawn(Position(0, 100), Box(400, 400), Area(gravity=(0, G)))
    stage.run(1)
    assert (stage.hero.ground, abs(stage.hero[Rotation].angle)) == (roof, near(math.pi, 1e-9))
    stage.hero.walk(100)
    stage.run(1.5)
    assert stage.x == near(-150, 2)
    stage.run(0.7)
    stage.hero.walk(0)
    stage.run(1.5)
    assert (stage.hero.ground, math.cos(stage.hero[Rotation].angle)) == (stage.floor, near(1, 1e-9))


@each_system
def test_a_twin_and_a_file_carry_on_in_the_middle_of_every_move(system, rate):
    stage, _ = with_ladder(system, rate)
    stage.hero.set(Character(max_fall=150, jump_buffer=2))
    moves = [
        lambda hero: hero.climb(200),
        lambda hero: hero.dash((300, 100), 0.4),
        lambda hero: hero.try_jump(300),
    ]
    for move, seconds in zip(moves, (0.3, 0.3, 1.5), strict=True):
        move(stage.hero)
        stage.run(0.1)
        data, start = saved(stage.world), stage.world.time
        twins = [
            stage.world.copy(),
            *(World.load(io.BytesIO(data), system(), trusted=each) for each in (True, False)),
        ]
        path = stage.world.predict(stage.hero, seconds + 0.1, dt=stage.dt)
        for world in (stage.world, *twins):
            for _ in range(round(seconds * rate)):
                world.step(stage.dt)
        assert twins[0].checksum() == twins[1].checksum() == stage.world.checksum()
        assert path.at(stage.world.time - start) == near((stage.x, stage.y), 1e-9)
        assert tuple(twins[2].entity(stage.hero.id)[Position]) == near((stage.x, stage.y), 2)


@each_system_and_pymunk
def test_a_steered_body_gains_its_velocity_at_its_acceleration_and_stops(system, rate):
    world = World(system())
    ball = ball_at(world, (0, 0), (0, 0), Steer(120, 160, 400))
    for seconds, speed in ((1 / 3, 400 / 3), (2 / 3, 200)):
        for _ in range(round(seconds * rate)):
            world.step(1 / rate)
        assert tuple(ball[Velocity]) == near((0.6 * speed, 0.8 * speed), 1e-6)
    world.query(Steer).set(Steer, x=0, y=0)
    for _ in range(2 * rate):
        world.step(1 / rate)
    # It runs on until the first tick after the write.
    assert -1e-9 < abs(complex(*ball[Position])) - 200 < 200 * TICK + 1e-9
    assert ball.is_asleep or system is PymunkSystem


@each_system_and_pymunk
def test_steered_bodies_push_with_their_masses_times_their_accelerations(system, rate):
    world = World(system())
    strong, weak = (
        ball_at(world, (-10, 0), (0, 0), Steer(900, 0, 300), Mass(2)),
        ball_at(world, (10, 0), (0, 0), Steer(-900, 0, 300)),
    )
    for _ in range(rate):
        world.step(1 / rate)
    assert (strong[Velocity].x, weak[Velocity].x) == near((100, 100), 0.5)
