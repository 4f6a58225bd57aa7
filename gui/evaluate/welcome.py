"""What stands in the place of the results until there are some."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from digitree.gui.evaluate.texts import PRESET_A, PRESET_B
from digitree.gui.widgets import STRETCH, Card, button, column, label, row

_INTRODUCTION = (
    "An experiment reads digits whose labels are known, by the vote of their k nearest references, "
    "and counts how many come out right. You see which digits get confused, the neighbours behind "
    "each mistake, and how much work each searcher did."
)


class Welcome(Card):
    a_wanted = Signal()
    b_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        presets = row(spacing=12)
        for letter, (title, story), signal in (
            ("A", PRESET_A, self.a_wanted),
            ("B", PRESET_B, self.b_wanted),
        ):
            start = button(f"Run preset {letter}")
            start.clicked.connect(signal)
            text = label(story, "muted", wrap=True)
            text.setFixedSize(270, 84)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            presets.addWidget(Card(text, row(start, STRETCH), title=title), 1)
        content = QWidget()
        content.setFixedWidth(620)
        content.setLayout(
            column(
                label("How well does k-NN read?", "title"),
                label(_INTRODUCTION, wrap=True),
                label("Choose data on the left and press Run, or start from a preset.", wrap=True),
                presets,
                spacing=14,
            )
        )
        self.body.addStretch(2)
        self.body.addLayout(row(STRETCH, content, STRETCH))
        self.body.addStretch(3)
