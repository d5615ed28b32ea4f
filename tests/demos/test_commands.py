"""`carom list`, `run`, `compare` and `demo --record`, on demos and on a user's own files."""

import csv
import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from carom.demos import palette
from carom.demos.cli import main
from carom.demos.commands import demo, output
from carom.demos.scenes import SCENES
from support import near
from support.manual import PAGES, ROOT, blocks_of

GAME = """
from carom import *
from carom.demos.examples.verlet import VerletSystem

@component
class Marked:
    pass

def throw(speed=100.0, gravity=(0, -1000), bouncy=False, name="ball"):
    world = World(ExactSystem(), gravity=gravity)
    world.spawn(Segment((-1e6, -200), (1e6, -200)))
    world.spawn(Position(0, 0), Velocity(speed, 0), Circle(10), Restitution(1.0 * bouncy), Marked())
    return world

def shapes(system, turn):
    world = World(system, gravity=(0, 100))
    for x, shape in enumerate([Box(8, 4), Polygon([(0, 0), (8, 0), (0, 8)]), Capsule((0, 0), (4, 0), 2)]):
        world.spawn(Position(20 * x, 0), Spin(turn), shape)
    world.spawn(Velocity(0, 0))
    world.spawn(Chain([(-20, 0), (-20, 30), (60, 30)], loop=True), Sensor())
    return world

def forgets():
    World(ExactSystem())

def crashes():
    return World(ExactSystem(), gravity=1 / 0)

class Lifts:
    def step(self, world, dt):
        marked = world.query(Marked, Position)
        marked.set(Position, marked[Position] + (0, dt))

class Fails(Lifts):
    def step(self, world, dt):
        raise KeyError("boom")

class Needy(Lifts):
    def __init__(self, rate):
        pass
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("game.py").write_text(GAME)
    Path("broken.py").write_text("def scene(:\n")


def carom(line):
    try:
        return main(line.split())
    except SystemExit as stop:
        return stop.code


def rows_of(name):
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_list_names_the_demos_their_settings_and_the_systems(capsys):
    assert carom("list") == 0
    words = capsys.readouterr().out.split()
    assert {*SCENES, "stiffness=5000", "euler", "exact", "spring", "pymunk"} <= set(words)


@pytest.mark.parametrize("name", SCENES)
def test_every_demo_runs_and_compares(name, capsys):
    assert carom(f"run {name} --seconds 0.02 --csv out.csv") == 0
    assert max(float(row["time"]) for row in rows_of("out.csv")) == near(0.02, 1e-12)
    assert not carom(f"compare {name} --seconds 0.02 --system euler")
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[-2:]] == ["exact", "euler"]


def test_run_takes_a_users_function_with_settings_and_writes_each_frame(capsys):
    line = (
        "run game.py:throw --set speed=30 --set gravity=0,-8 --seconds 1.05 --fps 10 --csv a.csv --plot a.svg"
    )
    assert carom(line) == 0
    found = np.array([[float(row[name]) for name in ("time", "x", "y", "vy")] for row in rows_of("a.csv")])
    t = np.array([*np.arange(11) / 10, 1.05])
    assert found == near(np.column_stack([t, 30 * t, -4 * t**2, -8 * t]), 1e-12)
    assert capsys.readouterr().out.split()[-4:] == ["31.5", "-4.41", "30", "-8.4"]
    assert "<!-- game.py:throw -->" in Path("a.svg").read_text(encoding="utf-8")


def test_run_takes_a_demos_lane_setting_and_system(capsys):
    assert carom("run spring --lane thrown --system euler --seconds 0.1 --fps 240 --plot a.png") == 0
    out = capsys.readouterr().out
    assert out.startswith("3. Thrown: 0.1 s at 240 fps under EulerSystem, 0 hits")
    assert float(out.split()[-3]) == near(0.2 + 0.1 - 9.81 * 0.1 * (0.1 + 1 / 240) / 2, 1e-6)
    assert carom("run cradle --set strikers=5 --seconds 0.01 --csv a.csv") == 0
    assert sum(float(row["vx"]) != 0 for row in rows_of("a.csv") if row["time"] == "0.0") == 5


def test_a_users_system_shares_the_components_of_the_scenes_file(capsys):
    assert carom("run game.py:throw --system game.py:Lifts --seconds 2") == 0
    assert capsys.readouterr().out.split()[-4:] == ["0", "2", "100", "0"]


def test_compare_prints_the_table_and_writes_names_as_text(capsys):
    Path("=1+$^$.py").write_text(GAME)
    name = "=1+$^$.py:VerletSystem"
    line = f"compare game.py:throw --seconds 0.5 --system exact --system euler --system {name}"
    assert carom(f"{line} --csv a.csv --plot a.png") == 0
    assert "1.04e+00" in capsys.readouterr().out
    errors = {row["system"]: float(row["position_error"]) for row in rows_of("a.csv")}
    assert errors == near({"exact": 0, "euler": 1000 * 0.5 / 480, f"'{name}": 0}, 1e-9)
    assert carom("run =1+$^$.py:throw --seconds 0.1 --plot a.png") == 0


def test_compare_takes_all_four_systems_unless_told_and_fails_if_one_does(capsys):
    assert carom("compare drag --lane 3 --seconds 0.1") == 0
    title, _, _, *rows = capsys.readouterr().out.splitlines()
    assert "Headwind" in title
    assert [row.split()[0] for row in rows] == ["exact", "euler", "spring", "pymunk"]
    assert carom("compare drag --system game.py:Fails") == 1
    assert "game.py:Fails failed: KeyError: 'boom'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "name a demo: choose from bounce, tunnel"),
        ("run bouncy", "there is no demo 'bouncy': choose from bounce, tunnel"),
        ("compare drag --system rk4", "choose from euler, exact, spring, pymunk"),
        ("compare drag --system euler --system euler", "twice"),
        ("run drag --lane 9", "choose from 1 (Vacuum), 2 (Still air)"),
        ("run spring --set stiff=3", "choose from stiffness, damping"),
        ("run drag --set a=1", "there are none"),
        ("run spring --set damping", "NAME=VALUE"),
        ("run spring --set damping=nan", "a number from 0.5 to 100"),
        ("run cradle --set strikers=1.5", "a whole number"),
        ("run drag --seconds -1", "positive number"),
        ("run drag --fps nan", "positive number"),
        ("run drag --seconds 1e8", "lower --seconds or --fps"),
        ("run drag --csv nowhere/a.csv", "no folder 'nowhere'"),
        ("run drag --csv .", "is a folder"),
        ("run drag --csv game.py", "overwrite Python source"),
        ("run drag --plot a.txt", ".png, .svg, .pdf"),
        ("run drag --plot a.png --csv ./a.png", "the same file"),
        ("run nothing.py:throw", "'nothing.py' is not a Python file"),
        ("run game.py", "choose from game.py:throw, game.py:shapes"),
        ("run game.py:thro", "choose from game.py:throw"),
        ("run game.py:forgets", "must return a World, not NoneType"),
        ("run game.py:shapes", "needs --set turn=VALUE"),
        ("run game.py:throw --set sped=1", "choose from speed, gravity, bouncy, name"),
        ("run game.py:throw --set speed=fast", "speed must be a number"),
        ("run game.py:throw --set bouncy=no", "True or False"),
        ("run drag --system game.py:Lift", "choose from game.py:Lifts, game.py:Fails"),
        ("run drag --system game.py:Needy", "'rate'"),
        ("run drag --system game.py:Marked", "no method step"),
        ("demo drag --record a.mp4", ".gif"),
        ("demo drag --record a.gif --fps 200", "from 1 to 50"),
        ("demo drag --record a.gif --seconds 600", "the limit is 1500"),
        ("run drag --system game.py:throw", "makes a World"),
        ("run breakout", "is a game"),
        ("demo drag --seconds 3", "add --record"),
    ],
)
def test_a_mistake_in_the_arguments_is_explained(line, message, capsys):
    assert carom(line) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("broken.py:scene", "SyntaxError"),
        ("game.py:crashes", "game.py, line 27: ZeroDivisionError"),
        ("game.py:throw --set gravity=down", "game.py, line 10: TypeError: gravity must be a pair"),
        ("drag --system game.py:Fails", "game.py, line 36: KeyError: 'boom'"),
    ],
)
def test_an_error_in_the_users_code_is_one_line_and_spares_an_earlier_file(line, message, capsys):
    Path("a.csv").write_text("earlier")
    assert carom(f"run {line} --csv a.csv") == 1
    (said,) = capsys.readouterr().err.splitlines()
    assert message in said
    assert Path("a.csv").read_text() == "earlier"


def commands_of(page):
    return re.findall(r"^carom (.*)", "".join(blocks_of(page, "sh")), re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_manuals_commands_run(page, monkeypatch):
    monkeypatch.setattr(demo, "_open_window", lambda visible: None)
    Path("throw.py").write_text("".join(blocks_of(page, "python")))
    lines = commands_of(page)
    shutil.copytree(ROOT / "benchmarks", "benchmarks")
    assert [carom(line) for line in lines] == [0] * len(lines)


def test_the_traceback_can_be_asked_for():
    with pytest.raises(ZeroDivisionError):
        carom("run game.py:crashes --traceback")


@pytest.mark.parametrize("command", ["run", "compare"])
def test_only_a_long_run_shows_progress(command, monkeypatch, capsys):
    for patience, shows in ((1e9, False), (0, True)):
        monkeypatch.setattr(output, "PATIENCE", patience)
        assert carom(f"{command} game.py:throw --seconds 0.1") == 0
        assert ("/6 " in capsys.readouterr().err) == shows


def places_in(name, color):
    """For each picture of a recording, the middle of the pixels of a colour, and the pictures' delays."""
    places, delays = [], []
    with Image.open(name) as film:
        for number in range(film.n_frames):
            film.seek(number)
            rows, columns = np.nonzero(np.abs(np.asarray(film.convert("RGB"), int) - color).max(axis=2) < 8)
            places.append((np.median(columns), np.median(rows)))
            delays.append(film.info["duration"])
    return np.array(places), delays


def test_a_users_scene_is_recorded_without_opengl():
    assert carom("demo game.py:throw --record a.gif --seconds 0.5 --fps 10") == 0
    places, delays = places_in("a.gif", palette.BLUE)
    assert delays == [100] * 5
    t, moved = np.arange(5) / 10, places - places[0]
    assert moved == near(np.column_stack([100 * t, 500 * t**2]) * moved[-1, 1] / 80, 2)
    assert moved[-1, 1] > 100
    assert carom("demo game.py:shapes --set turn=2 --system euler --record a.gif --seconds 0.08") == 0


def test_a_demo_is_recorded_plainly_without_a_display(monkeypatch, capsys):
    monkeypatch.setattr(demo, "_open_window", lambda visible: None)
    assert carom("demo drag --record a.gif --seconds 0.3 --fps 10") == 0
    assert "plain shapes" in capsys.readouterr().err
    with Image.open("a.gif") as film:
        assert film.n_frames == 3


@pytest.fixture
def own_window(window, monkeypatch):
    monkeypatch.setattr(demo, "_open_window", lambda visible: window)
    monkeypatch.setattr(window, "close", lambda: None)
    monkeypatch.setattr(window, "run", lambda: None)
    return window


def test_a_demo_is_recorded_in_the_gallerys_looks_under_a_users_system(own_window):
    assert carom("demo stairs --record a.gif --seconds 0.3 --fps 10 --system game.py:VerletSystem") == 0
    places, delays = places_in("a.gif", palette.VIOLET)  # The system's name in the panel.
    assert delays == [100] * 3
    assert places[:, 1].min() > 0.9 * own_window.height


def test_a_game_is_recorded_as_it_plays(own_window):
    assert carom("demo breakout --record a.gif --seconds 0.2 --fps 10 --system euler") == 0
    assert own_window.current_view.physics.world.time == near(0.1, 1 / 60)
    with Image.open("a.gif") as film:
        assert film.size == own_window.size


def test_a_users_scene_opens_in_a_window(own_window):
    import arcade

    assert carom("demo game.py:throw --set speed=0") == 0
    view, rows = own_window.current_view, []
    for _ in range(2):
        view.on_update(0.2)
        view.on_draw()
        pixels = np.asarray(arcade.get_image(), int)
        rows.append(np.nonzero(pixels[..., 1] - pixels[..., 2] > 60)[0].mean())  # The ball is green.
    assert 0 < rows[0] < rows[1] - 100
    view.on_key_press(arcade.key.R, 0)
    assert view.physics.world.time == 0
