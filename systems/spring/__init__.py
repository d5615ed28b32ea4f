"""Spring-damper contacts, integrated by an adaptive Runge-Kutta method."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import cast

from carom.components.rules import POSITIVE, Number
from carom.engine.core.elementary import cbrt
from carom.engine.core.records import grown as grown
from carom.engine.core.records import table
from carom.engine.ecs.state import State
from carom.engine.stepping.copies import OwnRows, PackedRunner
from carom.engine.stepping.runner import Runner
from carom.engine.stepping.system import TimelineSystem
from carom.systems.settings import check_settings
from carom.systems.spring import policy as policy
from carom.systems.spring.tables import Settings, SpringSimulation

_TOLERANCE = Number(float, 1e-12, 0.1, "a number from 1e-12 to 0.1")


@dataclass(frozen=True, kw_only=True)
class SpringContactSystem(TimelineSystem):
    """Bodies sink into each other, and a spring with a damper pushes them apart.

    A pair without a `ContactSpring` gets one that gives its restitution within `contact_time`
    seconds. Each group of touching bodies takes its own Runge-Kutta 2(3) steps, with a relative
    error of `rtol` a step, and none longer than `max_step` seconds. `World.contacts` reads
    depth and force.

    Heaps, stacks, joints and characters are stepped by the solver instead. A `ContactSpring` acts there
    too, with the same depth and force at rest, and any other contact is rigid.
    """

    contact_time: float = 0.002
    rtol: float = 1e-6
    max_step: float | None = None

    def __post_init__(self) -> None:
        check_settings(
            self, contact_time=POSITIVE, rtol=_TOLERANCE, max_step=replace(POSITIVE, optional=True)
        )

    def _new_runner(self, state: State) -> Runner:
        return SpringRunner(state, self)


class SpringRunner(Runner):
    def __init__(self, state: State, system: SpringContactSystem) -> None:
        settings = table(Settings, 1)
        settings["contact_time"], settings["rtol"] = system.contact_time, system.rtol
        settings["fineness"], settings["max_step"] = cbrt(system.rtol), system.max_step or math.inf
        super().__init__(state, system, SpringSimulation, settings=settings)

    def own_rows(self) -> OwnRows:
        sim = cast(SpringSimulation, self.sim)
        return {"paces": sim.paces}, {"springs": sim.springs}

    def check_kept(self, packed: PackedRunner, speed: float) -> str | None:
        paces = packed.own[0]["paces"][packed.kept.bodies["state"]["paced"]]
        if not ((paces["step"] > 0) & (paces["strain"] >= 0)).all():
            return "paces"
        springs = packed.own[1]["springs"][packed.kept.are_sprung()]
        sound = (springs["since"] >= 0) & (springs["since"] <= self.state.time)
        for name in ("stiffness", "wall", "hardening"):
            sound &= springs[name] > 0
        for name in ("damping", "offset"):
            sound &= springs[name] >= 0
        return None if sound.all() else "springs"
