"""Free flight under gravity, linear drag and wind, as plain functions of scalars or arrays.

A vector is a pair, or an array whose last axis is 2. Arguments broadcast as in numpy, and scalars
in give plain floats and pairs out. Lengths are in the game's own units, time is in seconds, and angles
are radians, counter-clockwise from the x axis. `drag_rate` is `Drag.linear / mass`, in 1/s.
"""

from carom.engine.ballistics.launch import angles_to_reach, speed_to_reach, velocity_to_reach
from carom.engine.ballistics.motion import (
    acceleration_at,
    apex,
    position_at,
    terminal_velocity,
    time_to_impact,
    velocity_at,
)
from carom.engine.ballistics.springs import spring_damping, spring_restitution
from carom.engine.ballistics.stepping import safe_frame_rate, safe_time_step

__all__ = [
    "acceleration_at",
    "angles_to_reach",
    "apex",
    "position_at",
    "safe_frame_rate",
    "safe_time_step",
    "speed_to_reach",
    "spring_damping",
    "spring_restitution",
    "terminal_velocity",
    "time_to_impact",
    "velocity_at",
    "velocity_to_reach",
]
