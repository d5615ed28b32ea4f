"""The manual's pages on the plug-in."""

import inspect
import re
from pathlib import Path

import pytest

arcade = pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize(
    "page", ["arcade.md", "tiled.md", "drawing.md", "from-pymunk.md", "help.md", "saving.md"]
)
def test_the_examples_run(window, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec(compile("\n".join(blocks), page, "exec"), {"__name__": __name__})


def test_the_tutorials_game_runs_at_each_step_and_a_good_throw_scores(window):
    from game_support import Hands

    blocks = re.findall(r"```python\n(.*?)```", (DOCS / "tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {"__name__": __name__}
    exec(compile("\n".join(blocks), "tutorial.md", "exec"), names)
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
