"""The `carom` command."""

import argparse
import sys
from collections.abc import Sequence

import carom
from carom.demos.games import GAMES
from carom.demos.headless import report_bounce
from carom.demos.scenes import SCENES
from carom.demos.systems import SYSTEMS

_WINDOW = 1280, 760
_SHARE_OF_DISPLAY = 0.9
_INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        return _show(options.name, options.system)
    except KeyboardInterrupt:
        return _INTERRUPTED


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="carom", description="Physics for Arcade. With no command, opens the gallery of demos."
    )
    parser.set_defaults(name=None, system=None)
    summaries = {name: scene.summary for name, scene in SCENES.items()} | GAMES
    demo = parser.add_subparsers(title="commands").add_parser(
        "demo",
        help="open one demo",
        epilog="demos:\n" + "\n".join(f"  {name:<11}{summary}" for name, summary in summaries.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    demo.add_argument("name", choices=list(summaries), help="the demo or game to open")
    demo.add_argument("--system", choices=list(SYSTEMS), help="the system to start under")
    return parser


def _show(name: str | None, system: str | None) -> int:
    try:
        # Even the import can fail without a display.
        import arcade

        room = zip(arcade.get_display_size(), _WINDOW, strict=True)
        scale = min(1, *(_SHARE_OF_DISPLAY * has / wanted for has, wanted in room))
        width, height = (round(scale * side) for side in _WINDOW)
        window = arcade.Window(width, height, "Carom", resizable=True, antialiasing=False, vsync=True)
    except Exception as error:  # Pyglet has a different one for each platform and missing library.
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        print(f"carom: no display with OpenGL 3.3 ({reason}).", file=sys.stderr)
        print("Playing the bounce demo without a window.", file=sys.stderr)
        carom.warm_up()
        return report_bounce()
    from carom.demos.views.app import App

    App(window).start(name, system)
    window.run()
    return 0
