"""The manual's pages on the plug-in."""

import inspect
import re
from pathlib import Path

import pytest

arcade = pytest.importorskip("arcade", reason="Arcade needs the OpenGL libraries", exc_type=ImportError)

DOCS = Path(__file__).parents[3] / "docs"


@pytest.mark.parametrize("page", ["arcade.md", "tiled.md", "drawing.md", "from-pymunk.md"])
def test_the_examples_run(window, page):
    blocks = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec(compile("\n".join(blocks), page, "exec"), {"__name__": __name__})


def test_every_call_and_argument_of_arcades_engine_is_in_the_table():
    engine, page = arcade.PymunkPhysicsEngine, (DOCS / "from-pymunk.md").read_text(encoding="utf-8")
    theirs = set(re.findall(r"\w+", " ".join(re.findall(r"^\|(.*?)\|", page, re.MULTILINE))))
    calls = {name for name, _ in inspect.getmembers(engine, inspect.isfunction) if not name.startswith("_")}
    arguments = {*inspect.signature(engine).parameters, *inspect.signature(engine.add_sprite).parameters}
    assert (calls | arguments) - theirs == {"self"}
