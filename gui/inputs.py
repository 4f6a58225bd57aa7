"""Controls for the choices that several views offer."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from PySide6.QtCore import QLocale, QRegularExpression, QStringListModel, Qt, Signal
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator, QValidator
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QCompleter,
    QDoubleSpinBox,
    QFrame,
    QLineEdit,
    QSpinBox,
    QWidget,
)

from digitree.core.labels import MAX_TEXT, Label
from digitree.core.phrases import with_article
from digitree.gui.widgets import button, column, label, row, set_role, tooltip

MAX_K = 50

GRID_NAMES = {8: "8×8", 32: "32×32"}
FEATURE_NAMES = {"shape": "Shape", "gradients": "Gradients", "pixels": "Pixels", "raw": "Raw"}
VOTE_NAMES = {"distance": "By distance", "majority": "Majority"}
SEARCHER_NAMES = {"kdtree": "kd-tree", "textbook": "Textbook tree", "brute": "Brute force"}

TIPS = {
    "grid": "The ink is centred, straightened and scaled onto this many cells. "
    "8×8 is the classic teaching size; 32×32 keeps more detail and reads better.",
    "features": "What is compared. Shape is 32 values that a small neural network makes from the "
    "grid; ten of them are its own scores for 0 to 9, so it does most of the recognising. "
    "The others use no network. Gradients is the way that the strokes run, Pixels is the grid's "
    "cells, and Raw is the references' values as stored, with nothing straightened.",
    "method": "Five steps from the textbook’s k-NN to Digitree’s own. The drawing stays.",
    "references": "The labelled samples that vote, beside any that you taught. "
    "Any data set that Evaluate loads will do.",
    "vote": "Whether nearer neighbours count for more, or all count alike.",
    "k": "How many of the nearest samples vote. With 1, a single odd sample decides; "
    "more neighbours are steadier, but reach further.",
    "p": "How differences add up to a distance. 1 sums them (Manhattan), 2 is the straight line "
    "(Euclidean), and ∞ takes the largest alone. Type “inf” for ∞.",
    "search": "How the neighbours are found. All three find the same ones. The kd-tree skips "
    "whole boxes of samples, the textbook tree can skip few in so many dimensions, "
    "and brute force compares them all.",
}


class Segmented(QFrame):
    """A row of exclusive choices, given as {value: text}."""

    changed = Signal()

    def __init__(self, choices: Mapping[Any, str]) -> None:
        super().__init__()
        set_role(self, "segments")
        self._values = list(choices)
        self._group = QButtonGroup(self)
        for index, text in enumerate(choices.values()):
            segment = button(text, "segment")
            segment.setCheckable(True)
            segment.setChecked(index == 0)
            self._group.addButton(segment, index)
        layout = row(*self._group.buttons(), spacing=0)
        layout.setContentsMargins(2, 2, 2, 2)
        self.setLayout(layout)
        self.setFixedHeight(30)
        self._group.idToggled.connect(self._on_toggled)
        self._move_tab_stop()

    def value(self) -> Any:
        return self._values[self._group.checkedId()]

    def set_value(self, value: object) -> None:
        self._group.button(self._values.index(value)).setChecked(True)

    def _on_toggled(self, _index: int, checked: bool) -> None:
        if checked:
            self._move_tab_stop()
            self.changed.emit()

    def _move_tab_stop(self) -> None:
        """Arrow keys change the choice only from the chosen segment, so Tab must land there."""
        policy = Qt.FocusPolicy
        for segment in self._group.buttons():
            segment.setFocusPolicy(policy.TabFocus if segment.isChecked() else policy.NoFocus)


class Choice(QComboBox):
    """A list of exclusive choices, given as {value: text}."""

    changed = Signal()

    def __init__(self, choices: Mapping[Any, str]) -> None:
        super().__init__()
        self.set_choices(choices)
        self.currentIndexChanged.connect(self.changed)

    def set_choices(self, choices: Mapping[Any, str]) -> None:
        self.clear()
        for value, text in choices.items():
            self.addItem(text, value)

    def value(self) -> Any:
        return self.currentData()

    def set_value(self, value: object) -> None:
        self.setCurrentIndex(self.findData(value))


class CountBox(QSpinBox):
    """The number of neighbours, k."""

    changed = Signal()

    def __init__(self, maximum: int = MAX_K) -> None:
        super().__init__()
        self.setRange(1, maximum)
        self.setKeyboardTracking(False)
        self.setFixedWidth(76)
        self.valueChanged.connect(self.changed)

    def set_value(self, count: int) -> None:
        self.setValue(count)


class PowerBox(QDoubleSpinBox):
    """The distance's p: any number from 1 up, where the top of the range stands for infinity."""

    changed = Signal()

    _TOP = 100.0
    _STOPS = (1.0, 1.5, 2.0, 3.0, 4.0, 8.0, _TOP)

    def __init__(self) -> None:
        super().__init__()
        self.setRange(1, self._TOP)
        self.setValue(2)
        self.setKeyboardTracking(False)
        self.setFixedWidth(76)
        self.valueChanged.connect(self.changed)

    def power(self) -> float:
        return math.inf if self.value() == self._TOP else self.value()

    def set_value(self, p: float) -> None:
        self.setValue(min(p, self._TOP))

    def stepBy(self, steps: int) -> None:
        if steps > 0:
            self.setValue(min((s for s in self._STOPS if s > self.value()), default=self._TOP))
        elif steps < 0:
            self.setValue(max((s for s in self._STOPS if s < self.value()), default=1))

    def textFromValue(self, value: float) -> str:
        shortest = QLocale.FloatingPointPrecisionOption.FloatingPointShortest.value
        return "∞" if value == self._TOP else self.locale().toString(value, "g", shortest)

    def valueFromText(self, text: str) -> float:
        return self._TOP if self._is_infinity(text) else super().valueFromText(text)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self._is_infinity(text):
            return QValidator.State.Acceptable, text, position
        return super().validate(text, position)

    @staticmethod
    def _is_infinity(text: str) -> bool:
        return text == "∞" or (bool(text) and "infinity".startswith(text.lower()))


def field(caption: str, control: QWidget, tip: str = "") -> QWidget:
    """A control under its caption, which is also its accessible name."""
    holder = QWidget()
    layout = column(label(caption, "caption"), spacing=4)
    layout.addWidget(control, 0, Qt.AlignmentFlag.AlignLeft)
    holder.setLayout(layout)
    control.setAccessibleName(caption)
    if tip:
        control.setAccessibleDescription(tip)
        control.setToolTip(tooltip(tip))
        holder.setToolTip(tooltip(tip))
    return holder


class DigitKeys(QWidget):
    """Buttons for 0 to 9. `purpose` names each one, with {} for "a 7"."""

    chosen = Signal(int)

    def __init__(self, name: str, purpose: str) -> None:
        super().__init__()
        group = QButtonGroup(self)
        for digit in range(10):
            description = purpose.format(with_article(digit))
            key = button(str(digit), "key", tip=description)
            key.setObjectName(f"{name}_{digit}")
            key.setAccessibleName(description)
            group.addButton(key, digit)
        self.setLayout(row(*group.buttons(), spacing=5))
        group.idClicked.connect(self.chosen)


class TextBox(QLineEdit):
    """For a label or a writer's name."""

    def __init__(self, name: str, hint: str) -> None:
        super().__init__(maxLength=MAX_TEXT, placeholderText=hint)
        self.setObjectName(name)
        self.setAccessibleName(hint)
        one_line = QRegularExpression(r"[^\p{Cc}\p{Cs}\p{Zl}\p{Zp}]*")
        self.setValidator(QRegularExpressionValidator(one_line, self))
        self._completer = QCompleter([], self)
        self.setCompleter(self._completer)

    def suggest(self, labels: Iterable[Label]) -> None:
        self._completer.setModel(
            QStringListModel([x for x in labels if isinstance(x, str)], self._completer)
        )


def typed_digit(event: QKeyEvent) -> int | None:
    """The digit of a number key that was pressed by itself, and is not just held down."""
    commands = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
    digit = event.key() - Qt.Key.Key_0
    wanted = 0 <= digit <= 9 and not event.modifiers() & commands and not event.isAutoRepeat()
    return digit if wanted else None
