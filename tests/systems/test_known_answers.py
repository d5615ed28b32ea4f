"""Scenes whose answers are derived or integrated apart from Carom; each says why in known_answers.json."""

import json
import math
from pathlib import Path

import pytest

import carom
from support import SYSTEMS, energy

CASES = json.loads(Path(__file__).with_name("known_answers.json").read_text())
RUNS = [
    pytest.param(case, name, id=f"{case['name']}-{name}")
    for case in CASES
    for name in SYSTEMS
    if any(name in check["within"] for check in case["checks"])
]


def make(kind, arguments):
    keywords = arguments[-1] if arguments and isinstance(arguments[-1], dict) else {}
    return getattr(carom, kind)(*arguments[: len(arguments) - bool(keywords)], **keywords)


@pytest.mark.parametrize(("case", "name"), RUNS)
def test_known_answer(case, name):
    system = SYSTEMS[name](**case.get("options", {}).get(name, {}))
    world = carom.World(system, gravity=case["gravity"], wind=case.get("wind", (0, 0)))
    bodies = {key: world.spawn(*map(make, parts, parts.values())) for key, parts in case["bodies"].items()}
    first = next(iter(bodies.values()))
    steps, heights = [], []
    for count, dt in case["frames"]:
        for _ in range(count):
            steps.append(world.step(dt))
            heights.append((world.time, first[carom.Position].y if carom.Position in first else 0))

    def times(kind):
        return [event.time for events in steps for event in getattr(events, kind)]

    def read(check):
        what, of = check["read"], check["of"]
        if what in ("position", "velocity"):
            return list(bodies[of][getattr(carom, what.title())])
        if what == "highest":
            assert bodies[of] == first
            return max(y for time, y in heights if time >= check["after"])
        if what.endswith("_time"):
            return times({"hit": "hits", "entry": "entries", "exit": "exits"}[what[:-5]])[of]
        if what == "spin":
            return bodies[of][carom.Spin].rate
        return {"hit_count": len(times("hits")), "energy": energy(world, world.query(carom.Velocity))}[what]

    for check in case["checks"]:
        if name in check["within"]:
            got, right = read(check), check["value"]
            error = math.dist(got, right) if isinstance(right, list) else abs(got - right)
            assert error <= check["within"][name], f"{check['read']} is {got}, not {right}: {case['why']}"
