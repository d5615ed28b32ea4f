"""Finds the places near a body, and where each is now."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.geometry.grid import search
from carom.engine.motion.path import pose_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC, BodyState
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.place_tables import EVERY_LAYER, FLUID, Carrier, Zone
from carom.engine.scene.residents import catch_up
from carom.engine.scene.tables import Scene


@inlined
def has_places(scene: Scene) -> bool:
    return len(scene.environment.zones) + len(scene.environment.sources) > 0


@helper
def pad_for(zone: Zone, state: BodyState) -> float:
    """How far from a zone a body's centre starts to feel it."""
    return reach_of_body(state) if zone.kind == FLUID else 0.0


@helper
def find_zones(scene: Scene, slot: int, x: float, y: float, wide: float, high: float) -> int:
    """List in the environment's `found`, in order, the zones that a body may feel in a box. Count them.

    The box is given by its middle, and half its sides.
    """
    environment, body, reach = (
        scene.environment,
        scene.bodies[slot],
        1.001 * reach_of_body(scene.states[slot]),
    )
    bounds, found, moving = environment.sampling.bounds, environment.found, 0
    bounds.left, bounds.right, bounds.bottom, bounds.top = (
        x - wide - reach,
        x + wide + reach,
        y - high - reach,
        y + high + reach,
    )
    bounds.member, bounds.mask = body.member | EVERY_LAYER, body.mask | EVERY_LAYER
    for index in range(environment.sampling.moving_zones):
        entry, found[moving] = environment.grid.entries[index], index
        moving += (entry.member & bounds.mask != 0) & (entry.mask & bounds.member != 0)
    count = search(environment.grid, bounds, found, moving)
    for i in range(moving + 1, count):
        index, place = found[i], i + 0
        while place > moving and found[place - 1] > index:
            found[place], place = found[place - 1], place - 1
        found[place] = index
    scene.clock.work += count
    return count


@helper
def locate(scene: Scene, carrier: Carrier) -> tuple[bool, int]:
    """Put a place's path in `carried`. Tell whether it is there, and its body's slot, or NONE if it is fixed.

    A prediction may have left it out, or frozen it. In a delivery its body may not have started yet.
    """
    sampling, slot = scene.environment.sampling, carrier.body + 0
    if scene.loans.borrows:
        own, loan = scene.lender.slot_loans[carrier.entity], scene.lender.slot_loans[slot]
        is_known = loan.stamp == scene.loans.stamp
        if (own.stamp == scene.loans.stamp and own.copy == NONE) or (is_known and loan.copy == NONE):
            return False, NONE
        if not is_known or scene.states[loan.copy].mode == STATIC:
            real, path = scene.lender.states[slot], sampling.carried
            sampling.carried = scene.blank.path
            path.t0, path.span = scene.loans.borrowed_at if carrier.moves else real.path.t0, math.inf
            path.x, path.y, path.angle = pose_at(real.path, path.t0)
            return scene.loans.freezes or real.mode <= KINEMATIC, NONE
        slot = loan.copy
    if not carrier.moves:
        sampling.carried = scene.blank.path
        sampling.carried.t0, sampling.carried.span = scene.states[slot].path.t0, math.inf
        return True, NONE
    catch_up(scene, slot)
    sampling.carried = scene.states[slot].path
    return scene.states[slot].mode != STATIC, slot
