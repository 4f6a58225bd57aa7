"""The window: four tabs around one workspace."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QCloseEvent,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
    QKeyEvent,
    QWindow,
)
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QDialog,
    QMainWindow,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from digitree.core.home import home_folder
from digitree.core.workspace.handwriting import Edit
from digitree.core.workspace.history import UndoStep
from digitree.core.workspace.session import Session
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.commands import Commands
from digitree.gui.dialog import Dialog
from digitree.gui.draw.compare import CompareView
from digitree.gui.draw.tab import DrawTab
from digitree.gui.handwriting.collect import CollectView
from digitree.gui.handwriting.view import HandwritingView
from digitree.gui.help import AboutBox, TipsBox
from digitree.gui.inputs import typed_digit
from digitree.gui.main_thread import MainThread
from digitree.gui.notices import Banner, Toast
from digitree.gui.opener import Opener
from digitree.gui.pages.unfinished import UnfinishedOffer
from digitree.gui.preferences import Preferences
from digitree.gui.sources import offer_in, offers_picture
from digitree.gui.widgets import row, scrolling, set_role, tool_button
from digitree.gui.wording import describe_edit, explain

if TYPE_CHECKING:
    from digitree.gui.evaluate import EvaluateTab
    from digitree.gui.pages.tab import PagesTab
    from digitree.gui.search import SearchTab

DRAW, SEARCH, EVALUATE, PAGES = range(4)

_FIRST_SIZE = QSize(1280, 720)
_SESSION_MS = 2000  # of rest, before the drawing is saved
_WINDOW_FRAME = QSize(8, 36)


class MainWindow(QMainWindow):
    problem = Signal(str)  # may be emitted from any thread

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("Digitree")
        self.setWindowIcon(theme.app_icon())
        self.setAcceptDrops(True)
        self._folder = home_folder()
        self._preferences = Preferences.load(self._folder)
        self._warned_of_saving = False
        theme.set_appearance(self._preferences.appearance)
        theme.apply(self)

        self.workspace = Workspace(self._preferences.settings, self._folder, MainThread(self).post)
        self._saving = self.workspace.scheduler.queue("settings")
        self._session_timer = QTimer(self, singleShot=True, interval=_SESSION_MS)
        self.commands = Commands(self)
        history = self.workspace.history  # these run before the step is taken
        self.commands.undo.triggered.connect(lambda: self._show_tab_of(history.done))
        self.commands.redo.triggered.connect(lambda: self._show_tab_of(history.undone))
        self.opener = Opener(self, self.workspace, self._say)
        self.draw_tab = DrawTab(self.workspace, self.commands)
        self.search_tab: SearchTab | None = None
        self.evaluate_tab: EvaluateTab | None = None
        self.pages_tab: PagesTab | None = None
        self._dialogs: dict[object, Dialog] = {}
        self.tabs = self._make_tabs()
        self.setCentralWidget(self.tabs)
        self.offer = UnfinishedOffer(self, self.workspace.pages)
        self.banner = Banner(self, top=12)
        self._connect()

        self.setMinimumSize(840, 440)
        if not self.restoreGeometry(QByteArray(bytes.fromhex(self._preferences.geometry))):
            self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize() - _WINDOW_FRAME))
        self.draw_tab.setFocus()

    def open_picture(self, path: Path) -> None:
        self.opener.open([path], "Open")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        digit = typed_digit(event)
        typing = isinstance(self.focusWidget(), QAbstractSpinBox)
        if digit is not None and not typing and self.tabs.currentIndex() == DRAW:
            self.draw_tab.press_digit(digit)
        elif event.key() == Qt.Key.Key_Escape:
            self.banner.dismiss()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if offers_picture(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the user's file
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if (offer := offer_in(event.mimeData())) is not None:
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.opener.open(offer, "Drop")

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ApplicationPaletteChange, QEvent.Type.ThemeChange):
            theme.apply(self)
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._remember(geometry=bytes(self.saveGeometry().data()).hex())
        self.workspace.end_stroke()
        if self._session_timer.isActive():
            self._save_session()
        if self.pages_tab:
            self.pages_tab.grid.finish_typing()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        if handle := self.windowHandle():
            handle.hide()  # an import cannot be cancelled, and the user need not watch it end
        self.workspace.close()
        for tab in (self.search_tab, self.evaluate_tab):
            if tab is not None:
                tab.release()
        super().closeEvent(event)

    def _make_tabs(self) -> QTabWidget:
        tabs = QTabWidget()
        set_role(tabs, "main")
        tabs.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        tabs.tabBar().setAccessibleName("Views")
        tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.TabFocus)
        pages = {"Draw": self.draw_tab} | {t: scrolling() for t in ("Search", "Evaluate", "Pages")}
        for title, page in pages.items():
            set_role(page, "page")
            page.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
            tabs.addTab(page, title)
        corner, layout = QWidget(), row(tool_button(self.commands.handwriting))
        layout.setContentsMargins(0, 0, theme.GAP, 5)
        corner.setLayout(layout)
        tabs.setCornerWidget(corner)
        return tabs

    def _connect(self) -> None:
        commands, workspace = self.commands, self.workspace
        self.problem.connect(self.banner.say)
        workspace.failed.add(lambda error: self.banner.say(explain(error)))
        workspace.picture_asked.add(self.banner.dismiss)  # it may be about the last picture
        workspace.picture_asked.add(commands.tabs[DRAW].trigger)
        workspace.pages.asked.add(commands.tabs[PAGES].trigger)
        workspace.pages.failed.add(lambda error: self.banner.say(explain(error)))
        workspace.handwriting.unavailable.add(self._on_no_store)
        workspace.handwriting.failed.add(self._on_store_error)
        workspace.handwriting.edited.add(self._on_edit)
        workspace.answer_changed.add(self._feed_search_tab)
        workspace.settings_changed.add(self._on_settings)
        workspace.document_changed.add(self._session_timer.start)
        self._session_timer.timeout.connect(self._save_session)
        app = QGuiApplication.instance()
        assert isinstance(app, QGuiApplication)
        app.focusWindowChanged.connect(self._on_focus_window)
        self.tabs.currentChanged.connect(self._on_tab_shown)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

        commands.open.triggered.connect(self.opener.choose_files)
        commands.pages.add_files.triggered.connect(self.opener.choose_files)
        commands.pages.add_folder.triggered.connect(self.opener.choose_folder)
        commands.paste.triggered.connect(self.opener.paste)
        commands.quit.triggered.connect(self.close)
        commands.handwriting.triggered.connect(
            lambda: self._open(HandwritingView, workspace, commands)
        )
        commands.collect.triggered.connect(lambda: self._open(CollectView, workspace))
        commands.compare.triggered.connect(lambda: self._open(CompareView, workspace))
        commands.help.triggered.connect(lambda: self._open(TipsBox))
        commands.about.triggered.connect(lambda: self._open(AboutBox))
        for index, action in enumerate(commands.tabs):
            action.triggered.connect(partial(self.tabs.setCurrentIndex, index))
        for action in commands.on_canvas:  # so that their effect is seen
            action.triggered.connect(commands.tabs[DRAW].trigger)
        for action in commands.appearances.actions():
            action.setChecked(action.objectName() == self._preferences.appearance)
        commands.appearances.triggered.connect(self._choose_appearance)

    def _on_tab_shown(self, index: int) -> None:
        self.workspace.end_stroke()
        self.draw_tab.enable_commands()
        page = self.tabs.widget(index)
        if isinstance(page, QScrollArea) and page.widget() is None:
            tab = self._build_tab(index)
            page.setWidget(tab)
            tab.setAutoFillBackground(False)
            tab.show()
        self.opener.prefers_pages = index == PAGES
        if self.pages_tab:
            self.pages_tab.refresh()
        if index == PAGES:
            self.offer.offer()
        content = page.widget() if isinstance(page, QScrollArea) else page
        if content and not self.tabs.tabBar().hasFocus():
            content.setFocus()
        self._feed_search_tab()

    def _build_tab(self, index: int) -> QWidget:
        """On its first visit, which keeps the launch quick."""
        if index == SEARCH:
            from digitree.gui.search import SearchTab

            self.search_tab = SearchTab(self.workspace)
            self.search_tab.playground.edited.connect(self._session_timer.start)
            return self.search_tab
        if index == PAGES:
            from digitree.gui.pages.tab import PagesTab

            self.pages_tab = PagesTab(self.workspace, self.commands)
            return self.pages_tab
        from digitree.gui.evaluate import EvaluateTab

        self.evaluate_tab = EvaluateTab(self.workspace.scheduler, self._folder)
        return self.evaluate_tab

    def _show_tab_of(self, steps: list[UndoStep]) -> None:
        on_pages = steps and steps[-1].edits_pages and not self.workspace.opening
        stays = steps and steps[-1].edits_samples and self.tabs.currentIndex() == PAGES
        self.tabs.setCurrentIndex(PAGES if (on_pages or stays) and not self.workspace.pen else DRAW)

    def _say(self, message: str) -> None:
        if self.tabs.currentIndex() != PAGES:
            self.tabs.setCurrentIndex(DRAW)
        self._toast().say(message)

    def _toast(self) -> Toast:
        on_pages = self.tabs.currentIndex() == PAGES
        return self.pages_tab.toast if on_pages and self.pages_tab else self.draw_tab.toast

    def _feed_search_tab(self) -> None:
        workspace = self.workspace
        model, shown = workspace.model, self.tabs.currentIndex() == SEARCH
        if self.search_tab and shown and model and not workspace.waiting:
            self.search_tab.show_digit(workspace.digit, model, workspace.settings.search)

    def _handwriting_in_front(self) -> HandwritingView | None:
        dialog = self.findChild(HandwritingView)
        return dialog if dialog and dialog.isVisible() and not self.isActiveWindow() else None

    def _on_edit(self, edit: Edit) -> None:
        dialog = self._handwriting_in_front()
        if not isinstance(QApplication.activeWindow(), CollectView):
            (dialog.toast if dialog else self._toast()).say(describe_edit(edit))

    def _on_store_error(self, error: Exception) -> None:
        collecting = (
            active if isinstance(active := QApplication.activeWindow(), CollectView) else None
        )
        (collecting or self._handwriting_in_front() or self).banner.say(explain(error))

    def _on_no_store(self, error: Exception) -> None:
        self.banner.say(f"{explain(error)} Digitree carries on without your handwriting.")

    def _open(self, kind: Callable[..., Dialog], *arguments: Any) -> None:
        self.workspace.end_stroke()
        if kind not in self._dialogs:
            self._dialogs[kind] = kind(self, *arguments)
        self._dialogs[kind].present()

    def _on_focus_window(self, window: QWindow | None) -> None:
        self.commands.lend_keys(window is not None and window.type() == Qt.WindowType.Dialog)

    def _choose_appearance(self, action: QAction) -> None:
        theme.set_appearance(action.objectName())
        self._restyle()
        self._remember(appearance=action.objectName())

    def _restyle(self) -> None:
        theme.apply(self)

    def _on_settings(self) -> None:
        self._remember(settings=self.workspace.settings)

    def _save_session(self) -> None:
        self._session_timer.stop()
        session, folder = Session(self.workspace.document, self.workspace.scene), self._folder
        self._saving.submit(
            lambda _: session.save(folder), on_error=self._on_unsaved, essential=True
        )

    def _remember(self, **changes: Any) -> None:
        preferences, folder = replace(self._preferences, **changes), self._folder
        if preferences != self._preferences:
            self._preferences = preferences
            self._saving.submit(
                lambda _: preferences.save(folder), on_error=self._on_unsaved, essential=True
            )

    def _on_unsaved(self, error: Exception) -> None:
        if not self._warned_of_saving:
            self._warned_of_saving = True
            reason = error.strerror if isinstance(error, OSError) else error
            self.problem.emit(
                f"Settings cannot be saved in {self._folder} ({reason}), "
                "so they and the drawing last only until you quit."
            )
