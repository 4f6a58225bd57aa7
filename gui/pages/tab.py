"""The Pages tab: lays out its parts, and ties the commands to the pages."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QComboBox, QMenu, QSplitter, QStackedLayout, QToolButton, QWidget

from digitree.core.features.ink import Box
from digitree.core.sheets.sheet import Sheet
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.actions import fill_menu
from digitree.gui.commands import Commands
from digitree.gui.notices import Toast
from digitree.gui.pages.evidence import NumberEvidence
from digitree.gui.pages.grid import SheetGrid
from digitree.gui.pages.output import Saver, copy_rows
from digitree.gui.pages.status import Problems, ReadingProgress
from digitree.gui.pages.viewer import PageViewer
from digitree.gui.widgets import STRETCH, Card, button, column, label, row, set_role, tool_button

_TOOL_TEXT_FROM = 1100
_ZOOM_STEP = 1.4
_WELCOME = (
    "Open photos, scans or PDFs of mark sheets, logbooks and lists, or drop them here. "
    "Digitree lays their numbers out in a grid and takes you to each one that it is unsure of. "
    "Then copy the rows, or save them as a spreadsheet."
)


class PagesTab(QWidget):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        super().__init__()
        self._pages, self._commands = workspace.pages, commands.pages
        self.viewer, self.grid = PageViewer(self._pages), SheetGrid(self._pages)
        self.toast = Toast(self, -28)
        self._evidence = NumberEvidence(workspace)
        self._progress, self._problems = ReadingProgress(self._pages), Problems(self._pages)
        self._saver = Saver(self, self._pages, self.toast.say)
        self._chooser = QComboBox()
        self._chooser.setObjectName("page_chooser")
        self._chooser.setAccessibleName("Page")
        self._left = label(role="warning")
        self._left.setObjectName("unsure_left")
        self._accept = button("Accept", tip="It is right. Go to the next unsure number (Enter)")
        self._accept.setObjectName("accept_number")
        self._save = button("Save…", "primary", tip="Save all pages as .xlsx or .csv")
        self._grid_menu = fill_menu(QMenu(self), self._commands.grid_menu)
        self._wordy: list[QToolButton] = []
        self._lay_out(commands)
        self._connect()
        self.setFocusProxy(self.grid)
        self.refresh()

    def refresh(self) -> None:
        pages, commands, had_sheet = self._pages, self._commands, self._views.currentIndex()
        for part in (self.viewer, self.grid, self._evidence, self._progress, self._problems):
            part.refresh()
        self._list_pages()
        self._views.setCurrentIndex(bool(pages.sheets))
        if pages.sheets and not had_sheet and self.isVisible():
            self.grid.setFocus()
        left = pages.unsure_count()
        self._left.setText(f"{left:,} left to check" if left else "Nothing left to check")
        set_role(self._left, "warning" if left else "neutral" if pages.reader.busy else "good")
        is_unsure = pages.entry is not None and pages.entry.state == "unsure"
        self._accept.setText("Accept" if is_unsure or not left else "Next")
        self._accept.setEnabled(bool(left))
        self._save.setEnabled(bool(pages.sheets))

        shown, keys = bool(pages.sheet and self.isVisible()), list(pages.sheets)
        enabled = dict.fromkeys(commands.on_page, shown)
        for action in (commands.rotate, commands.rotate_back, commands.region, commands.add_number):
            enabled[action] = shown and not pages.rereading
        has_region = bool(pages.sheet and pages.sheet.region)
        enabled[commands.whole] = enabled[commands.region] and has_region
        enabled[commands.previous] = shown and pages.key != keys[0]
        enabled[commands.next] = shown and pages.key != keys[-1]
        enabled[commands.save] = bool(keys)
        for action, state in enabled.items():
            action.setEnabled(state)
        self._whole.setVisible(has_region)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._choose_tool(None)
        super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        styles, roomy = Qt.ToolButtonStyle, self.width() >= _TOOL_TEXT_FROM
        for tool in self._wordy:
            tool.setToolButtonStyle(
                styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly
            )

    def _tools(self, *actions: QAction, wordy: bool = False) -> list[QToolButton]:
        tools = [tool_button(action) for action in actions]
        for tool in tools:
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
            tool.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # typing goes on in the grid
        self._wordy += tools if wordy else []
        return tools

    def _lay_out(self, shared: Commands) -> None:
        commands, tools = self._commands, self._tools
        self._chooser.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._chooser.setMaxVisibleItems(20)
        self._turner = QWidget()
        self._turner.setMaximumWidth(400)
        self._turner.setLayout(
            row(*tools(commands.previous), self._chooser, *tools(commands.next), spacing=2)
        )
        bar = row(
            *tools(commands.add_files, commands.add_folder, wordy=True),
            *(self._turner, STRETCH, self._progress, *tools(shared.undo, shared.redo)),
            *(*tools(commands.copy, wordy=True), self._save),
        )
        bar.setStretch(2, 8)
        top = Card(bar)
        top.body.setContentsMargins(10, 6, 8, 6)

        self._whole = tool_button(commands.whole)
        set_role(self._whole, "small")
        page_tools = row(
            *tools(commands.rotate, commands.region, commands.add_number, wordy=True),
            *(self._whole, STRETCH, *tools(commands.zoom_out, commands.zoom_in, commands.fit)),
            spacing=2,
        )
        page = Card(page_tools, self.viewer, spacing=6)
        page.body.setContentsMargins(10, 6, 10, 10)
        page.body.setStretch(1, 1)
        arrange = button("Rows and columns", "menu")
        arrange.setMenu(self._grid_menu)
        sheet = Card(row(self._left, self._accept, STRETCH, arrange), self.grid, spacing=4)
        sheet.body.setContentsMargins(16, 8, 16, 10)
        side = QWidget()
        side.setLayout(column(sheet, self._evidence, spacing=theme.GAP))
        splitter = QSplitter(childrenCollapsible=False, handleWidth=theme.GAP)
        splitter.addWidget(page)
        splitter.addWidget(side)
        splitter.setSizes([10_000, 10_000])

        views = QWidget()
        self._views = QStackedLayout(views)
        self._views.addWidget(self._welcome())
        self._views.addWidget(splitter)
        layout = column(top, self._problems, views, spacing=theme.GAP)
        layout.setStretch(2, 1)
        layout.setContentsMargins(*[theme.GAP] * 4)
        self.setLayout(layout)

    def _welcome(self) -> QWidget:
        files, folder = button("Open files…", "primary"), button("Open a folder…")
        files.clicked.connect(self._commands.add_files.trigger)
        folder.clicked.connect(self._commands.add_folder.trigger)
        content, title = QWidget(), label("From a page to a spreadsheet", "title")
        content.setFixedWidth(520)
        content.setLayout(
            column(title, label(_WELCOME, wrap=True), row(files, folder, STRETCH), spacing=14)
        )
        return Card(STRETCH, row(STRETCH, content, STRETCH), STRETCH)

    def _connect(self) -> None:
        pages, commands, viewer = self._pages, self._commands, self.viewer
        slots: dict[QAction, Callable[[], object]] = {
            commands.save: self._saver.save,
            commands.copy: self._copy,
            commands.copy_all: lambda: self.toast.say(copy_rows(pages.all_rows())),
            commands.previous: lambda: pages.turn_page(-1),
            commands.next: lambda: pages.turn_page(1),
            commands.zoom_in: lambda: viewer.zoom(_ZOOM_STEP),
            commands.zoom_out: lambda: viewer.zoom(1 / _ZOOM_STEP),
            commands.fit: viewer.fit,
            commands.rotate: lambda: pages.rotate(1),
            commands.rotate_back: lambda: pages.rotate(-1),
            commands.region: lambda: self._choose_tool(commands.region),
            commands.add_number: lambda: self._choose_tool(commands.add_number),
            commands.whole: lambda: pages.read_region(None),
            commands.drop: lambda: pages.retype(self.grid.selected(), ""),
            commands.row_above: lambda: pages.insert_row(pages.place[0]),
            commands.row_below: lambda: pages.insert_row(pages.place[0] + 1),
            commands.column_left: lambda: pages.insert_column(pages.place[1]),
            commands.column_right: lambda: pages.insert_column(pages.place[1] + 1),
            commands.delete_rows: lambda: pages.delete_rows(self.grid.selected()),
            commands.delete_columns: lambda: pages.delete_columns(self.grid.selected()),
            commands.close: lambda: pages.remove([pages.key]),
            commands.close_all: pages.close_all,
        }
        for action, slot in slots.items():
            action.triggered.connect(partial(self._run, slot))
        self._accept.clicked.connect(partial(self._run, pages.accept))
        self._save.clicked.connect(commands.save.trigger)
        self._chooser.activated.connect(
            lambda index: self._run(partial(pages.show_page, list(pages.sheets)[index]))
        )
        self.grid.customContextMenuRequested.connect(self._show_grid_menu)
        viewer.pressed.connect(lambda: self._run(lambda: None))
        viewer.boxed.connect(self._on_box)
        pages.changed.add(self.refresh)

    def _run(self, command: Callable[[], object], *_: object) -> None:
        """What was being typed counts, and typing can go on afterwards."""
        self.grid.finish_typing()
        command()
        if self.grid.isVisible():
            self.grid.setFocus()

    def _choose_tool(self, chosen: QAction | None) -> None:
        tools = self._commands.region, self._commands.add_number
        for tool in tools:
            tool.setChecked(tool is chosen and tool.isChecked())
        self.viewer.set_choosing(choosing := any(tool.isChecked() for tool in tools))
        if choosing:
            self.toast.say("Drag a box on the page")
        else:
            self.toast.dismiss()

    def _on_box(self, box: Box) -> None:
        pages, is_region = self._pages, self._commands.region.isChecked()
        self._choose_tool(None)
        (pages.read_region if is_region else pages.add_number)(box)

    def _show_grid_menu(self, at: QPoint) -> None:
        self._grid_menu.popup(self.grid.viewport().mapToGlobal(at))

    def _copy(self) -> None:
        if sheet := self._pages.sheet:
            places = self.grid.selected()
            rows = [[sheet[p] for p in row] for _, row in groupby(places, lambda place: place[0])]
            self.toast.say(copy_rows(rows if len(places) > 1 else sheet.rows))

    def _list_pages(self) -> None:
        pages, chooser = self._pages, self._chooser
        long = {sheet.path for sheet in pages.sheets.values() if sheet.page}
        while chooser.count() > len(pages.sheets):
            chooser.removeItem(chooser.count() - 1)
        for index, (key, sheet) in enumerate(pages.sheets.items()):
            title = _title(sheet, sheet.path in long, pages.unsure_count(key))
            if index == chooser.count():
                chooser.addItem(title)
            elif chooser.itemText(index) != title:
                chooser.setItemText(index, title)
            if key == pages.key and not chooser.view().isVisible():
                chooser.setCurrentIndex(index)
        self._turner.setVisible(bool(pages.sheets))


def _title(sheet: Sheet, numbered: bool, unsure: int) -> str:
    name = Path(sheet.path).name + (f", page {sheet.page + 1}" if numbered else "")
    return name + (f" · {unsure:,} to check" if unsure else "")
