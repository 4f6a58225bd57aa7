import shutil

import openpyxl
import pytest
from forms import MARKS, as_read, save_pages
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from digitree.core.sheets.saved import SavedPages
from digitree.gui.main_window import DRAW, PAGES

LEFT = Qt.MouseButton.LeftButton
CORRECTED = [["35", "7"], ["24", "?"], ["?", "53"]]


def grid(user):
    model = user["page_grid"].model()
    rows, columns = range(model.rowCount()), range(model.columnCount())
    return [[model.index(row, column).data() for column in columns] for row in rows]


def type_keys(user, text):
    for key in text:
        user.press({"\n": "Return"}.get(key, key))


def on_screen(user, place, dx=0, dy=0):
    x, y = user.workspace.pages.sheet[place].box.middle
    return user["page_viewer"].to_screen().map(QPointF(x + dx, y + dy)).toPoint()


def drag(user, start, end):
    viewer = user["page_viewer"]
    QTest.mousePress(viewer, LEFT, pos=start)
    QTest.mouseMove(viewer, end)
    QTest.mouseRelease(viewer, LEFT, pos=end)
    user.settle()


def click_cell(user, row, column, modifier=Qt.KeyboardModifier.NoModifier):
    view = user["page_grid"]
    at = view.visualRect(view.model().index(row, column)).center()
    QTest.mouseClick(view.viewport(), LEFT, modifier, at)


@pytest.fixture
def open_pages(user, choose_file, tmp_path):
    def open_pages(*pages):
        choose_file(path := save_pages(tmp_path / ("a.pdf" if pages[1:] else "a.png"), *pages))
        user.press("Ctrl+O")
        user.settle()
        return path

    return open_pages


def test_a_page_leads_to_pages_and_draw_keeps_its_drawing(user, open_pages):
    user.write("7")
    open_pages(MARKS)
    assert user.window.tabs.currentIndex() == PAGES
    assert grid(user) == as_read(MARKS)
    assert user.text == "7"


def test_selecting_in_either_selects_in_the_other(user, open_pages):
    open_pages(MARKS)
    QTest.mouseClick(user["page_viewer"], LEFT, pos=on_screen(user, (3, 1)))
    assert user["page_grid"].currentIndex().data() == "305"
    assert user["page_neighbors"].model().neighbors[0].label == 3
    QTest.keyClick(user["enlarged_ink"], Qt.Key.Key_Left)
    assert user["page_neighbors"].model().neighbors[0].label == 5
    for _ in range(6):
        user["zoom_in"].trigger()
    click_cell(user, 1, 2)
    assert user["page_viewer"].rect().contains(on_screen(user, (1, 2)))


def test_dragging_pans_and_changes_nothing(user, open_pages):
    open_pages(MARKS)
    click_cell(user, 2, 2)
    for _ in range(3):
        user["zoom_in"].trigger()
    before, sheet = on_screen(user, (2, 2)), user.workspace.pages.sheet
    drag(user, QPoint(100, 100), QPoint(160, 100))
    assert on_screen(user, (2, 2)) - before == QPoint(60, 0)
    assert user.workspace.pages.sheet is sheet


def test_enter_goes_through_the_unsure_across_pages_and_teaches_nothing(user, open_pages):
    open_pages(CORRECTED, CORRECTED)
    pages, visited = user.workspace.pages, []
    for left, keys in zip((4, 3, 2, 1), ("23\n", "\n", "25\n", "28\n"), strict=True):
        assert user["unsure_left"].text() == f"{left} left to check"
        visited.append((pages.sheet.page, pages.place))
        type_keys(user, keys)
    assert visited == [(0, (1, 1)), (0, (2, 0)), (1, (1, 1)), (1, (2, 0))]
    assert user["unsure_left"].text() == "Nothing left to check"
    assert grid(user) == [["35", "7"], ["24", "25"], ["28", "53"]]
    user.settle()
    assert len(user.workspace.handwriting.store) == 0


def test_teaching_is_its_own_action(user, open_pages):
    open_pages(MARKS)
    click_cell(user, 4, 1)
    user["teach_digit"].menu().actions()[4].trigger()
    user.settle()
    assert len(user.workspace.handwriting.store) == 1
    assert user.window.pages_tab.toast.text() == "Learned: this is a 4"


def test_every_edit_can_be_undone_from_any_tab(user, open_pages):
    open_pages(MARKS)
    click_cell(user, 1, 1)
    states = [grid(user)]
    for name in ("drop_cells", "row_below", "column_left", "delete_rows", "delete_columns"):
        user[name].trigger()
        states.append(grid(user))
    assert [(len(s), len(s[0])) for s in states] == [(5, 3), (5, 3), (6, 3), (6, 4), (5, 4), (5, 3)]
    assert states[1][1] == ["", "", "3.5"]
    user.window.tabs.setCurrentIndex(DRAW)
    for state in reversed(states[:-1]):
        user.press("Ctrl+Z")
        assert (user.window.tabs.currentIndex(), grid(user)) == (PAGES, state)


def test_a_missed_number_a_region_and_a_rotation(user, open_pages):
    open_pages(MARKS)
    click_cell(user, 3, 1)
    user.press("Del")
    for _ in range(2):  # a second time adds no second number
        user["add_number"].trigger()
        drag(user, on_screen(user, (3, 1), -70, -28), on_screen(user, (3, 1), 70, 28))
        assert grid(user) == as_read(MARKS)
    user["read_region"].trigger()
    drag(user, on_screen(user, (2, 2), -70, -28), on_screen(user, (3, 2), 70, 28))
    assert grid(user) == [["48"], ["72"]]
    for _ in range(4):
        user["rotate_right"].trigger()
        user.settle()
    assert grid(user) == as_read(MARKS)


def test_copy_and_save_carry_typed_words(user, open_pages, choose_file, tmp_path):
    open_pages(MARKS)
    click_cell(user, 1, 0)
    type_keys(user, "=Maple\nCedar\n")
    user.press("Ctrl+C")
    assert QApplication.clipboard().text().splitlines()[1:3] == ["'=Maple\t27\t3.5", "Cedar\t\t48"]
    click_cell(user, 3, 1)
    click_cell(user, 4, 2, Qt.KeyboardModifier.ShiftModifier)
    user.press("Ctrl+C")
    assert QApplication.clipboard().text() == "305\t72\n4\t\n"
    click_cell(user, 3, 0)
    type_keys(user, "Hazel")  # and no Enter
    choose_file(tmp_path / "out")
    user.press("Ctrl+S")
    user.settle()
    book = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in book[2]] == ["a.png", 1, "=Maple", 27, 3.5]
    assert (book["C4"].value, len(book._images)) == ("Hazel", 4)


def test_corrections_are_on_disk_at_once_and_the_next_launch_goes_on(
    user, open_pages, launch, home
):
    path = open_pages(CORRECTED, MARKS)
    type_keys(user, "23\n")
    user.settle()
    assert SavedPages.all(home)[0].load().sheets[0][1, 1].text == "23"  # as a kill would find it
    path.unlink()
    user = launch()
    user.settle()
    assert "2 pages of a.pdf" in user.window.offer.text()
    user.click("resume_pages")
    user.settle()
    assert (grid(user)[1], user.workspace.pages.place) == (["24", "23"], (2, 0))
    user.window.grab()
    user["close_pages"].trigger()
    user = launch()
    user.settle()
    assert (user.window.offer.text(), list(home.glob("pages/*"))) == ("", [])


def test_new_work_keeps_earlier_corrections_until_they_are_discarded(
    user, open_pages, launch, home
):
    path = open_pages(CORRECTED)
    type_keys(user, "23")
    user = launch()
    user.settle()
    user.window.open_picture(path)
    user.settle()
    user["close_pages"].trigger()
    user = launch()
    user.settle()
    assert [saved.load().sheets[0][1, 1].text for saved in SavedPages.all(home)] == ["23"]
    user.click("discard_pages")
    user.window.findChild(QMessageBox).button(QMessageBox.StandardButton.Discard).click()
    user.settle()
    assert SavedPages.all(home) == []


def test_a_bad_file_is_named_and_cancel_keeps_what_was_read(user, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "&amp;0.png").touch()
    for number in range(2, 40):
        shutil.copy(save_pages(tmp_path / "a.png", MARKS), folder / f"{number}.png")
    user.window.open_picture(folder)
    pages = user.workspace.pages
    pages.reader.page_read.add(lambda *_: len(pages.sheets) == 2 and user.click("cancel_pages"))
    user.settle()
    assert "&amp;0.png" in user["page_problems"].toPlainText()
    assert (user["page_chooser"].count(), user["cancel_pages"].isVisible()) == (2, False)
