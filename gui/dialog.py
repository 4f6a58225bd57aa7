"""The base of the windows that stand beside the main one."""

from PySide6.QtWidgets import QDialog, QWidget

from digitree.gui import theme
from digitree.gui.widgets import Part, column


class Dialog(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)

    def fill(self, *parts: Part, growing: int, size: tuple[int, int]) -> None:
        """A column of parts, of which one takes the spare height."""
        layout = column(*parts, spacing=theme.GAP)
        layout.setStretch(growing, 1)
        layout.setContentsMargins(16, 14, 16, 16)
        self.setLayout(layout)
        room = self.screen().availableSize()
        self.resize(min(size[0], room.width() - 8), min(size[1], room.height() - 36))

    def present(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()
