"""A world with some of everything, and readings that tell two worlds apart by one bit."""

import dataclasses
import hashlib
import io
import json
import math
import zipfile

import numpy as np

import carom
from carom import (
    Area,
    Box,
    Capsule,
    Chain,
    Character,
    Circle,
    ContactSpring,
    Density,
    DistanceJoint,
    Drag,
    DragJoint,
    Entity,
    Fluid,
    Force,
    Friction,
    GearJoint,
    GravityScale,
    HingeJoint,
    Kinematic,
    Ladder,
    Layers,
    Mass,
    MaxSpeed,
    Motor,
    OneWay,
    PartOf,
    PointGravity,
    Polygon,
    Position,
    PulleyJoint,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Servo,
    SliderJoint,
    Spin,
    Steer,
    SurfaceSpeed,
    Terrain,
    Velocity,
    WeldJoint,
    WheelJoint,
    World,
    component,
)

BUILT_IN = [getattr(carom, name) for name in carom.components.__all__ if name != "component"]


@component
class Coin:
    pass


@component(name="game.health")
class Health:
    points: float
    lives: int = 3
    shielded: bool = False


@component
class Note:
    value: object = "nothing"


OWN = [Coin, Health, Note]


def fairground(system):
    """Has every component. Within a second its balls lie in a heap, and a joint has broken."""
    world = World(system, gravity=(0, -900), wind=(15, 0))
    spawn = world.spawn
    spawn(Chain([(0, 0), (600, 0), (600, 400), (0, 400)], loop=True), Friction(0.7))
    spawn(Segment((70, 0), (70, 90)))
    spawn(Position(35, 10), Box(60, 20), Sensor(), Coin())
    spawn(Position(200, 60), Box(60, 4), OneWay((0, 2)))
    spawn().despawn()
    places = [(12 + 22 * (i % 3) + i / 7, 15 + 24 * (i // 3)) for i in range(9)]
    world.spawn_many({Position: places}, Circle(10), Spin(0), Restitution(0.3), Friction(0.5, rolling=0.01))
    ball = spawn(Position(200, 90), Velocity(5, 0), Circle(8), ContactSpring(5e3, 20), Health(7.5))
    spawn(Position(300, 300), Velocity(200, 0), Circle(5), Drag(0.1, quadratic=1e-3), Restitution(0.9))
    spawn(Position(-50, 0), Velocity(1, 2), Force(3, 4), GravityScale(0.5), Layers(2, 5), Note(ball))
    spawn(Position(120, 12), Rotation(0.1), Box(30, 16), Spin(0), Mass(2, moment=300))
    spawn(Position(122, 45), Polygon([(-12, -8), (12, -8), (12, 8), (0, 0), (-12, 8)]), Spin(1))
    graces = {"max_fall": 400, "wall_slide": 50, "coyote": 0.1, "jump_buffer": 0.2, "corner": 3}
    spawn(Position(260, 20), Capsule((0, -8), (0, 8), 6), Character(20, step=4, **graces))
    spawn(Position(275, 30), Box(10, 60), Ladder())
    spawn(Position(380, 350), Circle(4), Steer(10, -20, 2000))
    spawn(Position(350, 30), Box(50, 8), Kinematic()).move_to((380, 60), 0.2, seconds=2)
    bobs = [spawn(Position(430 + 30 * i, 250), Circle(6), Spin(0), Note(("bob", i))) for i in range(6)]
    spawn(DistanceJoint(bobs[0], None, at_b=(400, 280)))
    spawn(DistanceJoint(bobs[1], bobs[0], stiffness=200, damping=1, break_force=600))
    spawn(HingeJoint(bobs[2], None, (490, 270), limits=(-1, 1)), Motor(2, 1e4))
    spawn(SliderJoint(bobs[3], None, (0, 1), limits=(-40, 40)))
    spawn(WeldJoint(bobs[4], bobs[3]))
    spawn(DragJoint(bobs[5], (580, 250)), Position(570, 200))
    tray = Polygon([(-20, 0), (20, 0), (20, 4), (-20, 4)], radius=2)
    cart = spawn(Position(480, 22), Spin(0), tray, Density(0.01), MaxSpeed(300, y=(-200, math.inf)))
    spawn(PartOf(cart, (10, 10), 0.2), Box(8, 8), Mass(0.5), SurfaceSpeed(9))
    wheels = [spawn(Position(x, 8), Circle(8), Spin(0), Drag(dry_angular=5)) for x in (465, 495)]
    spawn(WheelJoint(wheels[0], cart, (0, 1), limits=(-6, 6)), Motor(-2, 1e4))
    spawn(WheelJoint(wheels[1], cart, (0, 1)))
    spawn(GearJoint(*wheels, 1, break_torque=1e5))
    weights = [spawn(Position(x, 330), Circle(5), Velocity(0, 0)) for x in (130, 160, 190, 220)]
    if not isinstance(system, carom.PymunkSystem):
        spawn(PulleyJoint(*weights[:2], (130, 390), (160, 390), ratio=1.1))
    spawn(DistanceJoint(weights[2], None, at_b=(180, 390), rope=True), Motor(-10, 1e4))
    spawn(SliderJoint(weights[3], None, (1, 1)), Servo(10, max_force=1e4))
    spawn(Position(330, 280), Box(50, 200), Area(gravity=(0, -300), wind=(-50, 0), drag_rate=1, priority=2))
    spawn(Position(560, 20), Box(70, 40), Fluid(0.01, drag_rate=3, flow=(-5, 0)))
    spawn(Position(560, 50), Rotation(0.3), Box(20, 10), Spin(0))
    spawn(Position(100, 250), PointGravity(1e6, reach=40, min_distance=5))
    spawn(Position(80, 250), Velocity(0, 150), Circle(3))
    spawn(Position(300, 130), Terrain(np.tri(12, 30, 14, bool), cell=2)).carve(Circle(9), (290, 142))
    spawn(Position(290, 150), Circle(4), Spin(0))
    return world


def contents(world, own=OWN):
    """All that can be read of a world, as text in which each bit of a float shows."""

    def plain(value):
        return ("entity", value.id, value.alive) if isinstance(value, Entity) else value

    def fields(value):
        return [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]

    lines = [(world.time, world.gravity, world.wind, world.max_speed, world.allow_sleep)]
    for kind in (*BUILT_IN, *own):
        lines += [(entity.id, kind.__name__, fields(entity[kind])) for entity in world.query(kind)]
    return [repr(line) for line in (*lines, world.query().ids.tolist())]


def happenings(events):
    """A step's events as text, likewise."""
    kinds = ("touches", "hits", "separations", "entries", "exits")
    lines = [(k, e.time, e.a.id, e.b.id, e.point, e.normal) for k in kinds for e in getattr(events, k)]
    lines += [(hit.speed, hit.impulse) for hit in events.hits]
    lines += [(each.time, each.joint.id, each.point, each.force) for each in events.breaks]
    return [repr(line) for line in lines]


def future(world, frames=30):
    """What happens in some frames, with a spawn and a write among them, and where it ends."""
    seen = []
    for frame in range(frames):
        if frame == frames // 3:
            seen.append(world.spawn(Position(30, 150), Velocity(0, -400), Circle(7)).id)
            world.query(Circle, Spin)[0].apply_impulse((40, 90))
        seen += happenings(world.step(1 / 60))
    contacts = [(each.a.id, each.b.id, each.depth, each.force) for each in world.contacts()]
    return [*seen, repr(contacts), repr(world.query().contact_impulse.tolist()), *contents(world)]


def saved(world):
    world.save(file := io.BytesIO())
    return file.getvalue()


def step_beside_twins(world, seconds):
    """Step a world, and check that its copy and its file go on alike."""
    twins = world.copy(), World.load(io.BytesIO(saved(world)), world.system)
    for each in (world, *twins):
        each.step(seconds)
    assert {twin.checksum() for twin in twins} == {world.checksum()}


def members_of(data):
    """A file's arrays and JSON, read as docs/saving.md describes and without Carom."""
    readers = {"npy": lambda raw: np.load(io.BytesIO(raw)), "json": json.loads}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {
            name: readers.get(name.rpartition(".")[2], bytes)(archive.read(name))
            for name in archive.namelist()
        }


def file_of(members):
    """The reverse, with a right checksum."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, value in members.items():
            with archive.open(name, "w") as member:
                if isinstance(value, np.ndarray):
                    np.save(member, value)
                else:
                    member.write(value if isinstance(value, bytes) else json.dumps(value).encode())
        archive.comment = b"carom-sha256:" + bytes(64)
    return signed(stream.getvalue())


def signed(data):
    return data[:-64] + hashlib.sha256(data[:-64]).hexdigest().encode()
