"""The tab itself, which switches between three pages."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from digitree.core.reading.results import Digit
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Scheduler
from digitree.gui import theme
from digitree.gui.inputs import Segmented
from digitree.gui.search.digit_page import DigitPage
from digitree.gui.search.dimensions_page import DimensionsPage
from digitree.gui.search.playground_page import PlaygroundPage
from digitree.gui.widgets import STRETCH, column, label, row

if TYPE_CHECKING:
    from digitree.core.model.model import Model


class SearchTab(QWidget):
    def __init__(self, scheduler: Scheduler, compiler: Compiler) -> None:
        super().__init__()
        self.digit_page = DigitPage(scheduler.queue("race"), compiler)
        self.playground = PlaygroundPage(scheduler.queue("playground"), compiler)
        self.dimensions = DimensionsPage(scheduler.queue("dimensions"), compiler)
        self._pages = self.digit_page, self.playground, self.dimensions
        self.chooser = Segmented({page: page.title for page in self._pages})
        self.chooser.setAccessibleName("Search views")
        self._summary = label(self.digit_page.summary, "muted")
        self._stack = QStackedWidget()
        for page in self._pages:
            self._stack.addWidget(page)

        layout = column(row(self.chooser, self._summary, STRETCH, spacing=16), spacing=theme.GAP)
        layout.addWidget(self._stack, 1)
        layout.setContentsMargins(*[theme.GAP] * 4)
        self.setLayout(layout)
        self.chooser.changed.connect(self._turn_page)
        self.digit_page.raced.connect(self.dimensions.plot.mark)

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

    def _turn_page(self) -> None:
        self._stack.setCurrentWidget(self.chooser.value())
        self._summary.setText(self.chooser.value().summary)
