"""The Pages tab's actions. They are in the menu before the tab is built."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from digitree.gui.actions import Key, make_action


class PageCommands:
    def __init__(self, window: QWidget) -> None:
        make = partial(make_action, window)
        self.add_files = make(
            "add_files", "Add &Files…", icon="file", short="Add files", tip="Pictures and PDFs"
        )
        self.add_folder = make(
            "add_folder",
            "Open &Folder…",
            "Ctrl+Shift+O",
            icon="folder",
            short="Add folder",
            tip="Read every picture and PDF in a folder",
        )
        self.save = make("save_pages", "&Save as Spreadsheet…", Key.Save, short="Save")
        self.copy = make(
            "copy_rows",
            "&Copy Rows",
            Key.Copy,
            icon="copy",
            short="Copy",
            tip="Copy this page, or the cells that are selected",
        )
        self.copy_all = make("copy_pages", "Copy &All Pages", "Ctrl+Shift+C")
        self.previous = make("previous_page", "Pre&vious Page", "PgUp", icon="left")
        self.next = make("next_page", "&Next Page", "PgDown", icon="right")
        self.zoom_in = make("zoom_in", "Zoom &In", Key.ZoomIn, "Ctrl+=", icon="zoom-in")
        self.zoom_out = make("zoom_out", "Zoom &Out", Key.ZoomOut, icon="zoom-out")
        self.fit = make("fit_page", "Fit &Page", "Ctrl+0", icon="fit")
        self.rotate = make("rotate_right", "Ro&tate Right", "Ctrl+]", icon="rotate", short="Rotate")
        self.rotate_back = make("rotate_left", "Rotate &Left", "Ctrl+[")
        self.region = make(
            "read_region",
            "Read Only a &Region",
            icon="region",
            short="Region",
            tip="Drag a box, and read only what is in it",
        )
        self.whole = make("read_whole", "Read the &Whole Page", short="Whole page")
        self.add_number = make(
            "add_number",
            "Add a &Missed Number",
            icon="add",
            short="Add number",
            tip="Drag a box around a number that was missed",
        )
        self.drop = make("drop_cells", "Cl&ear Cells", "Del", "Backspace")
        self.row_above = make("row_above", "Insert Row &Above")
        self.row_below = make("row_below", "Insert Row &Below")
        self.column_left = make("column_left", "Insert Column &Left")
        self.column_right = make("column_right", "Insert Column &Right")
        self.delete_rows = make("delete_rows", "Delete Ro&ws")
        self.delete_columns = make("delete_columns", "Delete Colu&mns")
        self.close = make("close_page", "Close T&his Page")
        self.close_all = make("close_pages", "Close All Pa&ges")
        for tool in (self.region, self.add_number):
            tool.setCheckable(True)

        self.grid_menu: list[QAction | None] = [
            *(self.row_above, self.row_below, self.column_left, self.column_right, None),
            *(self.delete_rows, self.delete_columns, self.drop),
        ]
        self.menu: list[QAction | None] = [
            *(self.copy, self.copy_all, None, self.previous, self.next, None),
            *(self.zoom_in, self.zoom_out, self.fit, self.rotate, self.rotate_back, None),
            *(self.region, self.whole, self.add_number, None, self.close, self.close_all),
        ]
        self.on_page = [*filter(None, [*self.menu, *self.grid_menu]), self.save]
        for action in self.on_page:
            action.setEnabled(False)
