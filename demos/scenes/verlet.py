"""A drop through thick air under Euler and the example of an integrator, each at two steps, in metres."""

from dataclasses import replace

from carom import Drag, EulerSystem, ExactSystem, System
from carom.demos import palette
from carom.demos.examples.verlet import VerletSystem
from carom.demos.scene import FRAME, Lane, Scene
from carom.demos.scenes import bounce

AIR = Drag(0.4)
SECONDS = 5.0
_AT_REST = 10.0


def build(system: System) -> list[Lane]:
    """Each pinned lane takes one step a frame."""
    model = bounce.drop(ExactSystem(), "", palette.TEXT, pinned=True)
    model.ball.set(AIR)
    truth = model.world.predict(model.ball, _AT_REST)

    def drop(mover: System, label: str, color: palette.Color, frame: float) -> Lane:
        lane = bounce.drop(mover, label, color, pinned=mover is not system)
        lane.ball.set(AIR)
        return replace(lane, frame=frame, true_height=lambda time: float(truth.at(min(time, _AT_REST))[1]))

    return [
        drop(EulerSystem(max_step=1), "Euler, 1/60 s", palette.ORANGE, 1 / 60),
        drop(EulerSystem(max_step=1), "Euler, 1/120 s", palette.AMBER, 1 / 120),
        drop(VerletSystem(max_step=1), "Verlet, 1/60 s", palette.VIOLET, 1 / 60),
        drop(VerletSystem(max_step=1), "Verlet, 1/120 s", palette.LIME, 1 / 120),
        drop(system, "Your choice", palette.TEXT, FRAME),
    ]


SCENE = Scene("verlet", "An integrator of one's own: half the step, a quarter of the error.", build, SECONDS)
