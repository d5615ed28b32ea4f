"""The row that drives a character."""

from carom.engine.character.footing import forward_for, normal_towards, stands_here, up_for
from carom.engine.character.moves import dash_share
from carom.engine.character.senses import is_in_the_way
from carom.engine.character.tolerances import STEP_EDGE
from carom.engine.character.walking import walk_acceleration
from carom.engine.constraints.assembly import add_row, bound_row, is_member
from carom.engine.constraints.tables import WALK, Simulation
from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import motion_now, where_they_touch
from carom.engine.scene.identity import entities_of
from carom.engine.scene.pairs import follow_link
from carom.engine.solver.rows import BOUNDED


@helper
def add_walk_row(sim: Simulation, slot: int) -> None:
    """Add the row that drives a character, against its ground or in the air. Its pairs are measured."""
    body, state, compound, island = sim.bodies[slot], sim.states[slot], sim.compounds[slot], sim.island
    (x, y), (up_x, up_y) = forward_for(sim, slot), up_for(sim, slot)
    island.task.walks = True
    ground, arm, belt, slides, link = NONE, 0.0, 0.0, False, state.first_link
    lacking = body.walk - x * (state.path.vx - compound.vx) - y * (state.path.vy - compound.vy)
    while link:
        index, other, link = follow_link(sim, link)
        pair = sim.pairs[index]
        nx, ny = normal_towards(pair, slot)
        # Ground whose contact is hidden at a seam is not in the island.
        if stands_here(pair, slot) and (sim.states[other].mode <= KINEMATIC or is_member(sim, other)):
            at_x, at_y = where_they_touch(sim, pair, 0.0)
            centre_x, centre_y, _, _ = motion_now(sim.states[other], sim.world.time)
            # On turning ground its foot follows the chord of the arc, or it would creep outwards.
            rx, ry, half = at_x - centre_x, at_y - centre_y, 0.5 * island.task.h * sim.states[other].path.spin
            ground, arm = other, rx * y - ry * x - half * (rx * x + ry * y)
            ours, theirs = entities_of(sim, pair)
            belt = sim.bodies[theirs if pair.a == slot else ours].surface_speed * (ny * x - nx * y)
        elif pair.held and not compound.ground and nx * up_x + ny * up_y > STEP_EDGE:
            # Pressing against a steep slope would carry it up, and braking would hold it there.
            shoves = sim.states[other].mode > KINEMATIC and is_in_the_way(sim, pair, slot)
            slides = slides or (lacking * (nx * x + ny * y) <= 0.0 and not shoves)
    walk, share = body.walk + belt, 1.0 - dash_share(sim, slot, island.task.h)
    if ground == NONE:
        share *= 1.0 if body.footing.climbs else 0.0 if slides else body.air_control
        walk += x * compound.vx + y * compound.vy  # It keeps the speed of the platform that it left.
    holding = 0.0 if ground == NONE else abs(x * state.forces.ax + y * state.forces.ay)
    most = share * (walk_acceleration(sim, slot) + holding) if share > 0.0 else 0.0
    drive = sim.island.rows[island.extent.count]
    add_row(sim, slot, ground, x, y, 0.0, arm)
    bound_row(
        drive, BOUNDED, slot, WALK, compound.drive * island.task.h, most * island.task.h / state.inverse_mass
    )
    drive.target += walk
