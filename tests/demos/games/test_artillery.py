"""Artillery, played with the mouse in a real window."""

import math

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from arcade import Vec2

from carom import Position
from carom.demos import palette
from carom.demos.games.artillery import CRATER, SHELL, XS, Artillery
from support.games import Hands
from support.sprites import pixels_of


def duel(window, seed):
    game = Artillery()
    game.random.seed(seed)
    game.round = 0
    game.next_round()
    return Hands(window, game)


def shoot_well(hands, degrees=62):
    game, angle = hands.game, math.radians(degrees)
    shell = [Position(*game.muzzle(game.player, angle)), *SHELL]
    (shot,) = game.world.aim(shell, game.rival.entity, angle=angle)
    hands.click(*Vec2(*shot.velocity) / 2.5 + game.player.sprite.position)


def test_three_good_shots_win_a_round(window):
    hands = duel(window, 1)
    game = hands.game
    for _ in range(3):
        hands.wait_for(game.is_players_turn, 10)
        shoot_well(hands)
        hands.wait_for(lambda: not game.shells, 10)
    # A shell bursts on the hull, 18 from the centre: 60 * (1 - 18 / 80) is 46.5.
    assert game.score == pytest.approx(3 * 46.5, abs=1.5)
    assert "You won" in game.banner
    hands.click(640, 400)
    assert (game.round, game.rival.health, game.is_players_turn()) == (2, 100, True)


@pytest.mark.parametrize("seed", range(6))
def test_a_rival_who_knows_the_range_hits_over_the_hill_in_any_wind(window, seed):
    hands = duel(window, seed)
    game = hands.game
    assert game.world.raycast(game.rival.sprite.position, game.player.sprite.position).entity == game.ground
    game.spread = 0
    hands.click(400, 300)
    hands.wait_for(lambda: game.turn is game.rival, 10)
    health = game.player.health
    hands.click(400, 300)
    assert not game.shells
    hands.wait_for(game.is_players_turn, 15)
    assert health - game.player.health in (46, 47)


def test_the_shell_follows_the_preview_and_digs_a_crater_that_collides(window):
    hands = duel(window, 2)
    game = hands.game
    game.heights[:] = 150
    game.shape_ground()
    aim = Vec2(130, 190) + game.player.sprite.position
    hands.move(*aim)
    hands.look()
    dots = pixels_of(palette.TEXT)
    hands.click(*aim)
    (shell,) = game.shells
    for _ in range(12):
        hands.wait(0.1)
        assert np.hypot(*(dots - tuple(shell[Position])).T).min() < 1
    hands.wait_for(lambda: not game.shells, 10)
    dug = XS[game.heights < 150]
    assert np.ptp(dug) == pytest.approx(2 * CRATER, abs=10)
    x = dug.mean()
    floor = game.world.raycast((x, 700), (x, 0)).point[1]
    assert 150 - floor == pytest.approx(CRATER, abs=3)
