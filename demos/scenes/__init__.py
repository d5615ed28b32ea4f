"""The demos' worlds, built by plain functions that need no window."""

from carom.demos.scenes import (
    billiards,
    bounce,
    bridge,
    cradle,
    crates,
    drag,
    galton,
    gas,
    spring,
    stairs,
    tunnel,
)

_MODULES = bounce, tunnel, drag, stairs, spring, galton, gas, cradle, billiards, crates, bridge
SCENES = {module.SCENE.name: module.SCENE for module in _MODULES}
