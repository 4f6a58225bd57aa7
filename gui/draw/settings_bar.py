"""The controls for the recogniser's settings."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QComboBox, QGridLayout

from digitree.core.model.settings import Settings
from digitree.gui.inputs import (
    FEATURE_NAMES,
    GRID_NAMES,
    SEARCHER_NAMES,
    TIPS,
    CountBox,
    PowerBox,
    Segmented,
    field,
)
from digitree.gui.widgets import Card, tool_button

_SPACING = 12


class SettingsBar(Card):
    changed = Signal(Settings)

    def __init__(self, settings: Settings, reset: QAction) -> None:
        self._cells = QGridLayout()
        self._cells.setHorizontalSpacing(_SPACING)
        super().__init__(self._cells)
        self._grid = Segmented(GRID_NAMES)
        self._features = Segmented(FEATURE_NAMES)
        self._k = CountBox()
        self._p = PowerBox()
        self._search = QComboBox()
        for value, name in SEARCHER_NAMES.items():
            self._search.addItem(name, value)
        controls = {
            "grid": ("Grid", self._grid),
            "features": ("Features", self._features),
            "search": ("Searcher", self._search),
            "k": ("Neighbours, k", self._k),
            "p": ("Distance, p", self._p),
        }
        for name, (_, control) in controls.items():
            control.setObjectName(name)
        self._fields = [field(*controls[name], TIPS[name]) for name in controls]
        self._reset = tool_button(reset)
        self._columns = 0
        self._arrange(6)
        self.set_settings(settings)
        for signal in (
            self._grid.changed,
            self._features.changed,
            self._k.valueChanged,
            self._p.valueChanged,
            self._search.currentIndexChanged,
        ):
            signal.connect(self._announce)

    def set_settings(self, settings: Settings) -> None:
        self.blockSignals(True)
        self._grid.set_value(settings.grid)
        self._features.set_value(settings.features)
        self._k.setValue(settings.k)
        self._p.set_power(settings.p)
        self._search.setCurrentIndex(self._search.findData(settings.search))
        self.blockSignals(False)
        self._announce()

    def minimumSizeHint(self) -> QSize:
        return QSize(self._width_for(3), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange(6 if self.width() >= self._width_for(6) else 3)

    def _width_for(self, columns: int) -> int:
        parts = [*self._fields, self._reset][:columns]
        return sum(part.sizeHint().width() + _SPACING for part in parts) + 34 - _SPACING

    def _arrange(self, columns: int) -> None:
        if columns == self._columns:
            return
        self._columns = columns
        for index, part in enumerate([*self._fields, self._reset]):
            self._cells.removeWidget(part)
            side = (
                Qt.AlignmentFlag.AlignRight if part is self._reset else Qt.AlignmentFlag.AlignLeft
            )
            self._cells.addWidget(
                part, *divmod(index, columns), side | Qt.AlignmentFlag.AlignBottom
            )
            self._cells.setColumnStretch(index, index == columns - 1)

    def _announce(self) -> None:
        self.changed.emit(
            Settings(
                self._grid.value(),
                self._features.value(),
                self._k.value(),
                self._p.power(),
                self._search.currentData(),
            )
        )
