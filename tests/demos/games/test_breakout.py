"""Breakout, played with the mouse in a real window."""

import math
import random

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from carom import Position, Velocity
from carom.demos import palette
from carom.demos.games.breakout import BRICK_WIDTH, Ball, Breakout, Brick
from support.games import Hands
from support.sprites import pixels_of


@pytest.fixture
def hands(window):
    return Hands(window, Breakout())


def follow(hands, offset):
    places = hands.game.balls[Position]
    if len(places):
        hands.move(places[places[:, 1].argmin(), 0] + offset, 100)
    else:
        hands.click(640, 100)


def test_a_player_clears_the_wall_and_each_ball_keeps_its_speed_between_paddle_hits(hands):
    game, speeds, changes, most = hands.game, {}, [], 0
    game.world.on_hit(Ball, game.physics.entity_of(game.paddle), lambda hit: speeds.pop(hit.a, None))

    def play():
        nonlocal most
        for ball in game.balls:
            speed = math.hypot(*ball[Velocity])
            changes.append(abs(speed - speeds.setdefault(ball, speed)))
        most = max(most, len(game.balls))
        follow(hands, 40 * math.sin(game.world.time))

    hands.wait_for(lambda: game.level == 2, 90, play)
    print(f"The largest change of speed is {max(changes):.1e} px/s")
    assert max(changes) < 1e-9
    assert game.score >= 10 * 84
    assert most > 2


def test_a_wild_paddle_never_loses_a_ball_through_a_wall(hands):
    chance = random.Random(1)
    for _ in range(600):
        follow(hands, chance.uniform(-130, 130))
        hands.wait()
        assert (abs(hands.game.balls[Position][:, 0] - 640) <= 448 - 8 + 1e-6).all()
    assert hands.game.score > 0


def test_a_bomb_takes_its_neighbours_and_sets_off_the_next_bomb(hands):
    game = hands.game
    game.bricks.set(Brick(""))
    x, y = game.bricks[-8][Position]
    for bomb in game.bricks[-8], game.bricks[-7]:
        bomb.set(Brick("bomb"))
    game.add_ball(x - BRICK_WIDTH / 4, y - 100, 0)
    hands.wait(0.3)
    # Two bombs side by side in the lowest row reach four columns of two rows.
    assert (len(game.bricks), len(game.sprites), game.score) == (84 - 8, 4 + 1 + 84 - 8, 80)


def test_three_misses_end_the_game_and_a_click_starts_another(hands):
    game = hands.game
    for lives in (2, 1, 0):
        hands.move(300, 100)
        hands.wait()
        hands.click(300, 100)
        hands.move(1000, 100)
        game.bricks.set(Brick(""))
        hands.wait_for(lambda: not game.balls, 10)
        assert game.lives == lives
    assert "Game over" in game.banner
    hands.click(300, 100)
    assert (game.lives, game.score, len(game.bricks)) == (3, 0, 84)


def test_the_ball_is_drawn_where_it_is_and_a_hitch_does_not_hurry_it(hands):
    game = hands.game
    hands.click(640, 100)
    (ball,) = game.balls
    for frame, seconds in (2, 0.25), (1 / 60, 1 / 60), (1 / 60, 1 / 60):
        before = tuple(ball[Position])
        hands.send("on_update", frame)
        assert math.dist(before, ball[Position]) == pytest.approx(540 * seconds)
    hands.look()
    white = pixels_of(palette.TEXT)
    white = white[np.abs(white[:, 1] - 250) < 100]
    assert white.mean(axis=0) == pytest.approx(tuple(ball[Position]), abs=1)
