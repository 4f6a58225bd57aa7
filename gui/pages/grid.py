"""What was read from the page, as a grid that takes corrections."""

from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QEvent,
    QItemSelectionModel,
    QObject,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QFontMetrics, QImage, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from digitree.core.sheets.sheet import MAX_TEXT, Entry, Place, Sheet
from digitree.core.workspace.pages import Pages
from digitree.gui import theme
from digitree.gui.neighbors import ModelIndex, Role
from digitree.gui.widgets import set_role

_ROW, _NARROWEST, _WIDEST, _PADDING = 28, 52, 220, 9
_TEXT_SIZE = 15
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_CURRENT = QStyle.StateFlag.State_HasFocus
_SELECT_ONLY = QItemSelectionModel.SelectionFlag.ClearAndSelect


class _SheetModel(QAbstractTableModel):
    def __init__(self, pages: Pages, parent: QObject) -> None:
        super().__init__(parent)
        self._pages = pages
        self.sheet: Sheet | None = None

    def entry(self, index: ModelIndex) -> Entry:
        return self.sheet[index.row(), index.column()] if self.sheet else Entry()

    def rowCount(self, parent: ModelIndex | None = None) -> int:
        return self.sheet.shape[0] if self.sheet else 0

    def columnCount(self, parent: ModelIndex | None = None) -> int:
        return self.sheet.shape[1] if self.sheet else 0

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Role.TextAlignmentRole:
            return Qt.AlignmentFlag.AlignCenter
        if role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return _letters(section)
        return super().headerData(section, orientation, role)

    def data(self, index: ModelIndex, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.EditRole):
            return self.entry(index).text
        if role == Role.AccessibleTextRole:
            entry = self.entry(index)
            return f"{entry.text or ('words' if entry.words else 'blank')}, {entry.state}"
        return None

    def setData(self, index: ModelIndex, value: Any, role: int = Role.EditRole) -> bool:
        self._pages.retype([(index.row(), index.column())], value)
        return True


def _letters(column: int) -> str:
    return (_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


class _EntryDelegate(QStyledItemDelegate):
    entered = Signal(bool)  # whether the cell was unsure

    def __init__(self, model: _SheetModel, parent: QObject) -> None:
        super().__init__(parent)
        self._model, self._was_unsure = model, False
        self._metrics = QFontMetrics(theme.font(_TEXT_SIZE))

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: ModelIndex
    ) -> QWidget:
        entry, editor = self._model.entry(index), QLineEdit(parent, maxLength=MAX_TEXT)
        self._was_unsure = entry.state == "unsure"
        set_role(editor, "cell")
        editor.setAccessibleName("The cell's text")
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: ModelIndex) -> None:
        is_typed = isinstance(editor, QLineEdit) and (
            editor.isModified() or editor.text() != index.data()
        )
        if is_typed:  # a look alone must not count as a check, nor drop a word's picture
            super().setModelData(editor, model, index)

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        # Qt would commit a moment later, and so put a quick typist's next keys in this cell.
        is_press = event.type() == QEvent.Type.KeyPress
        if is_press and isinstance(event, QKeyEvent) and event.key() in _ENTER:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.NoHint)
            self.entered.emit(self._was_unsure)
            return True
        return super().eventFilter(editor, event)

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(self.width(self._model.entry(index)), _ROW)

    def width(self, entry: Entry) -> int:
        width = self._metrics.horizontalAdvance(entry.text) + 10  # with room for a mark
        if entry.words:
            picture = QImage.fromData(entry.words)
            width = picture.width() * (_ROW - 6) // max(picture.height(), 1)
        return min(max(width + 2 * _PADDING, _NARROWEST), _WIDEST)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        colors, entry, cell = theme.colors(), self._model.entry(index), QRectF(option.rect)
        inner, unsure = cell.adjusted(_PADDING, 3, -_PADDING, -3), entry.state == "unsure"
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if unsure or selected:
            painter.fillRect(cell, colors.warning_soft if unsure else colors.accent_soft)
        if entry.words:
            picture = QImage.fromData(entry.words).scaled(
                inner.size().toSize() * painter.device().devicePixelRatioF(),
                Qt.AspectRatioMode.KeepAspectRatio,
                Qt.TransformationMode.SmoothTransformation,
            )
            picture.setDevicePixelRatio(painter.device().devicePixelRatioF())
            target = QRectF(inner.topLeft(), picture.deviceIndependentSize())
            target.moveTop(inner.center().y() - target.height() / 2)
            painter.drawImage(target, picture)
        is_number = not any(map(str.isalpha, entry.text))
        side = Qt.AlignmentFlag.AlignRight if is_number else Qt.AlignmentFlag.AlignLeft
        text = self._metrics.elidedText(entry.text, Qt.TextElideMode.ElideRight, int(inner.width()))
        painter.setFont(theme.font(_TEXT_SIZE))
        painter.setPen(colors.text)
        painter.drawText(inner, side | Qt.AlignmentFlag.AlignVCenter, text)
        if unsure or (entry.state == "checked" and entry.text and is_number):
            painter.setFont(theme.font(10, bold=True))
            painter.setPen(colors.warning if unsure else colors.good)
            painter.drawText(cell.adjusted(4, 2, 0, 0), "?" if unsure else "✓")
        if selected:
            painter.setPen(QPen(colors.accent, 2 if option.state & _CURRENT else 0.5))
            painter.drawRect(cell.adjusted(1, 1, -1, -1))
        painter.restore()


class SheetGrid(QTableView):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages, self._key, self._following = pages, -1, False
        self._model = _SheetModel(pages, self)
        self._delegate = _EntryDelegate(self._model, self)
        self._delegate.entered.connect(self._move_on)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setObjectName("page_grid")
        self.setAccessibleName("What was read")
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.verticalHeader().setDefaultSectionSize(_ROW)

    def selected(self) -> list[Place]:
        places = sorted((index.row(), index.column()) for index in self.selectedIndexes())
        return places or [self._pages.place]

    def finish_typing(self) -> None:
        if editor := self.indexWidget(self.currentIndex()):
            self.commitData(editor)
            self.closeEditor(editor, QStyledItemDelegate.EndEditHint.NoHint)

    def refresh(self) -> None:
        pages, model, self._following = self._pages, self._model, True
        old, new = model.sheet, pages.sheet
        if new is not old:
            if is_other := not (old and new and (self._key, old.shape) == (pages.key, new.shape)):
                model.beginResetModel()
            model.sheet, self._key = new, pages.key
            if is_other:
                model.endResetModel()
            self._fit_columns(shrink=is_other)
            self.viewport().update()
        if (index := model.index(*pages.place)) != self.currentIndex():
            self.selectionModel().setCurrentIndex(index, _SELECT_ONLY)
            self.scrollTo(index)
        self._following = False

    def currentChanged(self, current: ModelIndex, previous: ModelIndex) -> None:
        if current.isValid() and not self._following:
            self._pages.select(self._key, (current.row(), current.column()))
        super().currentChanged(current, previous)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ENTER and self.state() != QTableView.State.EditingState:
            if not event.isAutoRepeat():  # a key that is held down would accept numbers unseen
                self._pages.accept()
        elif event.key() == Qt.Key.Key_Escape:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def _move_on(self, was_unsure: bool) -> None:
        """After a name or a header, the cell below is likelier to be next."""
        pages, (row, column) = self._pages, self._pages.place
        if was_unsure:
            pages.accept()
        else:
            pages.select(pages.key, (row + 1, column))

    def _fit_columns(self, shrink: bool) -> None:
        sheet = self._model.sheet
        for column, entries in enumerate(zip(*sheet.rows, strict=True) if sheet else ()):
            width = max(map(self._delegate.width, entries))
            self.setColumnWidth(column, width if shrink else max(width, self.columnWidth(column)))
