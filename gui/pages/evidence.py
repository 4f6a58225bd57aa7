"""The selected number's ink, enlarged, and the neighbours of each of its digits."""

from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import (
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QTransform,
)
from PySide6.QtWidgets import QMenu, QSizePolicy, QWidget

from digitree.core.model.settings import Settings
from digitree.core.phrases import with_article
from digitree.core.reading.results import Digit
from digitree.core.sheets.sheet import Entry
from digitree.core.workspace.page_reader import PageView
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.images import rgb_image
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.pages.viewer import as_rect
from digitree.gui.widgets import Card, button, column, label, row, set_role
from digitree.gui.wording import how_confident

_CAPTION = 24  # pixels under the ink, for the digits as read
_TALLEST_INK = 76


class _EnlargedInk(QWidget):
    """Each digit as it was read stands under its ink."""

    chosen = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._pages = workspace.pages
        self.digits: list[Digit] = []
        self.selected = 0
        self.setObjectName("enlarged_ink")
        self.setAccessibleName("The selected ink, enlarged")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(120)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.digits:
            x = self._to_screen().inverted()[0].map(event.position()).x()
            gaps = [abs(digit.box.left + digit.box.right - 2 * x) for digit in self.digits]
            self.chosen.emit(gaps.index(min(gaps)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = (event.key() == Qt.Key.Key_Right) - (event.key() == Qt.Key.Key_Left)
        if step and self.digits:
            self.chosen.emit((self.selected + step) % len(self.digits))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, view, entry = theme.colors(), self._pages.view, self._pages.entry
        frame, outline = QRectF(0, 0, self.width(), self.height() - _CAPTION), QPainterPath()
        outline.addRoundedRect(frame.adjusted(0.5, 0.5, -0.5, -0.5), 8, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillPath(outline, colors.well)
            if isinstance(view, PageView) and entry and entry.box:
                page = self._to_screen().mapRect(QRectF(0, 0, *view.size))
                painter.setClipPath(outline)
                painter.drawImage(page, rgb_image(view.preview))
                painter.setClipping(False)
            painter.strokePath(outline, QPen(colors.accent if self.hasFocus() else colors.border))
            for place, digit in enumerate(self.digits):
                self._paint_digit(painter, digit, place == self.selected)

    def _paint_digit(self, painter: QPainter, digit: Digit, selected: bool) -> None:
        colors, ink = theme.colors(), self._to_screen().mapRect(as_rect(digit.box))
        chip = QRectF(ink.center().x() - 10, self.height() - _CAPTION + 4, 20, _CAPTION - 4)
        if selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colors.accent_soft)
            painter.drawRoundedRect(chip, 5, 5)
        painter.setFont(theme.font(14, bold=True))
        painter.setPen(colors.text if digit.sure else colors.warning)
        painter.drawText(chip, Qt.AlignmentFlag.AlignCenter, digit.text)

    def _to_screen(self) -> QTransform:
        entry, height = self._pages.entry, self.height() - _CAPTION
        if not (entry and entry.box):
            return QTransform()
        box, middle = entry.box, as_rect(entry.box).center()
        scale = min(
            self.width() / (box.width + 0.9 * box.height + 1),
            min(0.62 * height, _TALLEST_INK) / (box.height + 1),
        )
        x, y = self.width() / 2 - scale * middle.x(), height / 2 - scale * middle.y()
        return QTransform(scale, 0, 0, scale, x, y)


class NumberEvidence(Card):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._pages = workspace, workspace.pages
        self._ink = _EnlargedInk(workspace)
        self._verdict = label(role="neutral")
        self._about = label(role="muted")
        self._about.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._title = label(role="caption")
        self._title.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._strip = NeighborStrip()
        self._strip.setObjectName("page_neighbors")
        self._teach = button(
            "Teach",
            "menu",
            icon="pen",
            tip="Keep this digit as a sample. Typing alone teaches nothing",
        )
        self._teach.setObjectName("teach_digit")
        heading = row(self._verdict, self._about, self._teach)
        heading.setStretch(1, 1)
        neighbors = column(self._title, self._strip, spacing=4)
        body = row(self._ink, neighbors, spacing=14)
        body.setStretch(0, 4)
        body.setStretch(1, 5)
        super().__init__(heading, body)
        self.setFixedHeight(186)

        menu = QMenu(self)
        for digit in range(10):
            action = menu.addAction(f"This digit is {with_article(digit)}")
            action.triggered.connect(partial(self._teach_as, digit))
        self._teach.setMenu(menu)
        self._ink.chosen.connect(self._show_digit)

    def refresh(self) -> None:
        entry, numbers = self._pages.entry or Entry(), self._pages.numbers
        words, role, about = _verdict(entry)
        if numbers and entry.state != "checked":
            about = how_confident(min(number.confidence for number in numbers))
        self._verdict.setText(words)
        set_role(self._verdict, role)
        self._about.setText(about)
        digits = [digit for number in numbers for digit in number.digits]
        if digits != self._ink.digits or not digits:
            self._ink.digits = digits
            self._show_digit(next((n for n, digit in enumerate(digits) if not digit.sure), 0))
        self._ink.update()

    def _show_digit(self, place: int) -> None:
        self._ink.selected = place
        self._ink.update()
        k, digit = Settings.k, self._ink.digits[place] if self._ink.digits else None
        self._teach.setEnabled(digit is not None)
        if digit:
            self._title.setText(
                f"Nearest to the {digit.text} · {digit.nodes_visited} nodes visited"
            )
        else:
            self._title.setText("Nearest samples")
        self._strip.show_prediction(digit, k)

    def _teach_as(self, label: int) -> None:
        if self._ink.digits:
            self._workspace.handwriting.teach(self._ink.digits[self._ink.selected].ink, label)


def _verdict(entry: Entry) -> tuple[str, str, str]:
    if entry.state == "unsure":
        return "Unsure", "warning", "This may be a number. Type it, or press Enter."
    if entry.words:
        return "Words", "neutral", "Type them, or leave their picture."
    if not entry.text:
        return "Blank", "neutral", ""
    return ("Sure", "good", "") if entry.state == "sure" else ("Checked by you", "good", "")
