"""The order of a step: added systems, forces, the world's own system, and handlers."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, Protocol

from carom.components.rules import FLAG, NON_NEGATIVE
from carom.engine.core.callbacks import takes
from carom.engine.ecs.applied import NO_FORCES, keep_forces, note_forces, stop_applying
from carom.engine.ecs.events import Events
from carom.engine.ecs.handlers.calls import Handlers
from carom.engine.ecs.impulses import NO_IMPULSES
from carom.engine.ecs.limits import MAX_TIME
from carom.engine.ecs.state import State

if TYPE_CHECKING:
    from carom.engine.world import World


class System(Protocol):
    """Anything that moves a world."""

    def step(self, world: World, dt: float, /) -> None:
        """Advance the bodies of `world` by `dt` seconds."""


Stepper = Callable[["World", float], object]


class _Added(NamedTuple):
    given: object
    step: Stepper
    after: bool
    predicted: bool


class Pipeline:
    """All that runs in a step of one world."""

    def __init__(self, state: State, system: System) -> None:
        self.state = state
        self.system = system
        self.workspace_owner = system
        """The system that last ran, whose working state the world may hold."""
        self.handlers = Handlers(state)
        self.forces_left = NO_FORCES
        """What added systems and handlers had applied for the next step, as the last one ended."""
        self.is_prediction = False
        self._added: list[_Added] = []
        self._time, self._logged, self._doubts, self._applying, self._steps = (
            state.cells[name] for name in ("time", "logged", "doubts", "applying", "steps")
        )
        self._no_events = Events(state, b"")
        # Held weakly, so that a copy which is dropped is freed at once.
        pipeline = weakref.proxy(self)
        state.run_handlers = lambda: pipeline._hand_over()
        state.before_break = lambda row: pipeline.handlers.note_break(row)

    @property
    def runs_game_code(self) -> bool:
        """Whether there are handlers or added systems, which a world's copies lack."""
        return bool(self._added or self.handlers.subscriptions)

    @property
    def predicted(self) -> list[_Added]:
        """The added systems that a prediction runs."""
        return [added for added in self._added if added.predicted]

    def predict_for(self, real: Pipeline) -> None:
        """Become the pipeline of another's prediction."""
        self.is_prediction, self._added = True, real.predicted

    @property
    def owns_workspace(self) -> bool:
        """False between a change of system and its first use."""
        return self.workspace_owner is self.system

    def step(self, world: World, dt: float) -> Events:
        """See `World.step`. In a small world its calls are most of its time, so few are made in vain."""
        if type(dt) is not float or not 0.0 <= dt <= MAX_TIME:
            dt = NON_NEGATIVE.check("dt", dt)
        state = self.state
        lock = state.lock
        if not lock.acquire(False):
            lock.wait()
        try:
            if lock.stepping:
                raise RuntimeError("World.step was called during a step of the same world")
            start = self._time[0]
            end = start + dt
            if end > MAX_TIME:
                raise ValueError(
                    f"a world's time runs to at most {MAX_TIME:g} seconds, but dt={dt} leads to {end}"
                )
            try:
                lock.stepping = True
                state.begin_step()
                self._move(world, dt, start)
                self._time[0] = end
                if self._doubts[0]:
                    state.end_doubts()
                self._hand_over()
                if self._added:
                    self._run_added(world, dt, after=True)
                    self.handlers.run()
            finally:
                lock.stepping, state.store.seen = False, state.store.spawned
                self.forces_left = keep_forces(state) if state.forced.length else NO_FORCES
            events = self._no_events
            if self._logged[0] or state.breaks:
                events, state.breaks = Events(state, state.take_events(), state.breaks), []
            if state.has_handlers:
                self.handlers.rewind()
            return events
        finally:
            lock.release()

    def _move(self, world: World, dt: float, start: float) -> None:
        """Run the systems up to the motion. If one fails before time has moved, no force is spent."""
        state, forced = self.state, self.state.forced
        waiting = keep_forces(state) if forced.length else NO_FORCES
        try:
            if self._added:
                self._run_added(world, dt, after=False)
            # The impulses of the last step are forgotten, and the applied forces act.
            state.impulses, self._applying[0] = NO_IMPULSES, True
            self._steps[0] += 1
            if forced.length:
                note_forces(state)
            (self.system if self.workspace_owner is self.system else self.ready_system()).step(world, dt)
            self._applying[0] = False
            if forced.length:
                stop_applying(state)
        except BaseException:
            stop_applying(state, waiting if state.time == start else None)
            state.store.compounds.place_carried()
            raise

    def _hand_over(self) -> None:
        """Pass from the system, which may have moved bodies, to the game's code."""
        state = self.state
        state.handovers += 1
        if state.store.compounds.body_of:
            state.store.compounds.place_carried()
        if state.has_handlers:
            self.handlers.run()

    def _run_added(self, world: World, dt: float, *, after: bool) -> None:
        for added in self._added:
            if added.after == after:
                added.step(world, dt)

    def ready_system(self) -> System:
        """The system, once the world is clear of any other's working state."""
        if self.workspace_owner is not self.system:
            self.state.discard_workspace()
            self.workspace_owner = self.system
        return self.system

    def add(self, system: System | Stepper, after: bool, predicted: bool) -> None:
        step = getattr(system, "step", system)
        if isinstance(system, type) or not takes(step, 2):
            raise TypeError(
                f"add_system takes an object with step(world, dt) or such a function, not {system!r}"
            )
        # A new list, as a step may be looping over the old one.
        self._added = [
            *self._added,
            _Added(system, step, FLAG.check("after", after), FLAG.check("predicted", predicted)),
        ]

    def remove(self, system: System | Stepper) -> None:
        kept = [added for added in self._added if added.given != system]
        if len(kept) == len(self._added):
            raise ValueError(f"{system!r} was not added to this world")
        self._added = kept


def pipeline_of(world: World) -> Pipeline:
    return world._pipeline


def checked_system(system: System) -> System:
    if isinstance(system, type):
        raise TypeError(f"expected a system, not its class: write {system.__name__}()")
    if not takes(getattr(system, "step", None), 2):
        raise TypeError(f"a system needs a method step(world, dt), which {system!r} lacks")
    return system
