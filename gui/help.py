"""The About box, and the tips."""

from importlib.metadata import version
from importlib.resources import files

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QKeySequence, QTextBlock, QTextCharFormat, QTextCursor, QTextFormat
from PySide6.QtWidgets import QGridLayout, QLabel, QTextBrowser, QWidget

from digitree.gui import theme
from digitree.gui.dialog import Dialog
from digitree.gui.widgets import STRETCH, Card, Part, button, column, label, row, scrolling

_FONT_CREDIT = (
    "\n\nThe typeface is Inter, by the Inter Project Authors (SIL Open Font License 1.1)."
)

_TIPS = (
    (
        "Write",
        "Drag on the canvas. Write as many digits and lines as you like; a tap is a decimal point.",
    ),
    ("Read a picture", "Open ({Ctrl+O}), paste ({Ctrl+V}) or drop a photo or a scan."),
    ("Check a page", "Tables and PDFs open in Pages. Type a correction, or press Enter to go on."),
    ("Select a digit", "Click its box, or press ← and →. Its evidence appears on the right."),
    ("Correct it", "Press the right number key. Digitree learns that sample at once."),
    ("Fix a number", "{F2} retypes it, {Ctrl+K} splits a digit in two, and {Ctrl+J} joins two."),
    ("Remove a mark", "Select it and press {Del}. {Ctrl+N} clears the canvas."),
    (
        "Take it back",
        "{Ctrl+Z} undoes strokes, pictures, clearing and changes to your handwriting.",
    ),
    ("Use the number", "{Ctrl+C} copies it. A dashed box with a “?” is worth a second look."),
    (
        "Change the method",
        "Step back to the textbook’s k-NN under Method. {Ctrl+Shift+M} compares all.",
    ),
    ("Ask why", "Click a neighbour. Right-click any figure to save it."),
    ("Watch the search", "{Ctrl+2} replays it. {Ctrl+3} runs experiments on whole data sets."),
)


class _InfoDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, *parts: Part) -> None:
        super().__init__(parent, title)
        close = button("Close", "primary")
        close.setDefault(True)
        close.clicked.connect(self.accept)
        layout = column(*parts, row(STRETCH, close), spacing=14)
        layout.setContentsMargins(20, 18, 20, 16)
        self.setLayout(layout)
        close.setFocus()


class _NativeKeys(dict[str, str]):
    def __missing__(self, keys: str) -> str:
        return QKeySequence(keys).toString(QKeySequence.SequenceFormat.NativeText)


class TipsBox(_InfoDialog):
    def __init__(self, parent: QWidget) -> None:
        table = QGridLayout()
        table.setHorizontalSpacing(20)
        table.setVerticalSpacing(12)
        table.setColumnStretch(1, 1)
        for line, (task, how) in enumerate(_TIPS):
            table.addWidget(label(task, "heading"), line, 0, Qt.AlignmentFlag.AlignTop)
            table.addWidget(label(how.format_map(_NativeKeys()), wrap=True), line, 1)
        title = "Tips and shortcuts"
        super().__init__(parent, title, label(title, "title"), scrolling(Card(table, STRETCH)))
        self.resize(720, 520)


class _Credits(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Credits")
        self.setOpenExternalLinks(True)
        self.setTabChangesFocus(True)
        self.document().setIndentWidth(18)

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Polish, QEvent.Type.StyleChange):
            self._fill()
        return handled

    def _fill(self) -> None:
        credits = files("digitree.assets").joinpath("CREDITS.md").read_text(encoding="utf-8")
        self.setMarkdown(credits + _FONT_CREDIT)
        block = self.document().begin()
        while block.isValid():
            _restyle(block)
            block = block.next()


def _restyle(block: QTextBlock) -> None:
    """Qt sets Markdown tight, and colours its links for the system's theme instead of ours."""
    cursor, spacing = QTextCursor(block), block.blockFormat()
    spacing.setBottomMargin(8)
    cursor.setBlockFormat(spacing)
    for run in block.textFormats():
        style = QTextCharFormat(run.format)
        style.setFontWeight(min(style.fontWeight(), QFont.Weight.DemiBold))
        style.setProperty(QTextFormat.Property.FontSizeAdjustment, min(spacing.headingLevel(), 1))
        if style.isAnchor():
            style.setForeground(theme.colors().accent)
        cursor.setPosition(block.position() + run.start)
        cursor.setPosition(cursor.position() + run.length, QTextCursor.MoveMode.KeepAnchor)
        cursor.setCharFormat(style)


class AboutBox(_InfoDialog):
    def __init__(self, parent: QWidget) -> None:
        logo = QLabel()
        logo.setPixmap(theme.app_icon().pixmap(72, 72))
        words = column(
            label(f"Digitree {version('digitree')}", "title"),
            label("Reads handwritten numbers with an exact kd-tree, and shows the evidence."),
            label("Works offline. The code is free under the MIT licence.", "muted"),
            spacing=2,
        )
        header = row(logo, words, STRETCH, spacing=16)
        super().__init__(parent, "About Digitree", header, Card(_Credits()))
        self.resize(680, min(500, parent.height()))
