"""The handle through which a game reads and writes one entity."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from carom.components import Character, Kinematic, PartOf, Position, Rotation, Spin, Terrain, Velocity
from carom.components.rules import FINITE, NON_NEGATIVE, POSITIVE, WHOLE, PairLike, check_point
from carom.components.shape import Solid
from carom.components.vector import Vector
from carom.engine.ecs.applied import add_loads, loads_of
from carom.engine.ecs.body import HAS_JOINT, SLOT_MASK, is_dynamic
from carom.engine.ecs.characters import Controls
from carom.engine.ecs.joint_readings import anchors_in, read_joints
from carom.engine.ecs.kits import kit_of
from carom.engine.ecs.locking import locked
from carom.engine.ecs.mass import centres_of, shares_of
from carom.engine.ecs.shapes import parts_of_shape
from carom.engine.ecs.store import Store
from carom.engine.ecs.terrain import edit

if TYPE_CHECKING:
    from carom.engine.ecs.state import State

C = TypeVar("C")

NEVER = 1 << 61
"""A bit that no entity's id has."""


class Entity:
    """A handle to an entity, made by `World.spawn`.

    Handles to the same entity are equal. After a despawn a handle still hashes and compares, and
    never stands for another entity; reading or writing through it raises `LookupError`.
    """

    __slots__ = ("_id", "_lineage", "_state")

    def __init__(self, state: State, entity_id: int) -> None:
        self._state = state
        self._id = entity_id
        self._lineage = state.store.lineage

    @property
    def id(self) -> int:
        """A number that no other entity in this world's history has. Later entities' are larger."""
        return self._id

    @property
    def alive(self) -> bool:
        """False once the entity is despawned, or a restore has gone back to before it was spawned."""
        return bool(self._state.store.id_cells[self._id & SLOT_MASK] == self._id) and self._is_of_now()

    @property
    def mass(self) -> float:
        """The mass in effect, parts included: from its `Mass`, or its `Density`, or else 1."""
        return float(self._state.store.bodies["mass"][self._slot()])

    @property
    def moment(self) -> float:
        """The moment of inertia in effect, about the centre of mass, parts included."""
        slot, store = self._slot(), self._state.store
        return float(store.bodies["moment"][slot] or shares_of(store, np.array([slot]))["moment"][0])

    @property
    def center_of_mass(self) -> Vector:
        """Where the centre of mass is now, in world axes, parts included."""
        return Vector(*centres_of(self._state.store, np.array([self._slot()]))[0].tolist())

    @property
    def body(self) -> Entity:
        """The body of a part, also of one that the last step has despawned; else the entity itself."""
        body_id = self._state.store.bodies_of(np.array([self._id])).item() if self._is_of_now() else self._id
        return self if body_id == self._id else Entity(self._state, body_id)

    @property
    def contact_impulse(self) -> float:
        """The sum of the normal impulses that it and its parts took in the last step or plug-in's update.

        Impacts, blows passed on and lasting contact all count: at rest it is the weight times the time.
        """
        self._slot()
        return float(self._state.contact_impulses(np.array([self._id]))[0])

    @property
    def is_exact(self) -> bool:
        """Whether the last step left the entity on a closed-form path: an arc, a slide or rest."""
        slot, workspace = self._body_slot(), self._state.workspace
        return workspace is not None and workspace.is_exact(slot, self._state.store.id_cells[slot])

    @property
    def is_asleep(self) -> bool:
        """Whether the last step left a dynamic body at rest, where it costs nothing until it is disturbed."""
        slot, workspace = self._body_slot(), self._state.workspace
        return workspace is not None and workspace.is_asleep(slot, self._state.store.id_cells[slot])

    @property
    def joint_force(self) -> tuple[float, float]:
        """The force with which this joint acted on its body `a` at the end of the last step."""
        return self._joint_load()[:2]

    @property
    def joint_torque(self) -> float:
        """The torque with which this joint's motor, limits or stiffness against turning acted on `a`."""
        return self._joint_load()[2]

    @property
    def joint_position(self) -> float:
        """This joint's angle or travel from where it was made, or the distance of its ends.

        For a gear it is the angle of `a`, and for a pulley the length on the side of `a`.
        """
        return float(self._joint_reading()["position"][0])

    @property
    def joint_speed(self) -> float:
        """The rate of the `joint_position`."""
        return float(self._joint_reading()["speed"][0])

    @property
    def joint_length(self) -> float:
        """The length that this `DistanceJoint` or `PulleyJoint` keeps, also if none was given."""
        return float(self._joint_reading()["length"][0])

    @property
    def joint_anchors(self) -> tuple[Vector, Vector]:
        """Where this joint holds `a` and `b` now, in world axes."""
        on_a, on_b = anchors_in(self._joint_reading())[0].tolist()
        return Vector(*on_a), Vector(*on_b)

    @property
    def ground(self) -> Entity | None:
        """What this `Character` stands on; None in the air."""
        return self._living(self._state.store.bodies["ground"].item(self._character_slot()))

    @property
    def ground_normal(self) -> Vector | None:
        """The unit normal of what this `Character` stands on; None in the air."""
        footing = self._controls().footing
        return None if self.ground is None else Vector(float(footing["nx"]), float(footing["ny"]))

    @property
    def wall(self) -> Entity | None:
        """What this `Character` touches that is too steep to stand on, and first what it walks against."""
        return self._living(self._controls().felt("wall"))

    @property
    def ceiling(self) -> Entity | None:
        """What the head of this `Character` touches, or has bumped into in the last twentieth of a second."""
        return self._living(self._controls().felt("ceiling"))

    @property
    def ladder(self) -> Entity | None:
        """The `Ladder` that this `Character` overlaps, if any."""
        return self._living(self._controls().felt("ladder"))

    @property
    def air_time(self) -> float:
        """The seconds since this `Character` last stood or climbed; 0 while it does."""
        return self._controls().air_time()

    @property
    def is_crushed(self) -> bool:
        """Whether a kinematic body has pressed this `Character` against a wall, and passed into it."""
        return self._living(self._controls().felt("crusher")) is not None

    def __getitem__(self, kind: type[C]) -> C:
        """The entity's component of a type. Raises `KeyError` if it was not given one."""
        slot, columns = self._slot(), self._state.store.columns(kind)
        if not columns.mark_cells[slot] & columns.bit:
            hint = ", but is a part of one that has: read it from .body" if kind in self.body else ""
            raise KeyError(f"entity {self._id} has no {kind.__name__}{hint}")
        return columns.read(slot)

    def __contains__(self, kind: type[Any]) -> bool:
        """Whether the entity was given a component of this type."""
        return self._state.store.columns(kind).has(self._slot())

    __iter__ = None  # Python would otherwise iterate by calling entity[0], entity[1], ...

    def set(self, *components: object) -> None:
        """Add components, or replace those of the same types."""
        lock = self._state.lock
        if not lock.acquire(False):
            lock.wait()
        try:
            self._state.store.set(self._slot(), kit_of(components))
        finally:
            lock.release()

    @locked
    def remove(self, *kinds: type[Any]) -> None:
        """Remove the components of these types, if the entity has them."""
        self._state.store.remove(self._slot(), kinds)

    def velocity_at(self, point: PairLike) -> Vector:
        """The velocity that this body, or this part's, has at a world point."""
        x, y = check_point("point", point)
        slot, store = self._body_slot(), self._state.store
        vx, vy, spin, *pivot = (store.bodies[name].item(slot) for name in ("vx", "vy", "spin", "x", "y"))
        if is_dynamic(store.has.item(slot)):
            pivot = centres_of(store, np.array([slot]))[0].tolist()
        return Vector(vx - spin * (y - pivot[1]), vy + spin * (x - pivot[0]))

    @locked
    def apply_impulse(self, impulse: PairLike, at: PairLike | None = None) -> None:
        """Change the velocity at once, by `impulse / mass`, and any `Spin` too if it acts `at` a world point.

        A part passes it on to its body.
        """
        x, y = check_point("impulse", impulse)
        body, point = self._pushed_at(at, "impulse")
        velocity, mass = body[Velocity], body.mass
        motion: list[object] = [Velocity(velocity.x + x / mass, velocity.y + y / mass)]
        if point is not None and Spin in body:
            arm = point - body.center_of_mass
            motion.append(Spin(body[Spin].rate + (arm.x * y - arm.y * x) / body.moment))
        body.set(*motion)

    @locked
    def apply_force(self, force: PairLike, at: PairLike | None = None) -> None:
        """Add a force for one step: the one that is running, or else the next. `at` is a world point."""
        pair = check_point("force", force)
        body, point = self._pushed_at(at, "force")
        slots = np.array([body._slot()])
        add_loads(self._state, slots, loads_of(self._state, slots, pair, point))

    @locked
    def apply_torque(self, torque: float) -> None:
        """Add a counter-clockwise torque that lasts one step, like a force."""
        loads, body = (
            np.array([[0.0, 0.0, FINITE.check("torque", torque)]]),
            self._pushed_at(None, "torque")[0],
        )
        if Spin not in body:
            raise ValueError(f"entity {body._id} has no Spin, so no torque can turn it")
        add_loads(self._state, np.array([body._slot()]), loads)

    @locked
    def move_to(self, position: PairLike, angle: float | None = None, *, seconds: float) -> None:
        """Send a `Kinematic` body to a position, and to an angle in radians if one is given, where it stops.

        It travels at the steady `Velocity` and `Spin` that get it there in `seconds`. Writing its
        position, rotation, velocity or spin on the way ends the trip.
        """
        x, y = check_point("position", position)
        seconds = POSITIVE.check("seconds", seconds)
        if Kinematic not in self:
            raise ValueError(f"only a Kinematic body can be told where to move, and entity {self._id} is not")
        slot, bodies = self._slot(), self._state.store.bodies
        here_x, here_y, turned = (bodies[name].item(slot) for name in ("x", "y", "angle"))
        motion: list[object] = [
            Position(here_x, here_y),
            Velocity((x - here_x) / seconds, (y - here_y) / seconds),
        ]
        goal_angle = turned if angle is None else FINITE.check("angle", angle)
        if angle is not None or Spin in self:
            motion += [Rotation(turned), Spin((goal_angle - turned) / seconds)]
        self.set(*motion)
        bodies["goal_x"][slot], bodies["goal_y"][slot], bodies["goal_angle"][slot] = x, y, goal_angle
        bodies["arrival"][slot] = self._state.time + seconds

    @locked
    def walk(self, speed: float) -> None:
        """Set the `walk` of this `Character`: units a second along the ground, until it is set again."""
        slot, speed = self._character_slot(), FINITE.check("speed", speed)
        if speed != self._state.store.bodies["walk"].item(slot):
            self.set(replace(self[Character], walk=speed))

    @locked
    def jump(self, speed: float) -> None:
        """Send this `Character` up at `speed` units a second, plus a rising platform's; in mid-air too."""
        self._controls().jump(NON_NEGATIVE.check("speed", speed))

    @locked
    def try_jump(self, speed: float) -> bool:
        """Jump if this `Character` stands or climbs, or within its `coyote` time, and tell whether it did.

        Otherwise it jumps by itself if it lands within its `jump_buffer`.
        """
        return self._controls().try_jump(NON_NEGATIVE.check("speed", speed))

    @locked
    def dash(self, velocity: PairLike, seconds: float) -> None:
        """Have this `Character` hold a velocity for some seconds, free of gravity, drag and steering.

        A wall, a ceiling, a jump or a new `Velocity` ends that.
        """
        self._controls().dash(check_point("velocity", velocity), POSITIVE.check("seconds", seconds))

    @locked
    def climb(self, speed: float) -> bool:
        """Have this `Character` hold on to its `ladder` and go up at a speed, and tell whether it has one.

        It lets go at a jump or a dash, on the ground, and where the ladder ends. A negative speed goes down,
        through `OneWay` floors too.
        """
        return self._controls().climb(FINITE.check("speed", speed))

    @locked
    def drop(self) -> None:
        """Let this `Character` fall through the `OneWay` shapes that it stands on."""
        self._controls().drop()

    def carve(self, shape: Solid, position: PairLike, angle: float = 0) -> None:
        """Empty the cells of this `Terrain` whose centres lie in a shape at a world position and angle.

        What loses its support wakes.
        """
        self._edit(shape, position, angle, solid=False)

    def fill(self, shape: Solid, position: PairLike, angle: float = 0) -> None:
        """Like `carve`, but make those cells solid. The terrain does not grow beyond its mask."""
        self._edit(shape, position, angle, solid=True)

    def despawn(self) -> None:
        """Remove the entity from its world, and its joints with it."""
        lock = self._state.lock
        if not lock.acquire(False):
            lock.wait()
        try:
            self._state.store.despawn(self._slot())
        finally:
            lock.release()

    def __eq__(self, other: object) -> bool:
        if not (isinstance(other, Entity) and self._id == other._id and self._state is other._state):
            return False
        return self._lineage is other._lineage or self._lineage.agrees(other._lineage, self._id)

    def __hash__(self) -> int:
        return hash(self._id)

    def __reduce__(self) -> tuple[Any, ...]:
        # A set in one of the world's components may hash this handle before that world is whole.
        return _unbound, (self._id,), (None, {"_state": self._state, "_lineage": self._lineage})

    def __repr__(self) -> str:
        if not self.alive:
            return f"<Entity {self._id}, despawned>"
        names = ", ".join(kind.__name__ for kind in self._state.store.kinds_in(self._slot()))
        return f"<Entity {self._id}: {names}>"

    def _slot(self) -> int:
        slot, store = self._id & SLOT_MASK, self._state.store
        if store.id_cells[slot] != self._id or not (self._lineage is store.lineage or self._is_of_now()):
            raise LookupError(f"entity {self._id} has been despawned")
        return slot

    def _is_of_now(self) -> bool:
        """False for an entity from a stretch of history that a restore has undone."""
        lineage = self._state.store.lineage
        if self._lineage is not lineage and self._lineage.agrees(lineage, self._id):
            self._lineage = lineage
        return self._lineage is lineage

    def _slot_in(self, store: Store, label: str) -> int:
        """The slot of an entity that a component names."""
        if store is not self._state.store:
            raise ValueError(f"{label} belongs to another world")
        if not self.alive:
            raise ValueError(f"{label} has been despawned")
        return self._slot()

    def _body_slot(self) -> int:
        slot = self._slot()
        return self._state.store.compounds.body_of.get(slot, slot)

    def _pushed_at(self, at: PairLike | None, by: str) -> tuple[Entity, tuple[float, float] | None]:
        """The dynamic body that a push on this entity moves, and the point, unless that is its centre."""
        point, body = None if at is None else check_point("at", at), self
        if PartOf in self:
            point, body = point or self.center_of_mass, self.body
        if Velocity not in body or Kinematic in body:
            raise ValueError(f"entity {body._id} is static or Kinematic, so no {by} can move it")
        return body, point

    @locked
    def _edit(self, shape: Solid, position: PairLike, angle: float, *, solid: bool) -> None:
        if Terrain not in self:
            raise ValueError(f"entity {self._id} has no Terrain to edit")
        if not isinstance(shape, Solid):
            raise TypeError(
                f"a terrain is edited with a Circle, a Box, a Polygon or a Capsule, not {shape!r}"
            )
        point, angle = check_point("position", position), FINITE.check("angle", angle)
        edit(self._state.store, self._slot(), parts_of_shape(shape), point, angle, solid)

    def _controls(self) -> Controls:
        return Controls(self, self._character_slot())

    def _living(self, entity_id: int) -> Entity | None:
        other = Entity(self._state, entity_id)
        return other if entity_id and other.alive else None

    def _character_slot(self) -> int:
        if Character not in self:
            raise ValueError(f"entity {self._id} is not a Character")
        return self._slot()

    def _joint_reading(self) -> Any:
        return read_joints(self._state.store, np.array([self._slot()]))

    def _joint_load(self) -> tuple[float, float, float]:
        slot, workspace = self._slot(), self._state.workspace
        if not self._state.store.has.item(slot) & HAS_JOINT:
            raise ValueError(f"entity {self._id} is not a joint")
        return (0.0, 0.0, 0.0) if workspace is None else workspace.joint_load(slot, self._id)


def _unbound(entity_id: int) -> Entity:
    handle = Entity.__new__(Entity)
    handle._id = entity_id
    return handle


def living_entity(state: State, entity_id: int) -> Entity:
    """See `World.entity`."""
    entity_id = WHOLE.check("an entity's id", entity_id)
    ids, slot = state.store.ids, entity_id & SLOT_MASK
    if entity_id <= 0 or slot >= len(ids) or ids[slot] != entity_id:
        raise LookupError(f"this world has no entity {entity_id}")
    return Entity(state, entity_id)


def id_in(state: State, entity: object) -> int:
    """The id of an entity, alive or not, after checking that it belongs to the world of `state`."""
    if not isinstance(entity, Entity):
        raise TypeError(f"expected an Entity, not {entity!r}")
    if entity._state is not state:
        raise ValueError(f"{entity!r} belongs to another world")
    return entity.id if entity._is_of_now() else entity.id | NEVER


def moved_to(state: State, entity: Entity) -> Entity:
    """The handle to the same entity in a copy of its world."""
    handle = Entity(state, entity.id)
    handle._lineage = entity._lineage
    return handle
