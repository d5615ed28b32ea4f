"""Keeps a timeline in a world's slot: feeds it writes, makes room in its tables, and runs its kernel."""

from __future__ import annotations

from typing import Any, Self

from numpy.typing import NDArray

from carom.engine.collision.grid import empty_grid, fill_buckets, grown_grid
from carom.engine.collision.outlines import static_outlines
from carom.engine.collision.piece import POINT, Piece
from carom.engine.ecs.body import HAS_VELOCITY
from carom.engine.jit.bundle import check_layout
from carom.engine.jit.kernel import Kernel, load
from carom.engine.records import Index, grown, table
from carom.engine.rigid.tables import Constraint, Member
from carom.engine.state import ContactRow, State
from carom.engine.timeline.tables import DONE, FULL, Clock, Mover, Pair, Timeline
from carom.engine.timeline.writes import add_pieces, list_contacts, take_writes
from carom.engine.tolerances import WORK_GRACE, WORK_PER_BODY_SECOND, WORK_PER_SECOND

KERNELS: tuple[Kernel[..., Any], ...] = (fill_buckets, take_writes, add_pieces, list_contacts)

_FIRST_CAPACITY = 64


class Runner:
    """The workspace of a compiled system. A subclass names its kernels and calls them in `advance`."""

    kernels: tuple[Kernel[..., Any], ...] = ()

    def __init__(self, state: State, settings: object, **clock: bool) -> None:
        load(KERNELS + self.kernels)
        self.state = state
        self.settings = settings
        self.line = _empty_timeline(state)
        for name, value in clock.items():
            self.line.clock[name][0] = value
        self._published, self._work = self.line.clock["published"], self.line.clock["work"]
        self._published[0] = self.line.clock["tick_start"][0] = self.line.clock["tick_end"][0] = state.time
        self._make_room(_FIRST_CAPACITY, _FIRST_CAPACITY)
        state.store.note_all()

    @classmethod
    def of(cls, state: State, settings: Any) -> Self:
        """The runner in a world's slot, or a new one if that is another's or has been left behind."""
        runner = state.workspace
        if not (isinstance(runner, cls) and runner.settings == settings and runner._is_current()):
            runner = state.workspace = cls(state, settings)
        return runner

    def advance(self, until: float) -> int:
        """Call the system's kernel once, and return its status."""
        raise NotImplementedError

    def step(self, dt: float) -> None:
        """Deliver the writes, and advance the world's time by `dt`."""
        state = self.state
        self._deliver()
        start = state.time
        until, work = start + dt, 0
        while True:
            self._work[0] = 0
            status = self.advance(until)
            if status == DONE:
                return
            if status == FULL:
                self._after_full()
            work += self._work.item()
            self._check_work(work, state.time - start)

    def contacts(self) -> NDArray[Any]:
        contacts: NDArray[Any] = table(ContactRow, self._count("pair_count") + 1)
        return contacts[: list_contacts(self.line, contacts)]  # type: ignore[arg-type]

    def is_exact(self, row: int, entity_id: int) -> bool:
        movers = self.line.movers
        return bool(row < len(movers) and movers["id"][row] == entity_id and movers["exact"][row])

    def _is_current(self) -> bool:
        return bool(self._published.item() == self.state.time)

    def _count(self, name: str) -> int:
        return int(self.line.clock[name][0])

    def _deliver(self) -> None:
        store = self.state.store
        if self.line.bodies is not store.bodies or self.line.hits is not self.state.hits:
            self._make_room(0, 0)
        rows = store.changes()
        if len(rows):
            take_writes(self.line, rows)  # type: ignore[arg-type]
            if not (store.has[rows] & HAS_VELOCITY).all():
                outlines = static_outlines(store, rows)
                if (needed := self._count("piece_count") + len(outlines) + 1) > len(self.line.pieces):
                    self._make_room(max(needed, 2 * len(self.line.pieces)), 0)
                add_pieces(self.line, outlines)
            store.forget_changes()

    def _after_full(self) -> None:
        self.state.reserve_hits(self._count("hits_wanted") + 1)
        wanted = self._count("pairs_wanted")
        self._make_room(0, 2 * wanted if wanted >= len(self.line.pairs) else 0)

    def _make_room(self, pieces: int, pairs: int) -> None:
        """Grow the tables to these sizes, and follow the world's. One assignment makes it all take effect."""
        old, state = self.line, self.state
        rows, pieces, pairs = (
            len(state.store.bodies),
            max(pieces, len(old.pieces)),
            max(pairs, len(old.pairs)),
        )
        line = old._replace(
            bodies=state.store.bodies,
            hits=state.hits,
            movers=grown(old.movers, rows),
            mover_grid=grown_grid(old.mover_grid, rows),
            pieces=grown(old.pieces, pieces),
            piece_grid=grown_grid(old.piece_grid, pieces),
            pairs=grown(old.pairs, pairs),
            queue=grown(old.queue, rows + 1),
            moving=grown(old.moving, rows),
            pending=grown(old.pending, rows),
            stepped=grown(old.stepped, rows),
            found=table(Index, rows + pieces),
            mover_marks=table(int, rows),
            piece_marks=table(int, pieces),
            members=table(Member, rows + 1),
            constraints=table(Constraint, pairs),
        )
        check_layout(line, Timeline)
        self.line = line

    def _check_work(self, work: int, seconds: float) -> None:
        limit = WORK_PER_SECOND + WORK_PER_BODY_SECOND * self._count("moving_count")
        if work > limit * (seconds + WORK_GRACE):
            raise RuntimeError(
                f"{type(self.settings).__name__} reached its work limit at time {self.state.time:.9g}: "
                f"{work} operations in {seconds:.3g} simulated seconds. The usual causes are a tiny max_step, "
                "a very stiff spring, a very fast body in a tight space, and many bodies on one spot."
            )


def _empty_timeline(state: State) -> Timeline:
    pieces = table(Piece, 1)
    pieces["count"][POINT] = 1
    indices, marks = table(Index, 0), table(int, 0)
    return Timeline(
        world=state.globals,
        bodies=state.store.bodies,
        hits=state.hits,
        clock=table(Clock, 1),
        movers=table(Mover, 0),
        blank=table(Mover, 1),
        mover_grid=empty_grid(),
        pieces=pieces,
        piece_grid=empty_grid(),
        pairs=table(Pair, 0),
        queue=indices,
        moving=indices,
        pending=indices,
        stepped=indices,
        found=indices,
        mover_marks=marks,
        piece_marks=marks,
        members=table(Member, 0),
        constraints=table(Constraint, 0),
    )
