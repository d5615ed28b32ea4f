"""A scene in each engine. A call of `frame` drives and steps it, on one thread, and reads all positions."""

import math

import numpy as np
import pyb2d3 as b2
import pymunk
import pymunk.batch
from pymunk.batch import BodyFields
from scenes import FRAME, Scene, rectangle

from carom import (
    Box,
    Circle,
    Friction,
    HingeJoint,
    Kinematic,
    Layers,
    Mass,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Spin,
    System,
    Velocity,
    World,
)


class Engine:
    """A scene as it runs. Every engine reads and writes its bodies in bulk."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.time, self.positions = scene, 0.0, scene.positions

    def frame(self) -> np.ndarray:
        if self.scene.swing:
            self.set_gravity(self.scene.gravity_at(self.time))
        if self.scene.steering:
            self.set_velocities(self.scene.steered(self.positions))
        self.time += FRAME
        self.positions = self._step()
        return self.positions


class InCarom(Engine):
    def __init__(self, scene: Scene, system: System, *, sleep: bool = False) -> None:
        super().__init__(scene)
        self.world = world = World(system, gravity=(0, -scene.gravity))
        world.allow_sleep = sleep
        # Values multiply, so between bodies each needs the root, and then so do the walls.
        root = 0.5 if scene.meet else 1.0
        material = [Restitution(scene.restitution**root), Friction(scene.friction**root)]
        of_walls = material if scene.meet else [Restitution(1), Friction(1)]
        for x, y, width, height in scene.walls:
            if scene.spin:
                wall = Polygon(rectangle(x - scene.width / 2, y - scene.height / 2, width, height))
                world.spawn(Position(*scene.centre), wall, Kinematic(), Spin(scene.spin), *of_walls)
            else:
                world.spawn(Position(x, y), Box(width, height), *of_walls)
        for x, y in scene.pegs:
            world.spawn(Position(x, y), Circle(10))
        if scene.boxes:
            shape = Box(*np.ptp(scene.corners, axis=0).tolist())
        else:
            shape = Polygon(scene.corners) if scene.sides else Circle(scene.size)
        parts = [shape, *material] + [Spin(0), Rotation(0)] * scene.turns + [Layers(2, 1)] * (not scene.meet)
        columns = {Position: scene.positions, Velocity: scene.velocities}
        self.bodies = world.spawn_many(
            columns | ({Mass: scene.masses} if np.ndim(scene.masses) else {}), *parts
        )
        for link, before, at in scene.hinges:
            world.spawn(HingeJoint(self.bodies[link], None if before is None else self.bodies[before], at))

    def _step(self) -> np.ndarray:
        self.world.step(FRAME)
        return self.bodies[Position]

    def velocities(self) -> np.ndarray:
        return self.bodies[Velocity]

    def angles(self) -> np.ndarray:
        return np.array([body[Rotation].angle if Rotation in body else 0.0 for body in self.bodies])

    def set_velocities(self, velocities: np.ndarray) -> None:
        self.bodies.set(Velocity, velocities)

    def set_gravity(self, gravity: tuple[float, float]) -> None:
        self.world.gravity = gravity


class InPymunk(Engine):
    """With 10 iterations, and its tree or a spatial hash whose cells are `cell` times a body's size."""

    def __init__(self, scene: Scene, cell: float | None = None) -> None:
        super().__init__(scene)
        self.space = space = pymunk.Space()
        space.gravity = 0, -scene.gravity
        if cell:
            space.use_spatial_hash(cell * 2 * scene.size, 10 * len(scene.positions) + 1000)
        shapes: list[pymunk.Shape] = [pymunk.Circle(space.static_body, 10, peg) for peg in scene.pegs]
        room = space.static_body
        if scene.spin:
            room = pymunk.Body(body_type=pymunk.Body.KINEMATIC)
            room.position, room.angular_velocity = scene.centre, scene.spin
        for x, y, w, h in scene.walls:
            shapes.append(pymunk.Poly(room, rectangle(*room.world_to_local((x, y)), w, h)))
        corners = scene.corners
        moment = pymunk.moment_for_poly(1, corners) if corners else scene.size**2 / 2
        self.bodies = [
            pymunk.Body(mass, mass * moment if scene.turns else math.inf) for mass in scene.each_mass
        ]
        for body, place, speed in zip(
            self.bodies, scene.positions.tolist(), scene.velocities.tolist(), strict=True
        ):
            body.position, body.velocity = place, speed
            shape = pymunk.Poly(body, corners) if corners else pymunk.Circle(body, scene.size)
            shape.filter = pymunk.ShapeFilter(group=0 if scene.meet else 1)
            shapes.append(shape)
        for shape in shapes:
            shape.elasticity, shape.friction = math.sqrt(scene.restitution), math.sqrt(scene.friction)
        space.add(*self.bodies, *[room] * bool(scene.spin), *shapes)
        for link, before, at in scene.hinges:
            hinge = pymunk.PivotJoint(self.bodies[link], room if before is None else self.bodies[before], at)
            hinge.collide_bodies = False
            space.add(hinge)
        self._buffer, self._written = pymunk.batch.Buffer(), pymunk.batch.Buffer()
        # A batch also covers the bodies of the room, which come last.
        self._velocities = self._read(BodyFields.VELOCITY).reshape(-1, 2).copy()
        self._written.set_float_buf(self._velocities)

    def _read(self, field: BodyFields) -> np.ndarray:
        self._buffer.clear()
        pymunk.batch.get_space_bodies(self.space, field, self._buffer)
        return np.frombuffer(self._buffer.float_buf())

    def _step(self) -> np.ndarray:
        self.space.step(FRAME)
        return self._read(BodyFields.POSITION).reshape(-1, 2)[: len(self.bodies)]

    def velocities(self) -> np.ndarray:
        return np.array([body.velocity for body in self.bodies])

    def angles(self) -> np.ndarray:
        return np.array([body.angle for body in self.bodies])

    def set_velocities(self, velocities: np.ndarray) -> None:
        self._velocities[: len(velocities)] = velocities
        pymunk.batch.set_space_bodies(self.space, BodyFields.VELOCITY, self._written)

    def set_gravity(self, gravity: tuple[float, float]) -> None:
        self.space.gravity = gravity


class InBox2D(Engine):
    """Version 3, with 4 substeps and 50 px to the metre."""

    SCALE = 50

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        scale = self.SCALE
        self.world = world = b2.World(gravity=(0, -scene.gravity / scale))
        world.sleeping_enabled = False
        if scene.restitution == 1:
            world.restitution_threshold = 0
        material = b2.surface_material(restitution=scene.restitution, friction=scene.friction)
        if scene.spin:
            room = world.create_kinematic_body(
                position=self._metres(scene.centre), angular_velocity=scene.spin
            )
        else:
            room = world.create_static_body()
        solid = b2.shape_def(material=material)
        for x, y, w, h in scene.walls:
            centre = room.local_point(self._metres((x, y)))
            room.create_shape(solid, b2.box(w / 2 / scale, h / 2 / scale, center=centre))
        for peg in scene.pegs:
            room.create_shape(solid, b2.circle(self._metres(peg), 10 / scale))
        apart = b2.make_filter(category_bits=2, mask_bits=3 if scene.meet else 1)
        corners = np.array(scene.corners) / scale
        shape = b2.polygon(corners) if scene.corners else b2.circle(radius=scene.size / scale)
        self.bodies, bodies = b2.Bodies(), []
        for place, speed, mass in zip(
            scene.positions.tolist(), scene.velocities.tolist(), scene.each_mass, strict=True
        ):
            body = world.create_dynamic_body(
                position=self._metres(place),
                linear_velocity=self._metres(speed),
                fixed_rotation=not scene.turns,
            )
            body.create_shape(b2.shape_def(material=material, density=mass, filter=apart), shape)
            self.bodies.append(body)
            bodies.append(body)
        for link, before, at in scene.hinges:
            a, b, pin = room if before is None else bodies[before], bodies[link], self._metres(at)
            world.create_revolute_joint(
                a, b, local_anchor_a=a.local_point(pin), local_anchor_b=b.local_point(pin)
            )
        self._each = bodies

    def _metres(self, pixels: tuple[float, float]) -> tuple[float, float]:
        return pixels[0] / self.SCALE, pixels[1] / self.SCALE

    def _step(self) -> np.ndarray:
        self.world.step(FRAME, 4)
        return self.bodies.get_positions() * self.SCALE

    def velocities(self) -> np.ndarray:
        return self.bodies.get_linear_velocities() * self.SCALE

    def angles(self) -> np.ndarray:
        return np.array([body.angle for body in self._each])

    def set_velocities(self, velocities: np.ndarray) -> None:
        self.bodies.set_linear_velocities(np.divide(velocities, self.SCALE, dtype=np.float32))

    def set_gravity(self, gravity: tuple[float, float]) -> None:
        self.world.gravity = self._metres(gravity)
