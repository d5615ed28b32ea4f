"""Books the normal impulses that each entity takes in a step.

An impact is booked at once. A lasting force stays with its pair, or its contact in the soft step, until it
changes or someone asks, so a sleeping heap costs nothing. A tick that spans two steps is shared by time.
"""

from carom.engine.core.elementary import two_sum
from carom.engine.core.kernel import helper, inlined, kernel
from carom.engine.core.records import NONE, Table
from carom.engine.ecs.impulses import Taken
from carom.engine.scene.identity import entities_of, ids_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tables import Scene
from carom.engine.solver.colouring import contact_at, list_blocks


@inlined
def follow_step(scene: Scene) -> None:
    """Start the accounts afresh if the world has begun another step."""
    clock, solver = scene.clock, scene.solver
    if clock.step != scene.world.steps:
        clock.step, clock.step_start, scene.counts.credited = scene.world.steps, scene.world.time, 0
        if solver.tally.contacts:
            list_blocks(solver)
            spent = _share_of_tick(scene)
            for i in range(solver.tally.blocks):
                block = solver.blocks[solver.order[i]]
                block.earlier_impulse = -spent * block.tick_impulse


@helper
def _share_of_tick(scene: Scene) -> float:
    clock = scene.clock
    return (
        (scene.world.time - clock.laid_at) / clock.laid_span if scene.world.time < _tick_end(scene) else 1.0
    )


@inlined
def _tick_end(scene: Scene) -> float:
    """That of the last tick that has been solved."""
    return scene.clock.laid_at + scene.clock.laid_span


@helper
def book(scene: Scene, pair: Pair, impulse: float) -> None:
    _credit(scene, pair.a, scene.states[pair.a].id, impulse)
    _credit(scene, pair.b, scene.states[pair.b].id, impulse)
    (ours, theirs), (our_id, their_id) = entities_of(scene, pair), ids_of(scene, pair)
    if ours != pair.a:
        _credit(scene, ours, our_id, impulse)
    if theirs != pair.b:
        _credit(scene, theirs, their_id, impulse)


@inlined
def _credit(scene: Scene, slot: int, entity_id: int, impulse: float) -> None:
    account = scene.accounts[slot]
    if account.step != scene.clock.step:
        scene.credited[scene.counts.credited] = slot
        account.step, account.id, scene.counts.credited = scene.clock.step, 0, scene.counts.credited + 1
    if account.id != entity_id:
        account.id, account.total, account.error = entity_id, 0.0, 0.0
    account.total, error = two_sum(account.total, impulse)
    account.error += error


@helper
def set_load(scene: Scene, pair: Pair, force: float, until: float) -> None:
    """Book a pair's force so far, and go on with another. A tick gives at once all of it `until` its end."""
    since = max(scene.world.time, pair.load_until)
    if pair.load != 0.0:
        book(scene, pair, _unbooked(scene, pair, since))
    pair.load, pair.load_since, pair.load_until = force, since, until


@inlined
def _unbooked(scene: Scene, pair: Pair, until: float) -> float:
    return pair.load * max(until - max(pair.load_since, scene.clock.step_start), 0.0)


@helper
def close_contact(scene: Scene, pair: Pair) -> None:
    """For a pair that leaves the soft step: book what that gave it, and carry on with its last force."""
    contact, tally = contact_at(scene.solver, scene.solver.places[pair.index]), scene.solver.tally
    impulse: float = contact.earlier_impulse + contact.tick_impulse
    if impulse != 0.0:
        book(scene, pair, impulse)
    pair.load, pair.load_since = contact.tick_impulse / (tally.substeps * tally.substep), _tick_end(scene)


@kernel
def count_impulses(scene: Scene, slot: int, body: int) -> int:
    """Enough rows for `list_impulses`."""
    return (
        2 * scene.counts.credited + 4 * scene.counts.pairs
        if slot == NONE
        else 2 + 4 * count_pairs(scene, body)
    )


@kernel
def count_pairs(scene: Scene, slot: int) -> int:
    count, link = 0, scene.states[slot].first_link
    while link:
        count, link = count + 1, scene.edges[link].next
    return count


@kernel
def list_impulses(scene: Scene, slot: int, body: int, rows: Table[Taken]) -> int:
    """Fill in and count this step's impulses: at least those of an entity and its body, or for NONE all."""
    count = 0
    for i in range(scene.counts.credited if slot == NONE else 1):
        account = scene.accounts[scene.credited[i] if slot == NONE else slot]
        if account.step == scene.clock.step:
            count = _list(rows, _list(rows, count, account.id, account.total), account.id, account.error)
    if slot == NONE:
        for index in range(1, scene.counts.pairs_made + 1):
            count = _list_pair(scene, scene.pairs[index], rows, count)
    link = 0 if slot == NONE else scene.states[body].first_link
    while link:
        count, link = _list_pair(scene, scene.pairs[link >> 1], rows, count), scene.edges[link].next
    return count


@helper
def _list_pair(scene: Scene, pair: Pair, rows: Table[Taken], count: int) -> int:
    if not pair.held:
        return count
    impulse, place = _unbooked(scene, pair, scene.world.time), scene.solver.places[pair.index]
    if place:
        contact = contact_at(scene.solver, place)
        impulse = contact.earlier_impulse + _share_of_tick(scene) * contact.tick_impulse
    (ours, theirs), a, b = ids_of(scene, pair), scene.states[pair.a].id, scene.states[pair.b].id
    count = _list(rows, _list(rows, count, a, impulse), b, impulse)
    return _list(rows, _list(rows, count, ours, impulse * (ours != a)), theirs, impulse * (theirs != b))


@inlined
def _list(rows: Table[Taken], count: int, entity_id: int, impulse: float) -> int:
    rows[count].id, rows[count].impulse = entity_id, impulse
    return count + (impulse != 0.0)
