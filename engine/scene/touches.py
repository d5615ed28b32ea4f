"""Tells the world when two entities touch, strike and part. Its pairs are measured, and the log has room.

Touches and separations alternate, whichever colliders of the two are in contact.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.ecs.log import BOUNCE, HIT, SEPARATION, TOUCH
from carom.engine.scene.contact import reduced_mass
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import catch_up_tick, tick_length
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.report import other_parts, report
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import BLOW_TICKS, LEAST_BLOW


@helper
def begin_touch(scene: Scene, pair: Pair) -> None:
    if not (pair.reported or other_parts(scene, pair)[0]):
        report(scene, pair, TOUCH, 0.0, 0.0)
    pair.reported = True
    if pair.nearby:  # Each tick must look whether they have parted.
        scene.nearby[pair.nearby].distance = -math.inf


@helper
def end_touch(scene: Scene, pair: Pair) -> None:
    """The two entities part when their last colliders do."""
    end_blow(scene, pair)
    if pair.reported and not other_parts(scene, pair)[0]:
        report(scene, pair, SEPARATION, 0.0, 0.0)
    pair.reported = False


@helper
def separate(scene: Scene, pair: Pair) -> None:
    pair.touching = False
    end_touch(scene, pair)


@inlined
def report_hit(scene: Scene, pair: Pair, speed: float, impulse: float, parts: bool) -> None:
    if parts and not (pair.reported or pair.blow or other_parts(scene, pair)[0]):
        report(scene, pair, BOUNCE, speed, impulse)
        return
    begin_touch(scene, pair)
    report(scene, pair, HIT, speed, impulse)
    if parts:
        end_touch(scene, pair)


@helper
def least_blow(scene: Scene, pair: Pair) -> float:
    """The speed below which two that touch only jostle."""
    a, b, h = scene.states[pair.a], scene.states[pair.b], tick_length(scene)
    pull = max(length(a.forces.ax, a.forces.ay), length(b.forces.ax, b.forces.ay))
    return BLOW_TICKS * pull * h + LEAST_BLOW * smaller_size(a, b) / h


@helper
def add_blow(scene: Scene, pair: Pair, speed: float, impulse: float, base: float, along: float) -> None:
    """Begin a pair's blow, or add to the one that is under way."""
    if not pair.blow:
        catch_up_tick(scene)
        pair.blow = scene.counts.blows = scene.counts.blows + 1
        blow = scene.blows[pair.blow]
        blow.pair, blow.speed, blow.impulse, blow.base = pair.index, 0.0, 0.0, base
    blow = scene.blows[pair.blow]
    blow.speed, blow.along = max(blow.speed, speed), along if speed > blow.speed else blow.along
    blow.impulse += impulse


@helper
def end_blow(scene: Scene, pair: Pair) -> None:
    if not pair.blow:
        return
    blow, mass = scene.blows[pair.blow], reduced_mass(scene.states[pair.a], scene.states[pair.b])
    # At the end of a plank, a quarter of its mass takes the blow.
    if 4.0 * blow.impulse > mass * least_blow(scene, pair):
        middle, pair.middle = pair.middle, blow.along
        begin_touch(scene, pair)
        report(scene, pair, HIT, blow.speed, blow.impulse)
        pair.middle = middle
    drop_blow(scene, pair)


@helper
def drop_blow(scene: Scene, pair: Pair) -> None:
    if pair.blow:
        last = scene.blows[scene.counts.blows]
        scene.blows[pair.blow] = last
        scene.pairs[last.pair].blow = pair.blow
        pair.blow, scene.counts.blows = 0, scene.counts.blows - 1
