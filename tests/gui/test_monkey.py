"""Random use of the whole window. For a long run, with its memory figures:

scripts/test tests/gui/test_monkey.py --monkey-actions 20000
"""

import gc
import random
from collections import deque
from pathlib import Path

import numpy as np
from forms import MARKS, save_pages
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QWidget,
)
from sklearn.datasets import load_digits

from digitree.core import Recognizer
from digitree.core.errors import NoReferencesError
from digitree.core.reading.recutting import corrected
from digitree.core.workspace.document import PEN_WIDTH
from digitree.gui.handwriting.collect import CollectView
from digitree.gui.tuning import return_freed_memory

LEFT = Qt.MouseButton.LeftButton
KEYS = [
    *"0123456789",
    "Left",
    "Right",
    "Up",
    "Down",
    "Del",
    "Tab",
    "Space",
    "Home",
    "Esc",
    "Return",
    "PgDown",
]
TEXTS = ["", " ", "7", "八", "<b>x", "=1+1", "a b c", "a a", "1.5", "W" * 60]
LONG_RUN = 4000  # a shorter one is still filling caches
MOST_GROWTH_MB = 100


def resident_mb():
    gc.collect()
    status = Path("/proc/self/statm")
    return int(status.read_text().split()[1]) * 4096 / 1e6 if status.exists() else 0


class Monkey:
    def __init__(self, seed, launch, choose_file, files):
        self.random = random.Random(seed)
        self.launch, self.choose_file, self.files = launch, choose_file, files
        self.user = launch()
        self.trail = deque(maxlen=30)  # the latest actions, to explain a failure
        self.weights = {
            self.write: 14,
            self.scribble: 6,
            self.tap: 6,
            self.interrupt_stroke: 2,
            self.command: 22,
            self.click_button: 18,
            self.turn_control: 6,
            self.drag_anywhere: 8,
            self.key: 10,
            self.type_text: 4,
            self.collect: 1,
            self.erase: 2,
            self.resize: 1,
            self.close_dialogs: 5,
            self.check_answer: 5,
            self.restart: 0.02,
        }

    def act(self):
        (action,) = self.random.choices(list(self.weights), self.weights.values())
        self.choose_file(self.random.choice(self.files))
        self.trail.append(action.__name__)
        action()
        QApplication.processEvents()
        assert self.user.workspace.pen is None, self.trail
        if self.user.workspace.blank:
            assert self.user.text == ""

    def pick(self, *kinds):
        found = [widget for kind in kinds for widget in self.user.window.findChildren(kind)]
        usable = [widget for widget in found if widget.isVisible() and widget.isEnabled()]
        return self.random.choice(usable) if usable else None

    def point(self, widget, beyond=0):
        return tuple(
            self.random.randint(-beyond, side + beyond) for side in widget.size().toTuple()
        )

    def write(self):
        left, top = self.point(self.user.canvas)
        digit, size = str(self.random.randrange(10)), self.random.randint(30, 250)
        self.user.write(digit, left=left // 2, top=top // 2, size=size)

    def scribble(self, lift=True):
        canvas = self.user.canvas
        onward = [self.point(canvas, beyond=200) for _ in range(self.random.randint(1, 8))]
        self.user.stroke([self.point(canvas), *onward], lift)

    def tap(self):
        self.user.stroke([self.point(self.user.canvas)])

    def interrupt_stroke(self):
        self.scribble(lift=False)
        self.command()
        QTest.mouseRelease(self.user.canvas, LEFT)

    def command(self):
        actions = [a for a in self.user.window.findChildren(QAction) if a.objectName()]
        action = self.random.choice([*actions, *[self.user["clear"], self.user["undo"]] * 2])
        if action.objectName() == "paste":
            QApplication.clipboard().setImage(QImage(str(self.files[0])))
        if action.objectName() != "quit":
            self.trail.append(action.objectName())
            action.trigger()

    def click_button(self):
        if button := self.pick(QAbstractButton):
            QTest.mouseClick(button, LEFT)

    def turn_control(self):
        match control := self.pick(QAbstractSpinBox, QComboBox, QSlider):
            case QAbstractSpinBox():
                control.stepBy(self.random.choice((-3, -1, 1, 3)))
            case QComboBox():
                control.setCurrentIndex(self.random.randrange(max(control.count(), 1)))
            case QSlider():
                control.setValue(self.random.randint(control.minimum(), control.maximum()))

    def drag_anywhere(self):
        widget = self.pick(QWidget)
        if isinstance(widget, QAbstractScrollArea):
            widget = widget.viewport()
        if widget and not widget.inherits("QMenuBar") and not isinstance(widget, QComboBox):
            self.drag(widget)

    def drag(self, widget):
        start, end = QPoint(*self.point(widget)), QPoint(*self.point(widget, beyond=30))
        QTest.mousePress(widget, LEFT, pos=start)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, pos=end)

    def key(self):
        self.user.press(self.random.choice(KEYS))
        if popup := QApplication.activePopupWidget():
            popup.close()

    def type_text(self):
        if box := self.pick(QLineEdit):
            if not box.isReadOnly():
                box.selectAll()
                box.insert(self.random.choice(TEXTS))
            QTest.keyClick(box, Qt.Key.Key_Return)

    def collect(self):
        self.user["collect"].trigger()
        view = self.user.window.findChild(CollectView)
        view.writer.setText(self.random.choice(TEXTS))
        view.start.click()
        for _ in range(self.random.randint(0, 4)):
            self.drag(view.pad)
            self.random.choice([view.next, view.next, view.back, view.skip]).click()

    def erase(self):
        self.user.workspace.erase_at(*self.point(self.user.canvas))

    def resize(self):
        self.user.window.resize(self.random.randint(700, 1900), self.random.randint(400, 1100))

    def close_dialogs(self):
        for kind in (QDialog, QMenu):
            for dialog in self.user.window.findChildren(kind):
                dialog.close()
        self.user.window.activateWindow()

    def restart(self):
        self.user = self.launch()

    def check_answer(self):
        """Whatever happened on the way, the answer shown is the one for what is there now."""
        user, workspace = self.user, self.user.workspace
        user.wait(lambda: not (workspace.waiting or workspace.opening))
        document = workspace.document
        try:
            fresh = Recognizer.from_settings(workspace.settings, workspace.handwriting.store)
            k = fresh.model.k
        except NoReferencesError:
            assert (workspace.lacks_references, user.text) == (True, "")
            return
        if document.picture:
            expected = fresh.read_picture(document.picture, document.erased)
        else:
            expected = fresh.read_strokes(
                [stroke.points for stroke in document.strokes], pen_width=PEN_WIDTH
            )
        expected = corrected(expected, document.corrections, fresh.models)
        state = f"{workspace.settings}\n{document}\n{workspace.reading}\n{expected}\n{self.trail}"
        assert user.text == expected.text, state
        assert len(user.canvas.boxes) == len(expected.characters) + len(expected.unread)
        assert user["neighbors"].model().rowCount() == (k if workspace.digit else 0)


def test_monkey(request, launch, choose_file, picture_of, tmp_path, home, capsys):
    count = request.config.getoption("monkey_actions")
    (tmp_path / "empty.png").touch()
    files = [picture_of("305"), picture_of("8", "one.jpg"), tmp_path / "empty.png", ""]
    files.append(Path(__file__).parents[1] / "core/fixtures/store-v2.sqlite")
    digits = load_digits()
    rows = np.column_stack([digits.data, digits.target])[:90]
    np.savetxt(tmp_path / "digits.csv", rows, "%d", ",")
    (tmp_path / "fruit.csv").write_text("g,cm,label\n" + "150,7,<b>apple\n9,2.5,plum\n" * 6)
    files += [tmp_path / "digits.csv", tmp_path / "fruit.csv"]
    files.append(saved := tmp_path / "saved")
    files.append(save_pages(tmp_path / "marks.pdf", MARKS, [["3.5", "7"], ["12", "?"], ["4", "5"]]))

    def choose(path):
        for taken in tmp_path.glob("saved.*"):  # or it would be asked for another name, for ever
            taken.unlink()
        choose_file(path, save_as=saved)

    if count >= LONG_RUN:
        return_freed_memory()  # as the app does at launch
    monkey = Monkey(request.config.getoption("monkey_seed"), launch, choose, files)
    memory = []
    for done in range(1, count + 1):
        monkey.act()
        if count >= LONG_RUN and done % (count // 20) == 0:
            memory.append(resident_mb())
            with capsys.disabled():  # not `pytest -s`, which would let Qt's warnings pass
                print(f"\n{done:>7,} actions  {memory[-1]:6.0f} MB resident", end="", flush=True)
    monkey.check_answer()

    log = home / "digitree.log"
    assert not log.exists(), log.read_text()
    if memory:  # it rises and falls with the settings, so compare its floors
        assert min(memory[-6:]) - min(memory[4:10]) < MOST_GROWTH_MB
