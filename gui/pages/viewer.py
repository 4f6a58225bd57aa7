"""The page, with zoom and pan, and a mark around all that was read."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QNativeGestureEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QWidget

from digitree.core.features.ink import Box
from digitree.core.sheets.sheet import Entry
from digitree.core.workspace.page_reader import PageView
from digitree.core.workspace.pages import Pages
from digitree.gui import theme
from digitree.gui.images import rgb_image
from digitree.gui.wording import explain

_MOST_ZOOM = 24  # times the size at which the page fits
_LEAST_BOX = 6  # pixels on the screen; a smaller drag is a slip


def as_rect(box: Box) -> QRectF:
    return QRectF(box.left, box.top, box.width, box.height)


class PageViewer(QWidget):
    pressed = Signal()
    boxed = Signal(object)  # a Box on the page, dragged while `choosing`

    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages = pages
        self._view: PageView | None = None
        self._levels: list[QImage] = []  # each half the size of the last, for a smooth reduction
        self._page = QRectF()
        self._zoom, self._centre = 1.0, QPointF()
        self._selected: Box | None = None
        self._choosing = self._dragged = False
        self._pressed_at: QPointF | None = None
        self._pointer = QPointF()
        self.setObjectName("page_viewer")
        self.setAccessibleName("The page")
        self.setMinimumSize(240, 120)
        self.set_choosing(False)

    def refresh(self) -> None:
        view = self._pages.view if isinstance(self._pages.view, PageView) else None
        if view and not (self._view and self._view.preview is view.preview):
            self._levels = [rgb_image(view.preview)]
            if self._page.size() != QSizeF(*view.size):
                self._page = QRectF(0, 0, *view.size)
                self.fit()
        self._view, entry = view, self._pages.entry
        if view is None:
            self._levels = []
        elif (box := entry.box if entry else None) != self._selected:
            self._selected = box
            if box and not QRectF(self.rect()).contains(self.to_screen().mapRect(as_rect(box))):
                self._look_at(as_rect(box).center())
        self.update()

    def set_choosing(self, choosing: bool) -> None:
        """Whether a drag draws a box, instead of moving the page."""
        self._choosing, self._pressed_at = choosing, None
        self.setCursor(Qt.CursorShape.CrossCursor if choosing else Qt.CursorShape.OpenHandCursor)
        self.update()

    def fit(self) -> None:
        self._zoom = 1
        self._look_at(self._page.center())

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """About a point of the screen; or else, about the selection."""
        if about is None:
            middle = as_rect(self._selected).center() if self._selected else self._centre
            about = self.to_screen().map(middle)
        fixed, old = self._to_page().map(about), self._zoom
        self._zoom = min(max(old * factor, 1), _MOST_ZOOM)
        self._look_at(fixed + (self._centre - fixed) * (old / self._zoom))

    def to_screen(self) -> QTransform:
        scale, centre = self._scale(), self._centre
        x, y = self.width() / 2 - scale * centre.x(), self.height() / 2 - scale * centre.y()
        return QTransform(scale, 0, 0, scale, x, y)

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), event.position())
            return True
        return super().event(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        is_touchpad = event.phase() != Qt.ScrollPhase.NoScrollPhase
        if is_touchpad and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._look_at(self._centre - QPointF(event.pixelDelta()) / self._scale())
        else:
            self.zoom(1.25 ** (event.angleDelta().y() / 120), event.position())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._look_at(self._centre)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.pressed.emit()
        if self._view and event.button() != Qt.MouseButton.RightButton:
            self._pressed_at = self._pointer = event.position()
            self._dragged = False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            return
        distance = (event.position() - self._pressed_at).manhattanLength()
        self._dragged |= distance >= QApplication.startDragDistance()
        if self._dragged:
            step, self._pointer = event.position() - self._pointer, event.position()
            self._look_at(self._centre if self._choosing else self._centre - step / self._scale())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        start, self._pressed_at, sheet = self._pressed_at, None, self._pages.sheet
        self.update()
        if start is None or sheet is None:
            return
        if self._choosing:
            area = self._to_page().mapRect(QRectF(start, event.position()).normalized())
            area &= self._page
            if min(area.width(), area.height()) >= max(_LEAST_BOX / self._scale(), 2):
                self.boxed.emit(Box(area.left(), area.top(), area.right(), area.bottom()))
        elif not self._dragged:
            point = self._to_page().map(start)
            if place := sheet.place_at(point.x(), point.y()):
                self._pages.select(self._pages.key, place)

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, sheet, to_screen = theme.colors(), self._pages.sheet, self.to_screen()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors.well)
            if not (self._view and sheet):
                self._paint_excuse(painter)
                return
            page = to_screen.mapRect(self._page)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(page, self._level(page.width() * self.devicePixelRatioF()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if sheet.region:
                outside = QPainterPath()
                outside.addRect(page)
                outside.addRect(to_screen.mapRect(as_rect(sheet.region)))
                painter.fillPath(outside, theme.translucent(colors.well, 0.65))
            for place, entry in sheet.entries():
                if entry.box and (pen := _pen(entry, place == self._pages.place)):
                    area = to_screen.mapRect(as_rect(entry.box))
                    margin = 0 if entry.is_blank else 2 + 0.14 * area.height()
                    painter.setPen(pen)
                    painter.drawRoundedRect(area.adjusted(-margin, -margin, margin, margin), 3, 3)
            if self._choosing and self._pressed_at is not None:
                painter.setPen(QPen(theme.LIGHT.accent, 2, Qt.PenStyle.DashLine))
                painter.drawRect(QRectF(self._pressed_at, self._pointer))

    def _paint_excuse(self, painter: QPainter) -> None:
        view, text = self._pages.view, "Reading…"
        if isinstance(view, Exception):
            text = f"{explain(view)}\n\nWhat was read from it can still be corrected and saved."
        painter.setPen(theme.colors().muted)
        flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(self.rect().adjusted(24, 0, -24, 0), flags, text)

    def _level(self, width: float) -> QImage:
        while (last := self._levels[-1]).width() > max(2 * width, 8) and last.height() > 1:
            smooth = Qt.TransformationMode.SmoothTransformation
            self._levels.append(last.scaledToWidth(last.width() // 2, smooth))
        return next((i for i in reversed(self._levels) if i.width() >= width), self._levels[0])

    def _scale(self) -> float:
        width, height = max(self._page.width(), 1), max(self._page.height(), 1)
        return self._zoom * min(self.width() / width, self.height() / height)

    def _to_page(self) -> QTransform:
        return self.to_screen().inverted()[0]

    def _look_at(self, point: QPointF) -> None:
        def within(at: float, page: float, screen: float) -> float:
            half = min(screen / self._scale(), page) / 2
            return min(max(at, half), page - half)

        self._centre = QPointF(
            within(point.x(), self._page.width(), self.width()),
            within(point.y(), self._page.height(), self.height()),
        )
        self.update()


def _pen(entry: Entry, selected: bool) -> QPen | None:
    colors = theme.LIGHT  # paper is light in either theme
    if selected:
        return QPen(colors.accent, 2.5)
    if entry.state == "unsure":
        return QPen(theme.UNSURE_ON_PAPER, 2, Qt.PenStyle.DashLine)
    if entry.text:
        return QPen(theme.translucent(colors.good, 0.55), 1)
    return QPen(colors.muted, 1, Qt.PenStyle.DotLine) if entry.words else None
