"""A scene in each engine. A call of `frame` steps it, on one thread, and reads all positions back."""

import math

import numpy as np
import pyb2d3 as b2
import pymunk
import pymunk.batch
from scenes import FRAME, Scene

from carom import Box, Circle, Friction, Layers, Position, Restitution, Spin, System, Velocity, World


class InCarom:
    def __init__(self, scene: Scene, system: System, *, sleep: bool = False) -> None:
        self.world = world = World(system, gravity=(0, -scene.gravity))
        world.allow_sleep = sleep
        for x, y, width, height in scene.walls:
            world.spawn(Position(x, y), Box(width, height), Restitution(1), Friction(1))
        for x, y in scene.pegs:
            world.spawn(Position(x, y), Circle(10))
        # Values multiply, so between bodies each needs the root, and then so do the walls.
        root = 0.5 if scene.meet else 1.0
        material = [Restitution(scene.restitution**root), Friction(scene.friction**root)]
        for part in material if scene.meet else ():
            world.query(Box).set(part)
        parts = [Box(2 * scene.size, 2 * scene.size) if scene.boxes else Circle(scene.size), *material]
        parts += [Spin(0)] * (scene.friction > 0) + [Layers(2, 1)] * (not scene.meet)
        self.bodies = world.spawn_many({Position: scene.positions, Velocity: scene.velocities}, *parts)

    def frame(self) -> np.ndarray:
        self.world.step(FRAME)
        return self.bodies[Position]

    def velocities(self) -> np.ndarray:
        return self.bodies[Velocity]


class InPymunk:
    """With 10 iterations, and its tree or a spatial hash whose cells are `cell` times a body's size."""

    def __init__(self, scene: Scene, cell: float | None = None) -> None:
        self.space = space = pymunk.Space()
        space.gravity = 0, -scene.gravity
        if cell:
            space.use_spatial_hash(cell * 2 * scene.size, 10 * len(scene.positions) + 1000)
        shapes: list[pymunk.Shape] = [pymunk.Circle(space.static_body, 10, peg) for peg in scene.pegs]
        for x, y, w, h in scene.walls:
            corners = [(x + i * w / 2, y + j * h / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
            shapes.append(pymunk.Poly(space.static_body, corners))
        moment = scene.size**2 * (2 / 3 if scene.boxes else 1 / 2) if scene.friction else math.inf
        self.bodies = [pymunk.Body(1, moment) for _ in scene.positions]
        for body, place, speed in zip(
            self.bodies, scene.positions.tolist(), scene.velocities.tolist(), strict=True
        ):
            body.position, body.velocity = place, speed
            side = 2 * scene.size
            shape = (
                pymunk.Poly.create_box(body, (side, side)) if scene.boxes else pymunk.Circle(body, scene.size)
            )
            shape.filter = pymunk.ShapeFilter(group=0 if scene.meet else 1)
            shapes.append(shape)
        for shape in shapes:
            shape.elasticity, shape.friction = math.sqrt(scene.restitution), math.sqrt(scene.friction)
        space.add(*self.bodies, *shapes)
        self._buffer = pymunk.batch.Buffer()

    def frame(self) -> np.ndarray:
        self.space.step(FRAME)
        self._buffer.clear()
        pymunk.batch.get_space_bodies(self.space, pymunk.batch.BodyFields.POSITION, self._buffer)
        return np.frombuffer(self._buffer.float_buf())[: 2 * len(self.bodies)].reshape(-1, 2)

    def velocities(self) -> np.ndarray:
        return np.array([body.velocity for body in self.bodies])


class InBox2D:
    """Version 3, with 4 substeps and 50 px to the metre."""

    SCALE = 50

    def __init__(self, scene: Scene) -> None:
        scale = self.SCALE
        self.world = world = b2.World(gravity=(0, -scene.gravity / scale))
        world.sleeping_enabled = False
        if scene.restitution == 1:
            world.restitution_threshold = 0
        material = b2.surface_material(restitution=scene.restitution, friction=scene.friction)
        ground, solid = world.create_static_body(), b2.shape_def(material=material)
        for x, y, w, h in scene.walls:
            ground.create_shape(solid, b2.box(w / 2 / scale, h / 2 / scale, center=(x / scale, y / scale)))
        for x, y in scene.pegs:
            ground.create_shape(solid, b2.circle((x / scale, y / scale), 10 / scale))
        apart = b2.make_filter(category_bits=2, mask_bits=3 if scene.meet else 1)
        solid, size = b2.shape_def(material=material, density=1, filter=apart), scene.size / scale
        self.bodies = b2.Bodies()
        for place, speed in zip(
            (scene.positions / scale).tolist(), (scene.velocities / scale).tolist(), strict=True
        ):
            body = world.create_dynamic_body(
                position=tuple(place), linear_velocity=tuple(speed), fixed_rotation=not scene.friction
            )
            body.create_shape(solid, b2.box(size, size) if scene.boxes else b2.circle(radius=size))
            self.bodies.append(body)

    def frame(self) -> np.ndarray:
        self.world.step(FRAME, 4)
        return self.bodies.get_positions() * self.SCALE

    def velocities(self) -> np.ndarray:
        return self.bodies.get_linear_velocities() * self.SCALE
