"""How far reading has come, and which files could not be read."""

from PySide6.QtWidgets import QFrame, QPlainTextEdit, QProgressBar, QWidget

from digitree.core.workspace.pages import Pages
from digitree.gui.widgets import button, label, row, set_role
from digitree.gui.wording import explain

_MOST_LINES = 3


class ReadingProgress(QWidget):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages = pages
        self._text = label(role="muted")
        self._bar = QProgressBar()
        self._bar.setFixedWidth(90)
        self._bar.setAccessibleName("Pages read")
        cancel = button("Cancel", tip="Keep the pages that have been read, and read no more")
        cancel.setObjectName("cancel_pages")
        cancel.clicked.connect(pages.reader.cancel)
        self.setLayout(row(self._text, self._bar, cancel))

    def refresh(self) -> None:
        reader = self._pages.reader
        total = reader.done + len(reader.waiting)
        self.setVisible(reader.busy)
        self._text.setText(f"Reading {reader.done + 1:,} of {total:,}" if total else "Opening…")
        self._bar.setRange(0, total if total > 1 else 0)
        self._bar.setValue(reader.done)


class Problems(QFrame):
    def __init__(self, pages: Pages) -> None:
        super().__init__()
        self._pages = pages
        self._shown: list[Exception] = []
        set_role(self, "banner")
        self._list = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self._list.setObjectName("page_problems")
        self._list.setAccessibleName("Files that could not be read")
        dismiss = button("Dismiss")
        dismiss.clicked.connect(pages.dismiss_problems)
        layout = row(self._list, dismiss)
        layout.setContentsMargins(12, 6, 8, 6)
        self.setLayout(layout)

    def refresh(self) -> None:
        problems = self._pages.problems
        self.setVisible(bool(problems))
        if problems[: len(self._shown)] != self._shown:
            self._list.clear()
            self._shown = []
        for problem in problems[len(self._shown) :]:
            self._list.appendPlainText(explain(problem))
        self._shown, lines = [*problems], min(len(problems), _MOST_LINES)
        self._list.setFixedHeight(lines * self._list.fontMetrics().lineSpacing() + 10)
