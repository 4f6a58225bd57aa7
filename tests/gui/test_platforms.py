"""What Windows, macOS and pens need, as far as any system can check it."""

import sys

import pytest
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QGuiApplication, QInputDevice, QPointingDevice, QTabletEvent
from PySide6.QtWidgets import QApplication

from digitree.gui import app


def touch(widget, end, x, y):
    """Whether the widget took the event, so that Qt makes no mouse press of it."""
    kind, able = QInputDevice.DeviceType.Stylus, QInputDevice.Capability.Position
    pen, at, left = QPointingDevice("pen", 1, kind, end, able, 1, 1), QPointF(x, y), Qt.LeftButton
    event = QTabletEvent(
        QEvent.Type.TabletPress, pen, at, at, 1, 0, 0, 0, 0, 0, Qt.NoModifier, left, left
    )
    widget.tabletEvent(event)
    return event.isAccepted()


def test_a_pens_eraser_takes_the_stroke_that_it_touches(user):
    user.write("2")
    user.stroke([(220, 100), (220, 210)])
    assert user.settle() == "21"
    ends = QPointingDevice.PointerType
    assert not touch(user.canvas, ends.Pen, 220, 150)
    assert touch(user.canvas, ends.Eraser, 500, 150)
    assert user.settle() == "21"
    assert touch(user.canvas, ends.Eraser, 224, 150)
    assert user.settle() == "2"
    user["undo"].trigger()
    assert user.settle() == "21"


def test_the_drawing_and_its_corrections_survive_a_restart(launch):
    user = launch()
    user.write("23")
    user.workspace.retype("28")
    assert user.settle() == "28"
    user = launch()
    assert user.settle() == "28"
    user["clear"].trigger()
    assert launch().workspace.blank


def test_the_menu_bar_has_no_keys_while_a_dialog_is_in_front(user):
    user["handwriting"].trigger()
    user.wait(lambda: QApplication.activeWindow() not in (None, user.window))
    assert [user[name].shortcuts() for name in ("undo", "delete_digit", "paste")] == [[]] * 3
    user.window.activateWindow()
    user.wait(user["undo"].shortcuts)


def test_qt_is_told_the_chosen_colour_scheme(user, monkeypatch):
    told = []
    monkeypatch.setattr(
        type(QGuiApplication.styleHints()), "setColorScheme", lambda _, s: told.append(s)
    )
    for name in ("dark", "light", "system"):
        user[name].trigger()
    assert told == [Qt.ColorScheme.Dark, Qt.ColorScheme.Light, Qt.ColorScheme.Unknown]


@pytest.mark.parametrize(
    ("argument", "words"), [("--version", "digitree 1."), ("--help", "usage:"), ("--x", "--x")]
)
def test_without_a_console_the_command_speaks_in_a_box(monkeypatch, argument, words):
    monkeypatch.setattr(app, "message_box", (shown := []).append)
    for stream in ("stdout", "stderr"):
        monkeypatch.setattr(sys, stream, None)
    with pytest.raises(SystemExit):
        app.main([argument])
    assert words in shown[0]
