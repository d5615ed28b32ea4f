"""Looks for the next impact or parting of one pair."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.geometry.convex import POINT, Collider, is_one_way
from carom.engine.motion.advancement import look_at_pair, time_to_clear, time_to_penetrate
from carom.engine.motion.ball_search import look, straight_impact, time_of_impact, time_of_parting
from carom.engine.motion.path import Path
from carom.engine.scene.body_tables import ASLEEP, KINEMATIC, SLIDING, STEPPED, BodyState
from carom.engine.scene.contact import point_count, search_start
from carom.engine.scene.crossing import landing_depth
from carom.engine.scene.nearby import is_solved, stays_apart
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import part_number
from carom.engine.scene.policy import give_of, yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.thresholds import restitution_between, restitution_threshold, waits_for_tick
from carom.engine.scene.tolerances import OVERLAP, SENSOR_SKIN, SLOP, WELD
from carom.engine.solver.colouring import contact_at
from carom.engine.solver.tolerances import SHOCK_THRESHOLDS
from carom.engine.timeline.queue import IMPACT, NO_EVENT, SEPARATES, Event, comes_before, end_of_instant
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import BITE, CLEAR, DEEP, DEEP_BITE, START_DEPTH, UNSOLVED_DEPTH


@helper
def schedule_pair(timeline: Timeline, event: Event, pair: Pair, other: int) -> None:
    """Make a pair's next impact or parting the body's event, if it comes before the one found so far."""
    a, b, collider, search = (
        timeline.states[pair.a],
        timeline.states[pair.b],
        timeline.colliders[pair.collider],
        timeline.agenda.ball_search,
    )
    if pair.held and timeline.solver.places[pair.index] and _is_left_to_soft_step(timeline, pair, a, b):
        return
    if pair.nearby and not (pair.touching or pair.reported or pair.inside or a.soft or b.soft):
        until = min(a.path.t0 + a.path.span, b.path.t0 + b.path.span)
        if stays_apart(timeline.nearby[pair.nearby], a.path, b.path, until):
            return
    if a.noncircular or b.noncircular:
        _schedule_polygon_impact(timeline, event, pair, other)
        return
    if (pair.held and _stays_held(timeline, pair, a, b)) or waits_for_tick(pair, a, b):
        return
    horizon = min(end_of_instant(event.time), min(a.path.t0 + a.path.span, b.path.t0 + b.path.span))
    if _may_part(pair, a, b):
        reach = a.radius + b.radius + collider.radius
        search.shift_x, search.shift_y = (a.lift_x, a.lift_y) if pair.collider != POINT else (0.0, 0.0)
        search.start = search_start(a, b, pair.sensor or not pair.inside)
        search.reach = reach if pair.inside else reach + WELD * smaller_size(a, b)
        look(search, a.path, b.path, collider, 0.0)
        search.reach += 2.0 * _skin(a, b, search.rounding) if pair.sensor else 0.0
        _consider(
            timeline,
            event,
            pair,
            other,
            SEPARATES,
            time_of_parting(search, a.path, b.path, collider, horizon),
            horizon,
        )
        if pair.inside:
            return
    give = give_of(timeline, pair) if pair.held else 0.0
    delay = time_of_ball_impact(timeline, a, b, pair.collider, pair.sensor, give, horizon)
    if delay < math.inf:
        _consider(timeline, event, pair, other, IMPACT, delay, horizon)


@inlined
def _may_part(pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether the end of an overlap or a touch must be looked for. The solvers see to their own touches."""
    if pair.touching:
        return pair.inside or max(a.mode, b.mode) < STEPPED
    return pair.inside or (pair.reported and not (pair.held or is_solved(a) or is_solved(b)))


@helper
def time_of_ball_impact(
    timeline: Timeline, a: BodyState, b: BodyState, index: int, sensor: bool, give: float, horizon: float
) -> float:
    """Seconds from the start of the ball search, which this sets, until `a` is `give` deep in `b`."""
    search, collider, is_collider = timeline.agenda.ball_search, timeline.colliders[index], index != POINT
    reach = a.radius + b.radius + collider.radius - give
    search.start = search_start(a, b, sensor)
    if timeline.clock.continuous and not is_collider:
        delay = straight_impact(a.path, b.path, search.start, reach)
        if delay >= 0.0:
            return delay
    search.shift_x, search.shift_y = (a.lift_x, a.lift_y) if is_collider else (0.0, 0.0)
    search.reach = reach - a.sunk if is_collider and not sensor and give == 0.0 else reach
    search.graze = WELD * a.radius if is_collider and a.mode == SLIDING and not sensor else 0.0
    look(search, a.path, b.path, collider, 0.0)
    search.reach += _skin(a, b, search.rounding) if sensor and is_collider else 0.0
    tolerated = (
        0.0
        if sensor
        else math.inf
        if _is_parted(a, b)
        else (START_DEPTH if is_collider and a.mode != ASLEEP else OVERLAP) * smaller_size(a, b)
    )
    if search.reach - search.distance > tolerated + search.rounding:
        return 0.0  # To start that deep in each other is an impact in itself.
    return time_of_impact(
        search, a.path, b.path, collider, horizon if timeline.clock.continuous else search.start
    )


@inlined
def _skin(a: BodyState, b: BodyState, rounding: float) -> float:
    """The gap at which a ball enters a sensor, so that it is in one that is flush with what it lies on."""
    return 16.0 * rounding + (SENSOR_SKIN * smaller_size(a, b) if a.mode >= STEPPED else 0.0)


@helper
def _schedule_polygon_impact(timeline: Timeline, event: Event, pair: Pair, other: int) -> None:
    """The same with a non-circular body, which strikes once it has sunk a little deeper than at the start."""
    a, b, search, axes = (
        timeline.states[pair.a],
        timeline.states[pair.b],
        timeline.agenda.advancement,
        timeline.scratch.axes,
    )
    if (pair.held and a.mode != STEPPED) or waits_for_tick(pair, a, b):
        return
    own, collider, size = timeline.colliders[pair.own], timeline.colliders[pair.collider], smaller_size(a, b)
    horizon = min(end_of_instant(event.time), min(a.path.t0 + a.path.span, b.path.t0 + b.path.span))
    search.radius = a.radius + (SENSOR_SKIN * size if pair.sensor and a.mode >= SLIDING else 0.0)
    search.shift_x, search.shift_y = a.lift_x, a.lift_y
    if _may_part(pair, a, b):
        search.start = timeline.agenda.ball_search.start = search_start(a, b, pair.sensor or not pair.inside)
        look_at_pair(search, axes, a.path, own, b.path, collider, 0.0)
        clear = (SLOP if pair.inside and not pair.sensor else CLEAR) * size + 4.0 * search.rounding
        delay = time_to_clear(search, axes, a.path, own, b.path, collider, clear, horizon)
        _consider(timeline, event, pair, other, SEPARATES, delay, horizon)
        if pair.inside:
            return
    search.start = timeline.agenda.ball_search.start = search_start(a, b, pair.sensor)
    bite = (OVERLAP if pair.held and not _rebounds_hard(timeline, pair, a, b) else BITE) * size
    least = min(bite, DEEP_BITE * size) if b.mode <= KINEMATIC else bite
    if pair.held and not _travel(a.path, own, b.path, collider) * (horizon - search.start) >= 0.5 * least:
        return
    look_at_pair(search, axes, a.path, own, b.path, collider, 0.0)
    if least < bite and search.gap < -DEEP * size - give_of(timeline, pair):
        bite = least
    bite += 4.0 * search.rounding
    tolerated = math.inf if _is_parted(a, b) else OVERLAP * size + a.sunk
    if not pair.held and is_one_way(collider):
        tolerated = landing_depth(timeline, pair)
    elif a.soft and (b.soft or b.mode <= KINEMATIC):
        tolerated = bite  # No tick would notice a slow creep.
    delay = 0.0
    if search.gap > (0.0 if pair.sensor else -tolerated - search.rounding):
        deepest = min(search.gap, -give_of(timeline, pair) if pair.held else 0.0)
        goal = min(deepest - bite, 0.0 if b.noncircular or pair.sensor else -a.sunk)
        until = horizon if timeline.clock.continuous else search.start
        delay = time_to_penetrate(search, axes, a.path, own, b.path, collider, goal, 0.5 * bite, until)
    _consider(timeline, event, pair, other, IMPACT, delay, horizon)


@helper
def _travel(ours: Path, own: Collider, theirs: Path, collider: Collider) -> float:
    """A bound on the speed of two colliders against each other, while both are on straight segments."""
    if ours.ax != 0.0 or ours.ay != 0.0 or theirs.ax != 0.0 or theirs.ay != 0.0:
        return math.inf
    turning = abs(ours.spin) * own.extent + abs(theirs.spin) * collider.extent
    return abs(ours.vx - theirs.vx) + abs(ours.vy - theirs.vy) + turning


@helper
def _is_parted(a: BodyState, b: BodyState) -> bool:
    """Whether the solver parts two that overlap, or has done what it can."""
    return (a.mode == STEPPED and (b.mode == STEPPED or b.mode <= KINEMATIC)) or a.mode == b.mode == ASLEEP


@helper
def _is_left_to_soft_step(timeline: Timeline, pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether a contact can wait for the next tick: it will not sink far until then."""
    if b.mode <= KINEMATIC:
        return not (a.struck or a.swept)
    if not (a.struck or b.struck):
        return True
    depth = _approach_of(timeline, pair, a.path, b.path) * min(a.path.span, b.path.span)
    return depth <= UNSOLVED_DEPTH * smaller_size(a, b) and not _rebounds_hard(timeline, pair, a, b)


@helper
def _rebounds_hard(timeline: Timeline, pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether a blow would make a lasting contact bounce. It must then be taken at once.

    The soft step takes pair after pair, so one that forks would be lopsided. The direct solve would stop it.
    """
    if not (a.struck or b.struck):
        return False
    approach, place = _approach_of(timeline, pair, a.path, b.path), timeline.solver.places[pair.index]
    if place:
        contact = contact_at(timeline.solver, place)
        rebounds: bool = approach * contact.restitution > SHOCK_THRESHOLDS * contact.threshold
        return rebounds
    # A spring takes its time, and a seam has nothing to rebound from.
    can_bounce = point_count(pair) > 0 and not yields(timeline, pair)
    rebound = approach * restitution_between(timeline, pair) if can_bounce else 0.0
    return rebound > 0.0 and rebound > SHOCK_THRESHOLDS * restitution_threshold(timeline, pair)


@helper
def _approach_of(timeline: Timeline, pair: Pair, p: Path, q: Path) -> float:
    """That of a held pair, as the last tick has measured it."""
    if not timeline.solver.places[pair.index]:
        return pair.nx * (q.vx - p.vx) + pair.ny * (q.vy - p.vy)
    contact = contact_at(timeline.solver, timeline.solver.places[pair.index])
    turning = max(
        contact.arm_b * q.spin - contact.arm_a * p.spin,
        contact.second_arm_b * q.spin - contact.second_arm_a * p.spin,
    )
    approach: float = contact.nx * (q.vx - p.vx) + contact.ny * (q.vy - p.vy) + turning
    return approach


@helper
def _stays_held(timeline: Timeline, pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether what holds a pair can be left to keep it apart."""
    if a.mode != STEPPED:
        return True
    if pair.collider != POINT or timeline.solver.places[pair.index]:
        return False
    if not (a.struck or b.struck):
        return True
    approach, threshold = _approach_of(timeline, pair, a.path, b.path), restitution_threshold(timeline, pair)
    # The direct solve stops a slow one at the next tick. Until then it may sink as deep as a hull.
    if a.seeded and approach * min(a.path.span, b.path.span) <= OVERLAP * smaller_size(a, b):
        approach *= restitution_between(timeline, pair)
    return approach <= threshold


@helper
def _consider(
    timeline: Timeline, event: Event, pair: Pair, other: int, kind: int, delay: float, horizon: float
) -> None:
    time, rival = timeline.agenda.ball_search.start + delay, timeline.agenda.rival
    if time > horizon or delay == math.inf:
        return
    rival.time, rival.kind, rival.part = max(time, timeline.world.time), kind, part_number(timeline, pair)
    rival.first_id, rival.second_id = timeline.states[pair.a].id, timeline.states[pair.b].id
    is_tie = event.kind == IMPACT and event.time <= end_of_instant(rival.time)
    event.tied = is_tie and (event.tied or kind == IMPACT)
    if event.kind == NO_EVENT or comes_before(rival, event):
        event.time, event.kind, event.delay = rival.time, kind, delay
        event.first_id, event.second_id, event.part = rival.first_id, rival.second_id, rival.part
        event.other, event.version = other, timeline.states[other].version
        event.own, event.collider = pair.own, pair.collider
