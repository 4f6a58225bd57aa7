"""The Draw tab: lays out its parts, and ties the commands to the workspace."""

import time
from functools import partial
from itertools import cycle
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QGuiApplication, QResizeEvent
from PySide6.QtWidgets import QWidget

from digitree.core.features.ink import Box
from digitree.core.model.settings import Settings
from digitree.core.phrases import counted
from digitree.core.workspace.document import Document
from digitree.core.workspace.history import UndoStep
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.commands import Commands
from digitree.gui.draw.answer import READING_PICTURE, AnswerCard
from digitree.gui.draw.canvas import Canvas
from digitree.gui.draw.evidence import EvidenceCard
from digitree.gui.draw.settings_bar import SettingsBar
from digitree.gui.notices import Toast
from digitree.gui.widgets import STRETCH, Card, column, row, scrolling, tool_button

# When a change takes the answer away, its successor is usually here within this time.
_GRACE_MS = 80
_TOOL_TEXT_FROM = 1100
_ONE_ROW = 7
_TYPING_PAUSE = 1.5  # seconds; keys that follow each other sooner spell one number
_NARROWEST_PAIR = 0.8  # of its height


class _KeyPress(NamedTuple):
    digit: int
    pressed_at: float
    box: Box
    steps: list[UndoStep]  # that it made


class DrawTab(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._workspace, self._commands = workspace, commands
        self._last_key: _KeyPress | None = None
        self._samples = cycle((7, 4, 2, 9, 5, 0, 3, 8, 1, 6))
        self.canvas = Canvas(workspace)
        self.toast = Toast(self.canvas)
        self.settings_bar = SettingsBar(workspace, commands)
        self._answer = AnswerCard(workspace, commands)
        self._evidence = EvidenceCard(workspace)
        self._grace = QTimer(self, singleShot=True, interval=_GRACE_MS)
        self._lay_out()
        self._connect()
        self._show_answer()
        self.setFocusProxy(self.canvas)

    def press_digit(self, digit: int) -> None:
        """A key teaches the selected digit. Where that may be several, it starts their text."""
        self._workspace.when_answered(partial(self._teach_or_type, digit, time.monotonic()))

    def _teach_or_type(self, digit: int, pressed_at: float) -> None:
        workspace, steps = self._workspace, self._workspace.history.done
        selected, last, self._last_key = workspace.digit, self._last_key, None
        if workspace.lacks_references:
            workspace.teach_now(digit)
        elif self._answer.is_typing or not selected or selected.may_be_several:
            self._answer.start_typing(str(digit))
        elif (
            last
            and pressed_at - last.pressed_at < _TYPING_PAUSE
            and (steps[-1:], selected.box) == (last.steps, last.box)
        ):
            workspace.undo()  # the first key of a number was taken for a lesson
            workspace.when_answered(partial(self._answer.start_typing, f"{last.digit}{digit}"))
        else:
            workspace.teach_now(digit)
            if selected.box.width > _NARROWEST_PAIR * selected.box.height:
                self._last_key = _KeyPress(digit, pressed_at, selected.box, steps[-1:])

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles = Qt.ToolButtonStyle
        roomy = self.width() >= _TOOL_TEXT_FROM
        for tool in self._tools[2:]:
            tool.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly
            )
        self._side.setFixedWidth(max(364, min(round(self.width() * 0.35), 680)))
        self._share_height()

    def _share_height(self) -> None:
        """When the neighbours take several rows, the answer and the grid make room."""
        crowded = self._workspace.settings.k > _ONE_ROW
        spare = (self.height() - (450 if crowded else 300)) // 3
        self._evidence.set_grid_side(max(min(self._side.width() * 2 // 5, spare), 88))
        self._cards.setStretch(0, 1 if crowded else 2)

    def _lay_out(self) -> None:
        commands = self._commands
        actions = (commands.open, commands.paste, commands.undo, commands.redo, commands.delete)
        self._tools = [tool_button(action) for action in (*actions, commands.clear)]
        sheet = Card(row(*self._tools[:2], STRETCH, *self._tools[2:], spacing=2), self.canvas)
        sheet.body.setContentsMargins(10, 8, 10, 10)
        left = column(sheet, self.settings_bar, spacing=theme.GAP)
        left.setStretch(0, 1)

        self._cards = column(self._answer, self._evidence, spacing=theme.GAP)
        self._cards.setStretch(1, 3)
        side = QWidget()
        side.setLayout(self._cards)
        self._side = scrolling(side)
        self._side.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        page = row(left, self._side, spacing=theme.GAP)
        page.setContentsMargins(*[theme.GAP] * 4)
        self.setLayout(page)

    def _connect(self) -> None:
        workspace, commands = self._workspace, self._commands
        for action, slot in (
            (commands.sample, self._draw_sample),
            (commands.undo, workspace.undo),
            (commands.redo, workspace.redo),
            (commands.clear, workspace.clear),
            (commands.delete, workspace.delete_character),
            (commands.retype, lambda: workspace.when_answered(self._answer.start_typing)),
            (commands.split, workspace.split),
            (commands.join, workspace.join),
            (commands.copy, lambda: workspace.when_answered(self._copy)),
            (commands.previous, lambda: workspace.move_selection(-1)),
            (commands.next, lambda: workspace.move_selection(1)),
            (commands.reset, lambda: workspace.set_settings(Settings())),
        ):
            action.triggered.connect(slot)
        workspace.settings_changed.add(self._share_height)
        self.canvas.menu_wanted.connect(commands.canvas_menu.popup)
        workspace.answer_changed.add(self._show_answer)
        workspace.status_changed.add(self._show_answer)
        workspace.document_changed.add(self.enable_commands)
        workspace.history.changed.add(self.enable_commands)
        self._answer.finished_typing.connect(self.canvas.setFocus)
        self._grace.timeout.connect(self._resume_painting)

    def _show_answer(self) -> None:
        workspace = self._workspace
        expected = workspace.reading is None and workspace.waiting and not workspace.delay
        if expected and not workspace.blank and not workspace.pen:
            # The old answer is gone from the widgets; not painting the gap avoids a flicker.
            if not self._grace.isActive():
                self._side.setUpdatesEnabled(False)
                self._grace.start()
        else:
            self._resume_painting()
        self._answer.refresh()
        self._evidence.refresh()
        self.enable_commands()
        if workspace.opening and not workspace.blank:
            self.toast.say(READING_PICTURE)
        elif self.toast.text() == READING_PICTURE:
            self.toast.dismiss()

    def _resume_painting(self) -> None:
        self._grace.stop()
        self._side.setUpdatesEnabled(True)

    def enable_commands(self) -> None:
        workspace, commands = self._workspace, self._commands
        done, undone = workspace.history.done, workspace.history.undone
        coming = workspace.opening or (workspace.waiting and not workspace.blank)
        answered = workspace.character is not None or coming
        commands.undo.setEnabled(bool(done or workspace.pen or workspace.opening))
        commands.undo.setText(f"&Undo {done[-1].name}" if done else "&Undo")
        commands.redo.setEnabled(bool(undone))
        commands.redo.setText(f"&Redo {undone[-1].name}" if undone else "&Redo")
        commands.clear.setEnabled(not workspace.blank or workspace.opening)
        for action in (commands.copy, commands.delete, *commands.corrections):
            action.setEnabled(answered and not self.isHidden())  # other tabs have their own keys
        if (number := workspace.number) and len(number.characters) == 1 and not coming:
            commands.join.setEnabled(False)
        commands.previous.setEnabled(answered)
        commands.next.setEnabled(answered)
        commands.reset.setEnabled(workspace.settings != Settings())

    def _copy(self) -> None:
        reading = self._workspace.reading
        if not (reading and reading.text):
            return
        QGuiApplication.clipboard().setText(reading.text)
        short = len(reading.text) <= 24 and "\n" not in reading.text
        message = f"Copied {reading.text if short else counted(len(reading.digits), 'digit')}"
        if unsure := sum(not number.sure for number in reading.numbers):
            which = (
                "it is"
                if len(reading.numbers) == 1
                else f"{unsure:,} of {len(reading.numbers):,} numbers"
            )
            message += f" ({which} unsure)"
        self.toast.say(message)

    def _draw_sample(self) -> None:
        example = Document.example(next(self._samples), self.canvas.width(), self.canvas.height())
        self._workspace.replace_document("Sample", example)
