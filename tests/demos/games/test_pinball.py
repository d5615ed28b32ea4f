"""Pinball, played with the keys in a real window."""

import math
import random

import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from arcade import key

from carom import EulerSystem, ExactSystem, HingeJoint, Position, Rotation, SpringContactSystem, Velocity
from carom.demos import palette
from carom.demos.games.pinball import LEFT, MIDDLE, RIGHT, SWING, Lamp, Pinball
from support.games import Hands
from support.sprites import pixels_of

SYSTEMS = ExactSystem, EulerSystem, SpringContactSystem


@pytest.fixture
def hands(window):
    return Hands(window, Pinball())


def plunge(hands, seconds):
    hands.wait(0.4)
    hands.hold(key.SPACE)
    hands.wait(seconds)
    hands.release(key.SPACE)
    hands.wait(0.1)


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_player_who_flips_scores_and_no_ball_leaves_the_table(window, system):
    hands, chance = Hands(window, game := Pinball(system())), random.Random(0)
    while game.world.time < 20 and game.balls:
        for x, y in game.balls[Position].tolist():
            assert LEFT < x < 866 and math.hypot(x - 638, max(y - 510, 0)) < 228
            if x > RIGHT and y < 160:
                plunge(hands, 0.8)
            elif y < 135 and abs(x - MIDDLE) < chance.uniform(30, 80):
                hands.hold(flipper := key.LEFT if x < MIDDLE else key.RIGHT)
                hands.wait(0.2)
                hands.release(flipper)
        hands.wait()
    assert game.score > 1000


def test_the_plunger_gives_the_ball_the_energy_of_its_spring(hands):
    (ball,) = hands.game.balls
    plunge(hands, 1)
    # The spring goes from 70 to 10 short of its length. The plunger of mass 5 and the ball, which it
    # lifts by 60, share the rest; from 138 up the ball flies alone.
    launch = (3000 * (70**2 - 10**2) - 2 * 800 * 60) / 6
    # The ticks of 1/240 s are a tenth of a radian of this spring's swing.
    assert ball[Velocity].y == pytest.approx(math.sqrt(launch - 2 * 800 * (ball[Position].y - 138)), rel=0.05)


@pytest.mark.parametrize(("side", "symbol"), [(-1, key.LEFT), (1, key.D)])
def test_a_flipper_swings_between_its_limits_and_sends_the_ball_up_the_table(hands, side, symbol):
    game = hands.game
    (ball,), flipper = game.balls, game.hinges[side][HingeJoint].a
    rest = flipper[Rotation].angle
    ball.set(Position(MIDDLE + side * 55, 112), Velocity(0, 0))
    hands.wait(0.1)
    hands.hold(symbol)
    hands.wait(0.1)
    assert ball[Velocity].y > 600
    hands.look()
    assert flipper[Rotation].angle - rest == pytest.approx(-side * SWING, abs=0.01)
    assert pixels_of(palette.TEAL)[:, 1].max() == pytest.approx(108 + 72 * math.sin(SWING / 2) + 9, abs=2)
    hands.release(symbol)
    hands.wait(0.1)
    assert flipper[Rotation].angle == pytest.approx(rest, abs=0.01)


def test_three_lamps_raise_the_factor_and_four_targets_give_a_ball(hands):
    game = hands.game
    (ball,) = game.balls
    for lit, lamp in zip((1, 2, 0), game.lamps, strict=True):
        ball.set(Position(lamp[Position].x, 660), Velocity(0, -400))
        hands.wait(0.1)
        assert game.lamps[Lamp].is_lit.sum() == lit
    for target in game.targets:
        x, y = target[Position]
        ball.set(Position(x + math.copysign(30, MIDDLE - x), y), Velocity(math.copysign(600, x - MIDDLE), 0))
        hands.wait(0.05)
    assert (game.factor, game.score, len(game.balls), len(game.targets)) == (2, 3 * 50 + 2 * 4 * 250, 2, 4)


def test_the_third_ball_down_the_drain_ends_the_game(hands):
    game = hands.game
    for _ in range(3):
        assert not game.banner
        (ball,) = game.balls
        ball.set(Position(MIDDLE, 200))
        hands.wait(1)
    assert "Game over" in game.banner and not game.balls
