"""The loop of EulerSystem: substeps, and the impacts within them."""

from carom.engine.jit.helper import helper
from carom.engine.jit.kernel import kernel
from carom.engine.records import NONE, Table
from carom.engine.rigid.blow import deal_blow, needs_blow
from carom.engine.rigid.impact import absorbed_speed, add_strain, carry_on, restitution_between, strike
from carom.engine.rigid.islands import gather_island
from carom.engine.rigid.tick import begin_tick, plan_alone, plan_island
from carom.engine.timeline.contact import in_reach, measure
from carom.engine.timeline.modes import bring_to_meeting
from carom.engine.timeline.pairs import event_pair
from carom.engine.timeline.reads import publish
from carom.engine.timeline.report import has_room_for_events
from carom.engine.timeline.schedule import next_event
from carom.engine.timeline.tables import AGAIN, DONE, DRIVEN, FULL, Timeline
from carom.engine.tolerances import GAP_ROUNDING
from carom.systems.euler.sieve import Stride, sieve


@kernel("EulerSystem")
def advance(line: Timeline, strides: Table[Stride], until: float, max_step: float) -> int:
    while True:
        row, status = next_event(line, min(until, line.clock.tick_end))
        if row != NONE:
            _collide(line, row)
        elif status != AGAIN:
            substep_is_due = status == DONE and line.world.time < until
            if not (substep_is_due and has_room_for_events(line, line.clock.pair_count)):
                publish(line)
                return FULL if substep_is_due else status
            _substep(line, strides, _substep_end(line.world.time, until, max_step))


@helper
def _substep_end(now: float, until: float, max_step: float) -> float:
    # The clock's rounding must not turn four substeps into five.
    left = (until - now) / max_step - GAP_ROUNDING * until / max_step
    if left <= 1.0:
        return until
    return max(now + (until - now) / -(-left // 1.0), now * (1.0 + GAP_ROUNDING))


@helper
def _substep(line: Timeline, strides: Table[Stride], end: float) -> None:
    bodies = begin_tick(line, end)
    sieve(line, strides, bodies)
    for i in range(bodies):
        row = line.stepped[i]
        if strides[row].alone:
            plan_alone(line, row)
        elif line.movers[row].stamp != line.clock.stamp:
            gather_island(line, row)
            plan_island(line)


@helper
def _collide(line: Timeline, row: int) -> None:
    pair = line.pairs[event_pair(line, row)]
    if needs_blow(line.movers[pair.a], line.movers[pair.b]):
        deal_blow(line, row)
        return
    bring_to_meeting(line, pair, line.movers[row].event.delay)
    approach, restitution = measure(line, pair), restitution_between(line, pair)
    parts = in_reach(line, pair) and strike(line, pair, approach, restitution, absorbed_speed(line, pair))
    for each in (pair.a, pair.b):
        if line.movers[each].mode > DRIVEN:
            add_strain(line.movers[each], restitution if parts else 0.0, line.world.time)
            carry_on(line, pair, each)
