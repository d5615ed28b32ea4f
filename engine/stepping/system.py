"""What the systems that run on a timeline have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from carom.engine.ecs.state import State
from carom.engine.stepping.runner import Runner

if TYPE_CHECKING:
    from carom.engine.world import World


class TimelineSystem(ABC):
    """Settings that know which runner serves them."""

    def step(self, world: World, dt: float, /) -> None:
        """Advance the bodies of `world` by `dt` seconds."""
        state = world._state
        runner = state.workspace
        if not (isinstance(runner, Runner) and runner.serves(self)):
            runner = _start_runner(state, self)
        runner.step(state, dt)

    @abstractmethod
    def _new_runner(self, state: State) -> Runner: ...


def is_compiled(system: object) -> bool:
    """Whether a system's step is a runner's and nothing else, so that it calls no code but handlers."""
    return getattr(getattr(system, "step", None), "__func__", None) is TimelineSystem.step


def runner_of(state: State, system: TimelineSystem) -> Runner:
    """The runner in a world, or a new one if that is another's or has been left behind."""
    runner = state.workspace
    return runner if isinstance(runner, Runner) and runner.serves(system) else _start_runner(state, system)


def _start_runner(state: State, system: TimelineSystem) -> Runner:
    runner = system._new_runner(state)
    state.discard_workspace()
    state.workspace = runner
    return runner


def scratch_runner_of(real: Runner, system: TimelineSystem) -> Runner:
    """The runner on which a world's predictions are made."""
    if real.scratch is None:
        real.scratch_state = State()
        real.scratch = system._new_runner(real.scratch_state)
    return real.scratch
