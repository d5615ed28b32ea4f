"""Finds the entities whose shapes overlap a point."""

from carom.engine.jit.kernel import kernel
from carom.engine.records import Index, Table
from carom.engine.spatial.probe import begin, gap_to, gather_near, slack_of
from carom.engine.spatial.tables import Space


@kernel("overlaps")
def overlapping(space: Space, mask: int, ignored: Table[Index], sensors: bool, x: float, y: float) -> int:
    """List in `found` the rows, once each, that contain or touch a point; return how many."""
    begin(space, mask, ignored, sensors)
    probe, count = space.probe, 0
    probe.x, probe.y, probe.radius = x, y, 0.0
    for place in range(gather_near(space, x, y, slack_of(probe, space.pieces[0]))):
        piece = space.pieces[space.near[place]]
        owner = space.owners[piece.row]
        if owner.passed != probe.stamp and gap_to(piece, x, y) <= slack_of(probe, piece):
            owner.passed, space.found[count] = probe.stamp, piece.row
            count += 1
    return count
