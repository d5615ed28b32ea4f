"""The rain, in a real window."""

import numpy as np
import pytest

pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

from arcade import key

from carom import Position, Velocity
from carom.demos import palette
from carom.demos.games.rain import Rain
from support.games import Hands
from support.sprites import screen


def test_fifty_thousand_drops_stay_out_of_the_umbrella_drift_with_the_wind_and_come_back(window):
    hands = Hands(window, game := Rain())
    hands.move(700, 480)
    hands.wait()
    hands.tap(key.RIGHT)
    for _ in range(55):
        hands.send("on_update", 1 / 30)
    places = game.drops[Position]
    assert len(places) == 50_000
    assert (places >= 0).all() and (places[:, 0] <= 1280).all()
    assert np.hypot(*(places - (700, 480)).T).min() > 70
    # Drag at a rate of 2 brings a free drop to the wind's speed.
    assert np.median(game.drops[Velocity][:, 0]) == pytest.approx(60 * (1 - np.exp(-2 * 55 / 30)))
    hands.look()
    wet = (screen() != palette.BACKGROUND).any(axis=2)
    assert wet[620:700, 200:1100].mean() > 0.1
    assert not wet[370:400, 690:740].any()
