"""The tab itself, which switches between three pages."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from digitree.core.reading import Digit
from digitree.core.settings import Settings
from digitree.gui import theme
from digitree.gui.inputs import Segmented
from digitree.gui.search.digit_page import DigitPage
from digitree.gui.search.dimensions_page import DimensionsPage
from digitree.gui.search.playground_page import PlaygroundPage
from digitree.gui.widgets import STRETCH, column, label, row

if TYPE_CHECKING:
    from digitree.core.data.store import SampleStore


class SearchTab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.digit_page = DigitPage()
        self.playground = PlaygroundPage()
        self.dimensions = DimensionsPage()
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

    def show_digit(
        self, digit: Digit | None, settings: Settings, store: "SampleStore | None"
    ) -> None:
        """Follow the selected digit, or offer a sample when there is none."""
        self.digit_page.show_ink(digit.ink if digit else None, settings, store)

    def shutdown(self) -> None:
        for page in self._pages:
            page.close_down()
        for page in self._pages:
            page.jobs.shutdown()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        player = self.chooser.value().player
        if not (player and player.take_key(event)):
            super().keyPressEvent(event)

    def _turn_page(self) -> None:
        self._stack.setCurrentWidget(self.chooser.value())
        self._summary.setText(self.chooser.value().summary)
