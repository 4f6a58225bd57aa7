"""The controls for the recogniser's settings. Each shows the workspace's, wherever it stands."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from digitree.core.data.names import BUILTIN, SKLEARN_DIGITS, TAUGHT_ONLY
from digitree.core.model.methods import METHODS, method_of
from digitree.core.workspace.workspace import Workspace
from digitree.gui.inputs import (
    FEATURE_NAMES,
    GRID_NAMES,
    SEARCHER_NAMES,
    TIPS,
    VOTE_NAMES,
    Choice,
    CountBox,
    PowerBox,
    Segmented,
    field,
)
from digitree.gui.source_box import SourceBox
from digitree.gui.widgets import button, icon_button, row
from digitree.gui.wording import DATA_NAMES

_SPACING = 10
_CAPTIONS = {
    "references": "References",
    "features": "Features",
    "grid": "Grid",
    "vote": "Vote",
    "search": "Searcher",
    "k": "Neighbours, k",
    "p": "Distance, p",
}
_Control = SourceBox | Choice | Segmented | CountBox | PowerBox


def setting_field(workspace: Workspace, name: str) -> QWidget:
    """The control for one field of `Settings`, under its caption."""
    control = _control(name)
    control.setObjectName(name)

    chosen = control.power if isinstance(control, PowerBox) else control.value

    def show() -> None:
        if (value := getattr(workspace.settings, name)) != chosen():
            with QSignalBlocker(control):
                control.set_value(value)

    def choose() -> None:
        change: dict[str, Any] = {name: chosen()}
        workspace.set_settings(replace(workspace.settings, **change))

    show()
    workspace.settings_changed.add(show)
    control.changed.connect(choose)
    return field(_CAPTIONS[name], control, TIPS[name])


def _control(name: str) -> _Control:
    match name:
        case "references":
            named = {key: DATA_NAMES[key] for key in (BUILTIN, SKLEARN_DIGITS, TAUGHT_ONLY)}
            box = SourceBox(_CAPTIONS[name], named, TIPS[name])
            box.setFixedWidth(228)
            return box
        case "features" | "vote" | "search":
            return Choice({"features": FEATURE_NAMES, "vote": VOTE_NAMES}.get(name, SEARCHER_NAMES))
        case "grid":
            return Segmented(GRID_NAMES)
    return CountBox() if name == "k" else PowerBox()


class MethodPicker(QWidget):
    """Steps from the textbook's method to ours."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.box = Choice({n: f"{n + 1}  {method.name}" for n, method in enumerate(METHODS)})
        self.box.setObjectName("method")
        self.box.setAccessibleName("Method")
        self.box.setPlaceholderText("Your own mix")
        self._back = icon_button("left", "Previous method")
        self._on = icon_button("right", "Next method")
        self.steppers = self._back, self._on
        self.setLayout(row(self._back, self.box, self._on, spacing=4))
        self._show()
        workspace.settings_changed.add(self._show)
        self.box.changed.connect(self._choose)
        for stepper, name, steps in ((self._back, "previous", -1), (self._on, "next", 1)):
            stepper.setObjectName(f"{name}_method")
            stepper.clicked.connect(partial(self._step, steps))

    def _show(self) -> None:
        method = method_of(self._workspace.settings)
        with QSignalBlocker(self.box):
            self.box.setCurrentIndex(METHODS.index(method) if method else -1)
        self._back.setEnabled(self.box.currentIndex() > 0)
        self._on.setEnabled(method is not METHODS[-1])

    def _step(self, steps: int) -> None:
        self.box.setCurrentIndex(self.box.currentIndex() + steps)

    def _choose(self) -> None:
        self._workspace.set_settings(METHODS[self.box.value()].applied_to(self._workspace.settings))


class MethodOptions(QWidget):
    """What a method is made of, in as many rows as it takes. `toggle` shows and hides it."""

    def __init__(self, workspace: Workspace, names: tuple[str, ...]) -> None:
        super().__init__()
        self._fields = [setting_field(workspace, name) for name in names]
        self._cells = QGridLayout(self)
        self._cells.setContentsMargins(0, 0, 0, 0)
        self._cells.setHorizontalSpacing(_SPACING)
        self._columns = 0
        self._arrange(len(names))
        self.toggle: QPushButton = button("Options", tip="Choose each part of the method yourself")
        self.toggle.setObjectName("options")
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self.setVisible)
        self.hide()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._width_for(2), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        counts = range(2, len(self._fields) + 1)
        self._arrange(max((n for n in counts if self._width_for(n) <= self.width()), default=2))

    def _width_for(self, columns: int) -> int:
        widths = [part.sizeHint().width() + _SPACING for part in self._fields]
        return sum(max(widths[column::columns]) for column in range(columns)) - _SPACING

    def _arrange(self, columns: int) -> None:
        if columns != self._columns:
            self._columns = columns
            for index, part in enumerate(self._fields):
                self._cells.removeWidget(part)
                self._cells.addWidget(part, *divmod(index, columns), Qt.AlignmentFlag.AlignLeft)
                self._cells.setColumnStretch(index, index == columns - 1)
