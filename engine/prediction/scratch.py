"""Runs a prediction: on a scratch simulation that borrows from the real one, or on a copy of the columns."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.components import Position
from carom.engine.core.records import NONE, table
from carom.engine.ecs.applied import stop_applying
from carom.engine.ecs.body import HAS_VELOCITY, MOVES, NEEDS_VELOCITY, SLOT_MASK, is_dynamic
from carom.engine.ecs.events import joined
from carom.engine.ecs.kits import Kit
from carom.engine.ecs.log import EventRow
from carom.engine.ecs.state import Remains, State
from carom.engine.ecs.store import Store
from carom.engine.ecs.twins import for_twin
from carom.engine.motion.path import Path
from carom.engine.prediction.lend import ABSENT, FROZEN, MOVING, lend
from carom.engine.prediction.result import Flight, Prediction
from carom.engine.stepping.allocate import lending
from carom.engine.stepping.places import follow_places
from carom.engine.stepping.runner import Runner
from carom.engine.stepping.system import TimelineSystem, runner_of, scratch_runner_of

if TYPE_CHECKING:
    from carom.engine.world import World

UNFIRED = 1 << 62
"""The id of a shot not yet fired. Like its real one later, it is above all others; it is never alive."""

_NO_EVENTS = table(EventRow, 0)


class Request(NamedTuple):
    entity_id: int | None
    kit: Kit
    """The components of a shot not yet fired, or those to replace in the entity."""
    seconds: float
    others: int
    ignored: NDArray[np.int32]
    dt: float


def on_timeline(state: State, system: TimelineSystem, request: Request) -> Prediction:
    """Carry on from the very paths and contacts of the real simulation, so that the bits are the same."""
    flight = _fly(_stand_in(state, system), system, request, NONE)
    if request.others != MOVING:
        return Prediction(state, request.seconds, flight)
    # To keep every path of a heap would cost more than the prediction. So that is made again when asked.
    image, spares = state.image()._replace(owner=None), state.spares

    def flight_of(entity_id: int) -> Flight:
        with spares.filled(image) as twin:
            slot = _slot_of(twin.store.ids, entity_id, request)
            if flight.log is _NO_EVENTS:  # The subject is static, so nothing has been simulated.
                return _fly(twin, system, request._replace(entity_id=entity_id, kit={}), NONE)
            if not twin.store.has.item(slot) & MOVES:
                return _standing(twin.store, slot, entity_id)._replace(log=flight.log)
            return _fly(twin, system, request, slot)

    return Prediction(state, request.seconds, flight, flight_of)


def _stand_in(state: State, system: TimelineSystem) -> State:
    """The state itself, or a twin while writes wait. Delivered early, they could change the game's result."""
    runner, store = state.workspace, state.store
    if isinstance(runner, Runner) and runner.serves(system) and not store.journal.length:
        return state
    moment = system, store.writes, store.version, state.handovers, [cell[0] for cell in state.cells.values()]
    if state.stand_in is None or state.stand_in[0] != moment:
        twin = state.spares.take() if state.stand_in is None else state.stand_in[1]
        state.stand_in, twin.is_borrowed = None, False  # An error may leave it half filled.
        twin.fill(state.image()._replace(owner=None))
        twin.cells["applying"][0] = state.cells["applying"][0]
        state.stand_in, twin.is_borrowed = (moment, twin), True
    return state.stand_in[1]


def _fly(state: State, system: TimelineSystem, request: Request, traced: int) -> Flight:
    """That of the body in the slot `traced`, or for NONE of the subject."""
    subject = NONE if request.entity_id is None else request.entity_id & SLOT_MASK
    if subject != NONE and not state.store.has.item(subject) & MOVES:
        return _standing(state.store, subject, state.store.id_cells[subject])
    shown, body_of = subject if traced == NONE else traced, state.store.compounds.body_of
    subject, traced = body_of.get(subject, subject), body_of.get(traced, traced)
    real = runner_of(state, system)
    real.deliver()
    scratch = scratch_runner_of(real, system)
    store = scratch.state.store
    store.forget_changes()
    scratch.sim = lending(scratch.sim, real.sim)
    while not lend(scratch.sim, real.sim, subject, request.others, request.ignored):  # type: ignore[arg-type]
        scratch.make_wanted_room()
    scratch.take_over(real)
    if len(request.ignored) and real.has_places:
        follow_places(scratch.sim)  # A body may be in a place that is left out.
    if subject == NONE:
        store.overwrite(0, UNFIRED, request.kit)
        if not store.has.item(0) & HAS_VELOCITY:
            return _standing(store, 0, UNFIRED)
    elif request.kit:
        store.set(0, request.kit)
    copy = 0 if traced == NONE else scratch.sim.lender.slot_loans["copy"].item(traced)
    scratch.sim.loans["traced_slot"][0] = copy
    if scratch.sees_frames:
        while scratch.state.time < state.time + request.seconds:
            scratch.step(scratch.state, request.dt)
    scratch.step(scratch.state, 0.0 if scratch.sees_frames else request.seconds)
    trace = scratch.sim.trace[: scratch.count("traced")].view(np.uint8).copy().view(Path.dtype)
    log = scratch.state.logged()
    log = log.view(np.uint8).copy().view(log.dtype)
    compounds, centre = scratch.sim.compounds, (0.0, 0.0)
    if scratch.sim.states["noncircular"].item(copy):
        centre = compounds["centre_x"].item(copy), compounds["centre_y"].item(copy)
    if shown in body_of:
        part = state.store.bodies[shown : shown + 1]
        return Flight(
            part["id"].item(),
            trace,
            log,
            (centre[0] - part["offset_x"].item(), centre[1] - part["offset_y"].item()),
        )
    return Flight(store.ids.item(copy), trace, log, centre)


def _slot_of(ids: NDArray[np.int64], entity_id: int, request: Request) -> int:
    slot = entity_id & SLOT_MASK
    if slot >= len(ids) or ids[slot] != entity_id or slot in request.ignored:
        raise LookupError(f"entity {entity_id} had no part in this prediction: it was ignored, or not there")
    return slot


def by_frames(state: State, world_around: Callable[[State], World], request: Request) -> Prediction:
    """Step a copy of the columns, as any system can, and join the body's positions by straight lines."""
    twin = state.spares.take()
    twin.fill(state.image()._replace(events=_NO_EVENTS, breaks=(), work=Remains()))
    request = request._replace(kit=for_twin(request.kit, state, twin))
    stop_applying(twin)
    store = twin.store
    body_id = request.entity_id or store.spawn(request.kit)
    slot = body_id & SLOT_MASK
    store.set(slot, request.kit)
    _leave_out(store, store.compounds.body_of.get(slot, slot), request)
    ids, world, steps = store.ids.copy(), world_around(twin), []
    slots = np.flatnonzero(store.has & MOVES) if request.others == MOVING else np.array([slot])
    slots = np.union1d(slots, slot)
    starts = store.columns(Position).pairs(slice(None))
    times, places = [twin.time], [starts[slots]]
    while twin.time < state.time + request.seconds:
        steps.append(world.step(request.dt))
        times.append(twin.time)
        # The path of a body that the system despawns ends there.
        alive = store.ids[slots] == ids[slots]
        places.append(np.where(alive[:, None], store.columns(Position).pairs(slots), places[-1]))
    log = joined(twin, steps)._ordered().copy()
    if request.entity_id is None:
        for side in "ab":
            log[side][log[side] == body_id] = UNFIRED

    def flight_of(entity_id: int) -> Flight:
        own = slot if entity_id in (UNFIRED, request.entity_id) else _slot_of(ids, entity_id, request)
        place = np.searchsorted(slots, own)
        way = np.array([each[place] for each in places] if own in slots else [starts[own]])
        trace = table(Path, len(way))
        trace["t0"], trace["x"], trace["y"] = times[: len(way)], *way.T
        trace["span"][:-1] = np.diff(trace["t0"])
        trace["vx"][:-1], trace["vy"][:-1] = (np.diff(trace[axis]) / trace["span"][:-1] for axis in "xy")
        return Flight(entity_id, trace, log)

    flight = flight_of(request.entity_id or UNFIRED)
    return Prediction(state, request.seconds, flight, flight_of if request.others == MOVING else None)


def _leave_out(store: Store, subject: int, request: Request) -> None:
    store.despawn(np.setdiff1d(request.ignored, subject).astype(np.intp))
    dynamic = is_dynamic(store.has)
    dynamic[_joined_to(store, subject, dynamic)] = False
    if request.others == FROZEN:
        store.has[dynamic] &= ~(HAS_VELOCITY | NEEDS_VELOCITY)
        store.regroup(np.flatnonzero(dynamic))
        store.bodies["vx"][dynamic] = store.bodies["vy"][dynamic] = store.bodies["spin"][dynamic] = 0.0
    elif request.others == ABSENT:
        store.despawn(np.flatnonzero(dynamic))


def _joined_to(store: Store, subject: int, dynamic: NDArray[np.bool_]) -> list[int]:
    """The slot of a body, and those of the dynamic bodies that joints tie to it."""
    partners = defaultdict(list)
    for hold in store.joints.holds.values():
        if hold.b != NONE and dynamic[hold.a] and dynamic[hold.b]:
            partners[hold.a].append(hold.b)
            partners[hold.b].append(hold.a)
    slots = [subject]
    for slot in slots:
        slots += partners.pop(slot, [])
    return slots


def _standing(store: Store, slot: int, body_id: int) -> Flight:
    trace: Any = table(Path, 1)
    trace["x"], trace["y"], trace["span"] = store.bodies["x"][slot], store.bodies["y"][slot], math.inf
    return Flight(body_id, trace, _NO_EVENTS)
