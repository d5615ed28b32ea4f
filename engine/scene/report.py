"""Writes events to the world's log, and notes when a handler waits for one."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.ecs.log import BOUNCE, ENTRY, EXIT, HIT, MAYBE_EXIT, MAYBE_SEPARATION, SEPARATION, TOUCH
from carom.engine.ecs.state import Globals
from carom.engine.scene.contact import where_they_touch
from carom.engine.scene.identity import are_of_same_entities, entities_of, ids_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.residents import catch_up
from carom.engine.scene.tables import Scene

EVENTS_PER_PAIR = 4
"""The most that one pair logs at once: a touch, a blow, a hit and a separation."""


@helper
def has_room_for_events(scene: Scene, pairs: int) -> bool:
    scene.counts.events_wanted = EVENTS_PER_PAIR * pairs
    return scene.world.logged + scene.counts.events_wanted <= len(scene.log)


@helper
def report(scene: Scene, pair: Pair, kind: int, speed: float, impulse: float) -> None:
    """Log an event of a measured pair. The caller has seen to the room."""
    world = scene.world
    event = scene.log[world.logged]
    world.logged += 1
    world.doubts += (kind == MAYBE_EXIT) | (kind == MAYBE_SEPARATION)
    event.time, event.kind, (event.a, event.b) = world.time, kind, ids_of(scene, pair)
    event.nx, event.ny = 0.0 - pair.nx, 0.0 - pair.ny
    catch_up(scene, pair.a)
    event.x, event.y = where_they_touch(scene, pair, 0.0)
    event.speed, event.impulse = speed, impulse
    watchers = _watchers_of(world, kind)
    if watchers:
        ours, theirs = entities_of(scene, pair)
        a, b, p, q = scene.watches[pair.a], scene.watches[pair.b], scene.watches[ours], scene.watches[theirs]
        forward = (a.first | p.first) & (b.second | q.second | world.open_watchers)
        if watchers & (forward | (a.second | p.second | world.open_watchers) & (b.first | q.first)):
            scene.clock.watched = True


@inlined
def _watchers_of(world: Globals, kind: int) -> int:
    if kind == BOUNCE:
        return world.touch_watchers | world.hit_watchers | world.separation_watchers
    solid = world.touch_watchers * (kind == TOUCH) | world.hit_watchers * (kind == HIT)
    ending = world.separation_watchers * (kind == SEPARATION) | world.exit_watchers * (kind == EXIT)
    return solid | ending | world.entry_watchers * (kind == ENTRY)


@helper
def other_parts(scene: Scene, pair: Pair) -> tuple[bool, bool]:
    """Whether a pair's entities are known to touch by other colliders, and whether they overlap by any."""
    reported = inside = False
    colliders, states = scene.colliders, scene.states
    has_parts = colliders[states[pair.a].first_collider].next or colliders[states[pair.b].first_collider].next
    link = states[pair.a].first_link if has_parts else 0
    while link:
        index, other, link = follow_link(scene, link)
        near = scene.pairs[index]
        if other == pair.b and index != pair.index and are_of_same_entities(scene, near, pair):
            reported, inside = reported or near.reported, inside or near.inside
    return reported, inside
