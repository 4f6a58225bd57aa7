"""The `digitree` command as a user starts it: on a real X server, with a real pointer."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import pytest

TOOLS = ("Xvfb", "xdotool", "xclip", "pgrep")

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not (os.environ.get("CI") or all(map(shutil.which, TOOLS))),
    reason=f"needs {', '.join(TOOLS)}",
)


@pytest.fixture
def command(request, monkeypatch, tmp_path):
    path = request.config.getoption("installed").absolute() / "digitree"
    for name in ("QT_QPA_PLATFORM", "QT_SCALE_FACTOR", "DISPLAY", "WAYLAND_DISPLAY", "PYTHONPATH"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return path


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen(arguments, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@pytest.fixture
def display(command, monkeypatch):
    arguments = ("Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-noreset")
    with running(*arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield


def run(*arguments):
    return subprocess.run(list(map(str, arguments)), capture_output=True, text=True, timeout=120)


def until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return result


def focus_window():
    found = until(lambda: run("xdotool", "search", "--onlyvisible", "--name", "^Digitree$").stdout)
    run("xdotool", "windowfocus", "--sync", window := found.split()[0])
    return window


def copied_text():
    run("xdotool", "key", "ctrl+c")
    return run("xclip", "-out", "-selection", "clipboard").stdout


def quit_cleanly(app):
    run("xdotool", "key", "ctrl+q")
    assert app.communicate(timeout=120)[1] == ""
    assert app.returncode == 0


def test_drawing_a_number(command, display, strokes_of):
    with running(command, stderr=subprocess.PIPE) as app:
        window = focus_window()
        for stroke in strokes_of("42", left=150, top=200, size=200):
            moves = [("mousemove", "--window", window, round(x), round(y)) for x, y in stroke]
            steps = [moves[0], ("mousedown", 1), *moves[1:], ("mouseup", 1)]
            run("xdotool", *(word for step in steps for word in (*step, "sleep", 0.01)))
        assert until(copied_text) == "42"
        quit_cleanly(app)


def test_opening_a_picture_from_the_command_line(command, display, picture_of):
    with running(command, picture_of("305"), stderr=subprocess.PIPE) as app:
        focus_window()
        assert until(copied_text) == "305"
        quit_cleanly(app)


def test_closing_while_the_first_launch_compiles(command, display, monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "empty"))
    with running(command, stderr=subprocess.PIPE) as app:
        focus_window()
        child = until(lambda: run("pgrep", "--parent", app.pid).stdout).split()[0]
        quit_cleanly(app)
    assert not Path("/proc", child).exists()


def test_version_needs_no_display(command):
    assert run(command, "--version").stdout == f"digitree {version('digitree')}\n"


@pytest.mark.parametrize(
    ("value", "advice"), [("", "needs a display"), ("no display's name", "check DISPLAY")]
)
def test_no_display_gets_one_sentence(command, monkeypatch, value, advice):
    monkeypatch.setenv("DISPLAY", value)
    result = run(command)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert advice in result.stderr


@pytest.mark.parametrize("library", ["libEGL.so.1", "libxcb-cursor.so.0"])
def test_an_unusable_library_gets_one_sentence(command, display, monkeypatch, tmp_path, library):
    (tmp_path / library).touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path), prepend=":")
    result = run(command)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert library in result.stderr
    assert "apt-get install" in result.stderr
