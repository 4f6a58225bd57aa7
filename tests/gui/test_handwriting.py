import pytest
from PySide6.QtWidgets import QApplication

from digitree.core import SampleStore
from digitree.gui.handwriting.view import HandwritingView


def labels(home):
    return [sample.label for sample in SampleStore(home).samples()]


def test_one_click_teaches_and_it_lasts_after_a_restart(launch, home):
    user = launch()
    user.write("3")
    user.settle()
    user.click("teach_8")
    assert user.settle() == "8"
    assert user.workspace.digit.neighbors[0].taught
    assert user.toast == "Learned: this is an 8"

    user = launch()
    user.write("3")
    assert user.settle() == "8"
    assert labels(home) == [8]


def test_a_number_key_teaches_the_selected_digit_only(user):
    user.write("230")
    user.settle()
    user.press("Left")
    user.press("9")
    assert user.settle() == "290"
    assert user.workspace.selected == 1


def test_a_key_pressed_before_the_answer_teaches_the_whole_drawing(user):
    user.write("4")
    user.press("9")
    assert user.settle() == "9"
    assert user.workspace.digit.neighbors[0].distance == pytest.approx(0, abs=1e-3)


def test_keys_pressed_in_a_rush_act_in_order(user):
    user.write("230")
    for keys in ("8", "Left", "9", "Ctrl+C"):
        user.press(keys)
    user.settle()
    assert QApplication.clipboard().text() == "298"


def test_keys_after_a_waiting_delete_are_not_lost(user):
    user.write("2304")
    for keys in ("Del", "Del", "Ctrl+C"):
        user.press(keys)
    assert user.settle() == "23"
    assert QApplication.clipboard().text() == "23"


def test_undo_after_a_waiting_lesson_takes_back_the_lesson_and_no_ink(user, home):
    user.write("3")
    for keys in ("8", "5", "Ctrl+Z"):
        user.press(keys)
    assert (user.settle(), labels(home)) == ("8", [8])


def test_a_taught_answer_says_why_it_shows_the_vote(user):
    user.write("3")
    user.press("8")
    user.settle()
    assert "of the vote" in user["confidence"].text()
    assert "you taught" in user["confidence"].toolTip()


def test_teaching_again_replaces_the_label_and_each_step_can_be_undone(user, home):
    user.write("3")
    for keys, text, stored in [
        ("8", "8", [8]),
        ("5", "5", [5]),
        ("Ctrl+Z", "8", [8]),
        ("Ctrl+Z", "3", []),
        ("Ctrl+Y", "8", [8]),
    ]:
        user.press(keys)
        assert (user.settle(), labels(home)) == (text, stored)


@pytest.mark.parametrize("box", ["k", "p"])
def test_number_keys_in_a_spin_box_never_teach(user, home, box):
    user.write("3")
    user.settle()
    user[box].setFocus()
    for key in "99999":
        user.press(key)
    user.settle()
    assert labels(home) == []


def test_closing_finishes_the_write(user, home):
    user.write("3")
    user.settle()
    user.press("8")
    user.close()
    assert labels(home) == [8]


def test_a_damaged_store_is_reported_and_left_alone(launch, home):
    home.mkdir()
    (home / "samples.sqlite").write_bytes(damage := b"not a database" * 100)
    user = launch()
    user.write("3")
    assert user.settle() == "3"
    assert "carries on without" in user.banner
    user.press("8")
    assert user.settle() == "3"
    assert (home / "samples.sqlite").read_bytes() == damage


@pytest.fixture
def view(launch, home, strokes_of):
    """A user looking at three samples, of which the newest is a 3 taught as 8."""
    store = SampleStore(home)
    for digit, label in (("1", 1), ("2", 2), ("3", 8)):
        store.add(tuple(stroke.round() for stroke in strokes_of(digit)), label)
    user = launch()
    user.write("3")
    assert user.settle() == "8"
    user["handwriting"].trigger()
    user.settle()
    user.wait(user["samples"].hasFocus)
    return user


def test_relabelling_changes_the_answer_and_can_be_undone(view, home):
    view["samples"].setCurrentIndex(view["samples"].model().index(0))
    view.press("5")
    assert (view.settle(), labels(home)) == ("5", [1, 2, 5])
    view.press("Ctrl+Z")
    assert (view.settle(), labels(home)) == ("8", [1, 2, 8])


def test_deleting_can_be_undone(view, home):
    view.press("Ctrl+A")
    view.press("Del")
    assert (view.settle(), labels(home)) == ("3", [])
    view.press("Ctrl+Z")
    assert (view.settle(), labels(home)) == ("8", [1, 2, 8])
    assert view["samples"].model().rowCount() == 3


def test_the_filter_limits_what_is_shown_and_deleted(view, home):
    view["counts"].choose(None, 2)
    view["samples"].selectAll()
    view["delete_sample"].trigger()
    view.settle()
    assert labels(home) == [1, 8]


def test_export_then_import_brings_the_samples_back(view, home, tmp_path, choose_file):
    choose_file(tmp_path / "mine.digitree")
    view.click("export")
    view.settle()
    view["samples"].selectAll()
    view["delete_sample"].trigger()
    view.click("import")
    assert (view.settle(), labels(home)) == ("8", [1, 2, 8])


def test_importing_another_kind_of_file_says_so(view, home, picture_of, choose_file):
    choose_file(picture_of("1"))
    view.click("import")
    view.settle()
    assert "number.png" in view.window.findChild(HandwritingView).banner.text()
    assert labels(home) == [1, 2, 8]


def test_undo_in_either_window_takes_back_the_relabelling_before_the_teaching(user, home):
    user.write("3")
    user.press("8")
    user["handwriting"].trigger()
    user.settle()
    user["samples"].selectAll()
    user.click("relabel_5")
    assert (user.settle(), user["undo"].text()) == ("5", "&Undo Relabelling")
    user["undo"].trigger()
    assert (user.settle(), labels(home)) == ("8", [8])
    user["undo_sample"].trigger()
    assert (user.settle(), labels(home)) == ("3", [])
    assert not user["undo_sample"].isEnabled()  # the stroke is not the dialog's to undo
