"""Builds each kind of joint from Pymunk's constraints, and reads its load off them."""

from __future__ import annotations

import math
from typing import Any

import pymunk
from pymunk import Vec2d

from carom.components import (
    DistanceJoint,
    DragJoint,
    GearJoint,
    HingeJoint,
    Motor,
    SliderJoint,
    WeldJoint,
    WheelJoint,
)
from carom.engine.constraints.joint_ranges import nearest_turn
from carom.engine.ecs.joints import Hold, range_of
from carom.engine.scene.tolerances import SHORTEST_ROPE
from carom.systems.pymunk.bodies import Twin
from carom.systems.pymunk.internals import Impulse
from carom.systems.pymunk.measures import size_of
from carom.systems.pymunk.springs import Row, Spring
from carom.systems.pymunk.tolerances import FAR, LIMIT_MARGIN, ROUNDING

# A DragJoint's default force is that of a stretch of this many times the body's size.
_FULL_STRETCH = 5

_TURNING = (pymunk.GearJoint, pymunk.RotaryLimitJoint, pymunk.SimpleMotor)


class Link:
    """A joint as Pymunk has it. Each constraint goes from b to a, so its impulse is that on a.

    A plain Link does nothing: it serves between two bodies that no force can move.
    """

    def __init__(self, joint: Any, hold: Hold, a: Twin, b: Twin) -> None:
        self.joint, self.hold = joint, hold
        self.strength: float = getattr(joint, "break_force", None) or math.inf
        self.torque_strength: float = getattr(joint, "break_torque", None) or math.inf
        self.spring: Spring | None = None
        self.impulses: dict[str, Impulse] = {}
        """By the job of each constraint."""
        self.springiness: list[tuple[pymunk.Body, float]] = []
        """For a spring, which Pymunk steps explicitly: what it adds to each body's squared frequency."""
        self._a, self._b = a.body, b.body
        self._on_a, self._on_b = _vector(hold.on_a), _vector(hold.on_b)

    @property
    def constraints(self) -> list[pymunk.Constraint]:
        return [impulse.constraint for impulse in self.impulses.values()]

    @property
    def point(self) -> Vec2d:
        """Where it holds a."""
        return self._a.local_to_world(self._on_a)

    def inherit(self, old: Link) -> None:
        """Carry on from the loads of the link that this one replaces."""
        for job in self.impulses.keys() & old.impulses.keys():
            self.impulses[job].value = old.impulses[job].value
        if self.spring and old.spring:
            self.spring.force, self.spring.torque = old.spring.force, old.spring.torque

    def add_spring(
        self, target: float, frequency: float, damping_ratio: float, max_force: float | None
    ) -> None:
        """Draw the free coordinate to a target."""
        rows = self._rows()
        turns = not rows[0].direction.length
        most = min(max_force or math.inf, self.torque_strength if turns else self.strength)
        self.spring = Spring(self._a, self._b, rows, target, frequency, damping_ratio, most)
        self.springiness += [(body, self.spring.springiness) for body in (self._a, self._b)]

    def before_substep(self, h: float) -> None:
        if self.spring:
            self.spring.apply(self._rows()[0], h, only_pulls=getattr(self.joint, "rope", False))

    def _rows(self) -> list[Row]:
        """The free coordinate, and then those that the joint holds."""
        raise NotImplementedError

    def force(self, h: float) -> Vec2d:
        """On a, in the last substep, which took `h` seconds."""
        return sum((self._push(impulse) for impulse in self.impulses.values()), Vec2d.zero()) / h + (
            self.spring.force if self.spring else (0, 0)
        )

    def torque(self, h: float) -> float:
        """On a, apart from that of the force at `point`."""
        turning = (each for each in self.impulses.values() if isinstance(each.constraint, _TURNING))
        return sum(each.value.real for each in turning) / h + (self.spring.torque if self.spring else 0.0)

    def take_back(self, share: float) -> None:
        """Undo a share of the last substep's force, by which no body has moved yet.

        Pymunk bounds each constraint alone, not the sum of a slider's two, and no damper.
        """
        for impulse in self.impulses.values():
            if (excess := self._push(impulse) * share).length:
                constraint: Any = impulse.constraint
                on_a = on_b = self._a.local_to_world(constraint.anchor_b)
                if not isinstance(constraint, pymunk.GrooveJoint):
                    on_b = self._b.local_to_world(constraint.anchor_a)
                self._a.apply_impulse_at_world_point(-excess, on_a)
                self._b.apply_impulse_at_world_point(excess, on_b)

    def _push(self, impulse: Impulse) -> Vec2d:
        constraint: Any = impulse.constraint
        if isinstance(constraint, _TURNING):
            return Vec2d.zero()
        if isinstance(constraint, pymunk.PivotJoint | pymunk.GrooveJoint):
            return _vector(impulse.value)
        line = self._a.local_to_world(constraint.anchor_b) - self._b.local_to_world(constraint.anchor_a)
        return line.normalized() * impulse.value.real

    def _add(self, job: str, kind: type[Any], *arguments: object) -> Any:
        constraint = kind(self._b, self._a, *arguments)
        constraint.collide_bodies = self.joint.collide
        constraint.max_force = self.torque_strength if kind in _TURNING else self.strength
        self.impulses[job] = Impulse(constraint)
        return constraint

    def _turn_by(self, motor: Motor | None) -> None:
        if motor and (_turns(self._a) or _turns(self._b)):
            self._add("motor", pymunk.SimpleMotor, -motor.speed).max_force = min(
                motor.max_force, self.torque_strength
            )

    def _drive_along(self, rod: Any, motor: Motor) -> None:
        """Pymunk has no linear motor, but a rod that can never get to its length acts as one."""
        rod.distance, rod.max_bias = math.inf if motor.speed > 0 else -math.inf, abs(motor.speed)
        rod.max_force = min(motor.max_force, self.strength)

    def _bound_angle(self, low: float, high: float) -> None:
        if not (_turns(self._a) or _turns(self._b)):
            return
        turn = self._a.angle - self._b.angle - self.hold.angle
        zero = self.hold.angle + (turn - nearest_turn(turn, low, high))
        if low == high:
            self._add("lock", pymunk.GearJoint, zero + low, 1)
        elif math.isfinite(low):
            low, high = _narrowed(low, high, math.tau)
            self._add("stops", pymunk.RotaryLimitJoint, zero + low, zero + high)


class Distance(Link):
    def __init__(
        self, joint: DistanceJoint, hold: Hold, a: Twin, b: Twin, motor: Motor | None, has_servo: bool
    ) -> None:
        super().__init__(joint, hold, a, b)
        ends, length = (self._on_b, self._on_a), range_of(joint, hold)[1]
        self.length, self.winch = length, None if has_servo else motor
        self._shortest = min(SHORTEST_ROPE * (a.half_thickness or b.half_thickness or 1.0), length)
        if has_servo:
            # A rod without force still keeps the two from colliding.
            self._drive_along(self._add("motor", pymunk.PinJoint, *ends), motor or Motor(0, 0))
        elif joint.stiffness:
            spring = self._add("spring", pymunk.DampedSpring, *ends, length, joint.stiffness, joint.damping)
            self.springiness = [
                (body, joint.stiffness * _mobility(body, end))
                for body, end in zip((self._b, self._a), ends, strict=True)
            ]
            if joint.rope or joint.break_force or motor:
                spring.pre_solve = self._bound_spring
        elif joint.rope:
            self._add("rope", pymunk.SlideJoint, *ends, 0, _narrowed(0, length, length)[1])
        else:
            self._add("rod", pymunk.PinJoint, *ends).distance = length
        if self.winch and not joint.stiffness:
            (line,) = self.constraints
            line.max_force, line.error_bias, line.pre_solve = (
                min(self.winch.max_force, self.strength),
                0,
                self._wind_line,
            )

    def _rows(self) -> list[Row]:
        line, distance = (self.point - self._b.local_to_world(self._on_b)).normalized_and_length()
        return [Row(self.point, line if distance else Vec2d(1, 0), 0.0, distance)]

    def _wind(self, distance: float, stretch: float, h: float) -> None:
        """Let the length slip to within a stretch of the distance, and wind it on."""
        assert self.winch
        self.length = max(self.length, distance - stretch)
        self.length = self.length if self.joint.rope else min(self.length, distance + stretch)
        self.length = max(self.length + self.winch.speed * h, self._shortest)

    def _wind_line(self, line: Any, space: pymunk.Space) -> None:
        h = space.current_time_step
        slips = abs(next(iter(self.impulses.values())).value) >= line.max_force * h * (1 - ROUNDING)
        self._wind(self._rows()[0].value, 0.0 if slips else math.inf, h)
        setattr(line, "max" if self.joint.rope else "distance", self.length)

    def _bound_spring(self, spring: Any, space: pymunk.Space) -> None:
        """Switch off an elastic rope that would push, and let a spring that breaks give its strength."""
        here, there = self.point, self._b.local_to_world(self._on_b)
        line, distance = (here - there).normalized_and_length()
        rate = line.dot(self._a.velocity_at_world_point(here) - self._b.velocity_at_world_point(there))
        if self.winch:
            self._wind(distance, self.winch.max_force / self.joint.stiffness, space.current_time_step)
            spring.rest_length = self.length
        stretch, joint = distance - spring.rest_length, self.joint
        tension = joint.stiffness * stretch + joint.damping * rate
        mobility = _mobility(self._a, self._on_a) + _mobility(self._b, self._on_b)
        # The damper slows the ends within the substep, so no less than this is left of the tension.
        least = abs(tension) / (1 + joint.damping * mobility * space.current_time_step)
        most = min(self.strength, self.winch.max_force if self.winch else math.inf)
        if joint.rope and min(stretch, tension) <= 0:
            spring.stiffness = spring.damping = 0
        elif least >= most and distance > 0:
            spring.rest_length = 0 if tension > 0 else 2 * distance
            spring.stiffness, spring.damping = most / distance, 0
        else:
            spring.stiffness, spring.damping = joint.stiffness, joint.damping


class Hinge(Link):
    """A weld is a hinge without play."""

    def __init__(
        self, joint: HingeJoint | WeldJoint, hold: Hold, a: Twin, b: Twin, motor: Motor | None
    ) -> None:
        super().__init__(joint, hold, a, b)
        self._turn_by(motor)
        self._bound_angle(*range_of(joint, hold))
        self._add("pivot", pymunk.PivotJoint, self._on_b, self._on_a)

    def _rows(self) -> list[Row]:
        turn = nearest_turn(self._a.angle - self._b.angle - self.hold.angle, *range_of(self.joint, self.hold))
        return [
            Row(self.point, Vec2d.zero(), 1.0, turn),
            *(Row(self.point, Vec2d(*way)) for way in ((1, 0), (0, 1))),
        ]


class Gear(Link):
    def __init__(self, joint: GearJoint, hold: Hold, a: Twin, b: Twin) -> None:
        super().__init__(joint, hold, a, b)
        if _turns(self._a) or _turns(self._b):
            slip = self._a.angle - joint.ratio * self._b.angle - hold.angle
            zero = hold.angle + (slip - nearest_turn(slip, 0.0, 0.0))
            self._add("gear", pymunk.GearJoint, zero / joint.ratio, 1 / joint.ratio)


class Wheel(Link):
    """Held by rods from far off, each of which acts along one line as a groove would not."""

    def __init__(self, joint: WheelJoint, hold: Hold, a: Twin, b: Twin, motor: Motor | None) -> None:
        super().__init__(joint, hold, a, b)
        self._axis, self._far = _vector(hold.axis), FAR * size_of(a.parts, self._a.center_of_gravity)
        self._turn_by(motor)
        guide = self._add("guide", pymunk.PinJoint, self._on_b, self._on_a)
        guide.distance, guide.pre_solve = self._far, self._follow_guide
        self._follow_guide(guide)
        if joint.limits:
            low, high = _narrowed(*joint.limits, self._far)
            start = self._on_b + self._axis * (low - self._far)
            self._add("stops", pymunk.SlideJoint, start, self._on_a, self._far, self._far + high - low)
        self.add_spring(0.0, joint.frequency, joint.damping_ratio, None)

    def _rows(self) -> list[Row]:
        axis = self._axis.rotated(self._b.angle)
        travel = axis.dot(self.point - self._b.local_to_world(self._on_b))
        return [Row(self.point, axis, 0.0, travel), Row(self.point, axis.perpendicular())]

    def _follow_guide(self, guide: Any, _: object = None) -> None:
        guide.anchor_a = (
            self._on_b + self._axis * self._rows()[0].value + self._axis.perpendicular() * self._far
        )


class Slider(Link):
    """A pin of a in a groove of b, which may not turn against each other."""

    def __init__(self, joint: SliderJoint, hold: Hold, a: Twin, b: Twin, motor: Motor | None) -> None:
        super().__init__(joint, hold, a, b)
        self._axis = _vector(hold.axis)
        # Pymunk's groove is right only if a push along it and one across it do not affect each other. So it
        # runs through the centre of b, if that turns, and the pin is abreast of the centre of a.
        start = self._on_b + (self._a.center_of_gravity - self._on_a).rotated(hold.angle)
        across = self._axis.perpendicular()
        shift = across * across.dot(self._b.center_of_gravity - start) * _turns(self._b)
        self._start: Vec2d = start + shift
        self._pin = self._a.center_of_gravity + shift.rotated(-hold.angle)
        self._far = FAR * size_of(a.parts, self._a.center_of_gravity)
        low, high = range_of(joint, hold)
        if motor:
            rod = self._add("motor", pymunk.PinJoint, self._along(-self._far), self._pin)
            self._drive_along(rod, motor)
            rod.pre_solve = self._follow_rod
        self._bound_angle(0, 0)
        if low == high:
            self._add("pivot", pymunk.PivotJoint, self._along(low), self._pin)
        else:
            ends = _narrowed(low, high, self._far) if joint.limits else (-self._far, self._far)
            groove = self._add("groove", pymunk.GrooveJoint, *map(self._along, ends), self._pin)
            if not joint.limits:
                groove.pre_solve = self._follow_groove

    def torque(self, h: float) -> float:
        return super().torque(h) + (self._a.local_to_world(self._pin) - self.point).cross(
            self.force(h) - (self.spring.force if self.spring else (0, 0))
        )

    def _rows(self) -> list[Row]:
        axis, point = self._axis.rotated(self._b.angle), self.point
        return [
            Row(point, axis, 0.0, self._travel()),
            Row(point, axis.perpendicular()),
            Row(point, Vec2d.zero(), 1.0),
        ]

    def _along(self, travel: float) -> Vec2d:
        return self._start + self._axis * travel

    def _travel(self) -> float:
        return self._axis.dot(self._b.world_to_local(self._a.local_to_world(self._pin)) - self._start)

    def _follow_rod(self, rod: Any, _: pymunk.Space) -> None:
        rod.anchor_a = self._along(self._travel() - self._far)

    def _follow_groove(self, groove: Any, _: pymunk.Space) -> None:
        """Keep the ends, which Pymunk's groove must have, out of reach."""
        travel = self._travel()
        groove.groove_a, groove.groove_b = self._along(travel - self._far), self._along(travel + self._far)


class Leash(Link):
    """A DragJoint. Pymunk's springs act along one line only, so this one is a force."""

    def __init__(self, joint: DragJoint, hold: Hold, a: Twin, b: Twin, target: Vec2d) -> None:
        super().__init__(joint, hold, a, b)
        rate, mass = 2 * math.pi * joint.frequency, self._a.mass
        self._target, self._stiffness, self._damping = target, mass * rate**2, 2 * mass * rate
        size = size_of(a.parts, self._a.center_of_gravity)
        self._max_force = min(joint.max_force or self._stiffness * _FULL_STRETCH * size, self.strength)
        self._pull = Vec2d.zero()
        # The damper is explicit too, and the faster of the two.
        self.springiness = [(self._a, (self._damping * _mobility(self._a, self._on_a)) ** 2)]

    def inherit(self, old: Link) -> None:
        self._pull = old.force(1.0)

    def before_substep(self, h: float) -> None:
        point = self.point
        velocity = self._a.velocity_at_world_point(point)
        # Pymunk moves the body before it applies the force.
        pull = (self._target - point - velocity * h) * self._stiffness - velocity * self._damping
        self._pull = pull * (self._max_force / max(pull.length, self._max_force))
        self._a.apply_force_at_world_point(self._pull, point)

    def force(self, h: float) -> Vec2d:
        return self._pull


def _vector(value: complex) -> Vec2d:
    return Vec2d(value.real, value.imag)


def _turns(body: pymunk.Body) -> bool:
    return body.body_type == pymunk.Body.DYNAMIC and math.isfinite(body.moment)


def _mobility(body: pymunk.Body, point: Vec2d) -> float:
    """The most that a unit force at a point, in the body's axes, can accelerate that point."""
    if body.body_type != pymunk.Body.DYNAMIC:
        return 0.0
    arm = point - body.center_of_gravity
    return float(1 / body.mass + arm.dot(arm) / body.moment)


def _narrowed(low: float, high: float, scale: float) -> tuple[float, float]:
    """Limits that a body which starts on one has passed already, so that it does not drop on to it."""
    margin = LIMIT_MARGIN * min(high - low, scale)
    return low + margin, high - margin
