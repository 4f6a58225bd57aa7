import gc
import sys
import threading
from importlib.resources import files

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QLabel, QTextBrowser

from digitree.gui import system
from digitree.gui.app import report_faults_to
from digitree.gui.help import TipsBox
from digitree.gui.search import SearchTab


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("where", ["slot", "thread"])
def test_an_unexpected_exception_is_shown_and_logged(user, home, monkeypatch, where):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    monkeypatch.setattr(threading, "excepthook", threading.excepthook)
    report_faults_to(user.window)
    user.write("2")
    if where == "slot":
        QTimer.singleShot(0, lambda: 1 / 0)
    else:
        threading.Thread(target=lambda: 1 / 0).start()
    user.wait(lambda: user.banner)
    assert "ZeroDivisionError" in user.banner
    assert "test_app.py" in (home / "digitree.log").read_text()
    assert user.settle() == "2"


def test_the_about_box_shows_the_credits(user):
    user["about"].trigger()
    shown = user.window.findChild(QTextBrowser).toPlainText()
    assert "MNIST" in files("digitree.assets").joinpath("CREDITS.md").read_text(encoding="utf-8")
    assert "MNIST" in shown
    assert "Open Font License" in shown


def test_the_tips_name_the_keys(user):
    user.press("F1")
    words = " ".join(label.text() for label in user.window.findChild(TipsBox).findChildren(QLabel))
    assert f"{user['copy'].shortcut().toString()} copies" in words


@pytest.mark.skipif(sys.platform != "linux", reason="Qt brings all it needs elsewhere")
def test_a_missing_library_is_named_with_its_package(monkeypatch):
    monkeypatch.setattr(
        system, "_DEBIAN_PACKAGES", {"libabsent.so.0": "libabsent0", "libm.so.6": ""}
    )
    monkeypatch.setenv("DISPLAY", ":0")
    assert system.why_no_window("", qt_loaded=True).endswith("apt-get install libabsent0")


def test_the_draw_tab_fits_every_size_without_clipping_or_overlap(user):
    user.write("23")
    user.settle()
    sizes = [(840, height) for height in range(440, 900, 23)]
    sizes += [(width, 690) for width in range(840, 2000, 37)]
    for size in [*sizes, (2560, 1400)]:
        user.window.resize(*size)
        QApplication.processEvents()
        QApplication.processEvents()
        for name in ("grid", "features", "search", "k", "p", "teach_9", "nodes_visited"):
            assert user[name].width() >= user[name].minimumSizeHint().width(), (name, size)
        assert user.canvas.visibleRegion().boundingRect() == user.canvas.rect(), size


def test_the_search_tab_follows_the_selected_digit(user, monkeypatch):
    shown, show = [], SearchTab.show_digit

    def watched(tab, digit, *rest):
        shown.append(digit and digit.label)
        show(tab, digit, *rest)

    monkeypatch.setattr(SearchTab, "show_digit", watched)
    user.write("23")
    for keys, expected in (("Ctrl+2", 3), ("Alt+Left", 2), ("Del", 2), ("7", 2)):
        user.press(keys)
        assert (user.settle(), shown[-1]) == ("23", expected)
    user.press("Ctrl+N")
    assert user.canvas.isVisible()
    user.press("Ctrl+2")
    user.settle()
    assert shown[-1] is None


def test_a_window_leaves_the_interpreters_settings_alone(user):
    assert sys.getswitchinterval() == pytest.approx(0.005)
    assert gc.get_freeze_count() == 0
