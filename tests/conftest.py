"""The shared window, and the rule that CAROM_NO_SKIPS=1 makes a skip a failure."""

import os

import pytest


def _refuse_skip(report):
    if report.skipped and os.environ.get("CAROM_NO_SKIPS") == "1":
        report.outcome = "failed"
        report.longrepr = f"CAROM_NO_SKIPS=1 allows no skip. {report.longrepr[2]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


@pytest.fixture(scope="session")
def _shared_window():
    try:
        import arcade

        window = arcade.Window(1280, 760, "Carom's tests", antialiasing=False, resizable=True)
    except Exception as error:  # Pyglet has a different one for each platform and missing library.
        pytest.skip(f"needs a display with OpenGL 3.3 (try xvfb-run): {error!r}")
    yield window
    window.close()


@pytest.fixture
def window(_shared_window):
    """A real Arcade window of 1280 by 760, with no view and the default camera."""
    import arcade

    window = _shared_window
    arcade.set_window(window)
    arcade.ArcadeContext.activate(window.ctx)
    window.switch_to()
    window.default_camera.use()
    yield window
    window.hide_view()
