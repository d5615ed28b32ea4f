"""The simplest whole system: Euler's method, and a floor at y = 0."""

import numpy as np

from carom import Circle, Position, Restitution, Velocity, World


class FloorSystem:
    unsupported = ("collisions", "drag", "forces", "joints", "pass_through", "sensors")

    def step(self, world: World, dt: float) -> None:
        balls, floors = world.query(Position, Velocity, Circle), world.query(without=[Velocity])
        last = balls[Position]
        velocity = balls[Velocity] + np.multiply(world.gravity, dt)
        position = last + velocity * dt
        landed = (position[:, 1] < balls[Circle].radius) & (velocity[:, 1] < 0) & bool(floors)
        for n in np.flatnonzero(landed).tolist():
            ball, speed = balls[n], -velocity[n, 1]
            restitution = ball[Restitution].value if Restitution in ball else 0
            # Step back, or the slower rebound might not get clear, and the ball would stick.
            position[n, 1], velocity[n, 1] = last[n, 1], restitution * speed
            if speed > -2 * world.gravity[1] * dt:  # Any slower, and it is lying there.
                point, impulse = (position[n, 0], 0), ball.mass * (1 + restitution) * speed
                world.report_hit(ball, floors[0], point=point, normal=(0, -1), speed=speed, impulse=impulse)
        balls.set(Position, position)
        balls.set(Velocity, velocity)
