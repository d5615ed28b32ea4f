"""A body's predicted path."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from carom.components.rules import Number, as_array
from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.events import Encounter, EventList, Events, Hit
from carom.engine.ecs.state import State
from carom.engine.prediction.lend import positions_along

_POINTS = Number(int, 2, 10**8, "a whole number from 2 to 100 million")


class Flight(NamedTuple):
    """What a prediction has found of one body."""

    body_id: int
    trace: Any
    """Its paths, in order of time."""
    log: NDArray[Any]
    """The events of all bodies."""
    centre: tuple[float, float] = (0.0, 0.0)
    """Its centre of mass, whose paths those are, from its origin in its own axes. For a part, its body's."""


class Prediction:
    """What `World.predict` found. It stays as it is when the world moves on."""

    def __init__(
        self, state: State, seconds: float, flight: Flight, others: Callable[[int], Flight] | None = None
    ) -> None:
        self._state = state
        self._start = state.time
        self._seconds = seconds
        self._flight = flight
        self._others = others
        self._known = {flight.body_id: flight}

    @property
    def seconds(self) -> float:
        """How many seconds ahead it reaches."""
        return self._seconds

    @property
    def hits(self) -> EventList[Hit]:
        """The body's hits, at world times, with the body as `hit.a`. A shot not yet fired is not `alive`."""
        return self._events().hits.between(Entity(self._state, self._flight.body_id))

    @property
    def entries(self) -> EventList[Encounter]:
        """Likewise its entries into sensors, areas and fluids."""
        return self._events().entries.between(Entity(self._state, self._flight.body_id))

    @property
    def exits(self) -> EventList[Encounter]:
        """And its exits from them."""
        return self._events().exits.between(Entity(self._state, self._flight.body_id))

    def of(self, entity: Entity) -> Prediction:
        """The same prediction as another body sees it. It must have been made with `others="moving"`.

        Raises `LookupError` for an entity that was ignored, or was not there.
        """
        entity_id = id_in(self._state, entity)
        if entity_id not in self._known:
            if self._others is None:
                raise ValueError("only a prediction with others='moving' knows where other bodies go")
            self._known[entity_id] = self._others(entity_id)
        other = copy.copy(self)
        other._flight = self._known[entity_id]
        return other

    @overload
    def at(self, seconds: float) -> tuple[float, float]: ...
    @overload
    def at(self, seconds: NDArray[Any]) -> NDArray[np.float64]: ...
    def at(self, seconds: Any) -> Any:
        """The position `seconds` after the prediction was made; for an array of n times, an (n, 2) array."""
        rule = Number(float, 0.0, self._seconds, f"from 0 to the {self._seconds} that were predicted")
        times = as_array("seconds", seconds)
        checked = rule.check_column("seconds", times.ravel(), times.size)
        points = np.empty(2 * times.size)
        positions_along(self._flight.trace, self._start + checked, *self._flight.centre, points)  # type: ignore[arg-type]
        return points.reshape(*times.shape, 2) if times.ndim else tuple(points.tolist())

    def points(self, count: int) -> NDArray[np.float64]:
        """Positions at `count` evenly spaced times from the start to the end, as a (count, 2) array."""
        return self.at(np.linspace(0.0, self._seconds, _POINTS.check("the number of points", count)))

    def _events(self) -> Events:
        log = self._flight.log
        return Events(self._state, log.compress(log["time"] <= self._start + self._seconds).tobytes())
