"""The tab itself, which switches between three pages."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from digitree.core.reading.results import Digit
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.inputs import Segmented
from digitree.gui.method import MethodOptions, MethodPicker
from digitree.gui.search.digit_page import DigitPage
from digitree.gui.search.dimensions_page import DimensionsPage
from digitree.gui.search.playground_page import PlaygroundPage
from digitree.gui.widgets import column, label, row

if TYPE_CHECKING:
    from digitree.core.model.model import Model

_NO_REFERENCES = "Nothing is taught yet, so there is nothing to search."


class SearchTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        scheduler, compiler = workspace.scheduler, workspace.compiler
        self.digit_page = DigitPage(scheduler.queue("race"), compiler)
        self.playground = PlaygroundPage(workspace)
        self.dimensions = DimensionsPage(scheduler.queue("dimensions"), compiler)
        self._pages = self.digit_page, self.playground, self.dimensions
        self.chooser = Segmented({page: page.title for page in self._pages})
        self.chooser.setAccessibleName("Search views")
        self._summary = label(self.digit_page.summary, "muted")
        self._stack = QStackedWidget()
        for page in self._pages:
            self._stack.addWidget(page)

        self._summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.options = MethodOptions(
            workspace, ("references", "features", "grid", "vote", "k", "p")
        )
        self._method = QWidget()
        self._method.setLayout(row(MethodPicker(workspace), self.options.toggle))
        heading = row(self.chooser, self._summary, self._method, spacing=16)
        heading.setStretch(1, 1)
        layout = column(heading, self.options, spacing=theme.GAP)
        layout.addWidget(self._stack, 1)
        layout.setContentsMargins(*[theme.GAP] * 4)
        self.setLayout(layout)
        self.chooser.changed.connect(self._turn_page)
        self.digit_page.raced.connect(self.dimensions.plot.mark)
        workspace.settings_changed.add(lambda: self.digit_page.expect(workspace.settings))
        self._workspace = workspace
        workspace.answer_changed.add(self._check_references)
        self._check_references()

    def show_digit(self, digit: Digit | None, model: "Model", search: str) -> None:
        """Follow the selected digit, or offer a sample when there is none."""
        self.digit_page.show_digit(digit, model, search)

    def release(self) -> None:
        """A closed window may live on, and its searchers need not."""
        self.digit_page.forget()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        player = self.chooser.value().player
        if not (player and player.take_key(event)):
            super().keyPressEvent(event)

    def _check_references(self) -> None:
        if self._workspace.lacks_references:
            self.digit_page.forget(_NO_REFERENCES)

    def _turn_page(self) -> None:
        self._stack.setCurrentWidget(self.chooser.value())
        self._summary.setText(self.chooser.value().summary)
        self.options.toggle.setChecked(False)
        self._method.setVisible(self.chooser.value() is self.digit_page)
