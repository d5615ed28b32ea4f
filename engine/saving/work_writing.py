"""The working state as a file has it: plain numbers, under entity ids. It is private to one build."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.extension import build_identity
from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_FORM, HAS_PLACE, HAS_VELOCITY, SLOT_MASK
from carom.engine.ecs.store import Store
from carom.engine.geometry.convex import Collider
from carom.engine.saving.flat import CONTACT, Flat, contacts_in, whole
from carom.engine.scene.body_tables import STATIC
from carom.engine.scene.joint_tables import Joint
from carom.engine.stepping.copies import PackedRunner
from carom.engine.stepping.packing import KeptBody, KeptClock, KeptPair

_LINKS = ["slot", "next", "previous", "stamp", "origin"]
_OF_THE_TABLES = [
    "first_link",
    "first_joint",
    "first_collider",
    "joint",
    "place",
    "solver_index",
    "next_woken",
    "version",
    "landed",
    "pending",
    "listed",
    "unplanned",
    "has_bounds",
    "casts",
    "has_disc",
    "reach",
    "lost_support",
    "bounds_angle",
    "bounds_turn",
    "caps",
]

FLATS = {
    "clock": Flat(KeptClock.dtype),
    "bodies": Flat(KeptBody.dtype, but=[*_LINKS, *_OF_THE_TABLES]),
    "colliders": Flat(Collider.dtype, but=[*_LINKS, "moves", "entity", "last_angle", "last_cos", "last_sin"]),
    "pairs": Flat(
        KeptPair.dtype,
        but=[*_LINKS, "index", "a", "b", "own", "collider", "nearby", "blow.pair", "pair.distance"],
    ),
    "contacts": Flat(CONTACT, but=["a", "b", "owner"]),
    "joints": Flat(
        Joint.dtype,
        only=[
            "id",
            "kind",
            "loads",
            "force_x",
            "force_y",
            "torque",
            "x",
            "y",
            "low",
            "high",
            "pace",
            "written",
        ],
    ),
}
"""What is kept of each table. No index is: where a row names an entity, a column of ids does instead."""


def work_header(settings: object) -> dict[str, str]:
    return {"build": build_identity(), "system": repr(settings)}


def order_of_pairs(pairs: NDArray[Any]) -> NDArray[np.intp]:
    return np.lexsort([pairs["part"], pairs["own_part"], pairs["pair"]["b"], pairs["pair"]["a"]])


def scenery_of(store: Store) -> NDArray[np.int64]:
    """The slots of the entities without a velocity, in order of id."""
    ids: NDArray[np.int64] = np.sort(store.ids[(store.ids != 0) & (store.has & HAS_VELOCITY == 0)])
    return ids & SLOT_MASK


def known_ids(store: Store, changes: NDArray[Any], bodies: NDArray[Any]) -> NDArray[np.int64]:
    """The entity that the system has in each slot, which a waiting write may replace. NONE reads as 0."""
    ids = np.append(store.ids, 0)
    ids[changes], ids[bodies["slot"]] = 0, bodies["state"]["id"]
    return ids


def keep_their_form(bodies: NDArray[Any], store: Store) -> NDArray[np.bool_]:
    """Which kept bodies move, and have the shapes and the layers that the columns have."""
    states, columns = bodies["state"], store.bodies[bodies["slot"]]
    same = (
        (states["mode"] != STATIC)
        & (states["id"] == columns["id"])
        & (states["outline"] == columns["outline"])
    )
    same &= (states["form"] == columns["has"] & HAS_FORM) & (states["given_radius"] == columns["radius"])
    kept: NDArray[np.bool_] = same & (states["layers"] == columns["member"] << 32 ^ columns["mask"])
    return kept


def work_columns(work: PackedRunner, store: Store) -> dict[str, NDArray[Any]]:
    """The members of a file, by name."""
    kept = work.kept
    ids = known_ids(store, work.changes, kept.bodies)
    stays = ids[:-1] == store.ids
    # What is about to be dropped matters only by what it tells the bodies that it touches or holds.
    by_pair = order_of_pairs(kept.pairs)
    by_pair = by_pair[(stays[kept.pairs["pair"]["a"]] | stays[kept.pairs["pair"]["b"]])[by_pair]]
    pairs, joints = kept.pairs[by_pair], kept.joints[np.argsort(kept.joints["spec"]["id"])]
    pairs["pair"]["blow"] = pairs["pair"]["blow"] != 0
    states, slots = kept.bodies["state"], kept.bodies["slot"]
    named = [pairs["pair"]["a"], pairs["pair"]["b"], *(joints["spec"][end] for end in ("slot", "a", "b"))]
    matters = (stays[slots] & (states["mode"] != STATIC)) | np.isin(slots, np.concatenate(named))
    matters |= states["form"] & HAS_PLACE != 0
    by_body = np.flatnonzero(matters)[np.argsort(states["id"][matters])]
    bodies = kept.bodies[by_body]
    reshaped = bodies["slot"][~keep_their_form(bodies, store)]
    colliders = kept.colliders[np.isin(kept.colliders["slot"], reshaped)]
    colliders = colliders[np.argsort(colliders["slot"], kind="stable")]
    # A loaded entity has had no write to its outline.
    bodies["state"]["outline"] = np.where(
        bodies["state"]["outline"] == store.bodies["outline"][bodies["slot"]], 0, -1
    )

    contacts = contacts_in(kept.contacts)[by_pair[pairs["colour"] != NONE]]
    tables = dict(zip(FLATS, (kept.clock, bodies, colliders, pairs, contacts, joints), strict=True))
    sprung = kept.are_sprung()[by_pair]
    for own, order, in_use in zip(
        work.own, (by_body, by_pair), (bodies["state"]["paced"], sprung), strict=True
    ):
        tables |= {name: np.where(in_use, rows[order], np.zeros(1, rows.dtype)) for name, rows in own.items()}
    columns: dict[str, NDArray[Any]] = {}
    for name, rows in tables.items():
        flat = FLATS.get(name) or whole(rows.dtype)
        columns[f"{name}/floats"], columns[f"{name}/ints"] = (
            flat.floats(rows).T.ravel(),
            flat.ints(rows).T.ravel(),
        )
    columns["colliders/owner"] = ids[colliders["slot"]]
    columns |= {f"pairs/{end}": ids[pairs["pair"][end]] for end in "ab"}
    columns |= {f"joints/{end}": ids[joints["spec"][end]] for end in "ab"}
    written = np.where(
        store.ids[work.changes], store.ids[work.changes], known_ids(store, work.changes, bodies)[work.changes]
    )
    columns["written"] = written[written != 0]
    columns["since"] = store.since[scenery_of(store)]
    return {f"work/{name}": column for name, column in columns.items()}
