"""The offer to go on with the pages of an earlier launch."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from digitree.core.phrases import counted
from digitree.core.workspace.pages import Pages
from digitree.gui.notices import Notice
from digitree.gui.widgets import button, label


class UnfinishedOffer(Notice):
    def __init__(self, host: QWidget, pages: Pages) -> None:
        go_on, later, discard = button("Go on", "primary"), button("Not now"), button("Discard…")
        super().__init__(host, "offer", 12, label(wrap=True), go_on, later, discard)
        self._pages = pages
        go_on.setObjectName("resume_pages")
        discard.setObjectName("discard_pages")
        go_on.clicked.connect(pages.resume)
        later.clicked.connect(self.dismiss)
        discard.clicked.connect(self._ask_to_discard)
        pages.keeper.found.add(self.offer)
        pages.asked.add(self.dismiss)

    def offer(self) -> None:
        pages = self._pages
        if not pages.keeper.unfinished or pages.sheets or pages.reader.busy:
            self.dismiss()
            return
        sheets = list(pages.keeper.unfinished.contents.sheets.values())
        names, left = (
            {Path(sheet.path).name for sheet in sheets},
            sum(len(s.unsure()) for s in sheets),
        )
        source = f" of {names.pop()}" if len(names) == 1 else ""
        self.say(
            f"Last time you had {counted(len(sheets), 'page')}{source} open"
            + (f", with {left:,} left to check." if left else ".")
        )

    def _ask_to_discard(self) -> None:
        choices = QMessageBox.StandardButton
        box = QMessageBox(self.window(), text="Discard the corrections to those pages?")
        box.setWindowTitle("Digitree")
        box.setInformativeText("Your pictures, and spreadsheets that you saved, are not touched.")
        box.setStandardButtons(choices.Discard | choices.Cancel)
        box.setDefaultButton(choices.Cancel)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.button(choices.Discard).clicked.connect(self._pages.keeper.discard)
        box.open()
