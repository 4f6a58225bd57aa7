"""What stands in the place of the results until there are some."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from digitree.gui.evaluate.texts import PRESETS
from digitree.gui.widgets import STRETCH, Card, button, column, label, row

_INTRODUCTION = (
    "An experiment reads digits whose labels are known, by the vote of their k nearest references, "
    "and counts how many come out right. You see which digits get confused, the neighbours behind "
    "each mistake, and how much work each searcher did."
)


class Welcome(Card):
    preset_wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        presets = row(spacing=12)
        for place, (title, story) in enumerate(PRESETS):
            start = button("Run", tip=f"Run the preset {title}")
            start.clicked.connect(partial(self.preset_wanted.emit, place))
            text = label(story, "muted", wrap=True)
            text.setFixedSize(214, 124)
            text.setAlignment(Qt.AlignmentFlag.AlignTop)
            presets.addWidget(Card(text, row(start, STRETCH), title=title), 1)
        content = QWidget()
        content.setFixedWidth(768)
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
