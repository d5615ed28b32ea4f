"""Sorts bodies and pairs by entity ids, so that slots and the history of the tables have no say."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Index, Record, Table
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import part_number
from carom.engine.scene.tables import Scene


class Key(Record):
    time: float
    first_id: int
    second_id: int
    part: int
    item: int


@helper
def key_pair(scene: Scene, key: Key, pair: Pair, time: float) -> None:
    key.time, key.first_id, key.second_id = time, scene.states[pair.a].id, scene.states[pair.b].id
    key.part, key.item = part_number(scene, pair), pair.index


@helper
def key_body(scene: Scene, key: Key, slot: int) -> None:
    key.time, key.first_id, key.item = 0.0, scene.states[slot].id, slot


@inlined
def _precedes(a: Key, b: Key) -> bool:
    is_level = a.time == b.time
    if not (is_level & (a.first_id == b.first_id)):
        return (a.time < b.time) | (is_level & (a.first_id < b.first_id))
    return a.second_id < b.second_id if a.second_id != b.second_id else a.part < b.part


@helper
def sort_keys(keys: Table[Key], count: int) -> None:
    """Sort rows 1 to `count`, by Shell's method, which needs no memory but row 0."""
    stride = 0
    for i in range(1, count):  # A list of bodies is often in order already.
        if _precedes(keys[i + 1], keys[i]):
            stride = count
            break
    while stride > 1:
        stride = max(stride * 5 // 11, 1)
        for i in range(stride + 1, count + 1):
            if _precedes(keys[i], keys[i - stride]):
                keys[0], place = keys[i], i
                while place > stride and _precedes(keys[0], keys[place - stride]):
                    keys[place] = keys[place - stride]
                    place -= stride
                keys[place] = keys[0]


@helper
def sort_slots(slots: Table[Index], count: int, keys: Table[Key]) -> None:
    """Put a list in the order in which its bodies lie in memory."""
    for i in range(count):
        keys[i + 1].time, keys[i + 1].first_id = 0.0, slots[i]
    sort_keys(keys, count)
    for i in range(count):
        slots[i] = keys[i + 1].first_id
