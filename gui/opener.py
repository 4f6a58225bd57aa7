"""Sends what is opened, pasted or dropped to Draw or to Pages."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QWidget

from digitree.core.workspace.workspace import Workspace
from digitree.gui.sources import Offer, load_offer, offer_in, picture_filter


class Opener:
    def __init__(self, owner: QWidget, workspace: Workspace, say: Callable[[str], object]) -> None:
        self._owner, self._workspace, self._say = owner, workspace, say
        self._folder = ""
        self.prefers_pages = False  # a lone picture joins the pages, whatever is on it

    def open(self, offer: Offer, step: str) -> None:
        """`step` names it in the undo history."""
        workspace = self._workspace
        if not isinstance(offer, list):
            if self.prefers_pages:
                workspace.pages.open_pixels(lambda: load_offer(offer).pixels())
            else:
                workspace.open_picture(partial(load_offer, offer), step)
        elif self.prefers_pages or len(offer) > 1 or offer[0].is_dir():
            workspace.pages.open(offer)
        else:
            workspace.open_picture(partial(load_offer, offer[0]), step, offer[0])

    def paste(self) -> None:
        if (offer := offer_in(QGuiApplication.clipboard().mimeData())) is None:
            self._say("There is no picture on the clipboard")
        else:
            self.open(offer, "Paste")

    def choose_files(self) -> None:
        self._workspace.end_stroke()
        brief = QFileDialog.Option.HideNameFilterDetails
        names, _ = QFileDialog.getOpenFileNames(
            self._owner, "Open pictures or PDFs", self._folder, picture_filter(), options=brief
        )
        self._open_chosen(names)

    def choose_folder(self) -> None:
        self._workspace.end_stroke()
        name = QFileDialog.getExistingDirectory(self._owner, "Open a folder", self._folder)
        self._open_chosen([name] if name else [])

    def _open_chosen(self, names: list[str]) -> None:
        if names:
            self._folder = str(Path(names[0]).parent)
            self.open([Path(name) for name in names], "Open")
