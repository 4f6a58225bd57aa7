"""The window's actions and menus."""

from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu

from digitree.gui import theme
from digitree.gui.actions import Key, fill_menu, make_action
from digitree.gui.figure_files import list_figures
from digitree.gui.page_commands import PageCommands


class Commands:
    def __init__(self, window: QMainWindow) -> None:
        self.open = make_action(
            window,
            "open",
            "&Open…",
            Key.Open,
            icon="picture",
            short="Open picture",
            tip="Read photos, scans or PDFs",
        )
        self.handwriting = make_action(
            window,
            "handwriting",
            "My &Handwriting…",
            "Ctrl+Shift+H",
            icon="pen",
            short="My handwriting",
            tip="The samples that you taught",
        )
        self.collect = make_action(window, "collect", "&Collect Samples…", short="Collect…")
        self.compare = make_action(window, "compare", "&Compare Methods", "Ctrl+Shift+M")
        self.compare.setStatusTip("See the selected digit under all five methods")
        self.figures = QMenu("Save Fi&gure", window)
        self.quit = make_action(window, "quit", "&Quit", "Ctrl+Q", Key.Close)
        self.undo = make_action(window, "undo", "&Undo", Key.Undo, icon="undo", short="Undo")
        self.redo = make_action(
            window, "redo", "&Redo", "Ctrl+Shift+Z", Key.Redo, "Ctrl+Y", icon="redo", short="Redo"
        )
        self.copy = make_action(
            window,
            "copy",
            "&Copy Number",
            Key.Copy,
            icon="copy",
            short="Copy",
            tip="Copy the number as text",
        )
        self.paste = make_action(
            window,
            "paste",
            "&Paste Picture",
            Key.Paste,
            icon="paste",
            short="Paste",
            tip="Read the picture on the clipboard",
        )
        self.delete = make_action(
            window,
            "delete_digit",
            "&Delete Digit",
            "Del",
            "Backspace",
            icon="delete",
            short="Delete digit",
            tip="Remove the selected digit or sign",
        )
        self.retype = make_action(
            window,
            "retype",
            "Ret&ype Number",
            "F2",
            short="Retype",
            tip="Type the whole of the selected number. That teaches nothing",
        )
        self.split = make_action(
            window,
            "split_digit",
            "Spl&it Digit",
            "Ctrl+K",
            short="Split",
            tip="The selected digit is two",
        )
        self.join = make_action(
            window,
            "join_digits",
            "&Join Digits",
            "Ctrl+J",
            short="Join",
            tip="The selected digit and the next are one",
        )
        self.corrections = [self.retype, self.split, self.join]
        self.clear = make_action(
            window, "clear", "C&lear", Key.New, "Ctrl+L", icon="clear", tip="Empty the canvas"
        )
        self.previous = make_action(window, "previous_digit", "Pre&vious Digit", "Alt+Left")
        self.next = make_action(window, "next_digit", "&Next Digit", "Alt+Right")
        self.sample = make_action(window, "sample", "Draw a &Sample", "Ctrl+E")
        self.reset = make_action(
            window,
            "reset",
            "Reset Se&ttings",
            "Ctrl+R",
            icon="reset",
            short="Reset",
            tip="Put the method, k and p back to their defaults",
        )
        self.help = make_action(window, "help", "&Tips and Shortcuts", "F1")
        self.about = make_action(window, "about", "&About Digitree")
        self.tabs = [
            make_action(window, f"show_{name.lower()}", f"&{name}", f"Ctrl+{place}")
            for place, name in enumerate(("Draw", "Search", "Evaluate", "Pages"), 1)
        ]
        self.appearances = QActionGroup(window)
        for name, text in zip(
            theme.APPEARANCES, ("Follow the S&ystem", "&Light", "Dar&k"), strict=True
        ):
            action = self.appearances.addAction(make_action(window, name, text))
            action.setCheckable(True)

        self.on_canvas = [self.sample, self.clear]
        self.pages = PageCommands(window)

        menus: dict[str, list[QAction | None]] = {
            "&File": [
                *(
                    self.open,
                    self.pages.add_folder,
                    self.sample,
                    None,
                    self.pages.save,
                    self.figures.menuAction(),
                    None,
                ),
                *(self.handwriting, self.collect, None, self.quit),
            ],
            "&Edit": [
                *(self.undo, self.redo, None, self.copy, self.paste, None),
                *(self.previous, self.next, None, *self.corrections),
                *(self.delete, self.clear, None, self.reset),
            ],
            "&Pages": self.pages.menu,
            "&View": [*self.tabs, self.compare, None, *self.appearances.actions()],
            "&Help": [self.help, self.about],
        }
        for title, actions in menus.items():
            menu = fill_menu(window.menuBar().addMenu(title), actions)
            if self.figures.menuAction() in actions:
                menu.aboutToShow.connect(partial(list_figures, self.figures, window))
            if actions is self.pages.menu:
                grid_menu = fill_menu(QMenu("Rows and Col&umns", menu), self.pages.grid_menu)
                menu.insertMenu(self.pages.region, grid_menu)
        self.canvas_menu = fill_menu(
            QMenu(window),
            [*self.corrections, self.delete, self.clear, None, self.copy, self.paste, self.open],
        )
        self._keys = {a: a.shortcuts() for a in window.actions() if a is not self.quit}

    def lend_keys(self, lent: bool) -> None:
        """On macOS the menu bar serves every window, and would take a dialog's keys for its own."""
        for action, keys in self._keys.items():
            action.setShortcuts([] if lent else keys)
