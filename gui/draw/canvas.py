"""The drawing surface. Qt hands it pen and touch input as mouse events."""

from weakref import WeakKeyDictionary

from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPointingDevice,
    QResizeEvent,
    QTabletEvent,
    QTransform,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from digitree.core.workspace.document import PEN_WIDTH, PenStroke
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.draw.backdrop import CORNER, Backdrop, ink_pen
from digitree.gui.draw.boxes import MOST_TAGS, CharacterBox, box_at, paint_boxes, place_boxes
from digitree.gui.draw.stroke_path import StrokePath

_TAP_SLACK = 5  # a press that moves less than this is a tap
_PICTURE_MARGIN = 26
_LARGEST_ZOOM = 10


def erases(event: QTabletEvent) -> bool:
    """Whether a pen's eraser end is down. Its events are kept from becoming the mouse's."""
    event.setAccepted(event.pointerType() == QPointingDevice.PointerType.Eraser)
    return event.isAccepted() and bool(event.buttons() & Qt.MouseButton.LeftButton)


class Canvas(QWidget):
    menu_wanted = Signal(QPoint)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self.setAccessibleName("Canvas")
        self.setAccessibleDescription(
            "Draw a number here. The arrow keys select its digits and signs."
        )
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(280, 120)
        self.setMouseTracking(True)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.boxes: list[CharacterBox] = []
        self.view = QTransform()  # from the document to the widget; resizing changes this alone
        self._workspace = workspace
        self._backdrop = Backdrop(self)
        self._paths: WeakKeyDictionary[PenStroke, StrokePath] = WeakKeyDictionary()
        self._pen_pieces = 0
        self._tap: QPointF | None = None  # a press that may yet turn out to be a selection
        self._focus_ring = False
        self._backdrop.painted.connect(self.update)
        workspace.document_changed.add(self._refresh)
        workspace.pen_moved.add(self._follow_pen)
        workspace.answer_changed.add(self._place_boxes)

    def sizeHint(self) -> QSize:
        return QSize(760, 440)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            return
        self._workspace.end_stroke()
        if self._workspace.document.picture or self._box_at(event.position()) is not None:
            self._tap = event.position()
        else:
            self._begin_stroke(event.position())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._workspace.end_stroke()  # its release went elsewhere, such as to a menu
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
            self._workspace.select(index)
        self._tap = None
        self._workspace.end_stroke()

    def tabletEvent(self, event: QTabletEvent) -> None:
        if erases(event):
            self._workspace.erase_at(*self._in_document(event.position()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._workspace.end_stroke()
        index = box_at(self.boxes, QPointF(event.pos()), keep_foot_free=False)
        if index is not None and event.reason() == QContextMenuEvent.Reason.Mouse:
            self._workspace.select(index)
        self.menu_wanted.emit(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        workspace = self._workspace
        match event.key():
            case Qt.Key.Key_Left:
                workspace.move_selection(-1)
            case Qt.Key.Key_Right:
                workspace.move_selection(1)
            case Qt.Key.Key_Home:
                workspace.when_answered(lambda: workspace.select(0))
            case Qt.Key.Key_End:
                workspace.when_answered(lambda: workspace.select(-1))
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
        workspace = self._workspace
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._focus_ring and self.hasFocus():
                painter.setPen(QPen(theme.colors().accent, 1))
                edge = QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
                painter.drawRoundedRect(edge, CORNER, CORNER)
            if workspace.blank:
                self._paint_hint(painter)
            if workspace.pen:
                painter.setTransform(self.view)
                painter.strokePath(self._path(workspace.pen).tail(), ink_pen())
                painter.resetTransform()
            paint_boxes(painter, self.boxes, QRectF(event.rect()), bool(workspace.document.picture))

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

    def _to_document(self) -> QTransform:
        return self.view.inverted()[0]

    def _in_document(self, point: QPointF) -> tuple[float, float]:
        mapped = self._to_document().map(point)
        return mapped.x(), mapped.y()

    def _path(self, stroke: PenStroke) -> StrokePath:
        if (path := self._paths.get(stroke)) is None:
            in_view = self._to_document().mapRect(QRectF(self.rect()))
            path = self._paths[stroke] = StrokePath(stroke.points, in_view)
        if not path.finished:
            path.follow(stroke.points, finished=stroke is not self._workspace.pen)
        return path

    def _box_at(self, point: QPointF) -> int | None:
        return box_at(self.boxes, point, keep_foot_free=not self._workspace.document.picture)

    def _drag_to(self, point: QPointF) -> None:
        slack = _TAP_SLACK * (4 if self._workspace.document.picture else 1)
        if self._tap is not None and (point - self._tap).manhattanLength() > slack:
            start, self._tap = self._tap, None
            self.setCursor(Qt.CursorShape.CrossCursor)
            self._begin_stroke(start)
        self._workspace.extend_stroke(*self._in_document(point))

    def _begin_stroke(self, point: QPointF) -> None:
        if self._workspace.document.picture:
            self.view = QTransform()
        self._workspace.begin_stroke(*self._in_document(point))

    def _follow_pen(self) -> None:
        if pen := self._workspace.pen:
            path = self._path(pen)
            if len(path.pieces) != self._pen_pieces:
                self._refresh()
            margin = PEN_WIDTH
            changed = path.tail().controlPointRect().adjusted(-margin, -margin, margin, margin)
            self.update(self.view.mapRect(changed).toAlignedRect())

    def _refresh(self) -> None:
        document, pen = self._workspace.document, self._workspace.pen
        paths = list(map(self._path, (*document.strokes, pen) if pen else document.strokes))
        if pen is None:
            self.view = self._fitting_view(paths)
        self._pen_pieces = len(paths[-1].pieces) if pen else 0
        pieces = [piece for path in paths for piece in path.pieces]
        self._backdrop.show(document, pieces, self.view, self.size(), self.devicePixelRatioF())

    def _fitting_view(self, paths: list[StrokePath]) -> QTransform:
        document, width, height = self._workspace.document, self.width(), self.height()
        if document.picture:
            size = document.picture.size
            scale = min(
                (width - 2 * _PICTURE_MARGIN) / size[0],
                (height - 2 * _PICTURE_MARGIN) / size[1],
                _LARGEST_ZOOM,
            )
            left, top = (width - scale * size[0]) // 2, (height - scale * size[1]) // 2
            return QTransform(scale, 0, 0, scale, left, top)
        right = max([width, *(path.corner[0] for path in paths)])
        bottom = max([height, *(path.corner[1] for path in paths)])
        scale = min(width / right, height / bottom)
        return QTransform.fromScale(scale, scale)

    def _place_boxes(self) -> None:
        workspace = self._workspace
        margin = 4 if workspace.document.picture else 6 + self.view.m11() * PEN_WIDTH / 2
        before, self.boxes = (
            self.boxes,
            place_boxes(workspace.reading, workspace.selected, self.view, margin),
        )
        changed = set(before) ^ set(self.boxes)
        if len(changed) > 24 or (len(before) > MOST_TAGS) != (len(self.boxes) > MOST_TAGS):
            self.update()
        else:
            for box in changed:
                self.update(box.bounds.toAlignedRect())
