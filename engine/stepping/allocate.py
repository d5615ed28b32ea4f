"""Makes and grows the tables of a simulation, which kernels cannot do for themselves."""

from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from carom.engine.constraints.open_islands import most_rows
from carom.engine.constraints.tables import Island, Simulation
from carom.engine.core.lanes import WIDTH
from carom.engine.core.records import Index, element_of, fields_of, grown, is_bundle, is_table, table
from carom.engine.ecs.state import State
from carom.engine.geometry.convex import POINT, Collider
from carom.engine.geometry.grid import Grid, empty_grid, grown_grid
from carom.engine.scene.joint_tables import Joint
from carom.engine.scene.pair_tables import Neighbours
from carom.engine.scene.tables import Lender
from carom.engine.scene.tolerances import NEIGHBOURS_PER_BODY, NEIGHBOURS_PER_PAIR
from carom.engine.solver.contacts import (
    COLOURS,
    FIRST_FIXED_COLOUR,
    LEVELS,
    SHELVES_PER_COLOUR,
    ContactSolver,
)
from carom.engine.solver.dual import NEAR
from carom.engine.solver.tolerances import LARGEST_FACTOR, MOST_ENTRIES, MOST_ROWS
from carom.engine.timeline.cell_list import grown_cell_list
from carom.engine.timeline.queue import grown_queue
from carom.engine.timeline.tolerances import EVENTS_PER_IMPACT

S = TypeVar("S", bound=Simulation)

_FIRST_CAPACITY = 64
# With fewer, the direct solve gets all the rows that a tick could ask for at once. With more, it has to ask.
_MANY_PAIRS = 1 << 16


def empty_simulation(state: State, kind: type[S], **own: Any) -> S:
    """A simulation of a class, which has been given the tables that it adds, without any body."""
    tables = _empty_parts(kind) | own
    tables |= {"world": state.globals, "joints": table(Joint, 1), "colliders": table(Collider, 1)}
    tables["colliders"]["count"][POINT] = 1
    return fitted(
        kind(**tables), state, colliders=_FIRST_CAPACITY, pairs=_FIRST_CAPACITY, paths=_FIRST_CAPACITY
    )


def _empty_parts(kind: type) -> dict[str, Any]:
    return {name: _empty(hint) for name, hint in fields_of(kind).items()}


def _empty(hint: Any) -> Any:
    if is_bundle(hint):
        return empty_grid() if hint is Grid else hint(**_empty_parts(hint))
    return _no_rows(hint) if is_table(hint) else table(hint, 1)


@cache
def _no_rows(hint: Any) -> Any:
    return table(element_of(hint), 0)


def fitted(
    old: S,
    state: State,
    *,
    colliders: int = 0,
    pairs: int = 0,
    joints: int = 0,
    paths: int = 0,
    rows: int = 0,
) -> S:
    """The simulation on the world's present tables, with its own grown to at least these sizes."""
    slots, colliders, pairs = (
        len(state.store.bodies),
        max(colliders, len(old.colliders)),
        max(pairs, len(old.pairs)),
    )
    joints = max(joints, len(old.joints))
    neighbours = min(NEIGHBOURS_PER_PAIR * pairs, NEIGHBOURS_PER_BODY * max(slots, colliders)) + WIDTH
    return replace(
        old,
        bodies=state.store.bodies,
        log=state.log,
        watches=state.watches,
        states=grown(old.states, slots),
        compounds=grown(old.compounds, slots),
        discs=grown(old.discs, slots),
        residents=grown(old.residents, slots, used=0),
        residence=grown(old.residence, slots, used=0),
        on_parabola=grown(old.on_parabola, slots),
        joints=grown(old.joints, joints),
        breaks=grown(old.breaks, joints),
        ball_grid=grown_grid(old.ball_grid, slots),
        cells=grown_cell_list(old.cells, slots),
        colliders=grown(old.colliders, colliders),
        collider_grid=grown_grid(old.collider_grid, colliders),
        pairs=grown(old.pairs, pairs),
        edges=grown(old.edges, 2 * pairs),
        queue=grown_queue(old.queue, slots),
        moving=grown(old.moving, slots),
        pending=grown(old.pending, slots),
        stepped=grown(old.stepped, slots),
        unplanned=grown(old.unplanned, slots),
        accounts=grown(old.accounts, slots),
        credited=grown(old.credited, slots),
        blows=grown(old.blows, pairs, used=old.counts["blows"].item() + 1),
        blow_speeds=grown(old.blow_speeds, slots, used=0),
        nearby=grown(old.nearby, pairs),
        neighbours=Neighbours(
            **{name: grown(column, neighbours) for name, column in old.neighbours.by_name().items()}
        ),
        solver=_grown_solver(old.solver, slots + 1, pairs),
        hits=grown(old.hits, pairs),
        trace=grown(old.trace, paths),
        # A body's near pairs are listed here too.
        found=table(Index, max(slots + colliders, pairs) + 1),
        adjoining=grown(old.adjoining, colliders + 1, used=0),
        slot_marks=table(int, slots),
        collider_marks=table(int, colliders),
        pair_marks=grown(old.pair_marks, pairs, used=0),
        island=_grown_island(old.island, slots + 1, pairs, joints, rows),
        keys=grown(old.keys, max(slots, pairs) + 1, used=0),
        stale=grown(old.stale, pairs + WIDTH, used=0),
        **old.own_tables(slots, pairs),
    )


def _grown_solver(old: ContactSolver, bodies: int, owners: int) -> ContactSolver:
    # A body has one contact in a colour, and shares those of the first colours with another.
    contacts = min(owners, (COLOURS - FIRST_FIXED_COLOUR // 2) * bodies)
    blocks = min(contacts, contacts // WIDTH + 2 * LEVELS * COLOURS) + 2
    return replace(
        old,
        shelves=grown(old.shelves, SHELVES_PER_COLOUR * COLOURS),
        blocks=grown(old.blocks, blocks, used=old.tally["blocks_made"].item() + 1),
        links=grown(old.links, blocks),
        places=grown(old.places, owners),
        colours=grown(old.colours, bodies),
        owners=grown(old.owners, COLOURS * bodies, used=None if old.tally["contacts"].item() else 0),
        loads=grown(old.loads, bodies),
        order=grown(old.order, blocks),
        batch=replace(
            old.batch,
            bodies=grown(old.batch.bodies, bodies, used=0),
            blocks=grown(old.batch.blocks, blocks, used=0),
        ),
        active=grown(old.active, bodies, used=0),
        **{
            name: grown(getattr(old, name), bodies, used=0)
            for name in (
                "poses",
                "velocities",
                "kicks",
                "inverse_masses",
                "shocks",
                "roots",
                "islands",
            )
        },
    )


def _grown_island(old: Island, members: int, pairs: int, joints: int, wanted: int) -> Island:
    entries = min(members * members // 2, MOST_ENTRIES)
    # So that the few pairs of many free bodies can grow without this large table being made anew.
    rows = most_rows(max(pairs, members // 2), joints, members)
    return replace(
        old,
        members=grown(old.members, members),
        loads=grown(old.loads, members, used=0),
        arcs=grown(old.arcs, rows if joints > 1 else 0, used=0),
        turns=grown(old.turns, members, used=0),
        rows=grown(old.rows, max(2 * rows if pairs < _MANY_PAIRS else rows, wanted), used=0),
        trials=grown(old.trials, min(max(2 * rows, wanted), MOST_ROWS), used=0),
        nodes=grown(old.nodes, members, used=0),
        linkages=grown(old.linkages, members, used=0),
        order=grown(old.order, members, used=0),
        neighbours=grown(old.neighbours, 8 * (entries + members), used=0),
        entries=grown(old.entries, 2 * entries + 1, used=0),
        # The rigid ones are independent, and only a joint's can be soft. One more is tried.
        equations=grown(old.equations, 3 * members + most_rows(0, joints, 0) + 1 + NEAR, used=0),
        factor=grown(old.factor, min(9 * members * members // 2, LARGEST_FACTOR) + NEAR, used=0),
        chosen=grown(old.chosen, members, used=0),
        chosen_places=grown(old.chosen_places, members, used=0),
        laden=grown(old.laden, members, used=0),
        strikes=grown(old.strikes, EVENTS_PER_IMPACT),
    )


def lending(scratch: Simulation, real: Simulation) -> Simulation:
    """The scratch timeline, reading from the real one's present tables."""
    old = scratch.lender
    # `found` is new whenever any other table is.
    if old.found is real.found and scratch.environment is real.environment:
        return scratch
    slots, colliders = grown(old.slot_loans, len(real.states)), grown(old.collider_loans, len(real.colliders))
    lender = Lender(
        real.bodies,
        real.states,
        real.ball_grid,
        real.colliders,
        real.collider_grid,
        real.found,
        slots,
        colliders,
    )
    return replace(scratch, lender=lender, environment=real.environment)
