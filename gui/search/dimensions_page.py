"""Why a tree that works in the playground fails on digits, and ours does not."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QShowEvent

from digitree.core.replay.dimensions import LEAF_SIZE, POINTS, QUERIES, K, measure_dimensions
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Job, JobQueue
from digitree.gui import theme
from digitree.gui.figure_files import make_saveable
from digitree.gui.search.dimensions_plot import DimensionsPlot
from digitree.gui.search.figure import Figure
from digitree.gui.search.page import SearchPage
from digitree.gui.search.symbols import Align
from digitree.gui.widgets import Card, label, row

_LESSONS = {
    "One axis says less and less": "The textbook tree skips a side only if the gap along one "
    "axis beats the k-th best distance. Spread a distance over many axes, and that is rare.",
    "Random points defeat any tree": "In many dimensions they are all about equally far apart.",
    "Digits are not random": "They vary along few directions. Our kd-tree splits along those "
    "(PCA), and measures the gap to a whole box.",
    "Good features help again": "The stars are the search on the first page. Shape’s network "
    "puts like digits close together, and leaves the rest easy to skip.",
}
_METHOD = (
    f"Measured now: {POINTS:,} points, {QUERIES} queries, k = {K}, p = 2, leaves of {LEAF_SIZE}. "
    "Digits are MNIST’s, averaged down to each size."
)


class _Lessons(Figure):
    def __init__(self) -> None:
        super().__init__("What the plot shows")
        self.setAccessibleDescription(" ".join(f"{a}. {b}" for a, b in _LESSONS.items()))
        self.setMinimumSize(280, 420)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        colors, wrapped = theme.colors(), Align.AlignTop | Qt.TextFlag.TextWordWrap
        size = 16 if area.width() >= 330 and area.height() >= 460 else 14
        for title, lesson in _LESSONS.items():
            for text, color, gap in ((title, colors.text, 4), (lesson, colors.muted, size + 4)):
                painter.setFont(theme.font(size, bold=text == title))
                painter.setPen(color)
                painter.drawText(area, wrapped, text)
                area.setTop(painter.boundingRect(area, wrapped, text).bottom() + gap)


class DimensionsPage(SearchPage):
    title = "Dimensions"
    summary = "From the playground to real digits: when can a tree still skip points?"

    def __init__(self, jobs: JobQueue, compiler: Compiler) -> None:
        super().__init__(jobs, compiler)
        self.plot = DimensionsPlot()
        make_saveable("Dimensions", self.plot)
        self._started = False
        layout = row(spacing=theme.GAP)
        layout.addWidget(Card(self.plot), 9)
        layout.addWidget(Card(_Lessons(), label(_METHOD, "caption", wrap=True)), 4)
        self.setLayout(layout)

    def showEvent(self, _event: QShowEvent) -> None:
        if not self._started:
            self._started = True
            self.run(_measure, lambda _: None, self.plot.add)


def _measure(job: Job) -> None:
    for measurement in measure_dimensions():
        job.report(measurement)
