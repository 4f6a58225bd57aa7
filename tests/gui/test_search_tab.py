import sqlite3
import threading
import weakref
from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolTip

from digitree.core import warmup
from digitree.core.replay.dimensions import DIMENSIONS
from digitree.core.replay.steps import NodeState
from digitree.gui import theme

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def open_tab(user, page="digit_page"):
    user.window.tabs.setCurrentIndex(1)
    tab = user.window.search_tab
    tab.chooser.set_value(getattr(tab, page))
    user.settle()
    return getattr(tab, page)


@pytest.fixture
def playground(user):
    return open_tab(user, "playground")


def best(page):
    moment = page.player.narrator.replay.moment(page.player.slider.value())
    return [page.plane.scene.points[found.index] for found in moment.nearest]


def test_it_follows_the_selected_digit_and_offers_samples(user):
    user.write("27")
    user.settle()
    page = open_tab(user)
    assert page.heading.text() == "Your digit"
    assert page.race.laps["kdtree"].nodes_visited == user.workspace.digit.nodes_visited
    assert page.strip.model().rowCount() == 5
    assert page.agreement.text() == "✓ Same 5 neighbours"
    first = page.strip.model().neighbors[0].label
    user.window.commands.previous.trigger()
    user.settle()
    assert {first, page.strip.model().neighbors[0].label} == {2, 7}

    user["clear"].trigger()
    open_tab(user)
    assert "try a sample" in page.heading.text()
    user.click("sample_6")
    assert page.strip.model().rowCount() == 0  # nothing stale while it searches
    user.settle()
    assert page.strip.model().neighbors[0].label == 6


@pytest.mark.parametrize("ending", ["settings", "close"])
def test_searchers_that_cannot_be_shown_again_are_let_go(user, ending):
    page = open_tab(user)
    searchers = [weakref.ref(index.searcher) for index in page._runner._indexes.values()]
    user.window.tabs.setCurrentIndex(0)
    if ending == "close":
        user.window.close()
    else:
        user["grid"].set_value(8)
        user.settle()
    assert [searcher() for searcher in searchers] == [None] * 3


def test_the_first_visit_says_that_it_compiles(user, monkeypatch):
    done = threading.Event()
    monkeypatch.setattr(warmup, "is_compiled", lambda _: done.is_set())
    monkeypatch.setattr(warmup, "compile_in_child", lambda *_: done.wait(120))
    user.window.tabs.setCurrentIndex(1)
    sentence = user.window.search_tab.digit_page.player.sentence
    user.wait(lambda: sentence.text().startswith("Compiling"))
    done.set()
    user.settle()
    assert sentence.text().startswith("Found")


def test_the_controls_move_through_the_replay(user):
    page = open_tab(user)
    player = page.player
    assert player.sentence.text().startswith("Found the 5 nearest by comparing")
    QTest.mouseClick(player.forward, LEFT)
    assert (player.slider.value(), page.strip.model().rowCount()) == (0, 0)
    page.tree.view.setFocus()
    user.press("n")
    assert player.sentence.text().endswith("the best so far.")
    assert page.strip.model().rowCount() == 1
    user.press(",")
    assert player.sentence.text().startswith("Compared a leaf of")

    position = player.slider.value()
    user.window.tabs.setCurrentIndex(0)
    open_tab(user)
    assert player.slider.value() == position
    page.tree.view.setFocus()
    user.press(" ")
    user.wait(lambda: player.slider.value() > position + 1)
    user.window.tabs.setCurrentIndex(0)
    assert not player.playing

    open_tab(user)
    page.tree_choice.set_value("textbook")
    assert f"{page.race.laps['textbook'].points_compared:,} of" in player.sentence.text()


def test_nodes_explain_themselves_and_subtrees_open(user):
    page = open_tab(user)
    view, replay = page.tree.view, page.player.narrator.replay
    assert len(view.diagram.shown) < 150
    folded = [node for node, symbol in view.diagram.shown.items() if symbol.folded]
    node = next(node for node in folded if replay.state(node, replay.last) is NodeState.SKIPPED)
    QTest.mouseMove(view, view.position_of(node).toPoint())
    user.wait(lambda: "Skipped at step" in QToolTip.text())
    assert "on principal axis" in QToolTip.text()
    QTest.mouseClick(view, LEFT, pos=view.position_of(node).toPoint())
    assert view.diagram.shown[node].parent == -1
    QTest.mouseClick(page.tree.back, LEFT)
    assert 0 in view.diagram.shown

    for _ in view.diagram.shown:
        QTest.keyClick(view, Key.Key_Right)
        QTest.keyClick(view, Key.Key_Return)
        if 0 not in view.diagram.shown:
            break
    assert 0 not in view.diagram.shown
    QTest.keyClick(view, Key.Key_Escape)
    assert 0 in view.diagram.shown


def test_editing_the_playground_with_the_mouse(user, playground):
    plane = playground.plane

    def at(*point):
        return plane.position_of(point).toPoint()

    assert best(playground) == [(2, 3)]
    QTest.mousePress(plane, LEFT, pos=at(2, 4.5))
    QTest.mouseMove(plane, at(9, 8))
    QTest.mouseRelease(plane, LEFT, pos=at(9, 8))
    user.settle()
    assert (plane.scene.query, best(playground)) == ((9, 8), [(9, 6)])
    for place, nearest in (((9, 6), (4, 7)), ((8, 9), (8, 9))):
        QTest.mouseClick(plane, LEFT, pos=at(*place))
        user.settle()
        assert best(playground) == [nearest]

    QTest.mouseClick(playground.empty, LEFT)
    assert playground.player.sentence.text().startswith("No points yet")
    playground.k.setValue(3)
    QTest.mouseClick(playground.scatter, LEFT)
    user.settle()
    assert len(best(playground)) == 3
    QTest.mouseClick(playground.example, LEFT)
    user.settle()
    assert playground.player.sentence.text().endswith("4 of 6 points (67%).")


def test_the_playground_from_the_keyboard(user, playground):
    for key in (Key.Key_Right, Key.Key_Return, Key.Key_Down, Key.Key_Down, Key.Key_Delete):
        QTest.keyClick(playground.plane, key)
    user.settle()
    assert best(playground) == [(2.5, 4.5)]
    playground.stage.set_value("build")
    QTest.keyClick(playground.plane, ".")
    assert playground.player.sentence.text().startswith("Split 6 points on x")


def test_the_plot_is_measured_and_every_page_paints(user):
    page = open_tab(user, "dimensions")
    assert len(page.plot.measurements) == len(DIMENSIONS)
    QTest.keyClick(page.plot, Key.Key_Right)
    assert page.plot.accessibleDescription().startswith("In 128 dimensions")
    for name in ("dimensions", "playground", "digit_page"):
        page, pictures = open_tab(user, name), []
        for appearance in ("light", "dark"):
            theme.set_appearance(appearance)
            pictures.append(page.grab().toImage())
        assert pictures[0] != pictures[1]
    assert not user.banner


def test_closing_while_it_works(user):
    user.window.tabs.setCurrentIndex(1)
    tab = user.window.search_tab
    tab.chooser.set_value(tab.dimensions)
    assert tab.dimensions.jobs.busy
    user.close()  # the fixture fails the test if a thread is left


def test_another_writers_lock_stops_neither_the_window_nor_the_search(user, home):
    user.write("27")
    user.press("7")
    user.settle()
    with closing(sqlite3.connect(home / "samples.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        page = open_tab(user)
        assert page.strip.model().neighbors[0].taught
    assert not user.banner
