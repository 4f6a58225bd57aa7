"""The text that was read, in the largest type that fits, with its doubtful characters marked."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLabel, QScrollArea

from digitree.core.reading.results import Digit, Number, Reading
from digitree.gui import theme
from digitree.gui.widgets import label

_TEXT_SIZES = (132, 108, 88, 72, 60, 50, 42, 34, 28, 22, 18, 15)

Lines = tuple[tuple[Number, ...], ...]


class MarkedText(QLabel):
    """`text()` is the plain text. An unsure character is underlined, and a mere guess is muted."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.lines: Lines = ()
        self.size_px = _TEXT_SIZES[0]

    def marks(self, line: tuple[Number, ...]) -> dict[int, str]:
        """For each doubtful place in a line's text, "unsure" or "guess"."""
        marks: dict[int, str] = {}
        start = 0
        for number in line:
            for character in () if number.typed else number.characters:
                if not character.sure:
                    is_guess = isinstance(character, Digit) and not character.is_digit
                    places = range(start, start + len(character.text))
                    marks |= dict.fromkeys(places, "guess" if is_guess else "unsure")
                start += len(character.text)
            start += 1 + len(number.text) * number.typed
        return marks

    def sizeHint(self) -> QSize:
        metrics = QFontMetricsF(theme.font(self.size_px, bold=True))
        longest = max(self.text().split("\n"), key=len) or "0"
        height = metrics.height() * max(len(self.lines), 1)
        return QSize(round(metrics.horizontalAdvance(longest) * 1.02) + 4, round(height))

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, font = theme.colors(), theme.font(self.size_px, bold=True)
        metrics, thickness = QFontMetricsF(font), max(self.size_px / 20, 2)
        top = max((self.height() - metrics.height() * len(self.lines)) / 2, 0)
        with QPainter(self) as painter:
            painter.setFont(font)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row, (line, text) in enumerate(
                zip(self.lines, self.text().split("\n"), strict=False)
            ):
                area = QRectF(0, top + row * metrics.height(), self.width(), metrics.height())
                if not area.intersects(QRectF(event.rect())):
                    continue
                at, start, marks = QPointF(2, area.top() + metrics.ascent()), 0, self.marks(line)
                for place in (*marks, len(text)):
                    painter.setPen(colors.text)
                    painter.drawText(at, text[start:place])
                    at += QPointF(metrics.horizontalAdvance(text[start:place]), 0)
                    if place < len(text):
                        color = colors.faint if marks[place] == "guess" else colors.warning
                        width = metrics.horizontalAdvance(text[place])
                        painter.setPen(color)
                        painter.drawText(at, text[place])
                        under = QRectF(
                            at.x() + 1, at.y() + 0.6 * metrics.descent(), width - 2, thickness
                        )
                        painter.setPen(Qt.PenStyle.NoPen)
                        painter.setBrush(color)
                        painter.drawRoundedRect(under, thickness / 2, thickness / 2)
                        at += QPointF(width, 0)
                    start = place + 1


class Headline(QScrollArea):
    """A whole page of text scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self.label = MarkedText()
        self.label.setObjectName("prediction")
        self.label.setAccessibleDescription("The number that was read")
        self._placeholder = label(role="muted", wrap=True)
        self._placeholder.setObjectName("status")
        self._placeholder.setParent(self)
        self.setWidget(self.label)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(76)
        self.label.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        return QSize(200, 90)

    def show_reading(self, reading: Reading | None, placeholder: str) -> None:
        self._placeholder.setText(placeholder)
        self._placeholder.setVisible(bool(placeholder))
        text, self.label.lines = (reading.text, reading.lines) if reading else ("", ())
        self.label.update()
        if text != self.label.text():
            self.label.setText(text)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._placeholder.setGeometry(self.rect())
        self._fit()

    def _fit(self) -> None:
        largest = self.label.size_px = _TEXT_SIZES[0]
        needed = self.label.sizeHint()
        room = min((self.width() - 8) / needed.width(), (self.height() - 2) / needed.height())
        self.label.size_px = next((s for s in _TEXT_SIZES if s <= room * largest), _TEXT_SIZES[-1])
        self.label.updateGeometry()
