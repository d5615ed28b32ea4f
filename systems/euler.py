"""Semi-implicit Euler in equal substeps: every substep is a tick of the rigid solver for all bodies."""

from __future__ import annotations

from dataclasses import dataclass

from carom.components.rules import FLAG, POSITIVE
from carom.engine.jit.helper import helper
from carom.engine.jit.kernel import kernel
from carom.engine.records import NONE
from carom.engine.rigid.impact import absorbed_speed, add_strain, carry_on, restitution_between, strike
from carom.engine.rigid.islands import gather_island
from carom.engine.rigid.tick import begin_tick, plan_island
from carom.engine.state import State
from carom.engine.timeline.contact import in_reach, measure
from carom.engine.timeline.modes import bring_to_meeting
from carom.engine.timeline.pairs import event_pair
from carom.engine.timeline.reads import publish
from carom.engine.timeline.report import has_room_for_events
from carom.engine.timeline.runner import Runner
from carom.engine.timeline.schedule import next_event
from carom.engine.timeline.system import TimelineSystem
from carom.engine.timeline.tables import AGAIN, DONE, DRIVEN, FULL, Timeline
from carom.engine.tolerances import GAP_ROUNDING
from carom.systems.settings import check_settings


@dataclass(frozen=True, kw_only=True)
class EulerSystem(TimelineSystem):
    """`v += a h`, then `x += v h`, in equal substeps of at most `max_step` seconds.

    Each substep's segment is swept for impacts, so nothing tunnels. `continuous=False` looks for
    them only where a substep starts, to show what goes wrong without that.
    """

    max_step: float = 1 / 240
    continuous: bool = True

    def __post_init__(self) -> None:
        check_settings(self, max_step=POSITIVE, continuous=FLAG)

    def _new_runner(self, state: State) -> Runner:
        return EulerRunner(state, self)


@kernel("EulerSystem")
def advance(line: Timeline, until: float, max_step: float) -> int:
    while True:
        row, status = next_event(line, min(until, line.clock.tick_end))
        if row != NONE:
            _collide(line, row)
        elif status != AGAIN:
            substep_is_due = status == DONE and line.world.time < until
            if not (substep_is_due and has_room_for_events(line, line.clock.pair_count)):
                publish(line)
                return FULL if substep_is_due else status
            _substep(line, _substep_end(line.world.time, until, max_step))


@helper
def _substep_end(now: float, until: float, max_step: float) -> float:
    # The clock's rounding must not turn four substeps into five.
    left = (until - now) / max_step - GAP_ROUNDING * until / max_step
    if left <= 1.0:
        return until
    return max(now + (until - now) / -(-left // 1.0), now * (1.0 + GAP_ROUNDING))


@helper
def _substep(line: Timeline, end: float) -> None:
    for i in range(begin_tick(line, end)):
        if line.movers[line.stepped[i]].stamp != line.clock.stamp:
            size, count = gather_island(line, line.stepped[i])
            plan_island(line, size, count)


@helper
def _collide(line: Timeline, row: int) -> None:
    pair = line.pairs[event_pair(line, row)]
    bring_to_meeting(line, pair, line.movers[row].event.delay)
    approach, restitution = measure(line, pair), restitution_between(line, pair)
    parts = in_reach(line, pair) and strike(line, pair, approach, restitution, absorbed_speed(line, pair))
    for each in (pair.a, pair.b):
        if line.movers[each].mode > DRIVEN:
            add_strain(line.movers[each], restitution if parts else 0.0, line.world.time)
            carry_on(line, pair, each)


class EulerRunner(Runner):
    kernels = (advance,)
    sees_frames = True

    def __init__(self, state: State, settings: EulerSystem) -> None:
        super().__init__(state, settings, only_stepped=True, swept=settings.continuous)
        self._max_step = settings.max_step

    def advance(self, until: float) -> int:
        return advance(self.line, until, self._max_step)
