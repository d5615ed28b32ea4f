"""The invariants that tie the scene's pairs to the solver's contacts."""

import numpy as np

from carom.engine.core.lanes import WIDTH
from carom.engine.core.records import NONE
from carom.engine.ecs.state import state_of
from carom.engine.scene.body_tables import COUPLED, STATIC, STEPPED
from carom.engine.scene.residents import RESTARTED, UNWRITTEN
from carom.engine.solver.contacts import FIRST_FIXED_COLOUR, SHELVES_PER_COLOUR


def _unordered(ends):
    return frozenset([tuple(ends[:2]), tuple(ends[2:])])


def check_tables(world):
    sim = getattr(state_of(world).workspace, "sim", None)
    if sim is None:  # Pymunk keeps its own.
        return
    pairs, states, solver = sim.pairs, sim.states, sim.solver
    live = 1 + np.flatnonzero(pairs["a"][1 : sim.counts["pairs_made"].item() + 1] != NONE)
    assert len(live) == sim.counts["pairs"].item()

    # A pair of a solver's body is either a contact or nearby, and no other pair is either.
    solved = (states["mode"] == STEPPED) & ~states["soft"].astype(bool)
    places, nearby = solver.places[live], pairs["nearby"][live]
    assert ((places != 0) ^ (nearby != 0))[solved[pairs["a"][live]] | solved[pairs["b"][live]]].all()
    assert sorted(nearby[nearby != 0]) == list(range(1, sim.counts["nearby"].item() + 1))
    assert (sim.nearby["pair"][nearby[nearby != 0]] == live[nearby != 0]).all()

    # A pair has an edge in the list of each of its bodies, and the lists are linked both ways.
    links, ends = 2 * live[:, None] + [0, 1], np.column_stack([pairs["a"][live], pairs["b"][live]])
    edges = sim.edges[links]
    assert (edges["other"] == ends[:, ::-1]).all()
    leading = np.where(edges["previous"], sim.edges["next"][edges["previous"]], states["first_link"][ends])
    assert (leading == links).all()

    owners, (blocks, lanes) = live[places != 0], np.divmod(places[places != 0], WIDTH)
    assert len(owners) == solver.tally["contacts"].item() == solver.shelves["count"].sum()
    assert (solver.blocks["owner"][blocks, lanes] == owners).all() and pairs["held"][owners].all()
    a, b, others = solver.blocks["a"][blocks, lanes], solver.blocks["b"][blocks, lanes], pairs["b"][owners]
    assert (a == pairs["a"][owners] + 1).all() and solved[a - 1].all()
    assert (b == np.where(states["mode"][others] == STATIC, 0, others + 1)).all()

    # No dynamic body has two contacts of one colour, and its bits are those of its contacts.
    colours, rest = np.divmod(solver.links["shelf"][blocks].astype(np.int64), SHELVES_PER_COLOUR)
    levels = states["level"]
    assert (rest >> 1 == levels[a - 1]).all() and (levels[a - 1] == levels[others])[solved[others]].all()
    movable = colours < FIRST_FIXED_COLOUR
    bodies, colours = np.concatenate([a, b[movable]]), np.concatenate([colours, colours[movable]])
    assert len(set(zip(bodies, colours, strict=True))) == len(bodies)
    bits = np.zeros(len(solver.colours), np.int64)
    np.add.at(bits, bodies, 1 << colours)
    assert (bits == solver.colours).all()

    # Only the solver's bodies are residents, and the runner hands out no state that is behind.
    residents = np.flatnonzero(sim.residence)
    assert solved[residents].all() and not (sim.residence[residents] & (UNWRITTEN | RESTARTED)).any()

    # Two neighbours that have not lapsed are listed once, and are no pair.
    count, renewed = sim.counts["neighbours"].item(), sim.discs["renewed"]
    ends = ["a", "own", "b", "collider"]
    listed = np.column_stack([getattr(sim.neighbours, name)[:count] for name in ends])
    listed = listed[sim.neighbours.renewed[:count] == renewed[listed[:, ::2]].max(axis=1)]
    neighbours = set(map(_unordered, listed.tolist()))
    assert len(neighbours) == len(listed)
    assert neighbours.isdisjoint(map(_unordered, pairs[live][ends].tolist()))

    # A pair that nothing holds may be dropped at any time, so it remembers no force.
    free = pairs[live][~pairs["held"][live]]
    assert not (free["force"].any() or free["friction_force"].any() or free["displaced"].any())
    assert not free["burdened"].any() and not pairs["burdened"][owners].any()

    # An island's step is renewed for all its members.
    paths = states["path"][states["mode"] == COUPLED]
    assert (paths["t0"] + paths["span"] >= world.time * (1 - 1e-12)).all()

    # Runge-Kutta would follow a held pair to a body of the solver, and find no spring there.
    held = pairs[live][pairs["held"][live]]
    soft = states["soft"].astype(bool)
    assert not (solved[held["a"]] & soft[held["b"]] | soft[held["a"]] & solved[held["b"]]).any()
