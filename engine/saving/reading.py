"""Builds a world's state from a file, checking all that a kernel will rely on."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.components.rules import FLAG, POSITIVE, WHOLE, Number, check_point
from carom.engine.core.records import table
from carom.engine.ecs.body import BITS, HAS_JOINT, check_combination
from carom.engine.ecs.derived import derive_all
from carom.engine.ecs.impulses import Impulses, Taken
from carom.engine.ecs.limits import MAX_TIME
from carom.engine.ecs.lineage import UNKNOWN, Lineage, new_mark
from carom.engine.ecs.log import HIT, MAYBE_SEPARATION, BreakRow, EventRow
from carom.engine.ecs.pages import Contents, Scenery
from carom.engine.ecs.state import SETTINGS, Image, Remains, State
from carom.engine.saving import layout
from carom.engine.saving.archive import HEADER, Archive, File, check_file
from carom.engine.saving.entities import Entities
from carom.engine.saving.migrations import migrate
from carom.engine.saving.work_reading import SavedWork
from carom.engine.saving.work_writing import work_header
from carom.engine.saving.writing import check_names
from carom.engine.stepping.system import TimelineSystem

_TIME = Number(float, 0.0, MAX_TIME, f"from 0 to {MAX_TIME:g}")


def load(file: File, system: object, components: Iterable[type[Any]], trusted: bool) -> State:
    """See `World.load`."""
    check_file(file, "read")
    trusted = FLAG.check("trusted", trusted)
    if not isinstance(components, type | Iterable):
        raise TypeError(f"components takes a list of component classes, not {components!r}")
    listed = [components] if isinstance(components, type) else components
    kinds = check_names([kind for kind in listed if not (isinstance(kind, type) and kind in BITS)])
    state = State()
    try:
        _fill(state, Archive(file), kinds, engine_of(system) if trusted else None)
    except (ValueError, TypeError, RecursionError) as error:
        name = os.fspath(file) if isinstance(file, str | os.PathLike) else getattr(file, "name", "the file")
        raise ValueError(f"cannot load {name}: {error}") from None
    return state


def engine_of(system: object) -> TimelineSystem | None:
    """The system whose working state this one is known to use: itself, or the one under an `Integrator`."""
    engine = getattr(system, "_carom_engine", system)
    return engine if isinstance(engine, TimelineSystem) else None


def _fill(
    state: State, archive: Archive, kinds: Mapping[str, type[Any]], engine: TimelineSystem | None
) -> None:
    header = archive.json(HEADER)
    if not isinstance(header, dict):
        raise ValueError(f"{HEADER} does not hold an object")
    if (version := WHOLE.check("format", header.get("format"))) > layout.FORMAT:
        raise ValueError(
            f"it has format {version}, and this Carom reads up to {layout.FORMAT}: upgrade to a newer one"
        )
    if version < 1:
        raise ValueError(f"there is no format {version}")
    migrate(archive, header, version)
    settings = _settings_in(header)
    entities = Entities(archive, state, header.get("spawned"))
    entities.read_components(header.get("components"), kinds)
    bodies = entities.bodies
    for has in np.unique(bodies["has"]).tolist():
        check_combination(has)
    entities.read_parts()
    entities.read_footing()
    holds = entities.read_holds(np.flatnonzero(bodies["has"] & HAS_JOINT))
    events, overlaps = _events_in(entities, "events"), _events_in(entities, "overlaps")
    breaks, saved_work = tuple(_breaks_in(entities)), None
    if engine is not None and header.get("work") == work_header(engine):
        saved_work = SavedWork(archive.array, entities.check_ids)
    history = entities.capacity, entities.serial, Lineage(marks=(UNKNOWN,), origin=new_mark()), ()
    contents = Contents(Scenery(), entities.rows(holds), None, *history)
    work = Remains() if saved_work else Remains(overlaps)
    state.fill(
        Image(
            contents, tuple(map(settings.get, SETTINGS)), events, breaks, _impulses_in(entities), work, None
        )
    )
    derive_all(state.store)
    if engine and saved_work:
        saved_work.put_into(state, engine)


def _settings_in(header: Mapping[str, Any]) -> dict[str, Any]:
    settings = {
        name: rule.check(name, header.get(name))
        for name, rule in (("time", _TIME), ("max_speed", POSITIVE), ("allow_sleep", FLAG))
    }
    for name in ("gravity", "wind"):
        settings[f"{name}_x"], settings[f"{name}_y"] = check_point(name, header.get(name))
    return settings


def _events_in(entities: Entities, folder: str) -> NDArray[Any]:
    columns = entities.columns(folder, layout.EVENTS)
    events: NDArray[Any] = table(EventRow, len(columns["time"]))
    for name, column in columns.items():
        events[name] = column
    for side in "ab":
        entities.check_ids(f"{folder}/{side}", events[side])
    if ((events["kind"] < HIT) | (events["kind"] > MAYBE_SEPARATION)).any():
        raise ValueError(f"{folder}/kind must be from {HIT} to {MAYBE_SEPARATION}")
    return events


def _breaks_in(entities: Entities) -> list[BreakRow]:
    columns = entities.columns("breaks", layout.BREAKS)
    entities.check_ids("breaks", np.hstack([columns["joint"], columns["a"], columns["b"][columns["b"] != 0]]))
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [BreakRow(time, joint, a, b, (x, y), *load) for time, joint, a, b, x, y, *load in rows]


def _impulses_in(entities: Entities) -> Impulses:
    columns = entities.columns("impulses", layout.IMPULSES)
    rows = table(Taken, len(columns["id"]))
    rows["id"], rows["impulse"] = columns.values()
    return Impulses((rows,))
