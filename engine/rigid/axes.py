"""Speeds and impulses along one axis of a constraint."""

from carom.engine.jit.helper import helper, inlined
from carom.engine.rigid.tables import Axis, Member


@helper
def lay_axis(axis: Axis, a: Member, b: Member, x: float, y: float, arm_a: float, arm_b: float) -> None:
    axis.x, axis.y, axis.arm_a, axis.arm_b = x, y, arm_a, arm_b
    give = (a.inverse_mass + b.inverse_mass) * (x * x + y * y)
    give += a.inverse_moment * arm_a * arm_a + b.inverse_moment * arm_b * arm_b
    axis.mass = 1.0 / give if give > 0.0 else 0.0


@helper
def shortfall(axis: Axis, a: Member, b: Member) -> float:
    """How far the speed along an axis is below its target."""
    speed = axis.x * (a.vx - b.vx) + axis.y * (a.vy - b.vy) + (axis.arm_a * a.spin - axis.arm_b * b.spin)
    return axis.target - speed


@inlined
def hold(axis: Axis, a: Member, b: Member, least: float, most: float) -> None:
    """Bring the speed along an axis to its target, as far as a total impulse within the limits can."""
    total = min(max(axis.impulse + shortfall(axis, a, b) * axis.mass, least), most)
    change = total - axis.impulse
    axis.impulse = total
    a.vx += change * a.inverse_mass * axis.x
    a.vy += change * a.inverse_mass * axis.y
    a.spin += change * a.inverse_moment * axis.arm_a
    b.vx -= change * b.inverse_mass * axis.x
    b.vy -= change * b.inverse_mass * axis.y
    b.spin -= change * b.inverse_moment * axis.arm_b


@helper
def try_impulse(axis: Axis, a: Member, b: Member, impulse: float) -> float:
    """Add what an impulse would do to the trial velocities; return the energy it takes to first order."""
    a.trial_vx += impulse * a.inverse_mass * axis.x
    a.trial_vy += impulse * a.inverse_mass * axis.y
    a.trial_spin += impulse * a.inverse_moment * axis.arm_a
    b.trial_vx -= impulse * b.inverse_mass * axis.x
    b.trial_vy -= impulse * b.inverse_mass * axis.y
    b.trial_spin -= impulse * b.inverse_moment * axis.arm_b
    return impulse * shortfall(axis, a, b)


@helper
def trial_energy(member: Member) -> float:
    """Twice the kinetic energy of a member's trial velocity."""
    energy = (member.trial_vx**2 + member.trial_vy**2) / member.inverse_mass
    return energy + (member.trial_spin**2 / member.inverse_moment if member.inverse_moment > 0.0 else 0.0)


@helper
def take_trial(member: Member, share: float) -> None:
    """Make a share of the trial velocity real, and clear it."""
    member.vx += share * member.trial_vx
    member.vy += share * member.trial_vy
    member.spin += share * member.trial_spin
    member.trial_vx = member.trial_vy = member.trial_spin = 0.0
