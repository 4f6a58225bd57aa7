"""The selected digit's answer and neighbours under every method."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from digitree.core.model.methods import METHODS, Method, method_of
from digitree.core.model.results import Prediction
from digitree.core.workspace.comparison import Comparison
from digitree.core.workspace.workspace import Workspace
from digitree.gui.dialog import Dialog
from digitree.gui.figure_files import make_saveable
from digitree.gui.images import GridView
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.widgets import STRETCH, Card, button, column, label, row, scrolling

_HEADINGS = "Method", "What it saw", "Answer", "Nearest samples"


class _MethodRow:
    def __init__(self, place: int, method: Method) -> None:
        self.name = button(f"{place}  {method.name}", "segment", tip="Draw with this method")
        self.name.setCheckable(True)
        self.grid = GridView()
        self.grid.setFixedSize(64, 64)
        self.answer, self.share = label(role="hero"), label(role="caption")
        self.strip = NeighborStrip()
        self.strip.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.strip.setObjectName("compared_neighbors")
        for centred in (self.answer, self.share):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        change = label(method.change, "caption", wrap=True)
        change.setContentsMargins(11, 0, 0, 0)
        self.about = column(row(self.name, STRETCH), change, STRETCH, spacing=2)

    def show(self, prediction: Prediction | None, k: int) -> None:
        self.grid.show_grid(prediction.grid if prediction else None)
        self.answer.setText(str(prediction.label) if prediction else "")
        self.share.setText(f"{max(prediction.votes):.0%} of the vote" if prediction else "")
        self.strip.show_prediction(prediction, k)


class CompareView(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent, "Compare methods")
        self._workspace = workspace
        self._comparison = Comparison(workspace.scheduler.queue("compare"), workspace.compiler)
        self._shown: object = None
        self.rows = {method: _MethodRow(place, method) for place, method in enumerate(METHODS, 1)}
        self._hint = label(role="muted")

        table = QWidget()
        cells = QGridLayout(table)
        cells.setContentsMargins(0, 0, 0, 0)
        cells.setHorizontalSpacing(16)
        for place, heading in enumerate(_HEADINGS):
            cells.addWidget(label(heading, "heading"), 0, place)
        for line, (method, parts) in enumerate(self.rows.items(), 1):
            cells.addLayout(parts.about, line, 0)
            cells.addWidget(parts.grid, line, 1, Qt.AlignmentFlag.AlignTop)
            cells.addLayout(column(parts.answer, parts.share, STRETCH, spacing=0), line, 2)
            cells.addWidget(parts.strip, line, 3)
            cells.setRowStretch(line, 1)
            parts.name.clicked.connect(partial(self._choose, method))
        for place in (0, 3):
            cells.setColumnStretch(place, 1)
        cells.setColumnMinimumWidth(2, 104)
        make_saveable("Methods", table)
        top = row(label("One digit, five methods", "title"), STRETCH, self._hint)
        self.fill(top, Card(scrolling(table)), growing=1, size=(960, 620))
        workspace.answer_changed.add(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def hideEvent(self, event: QHideEvent) -> None:
        self._comparison.cancel()
        self._shown = None

    def _choose(self, method: Method) -> None:
        self._workspace.set_settings(method.applied_to(self._workspace.settings))
        self._refresh()

    def _refresh(self) -> None:
        workspace = self._workspace
        digit, settings = workspace.digit, workspace.settings
        chosen = method_of(settings)
        for method, parts in self.rows.items():
            parts.name.setChecked(method is chosen)
        if not self.isVisible() or workspace.pen or (digit and digit is self._shown):
            return
        self._shown = digit
        self._comparison.cancel()
        self._hint.setText(
            "Click a neighbour to see why" if digit else "Draw a digit on the canvas"
        )
        for parts in self.rows.values():
            parts.show(None, settings.k)
        if digit:
            store = workspace.handwriting.store
            self._comparison.compare(
                digit.ink, settings, store, self._show, workspace.failed.notify
            )

    def _show(self, method: Method, prediction: Prediction) -> None:
        workspace = self._workspace
        # The canvas's own answer has also seen the digit's line.
        own = workspace.digit if method is method_of(workspace.settings) else None
        self.rows[method].show(own or prediction, workspace.settings.k)
