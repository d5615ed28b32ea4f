"""Three groups of falling balls, with a ring wherever a frame found one on its first way down."""

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.tunnel import RADIUS, RATES
from carom.demos.track import Track
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = 1.2
_NOTES = ("looks for contacts once a frame", "sweeps the way between frames", "swap it with keys 1 to 4")


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    stages = []
    for index, (group, note) in enumerate(zip(area.columns(1, 1, 1), _NOTES, strict=True)):
        tracks = playback.tracks[index * len(RATES) :][: len(RATES)]
        lane = tracks[0].lane
        panel(canvas, group, lane.label if lane.pinned else playback.choice.label, lane.color)
        canvas.text(note, group.right - 14, group.top + 20, palette.MUTED, 13, align="right")
        for rect, track in zip(group.inset(14, 44, 14, 0).columns(1, 1, 1), tracks, strict=True):
            canvas.text(track.lane.note, rect.x, rect.top + 10, align="center")
            stages.append(_lane(canvas, rect.inset(0, 26, 0, 40), track, playback))
            verdict, color = _verdict(track)
            canvas.text(verdict, rect.x, rect.bottom - 21, color, bold=True, align="center")
    return stages


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    for rect, track in zip(area.columns(*[1] * len(playback.tracks), gap=4), playback.tracks, strict=True):
        _lane(canvas, rect, track, playback)


def _lane(canvas: Canvas, rect: Rect, track: Track, playback: Playback) -> Stage:
    stage, samples = Stage(rect, [track]), track.samples
    stage.draw_floor(canvas, solid=False)
    falling = samples[
        (samples["time"] < track.first_hit) & (samples["y"] > track.lane.bounds.bottom + RADIUS)
    ]
    radius = stage.radius_of(track.lane.ball)
    for x, y in stage.to_canvas(falling[["x", "y"]].tolist()).tolist() if len(falling) else ():
        canvas.circle(x, y, radius, track.lane.color, alpha=0.35, stroke=1)
    stage.draw_balls(canvas, playback.time, trails=False)
    return stage


def _verdict(track: Track) -> tuple[str, palette.Color]:
    if track.samples["y"][-1] < -RADIUS:
        return "fell through", palette.RED
    return ("bounced", palette.TEXT) if track.hit_count else ("falling", palette.MUTED)
