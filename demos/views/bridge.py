"""The bridge with each rope and pin coloured by its load, over the hangers' forces and the motors' torque."""

import math

import numpy as np

from carom import DistanceJoint, HingeJoint, Position, Velocity
from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.bridge import (
    HALF_SPAN,
    PYLON,
    ROAD,
    ROPE_STRENGTH,
    Fastening,
    Gorge,
    Hanger,
    strain_of,
)
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.solids import Solids
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import legend, panel, reading

POSTER = 3.2
_SCALE = ("No load", palette.TEAL), ("Half", palette.AMBER), ("Breaking", palette.RED)


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    gorge = _gorge_of(playback)
    above, below = area.rows(4, 1)
    panel(canvas, above)
    legend(canvas, above, _SCALE)
    stage = _gorge(canvas, above.inset(14, 14, 14, 14), playback)
    panel(canvas, below, "Force in each rope (N)")
    canvas.text("A tick marks its strength.", below.left + 14, below.top + 44, palette.MUTED, 13)
    _draw_forces(canvas, below.inset(0, 12, 0, 26), stage, gorge)
    torque = -sum(axle.joint_torque for axle in gorge.driver.axles)
    readings = ("Motors", f"{torque:z.0f} N m"), ("Cart", f"{gorge.driver.cart[Velocity].x:z.1f} m/s")
    for line, (label, value) in enumerate(readings):
        reading(canvas, label, value, below.inset(below.width - 190, 0, 0, 0), below.top + 20 + 24 * line)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    """Only the span, as the whole road would be too small."""
    with canvas.clipped(area):
        _gorge(canvas, area.inset(-0.35 * area.width, 0, -0.35 * area.width, 0), playback)


def color_of(strain: float) -> palette.Color:
    (_, low), (_, middle), (_, high) = _SCALE
    return (
        palette.mix(low, middle, 2 * strain)
        if strain < 0.5
        else palette.mix(middle, high, min(2 * strain - 1, 1))
    )


def _gorge_of(playback: Playback) -> Gorge:
    gorge = playback.tracks[0].lane
    assert isinstance(gorge, Gorge)
    return gorge


def _gorge(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage, gorge = Stage(room, playback.tracks), _gorge_of(playback)
    solids, world = Solids(canvas, stage, playback.time), gorge.world
    stroke, wheels = solids.stroke, [axle[HingeJoint].a for axle in gorge.driver.axles]
    for x in (-HALF_SPAN, HALF_SPAN):
        stay = stage.to_canvas([(x, ROAD), (x, PYLON), (1.7 * x, ROAD)])
        canvas.line(stay, palette.GROUND, [0.16 * stage.scale, 1.5 * stroke])
    solids.draw_scenery()
    with canvas.clipped(room):
        for rope in world.query(DistanceJoint, Fastening):
            joint = rope[DistanceJoint]
            ends = np.vstack([solids.place(joint.a, [rope[Fastening].at]), solids.place(joint.b, [(0, 0)])])
            canvas.line(ends, color_of(strain_of(rope)), stroke * (1.2 if Hanger in rope else 2.2))
        for body in world.query(Position, Velocity):
            if body != gorge.ball:
                solids.draw(body, palette.BLUE if body in (gorge.driver.cart, *wheels) else palette.MUTED)
        solids.draw(gorge.ball, gorge.color)
        for pin in world.query(HingeJoint, Fastening):
            canvas.circles(
                solids.place(pin[HingeJoint].a, [pin[Fastening].at]), 2.6 * stroke, color_of(strain_of(pin))
            )
        canvas.circles(solids.place(gorge.ball, [(0, 0)]), stage.radius_of(gorge.ball) / 3, gorge.color)
    return stage


def _draw_forces(canvas: Canvas, rect: Rect, stage: Stage, gorge: Gorge) -> None:
    """A bar under each rope."""
    places = np.linspace(-HALF_SPAN, HALF_SPAN, len(gorge.hangers) + 2)[1:-1]
    for rope, place in zip(gorge.hangers, places, strict=True):
        x = stage.to_canvas((place, 0))[0]
        if not rope.alive:
            canvas.text("broke", x, rect.bottom + 13, palette.RED, 12, align="center")
            continue
        force = math.hypot(*rope.joint_force)
        height, limit = (
            rect.height * value / ROPE_STRENGTH for value in (force, rope[DistanceJoint].break_force or 0)
        )
        canvas.box(Rect(x - 13, rect.bottom - limit, 26, limit), palette.RAISED)
        canvas.box(Rect(x - 13, rect.bottom - height, 26, height), color_of(strain_of(rope)))
        canvas.box(Rect(x - 13, rect.bottom - limit, 26, 1.5), palette.EDGE)
        canvas.text(f"{force:.0f}", x, rect.bottom + 13, palette.MUTED, 12, align="center")
