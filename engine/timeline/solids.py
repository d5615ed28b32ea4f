"""The machine code for hulls, joints and characters, which a game of balls does not wait for."""

from carom.engine.jit.helper import provide
from carom.engine.jit.kernel import kernel
from carom.engine.rigid.blow import deal_blow
from carom.engine.rigid.footing import carry_riders, follow_write, ground_of, wall_normal
from carom.engine.rigid.joints import break_if_overloaded, lay_joint
from carom.engine.rigid.pushing import step_down
from carom.engine.rigid.tick import lay_walker_segment
from carom.engine.rigid.walking import find_ground, lay_walk
from carom.engine.timeline.examine import examine_hull
from carom.engine.timeline.facing import measure_hull
from carom.engine.timeline.hulls import renew_boxes, time_in_boxes, weigh


@kernel("crates, joints and characters")
def link_solids() -> None:
    """Let kernels call every `deferred` helper. It must run before a timeline has any use for one."""
    provide(break_if_overloaded)
    provide(carry_riders)
    provide(deal_blow)
    provide(examine_hull)
    provide(find_ground)
    provide(follow_write)
    provide(ground_of)
    provide(lay_joint)
    provide(lay_walk)
    provide(lay_walker_segment)
    provide(measure_hull)
    provide(renew_boxes)
    provide(step_down)
    provide(time_in_boxes)
    provide(wall_normal)
    provide(weigh)
