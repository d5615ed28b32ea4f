"""How near two bodies of the solver get their contact, ahead of touching.

What closes that distance within a tick is an impact of the timeline, which costs far more in a heap.
"""

from carom.engine.core.kernel import inlined
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.tolerances import FIXED_SPECULATIVE, SPECULATIVE, WIDEST_BERTH

_HALF_SIDE = 0.7  # Just under that of a square, over its extent.


@inlined
def berth_of(state: BodyState) -> float:
    """A dynamic body's size, or more if it is slender: a plank moves as fast as a crate of its length."""
    return min(max(state.size, _HALF_SIDE * state.extent), WIDEST_BERTH * state.size)


@inlined
def speculative_distance(a: BodyState, b: BodyState) -> float:
    return SPECULATIVE * min(berth_of(a), berth_of(b)) if b.mode > KINEMATIC else FIXED_SPECULATIVE * a.size
