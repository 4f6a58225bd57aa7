"""What was read, how sure it is, and the way to correct it."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QResizeEvent
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from digitree.core.phrases import counted, with_article
from digitree.core.reading.results import Digit
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.inputs import DigitKeys
from digitree.gui.widgets import (
    STRETCH,
    Card,
    column,
    label,
    row,
    rule,
    set_role,
    tool_button,
    tooltip,
)
from digitree.gui.wording import DELAYS

READING_PICTURE = "Reading the picture…"

_TEXT_SIZES = (132, 108, 88, 72, 60, 50, 42, 34, 28, 22, 18, 15)

_CALIBRATED = "Of the answers given with this confidence, about this share is right."
_VOTE_SHARE = (
    "The winner's share of the vote, which is not the chance that it is right. "
    "Confidence is measured only for the default features, k and p, "
    "and not for an answer that a sample you taught votes for."
)


def confidence_text(digit: Digit) -> str:
    if not digit.calibrated:
        return f"{digit.confidence:.0%} of the vote"
    return "over 99% confident" if digit.confidence > 0.99 else f"{digit.confidence:.0%} confident"


def doubt_text(digit: Digit, all_digits: Sequence[Digit]) -> str:
    if digit.sure:
        others = sum(not other.sure for other in all_digits)
        return f"{counted(others, 'other')} unsure" if others else ""
    if digit.runner_up is None:
        return "may not be a digit"
    return f"could be {with_article(digit.runner_up)}"


class _LargeText(QScrollArea):
    """The text in the largest type that fits. A whole page of it scrolls."""

    def __init__(self) -> None:
        super().__init__()
        self.label = label(role="prediction")
        self.label.setObjectName("prediction")
        self.label.setAccessibleDescription("The number that was read")
        self._placeholder = label(role="muted", wrap=True)
        self._placeholder.setObjectName("status")
        self._placeholder.setParent(self)
        self._size = 0
        self.setWidget(self.label)
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(76)
        self.label.setAutoFillBackground(False)

    def sizeHint(self) -> QSize:
        return QSize(200, 90)

    def set_text(self, text: str, placeholder: str) -> None:
        self._placeholder.setText(placeholder)
        self._placeholder.setVisible(bool(placeholder))
        if text != self.label.text():
            self.label.setText(text)
            self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._placeholder.setGeometry(self.rect())
        self._fit()

    def _fit(self) -> None:
        largest = _TEXT_SIZES[0]
        needed = QFontMetrics(theme.font(largest, bold=True)).size(0, self.label.text() or "0")
        room = min((self.width() - 8) / needed.width(), (self.height() - 2) / needed.height())
        size = next((size for size in _TEXT_SIZES if size <= room * largest), _TEXT_SIZES[-1])
        if size != self._size:
            self._size = size
            self.label.setStyleSheet(f"font-size: {size}px")


class AnswerCard(Card):
    def __init__(self, workspace: Workspace, copy: QAction) -> None:
        self._workspace = workspace
        self._text = _LargeText()
        self._verdict = label(role="neutral")
        self._verdict.setObjectName("verdict")
        self._confidence = label()
        self._confidence.setObjectName("confidence")
        self._confidence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        keys = DigitKeys("teach", "Teach that this is {}")
        keys.chosen.connect(workspace.teach)

        top = row(self._text)
        top.addWidget(tool_button(copy), 0, Qt.AlignmentFlag.AlignTop)
        verdict_row = row(self._verdict, self._confidence)
        verdict_row.setStretch(1, 1)
        verdict = QWidget()
        verdict.setLayout(verdict_row)
        verdict.setFixedHeight(24)
        question = label("Not right? It was a …", "heading")
        hint = label("click, or press its key", "caption")
        self._teaching = QWidget()
        self._teaching.setLayout(column(row(question, STRETCH, hint), keys))
        super().__init__(top, verdict, rule(), self._teaching)
        self.body.setStretch(0, 1)

    def refresh(self) -> None:
        workspace = self._workspace
        digit = workspace.digit
        text = workspace.reading.text if workspace.reading else ""
        self._text.set_text(text, "" if text else self._excuse())
        self._verdict.setVisible(digit is not None)
        self._teaching.setEnabled(digit is not None)
        if digit is None:
            self._confidence.clear()
            return
        digits = workspace.reading.digits if workspace.reading else ()
        verdict = "Sure" if digit.sure else "Unsure"
        self._verdict.setText(f"{verdict} of the {digit.label}" if len(digits) > 1 else verdict)
        set_role(self._verdict, "good" if digit.sure else "warning")
        doubt = doubt_text(digit, digits)
        self._confidence.setText(confidence_text(digit) + (f" · {doubt}" if doubt else ""))
        self._confidence.setToolTip(tooltip(_CALIBRATED if digit.calibrated else _VOTE_SHARE))

    def _excuse(self) -> str:
        workspace = self._workspace
        if workspace.delay:
            return DELAYS[workspace.delay]
        if workspace.opening:
            return READING_PICTURE
        if workspace.blank:
            return "The answer appears here as you write."
        if workspace.waiting:
            return "Reading…"
        return "No digits found." if workspace.reading else "This could not be read."
