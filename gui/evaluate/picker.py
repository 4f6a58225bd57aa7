"""Choosing the references or the test data, and a glimpse of what it holds."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from digitree.core.evaluation.preview import SetPreview
from digitree.core.features.ink import Bitmap
from digitree.core.phrases import counted
from digitree.gui import theme
from digitree.gui.images import paint_thumbnail, values_text
from digitree.gui.source_box import SourceBox
from digitree.gui.widgets import STRETCH, column, label, row

_TILES = 10


class _Thumbnails(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bitmaps: tuple[Bitmap, ...] = ()
        self.setFixedHeight(28)

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.height()
        step = (self.width() - side) / (_TILES - 1)
        with QPainter(self) as painter:
            if self.bitmaps and self.bitmaps[0].ndim == 1:
                painter.setPen(theme.colors().muted)
                text = f"A row: {values_text(self.bitmaps[0], 7)}"
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)
                return
            for place in range(_TILES):
                bitmap = self.bitmaps[place] if place < len(self.bitmaps) else None
                paint_thumbnail(painter, QRectF(round(place * step), 0, side, side), bitmap)


class DataPicker(SourceBox):
    def lay_out(self) -> None:
        self.facts = label(role="caption")
        self._thumbnails = _Thumbnails()
        heading = row(label(self._title, "heading"), STRETCH, self.facts)
        self.setLayout(column(heading, self.choosing, self._thumbnails, spacing=5))

    def show_preview(self, shown: SetPreview | None, otherwise: str = "") -> None:
        self.facts.setText(
            f"{counted(shown.count, 'sample')} · {shown.size}" if shown else otherwise
        )
        self._thumbnails.bitmaps = shown.thumbnails if shown else ()
        self._thumbnails.setVisible(bool(shown or otherwise))
        self._thumbnails.update()
