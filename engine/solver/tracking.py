"""Turns the manifolds of contacts with their bodies, and finds those that must be measured again.

A manifold that stood still until then would hide that a body leans. Towers would be slow to topple, and
heaps to flow. Here a normal turns with its face, and the points with the other body, as its corners do.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import Lanes, Mask, bits_of, gather, larger, smaller, square_root, where
from carom.engine.core.records import Index, Table
from carom.engine.solver.blocks import FAR, set_masses
from carom.engine.solver.colouring import list_owners, prefetch_block
from carom.engine.solver.contacts import STALE_LINES, Block, ContactSolver
from carom.engine.solver.tolerances import FACE_TURN_SHARE, OVERHANG_MARGINS, RAISED_OVERHANG, TIPPING_MARGINS

Poses = tuple[Lanes, Lanes, Lanes, Lanes]
"""Where a is from b, and the angles of both."""


@helper
def track_manifolds(solver: ContactSolver, stale: Table[Index]) -> int:
    """List the owners of the contacts that need a look, and count them. `renew_masses` must follow.

    Each has its least gap as its `separation`, and no `range` if it must be measured.
    """
    count = 0
    for i in range(solver.tally.blocks):
        block, link = solver.blocks[solver.order[i]], solver.links[solver.order[i]]
        prefetch_block(solver, solver.order, i, solver.tally.blocks, STALE_LINES)
        xa, ya, angle_a = gather(solver.poses, block.a)
        xb, yb, angle_b = gather(solver.poses, block.b)
        dx, dy, two_points = xa - xb, ya - yb, link.shelf & 1 != 0
        strayed = abs(dx - block.dx) + abs(dy - block.dy) + block.extent_b * abs(angle_b - block.angle_b)
        apart = block.nx * dx + block.ny * dy
        first, pressure = block.offset + apart - block.arm_b * angle_b, block.impulse
        second = first
        if two_points:
            strayed += block.extent_a * abs(angle_a - block.angle_a)
            first, pressure = first + block.arm_a * angle_a, pressure + block.second_impulse
            second = block.second_offset + apart + block.second_arm_a * angle_a - block.second_arm_b * angle_b
        gap, moves = smaller(first, second), strayed > block.margin
        due = bits_of((gap > block.parting) | ((block.parting >= math.inf) & (pressure > 0.0)))
        if bits_of(moves):
            left = where(abs(gap) < block.farthest, block.range, 0.0)
            left = _turn(block, two_points, moves, left, (dx, dy, angle_a, angle_b), strayed, first - second)
            link.has_new_arms = two_points or bits_of(block.extent_b > 0.0) != 0
            block.range = where(moves, larger(left, 0.0), block.range)
            due |= bits_of(moves & (left <= 0.0))
            _raise_thresholds(block, moves)
        if due:
            block.separation, count = gap, list_owners(block, due, stale, count)
    return count


@helper
def renew_masses(solver: ContactSolver) -> None:
    for i in range(solver.tally.blocks):
        link = solver.links[solver.order[i]]
        if link.has_new_arms:
            link.has_new_arms = False
            set_masses(solver.blocks[solver.order[i]], link.shelf & 1 != 0)


@inlined
def _raise_thresholds(block: Block, moves: Mask[Lanes]) -> None:
    """To what their loads take away in a tick. Or a contact that has been buried would go on rebounding."""
    response = where(block.inverse_mass_b > 0.0, block.inverse_mass_b, block.inverse_mass_a)
    speed = smaller(block.tick_impulse, block.last_impulse) * smaller(block.inverse_mass_a, response)
    block.threshold = where(moves, larger(block.threshold, speed), block.threshold)


@inlined
def _turn(
    block: Block, two_points: bool, moves: Mask[Lanes], left: Lanes, poses: Poses, strayed: Lanes, rise: Lanes
) -> Lanes:
    """Turn the lanes that have range enough, and return what is left of it.

    The first point's gap is greater than the second's by `rise`.
    """
    on_face, on_corner = abs(block.side) > 0.0, abs(block.side) <= 0.0
    if not two_points:
        are_balls = on_corner & (block.extent_b <= 0.0)
        _set_normals(block, moves & are_balls & (left > 0.0), poses[0], poses[1], poses)
        on_corner = on_corner & (block.extent_b > 0.0)
    if bits_of(moves & on_corner):
        left = where(on_corner, left - strayed, left)
        _turn_corners(block, two_points, moves & on_corner & (left > 0.0), poses)
    if two_points:
        left = where(on_face, _turn_hulls_on_faces(block, moves & on_face, left, poses, rise), left)
    elif bits_of(moves & on_face):
        left = where(on_face, _turn_balls_on_faces(block, moves & on_face, left, poses), left)
    return left


@helper
def _turn_corners(block: Block, two_points: bool, turns: Mask[Lanes], poses: Poses) -> None:
    """The normal joins the centres of two round corners. A ball is one about its own centre."""
    (dx, dy, angle_a, angle_b), nx, ny = poses, block.nx, block.ny
    lever_a, lever_b = block.lever_a + block.rounding_a, block.lever_b - block.rounding_b
    angle_a = angle_a if two_points else block.angle_a
    xa, ya = _turned(
        lever_a * nx + block.arm_a * ny, lever_a * ny - block.arm_a * nx, angle_a - block.angle_a
    )
    xb, yb = _turned(
        lever_b * nx + block.arm_b * ny, lever_b * ny - block.arm_b * nx, angle_b - block.angle_b
    )
    _set_normals(block, turns, dx + xa - xb, dy + ya - yb, poses)
    arm_a, arm_b = block.ny * xa - block.nx * ya, block.ny * xb - block.nx * yb
    rise_a, rise_b = block.nx * xa + block.ny * ya - lever_a, block.nx * xb + block.ny * yb - lever_b
    level = block.offset + (block.arm_a * block.angle_a - block.arm_b * block.angle_b) + (rise_a - rise_b)
    block.offset = where(turns, level - (arm_a * angle_a - arm_b * angle_b), block.offset)
    block.lever_a = where(turns, block.lever_a + rise_a, block.lever_a)
    block.lever_b = where(turns, block.lever_b + rise_b, block.lever_b)
    block.arm_a, block.arm_b = where(turns, arm_a, block.arm_a), where(turns, arm_b, block.arm_b)
    block.second_arm_a = where(turns, arm_a, block.second_arm_a)
    block.second_arm_b = where(turns, arm_b, block.second_arm_b)
    block.angle_a, block.angle_b = where(turns, angle_a, block.angle_a), where(turns, angle_b, block.angle_b)


@inlined
def _turned(x: Lanes, y: Lanes, angle: Lanes) -> tuple[Lanes, Lanes]:
    sin, fall = _rotation(angle)
    return x + (x * fall - y * sin), y + (y * fall + x * sin)


@inlined
def _rotation(angle: Lanes) -> tuple[Lanes, Lanes]:
    """The sine of a small angle and its cosine less 1, in Cayley's form, which keeps lengths."""
    sin = angle / (1.0 + 0.25 * angle * angle)
    return sin, -0.5 * angle * sin


@inlined
def _turn_balls_on_faces(block: Block, moves: Mask[Lanes], left: Lanes, poses: Poses) -> Lanes:
    dx, dy, _, angle_b = poses
    turn = angle_b - block.angle_b
    left -= _wear(turn)
    turns = moves & (left > 0.0)
    _set_normals(block, turns, block.nx - turn * block.ny, block.ny + turn * block.nx, poses)
    arm_b = block.ny * dx - block.nx * dy
    block.offset = where(turns, block.offset + (arm_b * angle_b - block.arm_b * block.angle_b), block.offset)
    block.arm_b, block.angle_b = where(turns, arm_b, block.arm_b), where(turns, angle_b, block.angle_b)
    return where(abs(block.arm_b - block.face_middle) > block.face_reach, 0.0, left)


@inlined
def _turn_hulls_on_faces(block: Block, moves: Mask[Lanes], left: Lanes, poses: Poses, rise: Lanes) -> Lanes:
    (dx, dy, angle_a, angle_b), is_ours = poses, block.side < 0.0
    turn_a, turn_b = angle_a - block.angle_a, angle_b - block.angle_b
    turn = where(is_ours, turn_a, turn_b)
    tilt = block.side * (turn_a - turn_b)  # That of the corners against the face.
    left -= abs(tilt) + _wear(turn)
    turns, was_apart = moves & (left > 0.0), block.nx * block.dx + block.ny * block.dy
    _set_normals(block, turns, block.nx - turn * block.ny, block.ny + turn * block.nx, poses)
    apart, (sin, fall) = block.nx * dx + block.ny * dy, _rotation(tilt)
    swing = sin, fall, was_apart
    block.arm_a, block.arm_b, block.offset = _swing_point(
        block, turns, poses, swing, (block.arm_a, block.arm_b, block.offset)
    )
    block.second_arm_a, block.second_arm_b, block.second_offset = _swing_point(
        block, turns, poses, swing, (block.second_arm_a, block.second_arm_b, block.second_offset)
    )
    block.lever_a, block.lever_b = (
        where(turns & (block.side > 0.0), block.lever_b - apart, block.lever_a),
        where(turns & is_ours, block.lever_a + apart, block.lever_b),
    )
    block.angle_a, block.angle_b = where(turns, angle_a, block.angle_a), where(turns, angle_b, block.angle_b)
    first = abs(where(is_ours, block.arm_a, block.arm_b) - block.face_middle)
    second = abs(where(is_ours, block.second_arm_a, block.second_arm_b) - block.second_face_middle)
    is_off = first > block.face_reach + _overhang(block, rise)
    return where(is_off | (second > block.second_face_reach + _overhang(block, -rise)), 0.0, left)


@inlined
def _overhang(block: Block, rise: Lanes) -> Lanes:
    """How far a point may go beyond its reach, if it is so much higher than the other.

    One with no reach that is clearly lower may not at all. The body tips over the face's corner there.
    """
    more = larger(smaller(rise, RAISED_OVERHANG * rise), -TIPPING_MARGINS * block.margin)
    return OVERHANG_MARGINS * block.margin + more


@inlined
def _swing_point(
    block: Block,
    turns: Mask[Lanes],
    poses: Poses,
    swing: tuple[Lanes, Lanes, Lanes],
    point: tuple[Lanes, Lanes, Lanes],
) -> tuple[Lanes, Lanes, Lanes]:
    """The arms and the offset of a corner that turns about its body's centre, against the new normal.

    The swing has the sine of that turn, its cosine less 1, and the centres' distance along the old normal.
    """
    (dx, dy, angle_a, angle_b), (sin, fall, was_apart), (arm_a, arm_b, offset) = poses, swing, point
    is_ours, shift = block.side < 0.0, block.nx * dy - block.ny * dx
    level = offset + (arm_a * block.angle_a - arm_b * block.angle_b)
    lever = where(is_ours, block.lever_b - block.rounding_b, block.lever_a + block.rounding_a)
    lever, arm = lever + block.side * (level + was_apart), where(is_ours, arm_b, arm_a)
    rise, arm = lever * fall + arm * sin, arm + (arm * fall - lever * sin)
    new_a, new_b = where(is_ours, arm + shift, arm), where(is_ours, arm, arm - shift)
    level += block.side * rise - (new_a * angle_a - new_b * angle_b)
    turns = turns & (offset < FAR)
    return where(turns, new_a, arm_a), where(turns, new_b, arm_b), where(turns, level, offset)


@inlined
def _wear(turn: Lanes) -> Lanes:
    """The range that a face's own turn takes. A normal follows it to the second order."""
    return abs(turn) * (FACE_TURN_SHARE + abs(turn))


@inlined
def _set_normals(block: Block, turns: Mask[Lanes], x: Lanes, y: Lanes, poses: Poses) -> None:
    scale = 1.0 / square_root(x * x + y * y)
    block.nx, block.ny = where(turns, scale * x, block.nx), where(turns, scale * y, block.ny)
    block.dx, block.dy = where(turns, poses[0], block.dx), where(turns, poses[1], block.dy)
