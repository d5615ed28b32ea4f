"""A closed room with random props, bodies, joints and writes, all from one seed."""

import math
from collections import Counter
from dataclasses import replace
from random import Random

import numpy as np

import carom as c

SIDE = 300
BLOWN_UP = 3e5
"""A hundred times the speed of the fastest throws and kinematic bodies."""


class RandomScene:
    """Bodies start anywhere, on each other and in props too. Lengths are in a random unit."""

    def __init__(self, system, seed):
        self.seed, self.random = seed, Random(seed)
        self.pick, self.uniform = self.random.choice, self.random.uniform
        self.unit = self.pick([1, 1, 0.01, 30])
        gravity = self.pick([(0, -900), (0, -900), (0, 0), (self.uniform(-900, 900), 600)])
        self.world = c.World(system, gravity=self.scaled(*gravity), wind=self.scaled(self.pick([0, 80]), 0))
        self.touches = Counter()
        self.add_room()
        for _ in range(self.pick([0, 1, 3])):
            self.add_prop()
        self.driven = [self.add_prop(c.Kinematic()) for _ in range(self.pick([0, 0, 1, 2]))]
        for body in self.driven:
            self.drive(body)
        balls = self.pick([1.0, 0.5, 0.5, 0.0])
        self.bodies = [self.add_body(self.random.random() < balls) for _ in range(self.random.randint(2, 9))]
        for _ in range(self.pick([0, 0, 1, 3])):
            self.add_joint()
        if seed % 100 == 99:
            self.add_crowd()
        for _ in range(self.pick([0, 0, 1, 3])):
            self.add_place()
        if self.random.random() < 0.15:
            self.pick(self.bodies).set(c.Steer(*self.velocity(), self.unit * self.pick([100, 5000])))
        for _ in range(self.pick([0, 0, 0, 1, 2]) * (not isinstance(system, c.PymunkSystem))):
            self.add_character()

    def scaled(self, *lengths):
        return tuple(self.unit * length for length in lengths)

    def place(self, margin=35):
        return self.scaled(self.uniform(margin, SIDE - margin), self.uniform(margin, SIDE - margin))

    def velocity(self):
        speed = self.pick([0, 100, 100, 500, 3000])
        return c.Velocity(*self.scaled(self.random.gauss(0, speed), self.random.gauss(0, speed)))

    def solid(self, size):
        size, other = self.scaled(size, size * self.uniform(0.3, 1))
        corners = self.random.randint(3, 9)
        turns = [math.tau * (i + self.uniform(0, 0.4)) / corners for i in range(corners)]
        radii = [self.pick([size, size, 0.6 * size]) for _ in turns]
        outline = [(r * math.cos(turn), r * math.sin(turn)) for r, turn in zip(radii, turns, strict=True)]
        capsule = c.Capsule((-size / 2, 0), (size / 2, 0), other / 2)
        polygon = c.Polygon(outline, radius=self.pick([0, 0, 0.1 * size]))
        return self.pick([c.Box(1.4 * size, 1.4 * other), c.Box(size, size), polygon, capsule])

    def material(self):
        options = [
            c.Restitution(self.pick([0, 0.3, 0.8, 1])),
            c.Friction(self.uniform(0, 1.2), rolling=self.pick([0, 0, 0.05])),
        ]
        belt = [c.SurfaceSpeed(self.unit * self.uniform(-200, 200))] if self.random.random() < 0.05 else []
        return [each for each in options if self.random.random() < 0.6] + belt

    def add_room(self):
        corners = [self.scaled(*corner) for corner in [(0, 0), (SIDE, 0), (SIDE, SIDE), (0, SIDE)]]
        if self.random.random() < 0.5:
            self.world.spawn(c.Chain(corners, loop=True), *self.material())
            return
        steps, tile = range(-1, 6), self.unit * SIDE / 5
        ring = [((i + 0.5) * tile, (j + 0.5) * tile) for i in steps for j in steps if {i, j} & {-1, 5}]
        self.world.spawn_many({c.Position: ring}, c.Box(tile, tile), *self.material())

    def add_prop(self, *more):
        size = self.uniform(10, 40)
        thin = c.Segment(self.scaled(-size, 0), self.scaled(size, 0))
        shape = self.pick([self.solid(size), self.solid(size), c.Circle(self.unit * size), thin])
        extra = self.pick([[], [], [], [c.Sensor()], [c.OneWay()]])
        pose = c.Position(*self.place()), c.Rotation(self.pick([0, self.uniform(0, 7)]))
        return self.with_parts(self.world.spawn(*pose, shape, *extra, *self.material(), *more), 30)

    def with_parts(self, body, reach):
        for _ in range(self.pick([0, 0, 0, 1, 3])):
            size, turn = self.uniform(4, 12), self.uniform(0, 7)
            offset = self.scaled(*((reach - 1.1 * size) * part for part in (math.cos(turn), math.sin(turn))))
            shape = self.pick([self.solid(size), c.Circle(self.unit * size)])
            extra = self.pick([[], [], [c.Sensor()], [c.Density(0.01 / self.unit**2)], self.material()])
            self.world.spawn(c.PartOf(body, offset, self.uniform(0, 7)), shape, *extra)
        return body

    def drive(self, body):
        if self.random.random() < 0.4:
            body.set(c.Velocity(0, 0), c.Spin(self.uniform(-8, 8)))
        else:
            body.move_to(self.place(0), self.pick([None, 1.0]), seconds=self.pick([0.1, 0.5, 1]))

    def add_body(self, is_ball):
        size = self.uniform(5, 30)
        options = [
            (0.7, c.Spin(self.uniform(-10, 10))),
            (0.4, c.Mass(10 ** self.uniform(-1, 2))),
            (
                0.2,
                c.Drag(
                    self.uniform(0, 1),
                    quadratic=self.pick([0, 0.002 / self.unit]),
                    dry_angular=self.pick([0, 500 * self.unit**2]),
                ),
            ),
            (0.05, c.ContactSpring(1e5, 50)),
            (0.1, c.MaxSpeed(300 * self.unit, y=self.pick([None, self.scaled(-100, 200)]))),
        ]
        body = self.world.spawn(
            c.Position(*self.place()),
            c.Rotation(self.pick([0, self.uniform(0, 7)])),
            self.velocity(),
            c.Circle(self.unit * size) if is_ball else self.solid(size),
            *self.material(),
            *(each for chance, each in options if self.random.random() < chance),
        )
        return self.with_parts(body, 30)

    def add_character(self):
        lengths = dict(
            zip(("max_fall", "wall_slide", "step", "corner"), self.scaled(400, 50, 8, 5), strict=True)
        )
        traits = {name: value for name, value in (lengths | {"coyote": 0.1}).items() if self.pick([0, 1])}
        shapes = c.Box(*self.scaled(16, 30)), c.Capsule(*(self.scaled(0, y) for y in (-8, 8)), 8 * self.unit)
        place, walker = c.Position(*self.place()), c.Character(200 * self.unit, jump_buffer=0.1, **traits)
        self.bodies.append(self.world.spawn(place, c.Rotation(0), self.pick(shapes), walker))
        if self.random.random() < 0.3:
            self.world.spawn(place, c.Box(*self.scaled(40, 200)), c.Ladder())

    def command(self, hero):
        speed = self.unit * self.uniform(-400, 400)
        moves = [lambda: hero.try_jump(abs(speed)), lambda: hero.dash(self.velocity(), 0.1), hero.drop]
        self.pick([*moves, lambda: hero.walk(speed), lambda: hero.climb(speed)])()

    def add_crowd(self):
        """Enough small bodies for the cell list, and for heaps."""
        places = [self.scaled(90 + 11 * (i % 12), 12 + 11 * (i // 12)) for i in range(self.pick([48, 144]))]
        velocities = [self.scaled(self.random.gauss(0, 100), self.random.gauss(0, 100)) for _ in places]
        shape = self.pick([c.Circle(5 * self.unit), c.Circle(2 * self.unit), c.Box(*self.scaled(9, 9))])
        self.bodies += self.world.spawn_many(
            {c.Position: places, c.Velocity: velocities}, shape, c.Spin(0), *self.material()
        )

    def add_clusters(self):
        """A few blocks of like bodies, which touch or nearly do, and may lie in each other."""
        for _ in range(self.pick([1, 2, 3])):
            count, x, y = (
                self.pick([12, 24, 40]),
                self.uniform(20, 160),
                self.pick([8, 8, self.uniform(8, 240)]),
            )
            size = self.uniform(3, 6)
            pitch, spread, drift = (
                size * self.pick([2, 2.05, 2.4]),
                self.pick([0, 30, 200]),
                self.pick([0, 300]),
            )
            places = [self.scaled(x + pitch * (i % 8), y + pitch * (i // 8)) for i in range(count)]
            velocities = [self.scaled(*(self.random.gauss(v, spread) for v in (drift, 0))) for _ in places]
            ball, box = c.Circle(size * self.unit), c.Box(*self.scaled(2 * size, 2 * size))
            parts = self.pick([ball, ball, box, self.solid(size)]), *self.pick([[], [c.Spin(0)]])
            self.bodies += self.world.spawn_many(
                {c.Position: places, c.Velocity: velocities}, *parts, *self.material()
            )

    def add_place(self):
        unit, pose = self.unit, [c.Position(*self.place()), c.Rotation(self.pick([0, self.uniform(0, 7)]))]
        shape = self.pick([self.solid(self.uniform(40, 150)), c.Circle(unit * self.uniform(20, 100))])
        push = self.pick([None, self.scaled(self.uniform(-2000, 2000), self.uniform(-2000, 2000))])
        rate, flow = self.pick([0, 2, 50]), self.scaled(self.pick([0, 80]), 0)
        falloff, reach = self.pick([2, 2, 1, 0]), self.pick([None, 120 * unit])
        strength = self.pick([900, 900, -300]) * unit * (60 * unit) ** falloff
        source = c.PointGravity(strength, falloff=falloff, reach=reach, min_distance=self.pick([0, 9 * unit]))
        x, y = np.indices((40, 60))
        mask = np.sin(x / self.uniform(1, 9)) + np.sin(y / self.uniform(1, 9)) > self.uniform(0, 1.5)
        kits = [
            [shape, c.Area(gravity=push, wind=flow, drag_rate=rate, deceleration=unit * self.pick([0, 500]))],
            [shape, c.Fluid(self.pick([1e-4, 1e-2, 1]) / unit**2, drag_rate=rate, flow=flow)],
            [source, *self.pick([[], [c.Circle(25 * unit)]])],
        ]
        if (chance := self.random.random()) < 0.25:
            self.world.spawn(*pose, c.Terrain(mask, cell=unit * self.pick([1, 3])), *self.material())
        elif chance < 0.35:
            self.pick(self.bodies).set(source)
        elif chance < 0.5:
            self.driven.append(self.world.spawn(*pose, *self.pick(kits), c.Kinematic()))
            self.drive(self.driven[-1])
        else:
            self.world.spawn(*pose, *self.pick(kits))

    def add_joint(self):
        a, b = self.random.sample(self.bodies, 2)
        b, at = self.pick([b, b, None]), tuple(a[c.Position])
        end = None if b else self.place()
        limits, strength = self.pick([None, (-0.5, 1.0)]), self.pick([None, None, 1e4 * self.unit])
        motor = self.pick([[], [c.Motor(self.uniform(-5, 5), 1e5 * self.unit**2)]])
        winch = c.Motor(self.unit * self.uniform(-200, 100), 1e5 * self.unit)
        servo = c.Servo(self.uniform(-1, 1), max_force=self.pick([None, 1e6 * self.unit**2]))
        joints = [
            [c.WheelJoint(a, b, (0, 1), limits=self.pick([None, self.scaled(-10, 10)])), *motor],
            [c.GearJoint(a, b, self.pick([1, -2, 0.3]), break_torque=strength)],
            [c.DistanceJoint(a, b, at_b=end, rope=self.pick([False, True])), winch],
            [c.HingeJoint(a, b, at), servo],
            [c.DistanceJoint(a, b, at_b=end, rope=self.pick([False, True]), break_force=strength)],
            [c.DistanceJoint(a, b, at_b=end, stiffness=200, damping=1)],
            [c.HingeJoint(a, b, at, limits=limits, break_force=strength), *motor],
            [c.SliderJoint(a, b, (1, self.uniform(-1, 1)), limits=self.scaled(-40, 40))],
            [c.WeldJoint(a, b, break_force=strength)],
            [c.DragJoint(a, at), c.Position(*self.place(0))],
        ]
        joints += [[c.PulleyJoint(a, b, self.place(0), self.place(0), ratio=self.pick([1, 2]))]] if b else []
        self.world.spawn(*self.pick(joints))

    def disturb(self):
        chance = self.random.random()
        if chance < 0.1:
            self.pick(self.bodies).set(self.velocity())
        elif chance < 0.15 and self.driven:
            self.drive(self.pick(self.driven))
        elif chance < 0.18 and len(self.bodies) > 2:
            self.bodies.pop(self.random.randrange(len(self.bodies))).despawn()
        elif chance < 0.2:
            self.world.explode(self.place(0), 150 * self.unit, 300 * self.unit, blocked_by=self.pick([0, 1]))
        elif chance < 0.23 and (parts := list(self.world.query(c.PartOf))):
            self.pick(parts).despawn()
        elif chance < 0.25 and (ropes := list(self.world.query(c.DistanceJoint))):
            rope = self.pick(ropes)
            rope.set(replace(rope[c.DistanceJoint], length=rope.joint_length * self.uniform(0.7, 1.3)))
        elif chance < 0.35 and (lands := list(self.world.query(c.Terrain))):
            land = self.pick(lands)
            self.pick([land.carve, land.carve, land.fill])(self.solid(30), self.place(), self.uniform(0, 7))
        elif chance < 0.5 and (heroes := list(self.world.query(c.Character))):
            self.command(self.pick(heroes))

    def follow_touches(self, events):
        """Whether each touch so far has been followed by one separation, or none yet."""
        for change, listed in ((1, events.touches), (-1, events.separations)):
            for each in listed:
                self.touches[frozenset((each.a, each.b))] += change
        return set(self.touches.values()) <= {0, 1}

    def run(self, seconds=1.0):
        """Play the scene, and return what went wrong, or None."""
        world, half = self.world, self.unit * SIDE / 2
        bodies = world.query(c.Velocity, without=[c.Kinematic])
        # A spring that the game gave may let a body sink by two radii, and so its centre by one.
        reach = {body.id: half + self.unit * 30 * (c.ContactSpring in body) for body in bodies}
        while world.time < seconds:
            self.disturb()
            if not self.follow_touches(world.step(self.pick([1 / 60, 1 / 60, 0.003, 0.1]))):
                return f"touches that do not alternate at {world.time:.4f} s"
            places = bodies[c.Position]
            if not np.isfinite([places, bodies[c.Velocity]]).all():
                return f"NaN at {world.time:.4f} s"
            if np.abs(bodies[c.Velocity]).max() > BLOWN_UP * self.unit:
                return f"blow-up at {world.time:.4f} s"
            if (
                out := np.abs(places - half).max(axis=1) > [reach[each] for each in bodies.ids.tolist()]
            ).any():
                return f"escape at {world.time:.4f} s: {bodies[int(out.argmax())]}"
        return None
