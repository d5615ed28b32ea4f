"""Checks what a prediction is asked for, and chooses how to make it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from carom.components import Velocity
from carom.components.rules import NON_NEGATIVE, POSITIVE, PairLike, check_point
from carom.engine.ecs.body import PLACES, SLOT_MASK
from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.ignored import Ignored, ignored_slots
from carom.engine.ecs.kits import kit_of
from carom.engine.ecs.state import State
from carom.engine.prediction.result import Prediction
from carom.engine.prediction.scratch import Request, by_frames, on_timeline
from carom.engine.stepping.pipeline import Pipeline, System, pipeline_of
from carom.engine.stepping.system import TimelineSystem, is_compiled

if TYPE_CHECKING:
    from carom.engine.world import World

Others = Literal["frozen", "absent", "moving"]

# Each frame of a prediction keeps a path, so their number is bounded.
MAX_FRAMES = 1_000_000


def predict(
    pipeline: Pipeline,
    body: Entity | Sequence[object],
    seconds: float,
    velocity: PairLike | None,
    others: Others,
    ignore: Ignored | Iterable[Ignored],
    dt: float,
    world_around: Callable[[State, System], World],
) -> Prediction:
    """See `World.predict`."""
    if pipeline.is_prediction:
        raise RuntimeError(
            f"{type(pipeline.system).__name__}.step calls predict or aim, or a predicted system does. They "
            "run it again without end: call them in an added system that is not predicted"
        )
    state = pipeline.state
    state.store.mark_seen()
    system = pipeline.ready_system()
    seconds, dt = NON_NEGATIVE.check("seconds", seconds), POSITIVE.check("dt", dt)
    if seconds > MAX_FRAMES * dt:
        raise ValueError(f"a prediction covers at most {MAX_FRAMES} frames, not {seconds} seconds at dt={dt}")
    if state.time + seconds + dt == state.time + seconds:
        raise ValueError(f"dt={dt} is too small to move a clock that stands at {state.time}")
    if not isinstance(others, str) or others not in get_args(Others):
        raise ValueError(f"others must be 'frozen', 'absent' or 'moving', not {others!r}")
    if isinstance(body, Entity):
        entity_id, kit = id_in(state, body), {}
        if Velocity not in body and velocity is not None:
            raise ValueError(f"entity {entity_id} is static or a part, so it cannot be given a velocity")
    elif isinstance(body, Sequence):
        entity_id, kit = None, kit_of(body)
    else:
        raise TypeError(f"the body to predict must be an entity or a list of components, not {body!r}")
    if velocity is not None:
        kit[Velocity] = dict(zip("xy", check_point("velocity", velocity), strict=True))
    ignored = ignored_slots(state, ignore)
    if isinstance(body, Entity) and len(ignored) and state.store.compounds.body_of:
        ignored = np.setdiff1d(ignored, state.store.compounds.members_of(body.body.id & SLOT_MASK)).astype(
            np.int32
        )
    request = Request(entity_id, kit, seconds, get_args(Others).index(others), ignored, dt)
    # A scratch simulation knows only the places of the real one.
    adds_place = others == "moving" and not kit.keys().isdisjoint(PLACES)
    if isinstance(system, TimelineSystem) and is_compiled(system) and not (pipeline.predicted or adds_place):
        return on_timeline(state, system, request)

    def scratch_world(twin: State) -> World:
        world = world_around(twin, system)
        pipeline_of(world).predict_for(pipeline)
        return world

    with state.store.read_only():
        return by_frames(state, scratch_world, request)
