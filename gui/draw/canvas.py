"""The drawing surface. Qt hands it pen and touch input as mouse events."""

from PySide6.QtCore import QCoreApplication, QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from digitree.gui import theme
from digitree.gui.draw.boxes import DigitBox, box_at, paint_boxes, place_boxes
from digitree.gui.draw.document import Document
from digitree.gui.draw.paper import CORNER, Paper, ink_pen
from digitree.gui.draw.sketch import PEN_WIDTH

_TAP_SLACK = 5  # a press that moves less than this is a tap
_PHOTO_MARGIN = 26
_LARGEST_ZOOM = 10


class Canvas(QWidget):
    menu_wanted = Signal(QPoint)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self.setAccessibleName("Canvas")
        self.setAccessibleDescription("Draw a number here. The arrow keys select its digits.")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(280, 120)
        self.setMouseTracking(True)
        # Otherwise a busy moment merges mouse moves, and cuts the corner off a 4.
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents, False)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.boxes: list[DigitBox] = []
        self.view = QTransform()  # from the sketch to the widget; resizing changes this alone
        self._document = document
        self._paper = Paper(self)
        self._pen_pieces = 0
        self._tap: QPointF | None = None  # a press that may yet turn out to be a selection
        self._focus_ring = False
        self._paper.painted.connect(self.update)
        document.sketch_changed.connect(self._refresh)
        document.pen_moved.connect(self._follow_pen)
        document.answer_changed.connect(self._place_boxes)

    def sizeHint(self) -> QSize:
        return QSize(760, 440)

    def page(self) -> QRectF:
        """The part of the sketch's plane that is in view."""
        return self._to_sketch().mapRect(QRectF(self.rect()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._document.end_stroke()
        if self._document.sketch.photo or self._box_at(event.position()) is not None:
            self._tap = event.position()
        else:
            self._begin_stroke(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._document.end_stroke()  # its release went elsewhere, such as to a menu
            self._tap = None
            selects = len(self.boxes) > 1 and self._box_at(point) is not None
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if selects else Qt.CursorShape.CrossCursor
            )
        else:
            self._drag_to(point)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._drag_to(event.position())
        if self._tap is not None and (index := self._box_at(self._tap)) is not None:
            self._document.select(index)
        self._tap = None
        self._document.end_stroke()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._document.end_stroke()
        index = box_at(self.boxes, QPointF(event.pos()), keep_foot_free=False)
        if index is not None and event.reason() == QContextMenuEvent.Reason.Mouse:
            self._document.select(index)
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        document = self._document
        match event.key():
            case Qt.Key.Key_Left:
                document.move_selection(-1)
            case Qt.Key.Key_Right:
                document.move_selection(1)
            case Qt.Key.Key_Home:
                document.when_answered(lambda: document.select(0))
            case Qt.Key.Key_End:
                document.when_answered(lambda: document.select(-1))
            case _:
                super().keyPressEvent(event)

    def focusInEvent(self, event: QFocusEvent) -> None:
        by_keyboard = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        self._focus_ring = event.reason() in by_keyboard
        super().focusInEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._refresh()
        self._place_boxes()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.StyleChange, QEvent.Type.DevicePixelRatioChange):
            self._refresh()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        document = self._document
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._paper.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._focus_ring and self.hasFocus():
                painter.setPen(QPen(theme.colors().accent, 1))
                edge = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
                painter.drawRoundedRect(edge, CORNER, CORNER)
            if document.blank:
                self._paint_hint(painter)
            if document.pen:
                painter.setTransform(self.view)
                painter.strokePath(document.pen.tail(), ink_pen())
                painter.resetTransform()
            paint_boxes(painter, self.boxes, QRectF(event.rect()), bool(document.sketch.photo))

    def _paint_hint(self, painter: QPainter) -> None:
        colors = theme.colors()
        x, y = self.width() // 2, self.height() // 2
        theme.icon("pen").paint(painter, x - 20, y - 62, 40, 40)
        lines = (
            ("Write a digit, or a whole number", theme.font(20, bold=True), y - 12),
            ("You can also drop or paste a picture here", theme.font(), y + 16),
        )
        painter.setPen(colors.muted)
        for text, font, top in lines:
            painter.setFont(font)
            painter.drawText(QRectF(0, top, self.width(), 30), Qt.AlignmentFlag.AlignCenter, text)

    def _to_sketch(self) -> QTransform:
        return self.view.inverted()[0]

    def _box_at(self, point: QPointF) -> int | None:
        return box_at(self.boxes, point, keep_foot_free=not self._document.sketch.photo)

    def _drag_to(self, point: QPointF) -> None:
        slack = _TAP_SLACK * (4 if self._document.sketch.photo else 1)
        if self._tap is not None and (point - self._tap).manhattanLength() > slack:
            start, self._tap = self._tap, None
            self.setCursor(Qt.CursorShape.CrossCursor)
            self._begin_stroke(start)
        self._document.extend_stroke(self._to_sketch().map(point))

    def _begin_stroke(self, point: QPointF) -> None:
        if self._document.sketch.photo:
            self.view = QTransform()
        self._document.begin_stroke(self._to_sketch().map(point), self.page())

    def _follow_pen(self) -> None:
        if pen := self._document.pen:
            if len(pen.pieces) != self._pen_pieces:
                self._refresh()
            margin = PEN_WIDTH
            changed = pen.tail().controlPointRect().adjusted(-margin, -margin, margin, margin)
            self.update(self.view.mapRect(changed).toAlignedRect())

    def _refresh(self) -> None:
        sketch, pen = self._document.sketch, self._document.pen
        if pen is None:
            self.view = self._fitting_view()
        self._pen_pieces = len(pen.pieces) if pen else 0
        strokes = (*sketch.strokes, pen) if pen else sketch.strokes
        pieces = [piece for stroke in strokes for piece in stroke.pieces]
        self._paper.show(sketch, pieces, self.view, self.size(), self.devicePixelRatioF())

    def _fitting_view(self) -> QTransform:
        sketch, width, height = self._document.sketch, self.width(), self.height()
        if sketch.photo:
            size = sketch.photo.image.size()
            scale = min(
                (width - 2 * _PHOTO_MARGIN) / size.width(),
                (height - 2 * _PHOTO_MARGIN) / size.height(),
                _LARGEST_ZOOM,
            )
            left, top = (width - scale * size.width()) // 2, (height - scale * size.height()) // 2
            return QTransform(scale, 0, 0, scale, left, top)
        right = max([width, *(stroke.reach[0] for stroke in sketch.strokes)])
        bottom = max([height, *(stroke.reach[1] for stroke in sketch.strokes)])
        scale = min(width / right, height / bottom)
        return QTransform.fromScale(scale, scale)

    def _place_boxes(self) -> None:
        document = self._document
        digits = document.reading.digits if document.reading else ()
        margin = 4 if document.sketch.photo else 6 + self.view.m11() * PEN_WIDTH / 2
        before, self.boxes = self.boxes, place_boxes(digits, document.selected, self.view, margin)
        changed = set(before) ^ set(self.boxes)
        if len(changed) > 8 or len(before) != len(self.boxes):
            self.update()
        else:
            for box in changed:
                self.update(box.bounds.toAlignedRect())
