import json
import math

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QWidget

from digitree.core.model.settings import Settings
from digitree.gui import theme
from digitree.gui.preferences import FILE_NAME, Preferences


def choose(user, control, text):
    (segment,) = (b for b in user[control].findChildren(QAbstractButton) if b.text() == text)
    QTest.mouseClick(segment, Qt.MouseButton.LeftButton)


def type_into(box, text):
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)


def test_each_control_reruns_the_drawing_and_is_remembered(launch):
    user = launch()
    user.write("0")
    user.click("options")
    choose(user, "grid", "8×8")
    user.settle()
    assert user.workspace.digit.grid.shape == (8, 8)
    user["features"].setCurrentText("Pixels")
    type_into(user["k"], "9")
    user.settle()
    assert user["neighbors"].model().rowCount() == 9
    straight = user.workspace.digit.neighbors[0].distance
    user["search"].setCurrentText("Brute force")
    type_into(user["p"], "inf")
    assert user.settle() == "0"
    assert user.workspace.digit.neighbors[0].distance < straight
    assert user["nodes_visited"].text().startswith("0 ")
    assert "of the vote" in user["confidence"].text()

    user = launch()
    assert user.workspace.settings == Settings(8, "pixels", 9, math.inf, "brute")
    assert user["p"].text() == "∞"
    user["reset"].trigger()
    assert (user["k"].value(), user["p"].text()) == (5, "2")
    assert launch().workspace.settings == Settings()


def test_p_steps_through_the_usual_values(user):
    seen = []
    for _ in range(5):
        user["p"].stepUp()
        seen.append(user["p"].text())
    assert seen == ["3", "4", "8", "∞", "∞"]


def saved(**changes):
    return json.dumps({"settings": {"k": 3}, "appearance": "dark", "geometry": ""} | changes)


def test_sound_preferences_load(tmp_path):
    (tmp_path / FILE_NAME).write_text(saved())
    assert Preferences.load(tmp_path) == Preferences(Settings(k=3), "dark")


@pytest.mark.parametrize(
    "content",
    [
        *("", "\x00\xff", "[]", "null", "{}", "[" * 100_000, saved()[:-9]),
        *(saved(settings=bad) for bad in (7, {"k": 0}, {"k": 10**9}, {"k": True}, {"k": "5"})),
        *(saved(settings=bad) for bad in ({"grid": 8.0}, {"p": math.nan}, {"colour": 1})),
        *(saved(appearance="pink"), saved(geometry="zz"), saved(geometry=5)),
    ],
    ids=lambda content: repr(content[:40]),
)
def test_damaged_preferences_give_the_defaults(tmp_path, content):
    (tmp_path / FILE_NAME).write_text(content, encoding="latin-1")
    assert Preferences.load(tmp_path) == Preferences()


def test_an_unwritable_home_is_mentioned_and_drawing_goes_on(launch, home):
    home.write_text("a file where the folder should be")
    user = launch()
    user["k"].setValue(3)
    user.write("2")
    assert user.settle() == "2"
    assert "Settings cannot be saved" in user.banner
    user.click("teach_7")
    assert user.settle() == "2"
    assert "samples.sqlite" in user.banner
    assert user["undo"].text() == "&Undo Stroke"


def paper_is_dark(user):
    return user.canvas.grab().toImage().pixelColor(5, 100).lightness() < 60


def test_the_chosen_appearance_is_remembered(launch):
    user = launch()
    assert not paper_is_dark(user)
    user["dark"].trigger()
    assert paper_is_dark(user)
    theme.set_appearance("system")
    assert paper_is_dark(launch())


def test_the_window_follows_the_systems_palette(user, qapp):
    light = qapp.palette()
    qapp.setPalette(QPalette(QColor("#202020")))
    try:
        user.wait(lambda: paper_is_dark(user))
    finally:
        qapp.setPalette(light)
    user.wait(lambda: not paper_is_dark(user))


@pytest.mark.parametrize("colors", [theme.LIGHT, theme.DARK], ids=["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(colors):
    def luminance(color):
        linear = [((c + 0.055) / 1.055) ** 2.4 for c in color.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    pairs = [(ink, fill) for ink in ("text", "muted") for fill in ("card", "window", "hover")]
    pairs += [(name, f"{name}_soft") for name in ("accent", "good", "warning", "danger")]
    for pair in [*pairs, ("on_accent", "accent")]:
        darker, lighter = sorted(luminance(getattr(colors, name)) for name in pair)
        assert lighter / darker >= 4.5, pair


def test_tab_reaches_every_control_and_each_has_a_name(user):
    user.write("2")
    user["k"].setValue(3)
    user.click("options")
    user.settle()
    reached = set()
    for _ in range(60):
        user.press("Tab")
        reached.add(user.window.focusWidget())
    for name in (
        "canvas",
        "neighbors",
        "k",
        "p",
        "search",
        "teach_0",
        "grid",
        "features",
        "method",
        "vote",
    ):
        assert reached & {user[name], *user[name].findChildren(QWidget)}, name
    assert all(widget.accessibleName() or widget.text() for widget in reached)
    assert all(user[name].toolTip() for name in ("grid", "features", "k", "p", "search"))


def test_tab_stops_on_the_chosen_segment_and_an_arrow_changes_it(user):
    user.click("options")
    user["features"].setFocus()
    user.press("Tab")
    assert user.window.focusWidget().text() == "32×32"
    user.press("Left")
    assert user.workspace.settings.grid == 8
    user.press("Tab")
    assert user.window.focusWidget() is user["vote"]
    user["reset"].trigger()
    user.press("Shift+Tab")
    assert user.window.focusWidget().text() == "32×32"
