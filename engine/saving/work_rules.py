"""What holds in every working state, and so must in one from a file, for the kernels rely on it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_PARTS, HAS_SENSOR
from carom.engine.ecs.limits import DEFAULT_MAX_SPEED
from carom.engine.geometry.axes import CORNERS
from carom.engine.geometry.convex import MAX_CORNERS
from carom.engine.saving.flat import contacts_in
from carom.engine.scene.body_tables import (
    ASLEEP,
    COUPLED,
    FLYING,
    KINEMATIC,
    OPEN,
    STATIC,
    STEPPED,
    STOPS_ROLLING,
)
from carom.engine.scene.contact import transit_time
from carom.engine.scene.tolerances import TICK
from carom.engine.solver.contacts import COLOURS, FIRST_FIXED_COLOUR, LEVELS
from carom.engine.solver.tolerances import MOST_SUBSTEPS
from carom.engine.stepping.copies import Kept, PackedRunner, are_solved
from carom.engine.stepping.runner import Runner
from carom.engine.stepping.tolerances import LINGERING_TICKS, PLAIN_TICKS

# No number is larger than this, but for the fields that may stand for "never" or "not there".
_LARGEST = 1e40
_UNBOUNDED = {
    "span",
    "recovery",
    "parting",
    "hit_time",
    "second_offset",
    "second_separation",
    "step",
    "deepest",
    "wall",
    "low",
    "high",
}
# A speed, or the change in one by a tick's force, is at most this many times the greatest that is allowed.
_SPEEDS = 1e3
# A wedge of rigid rows bears this many times more again.
_WEDGED = 1e6
# What is true to rounding is so within this share.
_CLOSE = 1e-6


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(f"its working state is wrong in its {what}; trusted=False does without it")


def check_numbers(table: str, names: list[str], floats: NDArray[np.float64]) -> None:
    for name, largest in zip(names, np.abs(floats).max(axis=0, initial=0.0).tolist(), strict=True):
        require(
            largest <= (np.inf if name.rpartition(".")[2] in _UNBOUNDED else _LARGEST), f"{table}' {name}"
        )


def check(work: PackedRunner, runner: Runner) -> None:
    """`runner` has started afresh on the file's columns."""
    kept, state, now = work.kept, runner.state, runner.state.time
    speed = _SPEEDS * max(state.setting("max_speed"), DEFAULT_MAX_SPEED)
    tick = runner.first_period or TICK
    states = np.zeros(len(state.store.ids), kept.bodies["state"].dtype)
    states[kept.bodies["slot"]] = kept.bodies["state"]
    _check_clock(kept, now, tick, always_ticks=runner.first_period > 0)
    _check_bodies(kept, now, speed, tick)
    _check_pairs(kept, states, now, _WEDGED * speed / tick)
    _check_contacts(kept, states, speed)
    _within(kept.colliders, 1, MAX_CORNERS, "count")
    _within(kept.colliders, 0, np.inf, "part", "radius", "extent")
    pairs, has = kept.pairs["pair"], state.store.has
    settled = ~(np.isin(pairs["a"], work.changes) | np.isin(pairs["b"], work.changes))
    either = has[pairs["a"]] | has[pairs["b"]]
    settled &= either & HAS_PARTS == 0  # No kernel relies on which of a body's parts are sensors.
    require((pairs["sensor"] == (either & HAS_SENSOR != 0))[settled].all(), "sensors")
    specs = kept.joints["spec"]
    ends = states[np.concatenate([specs["a"], specs["b"][specs["b"] != NONE]])]
    require(
        np.isin(ends["mode"], (STATIC, KINEMATIC, STEPPED, ASLEEP)).all() and not ends["soft"].any(), "joints"
    )
    require((states["mode"][specs["slot"]] == STATIC).all(), "joints")
    for ranges in (kept.joints, specs):
        _within(ranges, -np.inf, np.minimum(ranges["high"], _LARGEST), "low")
        _within(ranges, -_LARGEST, np.inf, "high")
    _within(kept.joints, 0.0, np.inf, "pace")
    _within(kept.joints, -np.inf, now, "written")
    wrong = runner.check_kept(work, speed)
    require(wrong is None, str(wrong))


def check_poses(
    columns: NDArray[Any], published: NDArray[Any], states: NDArray[Any], max_speed: float
) -> None:
    """The paths must lead to where the columns have the bodies, and no faster than a write could."""
    for name in ("vx", "vy"):
        require((np.abs(published[name]) <= np.abs(columns[name]) + max_speed).all(), "paths")
    for name, slack in (("x", states["size"]), ("y", states["size"]), ("angle", 0.0)):
        error = np.abs(published[name] - columns[name])
        require((error <= slack + _CLOSE * (1.0 + np.abs(columns[name]))).all(), "paths")


def _within(rows: NDArray[Any], low: Any, high: Any, *names: str) -> None:
    for name in names:
        require(((low <= rows[name].T) & (high >= rows[name].T)).all(), name)


def _are_unit(rows: NDArray[Any]) -> bool:
    return bool((np.abs(rows["nx"] * rows["nx"] + rows["ny"] * rows["ny"] - 1.0) < _CLOSE).all())


def _check_clock(kept: Kept, now: float, tick: float, *, always_ticks: bool) -> None:
    clock, longest = kept.clock, tick * (1.0 + _CLOSE) + _CLOSE * _CLOSE * now
    ticks = always_ticks or are_solved(kept.bodies["state"]).any() or kept.pairs["pair"]["blow"].any()
    _within(clock, now, now, "published")
    _within(clock, -tick, now, "tick_start")
    _within(
        clock, np.maximum(clock["tick_start"], now * ticks), clock["tick_start"] + 2.0 * longest, "tick_end"
    )
    _within(clock, 0.0, longest, "period", "substep")
    _within(clock, 0, MOST_SUBSTEPS, "substeps")
    require((clock["period"] > 0) == always_ticks, "period")
    require((kept.pairs["colour"] == NONE).all() or clock["substep"] * clock["substeps"] > 0, "substep")


def _check_bodies(kept: Kept, now: float, speed: float, tick: float) -> None:
    states = kept.bodies["state"]
    _within(states, 0, COUPLED, "mode")
    _within(states, 0, STOPS_ROLLING, "finish")
    _within(states, -LINGERING_TICKS, PLAIN_TICKS, "plain_ticks")
    _within(states, 0.0, now, "placed", "sensed", "sleep_since", "collapse_since")
    _within(states, 0.0, now + transit_time(now, True), "passed")
    _within(states["path"], 0.0, now, "t0")
    _within(
        states["path"], np.maximum(now * (1.0 - _CLOSE * _CLOSE) - states["path"]["t0"], 0.0), np.inf, "span"
    )
    _within(states["path"], 0.0, np.inf, "k", "spin_k")
    _within(states["forces"], 0.0, np.inf, "k", "quadratic", "dry", "spin_k", "spin_dry", "steer")
    _within(kept.bodies, 0.0, speed / tick, "load")

    fixed = states[states["mode"] <= KINEMATIC]
    _within(
        fixed,
        0,
        0,
        "inverse_mass",
        "inverse_moment",
        "radius",
        "size",
        "noncircular",
        "walks",
        "soft",
        "has_collapsed",
        "collapses",
        "gives_way",
        "is_crushed",
        "level",
    )
    _within(fixed["path"], 0.0, 0.0, "ax", "ay", "k", "spin_a", "spin_k", "bend_x", "bend_y", "bend_spin")
    _within(fixed, 0.0, 0.0, "correction_x", "correction_y", "correction_spin", "lag_x", "lag_y")

    dynamic = kept.bodies[states["mode"] > KINEMATIC]
    states, paths = dynamic["state"], dynamic["state"]["path"]
    require(((states["inverse_mass"] > 1 / _LARGEST / _LARGEST) & (states["size"] > 0)).all(), "masses")
    _within(states, 0.0, np.inf, "inverse_moment", "radius", "extent", "collapse")
    _within(states, 0.0, states["size"], "sunk")
    _within(states, 0, LEVELS - 1, "level")
    lift = 8.0 * states["radius"] * states["soft"]
    _within(states, -lift, lift, "lift_x", "lift_y")
    spin = speed / np.maximum(states["size"], states["extent"])
    _within(paths, -speed, speed, "vx", "vy", "bend_x", "bend_y")
    _within(paths, -spin, spin, "spin", "bend_spin")
    _within(
        states, -speed, speed, "correction_x", "correction_y", "before_vx", "before_vy", "kick_x", "kick_y"
    )
    _within(states, -spin, spin, "correction_spin", "before_spin", "spin_kick")
    _within(dynamic["compound"], -speed, speed, "vx", "vy")
    _within(dynamic["compound"], -1.0 - _CLOSE, 1.0 + _CLOSE, "nx", "ny")
    for rows, names in (
        (paths, ("ax", "ay")),
        (states, ("lag_x", "lag_y")),
        (states["forces"], ("ax", "ay")),
        (states["medium"], ("steady_x", "steady_y", "pull_x", "pull_y")),
    ):
        _within(rows, -speed / tick, speed / tick, *names)
    _within(states["medium"], 0.0, speed / tick, "lift")
    cannot_turn = states[states["inverse_moment"] == 0]
    _within(cannot_turn["path"], 0.0, 0.0, "spin", "spin_a", "bend_spin")
    _within(cannot_turn, 0.0, 0.0, "correction_spin")
    for rows in (paths, states["forces"]):
        _within(rows, -spin / tick, spin / tick, "spin_a")
    _within(cannot_turn["forces"], 0.0, 0.0, "spin_a")
    _within(states["forces"], -speed, speed, "wind_x", "wind_y")
    motion = "vx", "vy", "spin", "ax", "ay", "spin_a", "bend_x", "bend_y", "bend_spin"
    _within(paths[states["mode"] == ASLEEP], 0.0, 0.0, *motion)
    require((states["soft"] | (states["mode"] != COUPLED)).all(), "modes")
    require((states["finish"] == OPEN)[np.isin(states["mode"], (STEPPED, ASLEEP))].all(), "modes")
    require((np.isfinite(paths["span"]) | (states["finish"] == OPEN)).all(), "modes")
    require(
        (~states["walks"] | (states["noncircular"] & ~states["soft"] & (states["mode"] != FLYING))).all(),
        "modes",
    )


def _check_pairs(kept: Kept, by_slot: NDArray[Any], now: float, acceleration: float) -> None:
    rows, pairs = kept.pairs, kept.pairs["pair"]
    a, b = by_slot[pairs["a"]], by_slot[pairs["b"]]
    keys = np.column_stack([pairs["a"], pairs["b"], rows["own_part"], rows["part"]])
    require(len(np.unique(keys, axis=0)) == len(keys) and (pairs["a"] != pairs["b"]).all(), "pairs")
    has_collider, with_ball = rows["own_part"] != NONE, rows["part"] == NONE
    is_ball, is_dynamic = (b["mode"] > KINEMATIC) & ~b["noncircular"], b["mode"] > KINEMATIC
    sound = (a["mode"] > KINEMATIC) & (has_collider == a["noncircular"]) & (with_ball == is_ball)
    sound &= (has_collider | (a["radius"] > 0)) & (~with_ball | ((b["radius"] > 0) & ~has_collider))
    require(
        (sound & ((a["id"] < b["id"]) | ~is_dynamic | (a["noncircular"] != b["noncircular"]))).all(), "pairs"
    )
    require(not (pairs["held"] & (pairs["sensor"] | pairs["inside"])).any(), "pairs")
    _within(pairs, 0, 3, "stands")
    _within(pairs, 0, 1, "blow")
    _within(pairs, 0.0, np.maximum(now, kept.clock["tick_end"]) * (1.0 + _CLOSE), "load_since", "load_until")
    _within(rows["blow"], 0.0, np.inf, "speed", "impulse")
    _within(pairs, 0, CORNERS, "feature")
    _within(pairs["touch"], 0, 2, "points")
    _within(pairs["touch"], 0, 1, "deepest")
    _within(pairs["touch"], NONE, MAX_CORNERS - 1, "face")
    require(_are_unit(pairs[pairs["held"]]), "normals")
    most = pairs["held"] * acceleration / (a["inverse_mass"] + b["inverse_mass"])
    _within(pairs, 0, pairs["held"], "displaced")
    _within(pairs, 0, pairs["held"] & (rows["colour"] == NONE), "burdened")
    _within(pairs, -most, most, "force", "second_force", "friction_force")
    _within(pairs, -most * a["size"], most * a["size"], "rolling_torque")
    _within(pairs, 0.0, np.inf, "hit_speed")
    _within(pairs[pairs["hit_speed"] > 0], now, kept.clock["tick_end"], "hit_time")


def _check_contacts(kept: Kept, by_slot: NDArray[Any], speed: float) -> None:
    _within(kept.pairs, NONE, COLOURS - 1, "colour")
    held = np.flatnonzero(kept.pairs["colour"] != NONE)
    contacts, pairs, colours = (
        contacts_in(kept.contacts)[held],
        kept.pairs["pair"][held],
        kept.pairs["colour"][held],
    )
    a, b, movable = by_slot[pairs["a"]], by_slot[pairs["b"]], colours < FIRST_FIXED_COLOUR
    sound = pairs["held"] & are_solved(a) & np.where(movable, are_solved(b), b["mode"] <= KINEMATIC)
    uses = np.concatenate([pairs["a"] * COLOURS + colours, (pairs["b"] * COLOURS + colours)[movable]])
    require(sound.all() and len(np.unique(uses)) == len(uses), "colours")
    require((a["level"] == b["level"])[movable].all(), "levels")
    _within(contacts, 0.0, np.inf, "compression")
    require(_are_unit(contacts), "normals")
    for end, states in (("a", a), ("b", b)):
        for name in ("inverse_mass", "inverse_moment"):
            _within(contacts, _CLOSE * _CLOSE * states[name], states[name], f"{name}_{end}")
    # From the one's centre to the contact, and on to the other's.
    apart = np.abs(a["path"]["x"] - b["path"]["x"]) + np.abs(a["path"]["y"] - b["path"]["y"])
    ours = 4.0 * (a["size"] + a["extent"])
    theirs = 4.0 * (ours + b["radius"] + apart)
    _within(contacts, -ours, ours, "arm_a", "second_arm_a", "lever_a")
    _within(contacts, -1.0, 1.0, "side")
    _within(contacts, -theirs, theirs, "arm_b", "second_arm_b", "lever_b", "rounding_a", "rounding_b")
    most = speed / (a["inverse_mass"] + b["inverse_mass"])
    _within(contacts, -most * (contacts["give"] > 0), most, "impulse", "second_impulse")
    _within(contacts, 0.0, 2.0 * np.maximum(a["size"], b["size"]), "give")
    _within(contacts, 0.0, np.inf, "stiffness", "damping")
    _within(contacts, -np.inf, 0.0, "least_spring_impulse")
    _within(contacts, -most, most, "friction_impulse")
    _within(contacts, -most * ours, most * ours, "rolling_impulse")
    _within(contacts, 0.0, np.inf, "threshold", "restitution", "friction", "rolling")
    _within(contacts, 0.0, 0.0, "hit_speed", "hit_impulse")
    _within(contacts, -_LARGEST, np.inf, "second_offset", "second_separation", "parting")
