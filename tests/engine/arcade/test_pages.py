"""The manual's pages on the plug-in."""

import inspect
import re

import pytest

from support.manual import DOCS, ROOT, run_examples

arcade = pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)


def test_the_readmes_game_reports_a_kick_at_the_target(window, capsys):
    from support.games import Hands

    game = run_examples(ROOT / "README.md")["Game"]()
    game.camera = window.default_camera
    hands = Hands(window, game)
    hands.wait(0.5)
    hands.look()
    assert capsys.readouterr().out == ""
    shot, _ = game.physics.world.aim(game.ball, game.target, speed=1400)
    hands.click(*game.physics.sprite_of(game.ball).position + arcade.Vec2(*shot.velocity) / 3)
    hands.wait(shot.seconds)
    assert capsys.readouterr().out.startswith("Hit at ")


def test_the_tutorials_game_runs_at_each_step_and_a_good_throw_scores(window):
    from support.games import Hands

    names = run_examples(DOCS / "tutorial.md")
    for step in ("Court", "Throwing", "Hoops"):
        game = names[step]()
        game.camera = window.default_camera
        hands = Hands(window, game)
        hands.move(400, 400)
        hands.wait(0.5)
        hands.look()
    # From (200, 200), a throw that is at the hoop's (1000, 400) after 1.6 s.
    hands.click(200 + 800 / 1.6 / 3, 200 + (200 / 1.6 + 900 * 1.6 / 2) / 3)
    hands.wait(1.4)
    assert game.score == 0
    hands.wait(0.4)
    hands.look()
    assert game.score == 1


def test_every_call_and_argument_of_arcades_engine_is_in_the_table():
    engine, page = arcade.PymunkPhysicsEngine, (DOCS / "from-pymunk.md").read_text(encoding="utf-8")
    theirs = set(re.findall(r"\w+", " ".join(re.findall(r"^\|(.*?)\|", page, re.MULTILINE))))
    calls = {name for name, _ in inspect.getmembers(engine, inspect.isfunction) if not name.startswith("_")}
    arguments = {*inspect.signature(engine).parameters, *inspect.signature(engine.add_sprite).parameters}
    assert (calls | arguments) - theirs == {"self"}
