"""The samples that are hard on a solver, against statics and closed forms, with sleep off."""

import math

import numpy as np
import pytest

from carom import EulerSystem, ExactSystem, HingeJoint, Position, Rotation, Velocity
from carom.demos import samples
from carom.demos.samples import GRAVITY
from carom.demos.scenes import stress

# Rigid bodies do not give at all. A body of 1 m may be off by this much, which is a pixel at 50 px a metre.
GIVE = 0.02
# In metres a second: slower than this, a body takes a second to go that far.
STILL = 0.02


@pytest.fixture(params=[EulerSystem, ExactSystem])
def system(request):
    return request.param()


class Run:
    def __init__(self, system, fill, *size):
        self.world = next(each for each in stress.SAMPLES if each.fill is fill).empty_world(system)
        self.world.allow_sleep = False
        self.bodies = fill(self.world, *size)
        self.start = self.places

    @property
    def places(self):
        return np.array([complex(*body[Position]) for body in self.bodies])

    @property
    def angles(self):
        return np.array([body[Rotation].angle for body in self.bodies])

    @property
    def fastest(self):
        return max(math.hypot(*body[Velocity]) for body in self.bodies)

    @property
    def weight(self):
        return GRAVITY * sum(body.mass for body in self.bodies)

    def play(self, seconds, measure=lambda: None):
        """Return what is measured after each frame."""
        found = []
        for _ in range(round(60 * seconds)):
            self.world.step(1 / 60)
            found.append(measure())
        return np.array(found)

    def load_on_floor(self):
        contacts = self.world.contacts(self.world.query(without=[Velocity])[0])
        return sum(contact.force * abs(contact.normal[1]) for contact in contacts)


def test_the_arch_stands(system):
    run = Run(system, samples.arch)
    run.play(3)
    moved = abs(run.places - run.start).max()
    assert moved < GIVE
    assert run.fastest < STILL


def test_the_house_of_cards_stands(system):
    run = Run(system, samples.card_house)
    run.play(3)
    # It is built with up to a card's thickness of air under each storey.
    moved = abs(run.places - run.start).max()
    assert moved < GIVE + 5 * 0.01
    assert run.fastest < STILL


def test_dominoes_fall_forwards_and_then_drop_flat_from_the_last_back(system):
    run = Run(system, samples.double_domino, 5)
    angles = run.play(7, lambda: run.angles)
    assert angles[-1] == pytest.approx(-math.pi / 2, abs=GIVE)
    assert run.places.imag == pytest.approx(0.125, abs=GIVE)
    tipped, flat = ((angles < -angle).argmax(axis=0) for angle in (0.5, 1.5))
    assert (np.diff(tipped) > 0).all()
    assert (np.diff(flat) < 0).all()


@pytest.mark.parametrize(
    ("fill", "height"), [(samples.block_on_boxes, 1 / 2), (samples.block_on_tips, 1 / 3)]
)
def test_two_light_bodies_stop_a_heavy_block_and_bear_it(system, fill, height):
    run = Run(system, fill)
    run.play(4)
    off = abs(run.places - [-9 + height * 1j, 9 + height * 1j, 11j]).max()
    assert off < GIVE
    assert run.fastest < STILL


def test_boxes_inside_each_other_come_apart_without_flying_off(system):
    run = Run(system, samples.overlap_recovery)
    highest = run.play(4, lambda: run.places.imag.max()).max()
    # The top box belongs at 3.5 m. Box2D parts bodies at up to 3 m/s, which would throw it v^2 / 2g higher.
    assert highest < 3.5 + 3**2 / (2 * GRAVITY)
    # Two unit squares are apart if the axis of one parts them.
    offsets, turns = run.places[:, None] - run.places, np.exp(1j * run.angles)
    seen, relative = offsets / turns, turns[:, None] / turns
    gaps = np.maximum(abs(seen.real), abs(seen.imag)) - (1 + abs(relative.real) + abs(relative.imag)) / 2
    deepest = -np.maximum(gaps, gaps.T)[np.triu_indices(len(turns), 1)].min()
    assert deepest < GIVE
    assert run.fastest < STILL


def test_balls_that_do_not_fit_stay_in_their_room_and_come_to_rest(system):
    run = Run(system, samples.confined)
    offsets = run.play(3, lambda: run.places) - 4.8j
    farthest = max(abs(offsets.real).max(), abs(offsets.imag).max())
    assert farthest < 4.8
    moved = abs(offsets[-1] - offsets[-61]).max()
    assert moved < GIVE


@pytest.mark.parametrize("disorder", [1e-6, 1e-3, 1e-2])
def test_balls_that_do_not_fit_share_their_overlap_evenly(system, disorder):
    run, random = Run(system, samples.confined), np.random.default_rng(0)
    for body in run.bodies:
        body.set(Position(*(body[Position] + disorder * random.uniform(-1, 1, 2))))
    places = run.play(3, lambda: run.places)
    assert abs(places[-1] - places[-61]).max() < GIVE
    distances = abs(places[-1] - places[-1][:, None])[np.triu_indices(len(run.bodies), 1)]
    assert 1 - distances.min() < 2 * (1 - 8.6 / 11)  # Twice that of the square grid that they start in.


def test_balls_land_in_a_column(system):
    run = Run(system, samples.circle_stack)
    run.play(3)
    # Nothing pushes sideways, and each of the ten contacts may give a little.
    assert run.places.real == pytest.approx(0, abs=GIVE)
    off = abs(np.diff([-0.5, *run.places.imag]) - 1).max()
    assert off < GIVE
    assert run.fastest < STILL


def test_boxes_hold_or_slide_by_coulombs_law(system):
    run = Run(system, samples.friction_ramp)
    run.play(2)
    pulls = GRAVITY * (math.sin(samples.SLOPE) - np.array(samples.FRICTIONS) * math.cos(samples.SLOPE))
    slid = (run.places - run.start) * np.exp(1j * samples.SLOPE)
    assert slid[:3] == pytest.approx(0, abs=GIVE / 10)
    assert slid[3:] == pytest.approx(pulls[3:] * 2**2 / 2, abs=GIVE)


def fallen_pyramid(system):
    """The run, and how far each box is from its place."""
    run = Run(system, samples.far_pyramid)
    run.play(3)
    return run, run.places - (run.start - 0.25j * np.repeat(range(10), range(10, 0, -1)))


def test_a_pyramid_far_from_the_origin_comes_to_rest_in_its_rows(system):
    run, off = fallen_pyramid(system)
    assert abs(off.imag).max() < GIVE
    assert run.fastest < STILL


def test_the_boxes_of_that_pyramid_fall_straight_into_place(system):
    assert abs(fallen_pyramid(system)[1]).max() < GIVE


def test_no_hinge_of_a_hanging_net_opens(system):
    run = Run(system, samples.joint_grid)

    def widest_gap():
        places, arms = run.places.reshape(12, 12), 0.5 * np.exp(1j * run.angles).reshape(12, 12)
        across = (places + arms)[:, :-1] - (places - arms)[:, 1:]
        down = (places - 1j * arms)[:-1] - (places + 1j * arms)[1:]
        pins = (places + 1j * arms)[0, 5:7] - (run.start[5:7] + 0.5j)
        return max(abs(gaps).max() for gaps in (across, down, pins))

    widest = run.play(3, widest_gap).max()
    assert widest < GIVE


def test_a_stretched_chain_pulls_itself_together(system):
    run = Run(system, samples.stretched_chain)
    run.play(4)
    halves = 0.25j * np.exp(1j * run.angles)
    gaps = abs(run.places + halves - [21j, *(run.places - halves)[:-1]]).sum()
    # A hundredth of its length of 10 m.
    assert gaps < 0.01 * 10
    # Closing the gaps must not throw it: it hangs straight down from its pin.
    off = abs(run.places - 1j * (20.75 - 0.5 * np.arange(20))).max()
    assert off < 0.01 * 10


@pytest.mark.parametrize(
    "fill", [samples.arch, samples.block_on_boxes, samples.block_on_tips, samples.circle_stack]
)
def test_the_floor_bears_the_whole_weight(system, fill):
    run = Run(system, fill)
    run.play(4)
    assert run.load_on_floor() == pytest.approx(run.weight, rel=0.01)


def test_each_link_of_the_chain_bears_the_weight_below_it(system):
    run = Run(system, samples.stretched_chain)
    run.play(4)
    forces = [math.hypot(*hinge.joint_force) for hinge in run.world.query(HingeJoint)]
    assert forces == pytest.approx(run.weight * np.arange(20, 0, -1) / 20, rel=0.01)


@pytest.mark.parametrize("number", range(1, len(stress.SAMPLES) + 1))
def test_each_sample_starts_in_view_and_clear_of_the_spare_ball(number):
    (lane,) = stress.build(ExactSystem(), sample=number)
    left, right, bottom, top = lane.bounds
    assert ((left, bottom) < lane.bodies[Position]).all() and (lane.bodies[Position] < (right, top)).all()
    assert lane.world.entities_at(tuple(lane.ball[Position])) == [lane.ball]


@pytest.mark.parametrize("number", [0, 1.5, len(stress.SAMPLES) + 1])
def test_an_unknown_sample_is_refused(number):
    with pytest.raises(ValueError, match="whole number from 1 to"):
        stress.build(ExactSystem(), sample=number)
