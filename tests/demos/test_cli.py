"""The `carom` command, with and without a display."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import carom
from carom.demos import headless, palette
from carom.demos.cli import main


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        (["demo", "bouncy"], ["bounce", "tunnel", "drag", "stairs", "spring"]),
        (["demo", "drag", "--system", "verlet"], ["euler", "exact", "spring", "pymunk"]),
        (["demo"], ["bounce", "stairs"]),
        (["play"], ["demo"]),
    ],
)
def test_a_wrong_name_lists_the_right_ones(capsys, arguments, names):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    assert stop.value.code == 2
    message = capsys.readouterr().err
    assert all(name in message for name in names)


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux can a process be denied the display")
def test_without_a_display_it_says_so_prints_the_errors_and_writes_the_plot(tmp_path):
    carom.warm_up()
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "ARCADE_HEADLESS")
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment["PYTHONPATH"] = str(Path(carom.__file__).parents[1])
    run = subprocess.run(
        [sys.executable, "-m", "carom"], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "no display" in run.stderr
    assert "Traceback" not in run.stderr
    errors = {
        name: float(error) for name, error in re.findall(r"^  (\w+) +(\S+) m$", run.stdout, re.MULTILINE)
    }
    assert list(errors) == ["Euler", "Exact", "Spring", "Pymunk"]
    assert min(errors, key=errors.get) == "Exact"
    with Image.open(tmp_path / "carom-bounce.png") as plot:
        colors = {color for _, color in plot.convert("RGB").getcolors(1 << 24)}
    assert {palette.AMBER, palette.TEAL, palette.ROSE, palette.BLUE} <= colors


def test_a_plot_that_cannot_be_written_is_explained(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "carom-bounce.png").mkdir()
    assert headless.report_bounce() == 1
    output = capsys.readouterr()
    assert "Pymunk" in output.out
    assert "cannot write carom-bounce.png" in output.err


def test_with_a_display_it_opens_the_demo_under_the_system(window, monkeypatch):
    import arcade

    def run():
        loading = window.current_view
        while window.current_view is loading:
            loading.on_update(1 / 60)

    monkeypatch.setattr(arcade, "Window", lambda *_, **__: window)
    monkeypatch.setattr(window, "run", run)
    assert main(["demo", "stairs", "--system", "pymunk"]) == 0
    playback = window.current_view.playback
    assert (playback.scene.name, playback.system) == ("stairs", "pymunk")
