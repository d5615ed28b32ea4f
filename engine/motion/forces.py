"""The forces on a free body, and steps of flight for those that have no closed form."""

import math

from carom.engine.core.elementary import log1p
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Record
from carom.engine.core.vectors import length
from carom.engine.motion.path import Path, decay, fit_step
from carom.engine.motion.tolerances import FLIGHT_STEP, GLIDE_STEP, STIFF_DRAG


class Forces(Record):
    """Per unit of mass: `v' = a - k v - quadratic |u| u - dry v / |v|`, with `u = v - wind`."""

    ax: float
    ay: float
    """Gravity, the steady force, and the wind's share of the linear drag."""
    k: float
    quadratic: float
    dry: float
    spin_a: float
    spin_k: float
    spin_dry: float
    """Likewise for the spin, per unit of moment."""
    wind_x: float
    wind_y: float
    steer: float
    steer_x: float
    steer_y: float
    """The most acceleration with which a step strives for that velocity. Only the solver knows of it."""


@helper
def acceleration(forces: Forces, vx: float, vy: float, creep: float) -> tuple[float, float]:
    """The acceleration at a velocity. Below the speed `creep`, dry drag fades instead of jumping."""
    ax, ay = forces.ax - forces.k * vx, forces.ay - forces.k * vy
    if forces.quadratic > 0.0:
        ux, uy = vx - forces.wind_x, vy - forces.wind_y
        rate = forces.quadratic * length(ux, uy)
        ax, ay = ax - rate * ux, ay - rate * uy
    if forces.dry > 0.0 and (vx != 0.0 or vy != 0.0):
        rate = forces.dry / max(length(vx, vy), creep)
        ax, ay = ax - rate * vx, ay - rate * vy
    return ax, ay


@helper
def drag_rate(forces: Forces, vx: float, vy: float) -> float:
    """How fast, per second, the air wipes out a change in this velocity."""
    return forces.k + 2.0 * forces.quadratic * length(vx - forces.wind_x, vy - forces.wind_y)


@inlined
def euler_velocity(forces: Forces, vx: float, vy: float, h: float) -> tuple[float, float]:
    """The velocity after a step of semi-implicit Euler. Drag is implicit, and so always stable."""
    vx, vy = vx + forces.ax * h, vy + forces.ay * h
    if forces.k != 0.0 or forces.quadratic != 0.0 or forces.dry != 0.0:
        vx, vy = _dragged(forces, vx, vy, h)
    return (vx, vy) if forces.steer == 0.0 else _steered(forces, vx, vy, h)


@helper
def _steered(forces: Forces, vx: float, vy: float, h: float) -> tuple[float, float]:
    dx, dy, most = forces.steer_x - vx, forces.steer_y - vy, forces.steer * h
    lacking = length(dx, dy)
    return (
        (forces.steer_x, forces.steer_y)
        if lacking <= most
        else (vx + dx * (most / lacking), vy + dy * (most / lacking))
    )


@helper
def _dragged(forces: Forces, vx: float, vy: float, h: float) -> tuple[float, float]:
    damping = 1.0 + forces.k * h
    if forces.quadratic > 0.0:
        # u (damping + h q |u|) = free is a quadratic in |u|; `rate` is h q |u| at its root.
        free = length(vx - damping * forces.wind_x, vy - damping * forces.wind_y) * forces.quadratic * h
        rate = 2.0 * free / (damping + math.sqrt(damping * damping + 4.0 * free))
        vx, vy = vx + rate * forces.wind_x, vy + rate * forces.wind_y
        damping += rate
    speed = length(vx, vy)
    if speed <= forces.dry * h:
        return 0.0, 0.0
    kept = (1.0 - forces.dry * h / speed) / damping
    return vx * kept, vy * kept


@helper
def plan_flight(path: Path, forces: Forces) -> tuple[bool, bool]:
    """Plan a free body's path from its start. Tell whether it is exact, and whether it ends in a stop."""
    path.ax, path.ay, path.k = forces.ax, forces.ay, forces.k
    path.spin_a, path.spin_k = forces.spin_a, forces.spin_k
    path.span = math.inf
    if forces.quadratic == 0.0 and forces.dry == 0.0:
        return True, False
    speed = length(path.vx, path.vy)
    pull_x, pull_y = acceleration(forces, 0.0, 0.0, 0.0)
    pull = length(pull_x, pull_y)
    if speed == 0.0 and pull <= forces.dry:
        path.ax = path.ay = 0.0
        return True, False
    if forces.quadratic == 0.0 and pull == 0.0:
        # The direction never changes, so dry drag is a steady force until speed' = -dry - k speed ends at 0.
        path.ax, path.ay = -forces.dry * path.vx / speed, -forces.dry * path.vy / speed
        path.span = time_to_stop(speed, forces.dry, forces.k)
        return True, True
    vx, vy = euler_velocity(forces, path.vx, path.vy, FLIGHT_STEP)
    nearly_stopped = forces.dry > 0.0 and speed < (forces.dry + pull) * FLIGHT_STEP
    if nearly_stopped or drag_rate(forces, vx, vy) > STIFF_DRAG:
        _relax_to(path, forces, vx, vy)
        return False, vx == 0.0 and vy == 0.0
    rate = drag_rate(forces, path.vx, path.vy) + ((forces.dry + pull) / speed if forces.dry > 0.0 else 0.0)
    _runge_kutta(path, forces, min(FLIGHT_STEP, GLIDE_STEP / rate))
    return False, False


@helper
def time_to_stop(speed: float, brake: float, k: float) -> float:
    """Under speed' = -brake - k speed."""
    z = k * speed / brake
    return speed / brake * (log1p(z) / z if z > 0.0 else 1.0)


@helper
def _relax_to(path: Path, forces: Forces, vx: float, vy: float) -> None:
    """A step's arc that ends at the velocity given, which it nears as fast as the drag would have it."""
    path.k = forces.k + forces.quadratic * length(path.vx - forces.wind_x, path.vy - forces.wind_y)
    fade, f1, _ = decay(path.k, FLIGHT_STEP)
    path.ax, path.ay = (vx - path.vx * fade) / f1, (vy - path.vy * fade) / f1
    path.span = FLIGHT_STEP


@helper
def _runge_kutta(path: Path, forces: Forces, h: float) -> None:
    """One step of the classical Runge-Kutta method. The forces depend on the velocity alone."""
    vx, vy = path.vx, path.vy
    ax1, ay1 = acceleration(forces, vx, vy, 0.0)
    ax2, ay2 = acceleration(forces, vx + 0.5 * h * ax1, vy + 0.5 * h * ay1, 0.0)
    ax3, ay3 = acceleration(forces, vx + 0.5 * h * ax2, vy + 0.5 * h * ay2, 0.0)
    ax4, ay4 = acceleration(forces, vx + h * ax3, vy + h * ay3, 0.0)
    fit_step(
        path,
        h,
        h * (vx + h * (ax1 + ax2 + ax3) / 6.0),
        h * (vy + h * (ay1 + ay2 + ay3) / 6.0),
        vx + h * (ax1 + 2.0 * (ax2 + ax3) + ax4) / 6.0,
        vy + h * (ay1 + 2.0 * (ay2 + ay3) + ay4) / 6.0,
    )
