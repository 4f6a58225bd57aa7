"""Why the selected digit was read as it was: its grid, the vote, the neighbours and the work."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from digitree.core.features.grid import ink_to_grid
from digitree.core.labels import Label
from digitree.core.phrases import counted
from digitree.core.reading.results import Sign
from digitree.core.workspace.workspace import Workspace
from digitree.gui.images import GridView
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.votes import VoteChart
from digitree.gui.widgets import Card, Stat, duration, label, row, rule
from digitree.gui.wording import name_of

_NOTHING = "–"


def _sign_shares(sign: Sign) -> dict[Label, float]:
    rival = (
        "other"
        if sign.runner_up is None
        else name_of(sign.runner_up)
        if sign.runner_up
        else "nothing"
    )
    return {name_of(sign.text): sign.confidence, rival: 1 - sign.confidence}


class EvidenceCard(Card):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._grid = GridView()
        self._votes = VoteChart()
        self._votes_title = label(role="heading")
        self._classes: Sequence[Label] = range(10)  # the last ones, while there is no answer
        self._which = label(role="caption")
        self._title = label(role="heading")
        self._legend = label(role="caption")
        self._strip = NeighborStrip()
        self._strip.setObjectName("neighbors")
        self._nodes = Stat(
            "nodes visited",
            "The tree nodes that the search entered. The rest were ruled out without a look. "
            "Brute force has no tree.",
        )
        self._nodes.value.setObjectName("nodes_visited")
        self._points = Stat(
            "samples compared", "The samples for which any part of a distance was worked out."
        )
        self._time = Stat(
            "search time", "The time that the search for this digit's neighbours took."
        )
        for changing in (self._which, self._legend):
            changing.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        stats = (self._nodes, self._points, self._time)
        for text in (self._which, self._legend, *(stat.value for stat in stats)):
            # Their text changes with every move of the pen, and must not push the layout about.
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        seen = QGridLayout()
        seen.setHorizontalSpacing(20)
        seen.setColumnStretch(2, 1)
        seen.addWidget(label("What it saw", "heading"), 0, 0)
        seen.addWidget(self._votes_title, 0, 1)
        seen.addWidget(self._which, 0, 2)
        seen.addWidget(self._grid, 1, 0)
        seen.addWidget(self._votes, 1, 1, 1, 2)
        titles = row(self._title, self._legend)
        titles.setStretch(1, 1)
        titles.setContentsMargins(0, 6, 0, 0)
        figures = row(*stats)
        for place, share in enumerate((7, 8, 4)):
            figures.setStretch(place, share)
        super().__init__(seen, titles, self._strip, rule(), figures)
        self.body.setStretch(2, 1)

    def minimumSizeHint(self) -> QSize:
        return QSize(340, super().minimumSizeHint().height())

    def set_grid_side(self, side: int) -> None:
        """Chosen from outside: a size that followed this card's own would feed back into it."""
        self._grid.setFixedSize(side, side)

    def refresh(self) -> None:
        workspace = self._workspace
        digit, reading, k = workspace.digit, workspace.reading, workspace.settings.k
        sign = workspace.character if isinstance(workspace.character, Sign) else None
        neighbors = digit.neighbors if digit else ()
        self._grid.show_grid(digit.grid if digit else ink_to_grid(sign.ink) if sign else None)
        if sign:
            self._votes.show_shares(_sign_shares(sign), name_of(sign.text))
        else:
            self._classes = reading.classes if reading else self._classes
            votes = digit.votes if digit else [0.0] * len(self._classes)
            self._votes.show_shares(
                dict(zip(self._classes, votes, strict=True)), digit.label if digit else None
            )
        self._votes_title.setText("Line network’s odds" if sign else "Votes")
        self._strip.show_prediction(digit, k)
        self._title.setText(
            "A sign has no neighbours" if sign else counted(len(neighbors) or k, "nearest sample")
        )
        keys = {
            "✗ outvoted": digit and any(n.label != digit.label for n in neighbors),
            "gen = generated": any(n.generated for n in neighbors),
        }
        self._legend.setText(" · ".join(key for key, shown in keys.items() if shown))
        count = len(reading.characters) if reading else 0
        self._which.setText(f"{workspace.selected + 1} of {count:,}" if count > 1 else "")
        if digit and reading:
            self._nodes.value.setText(f"{digit.nodes_visited} of {reading.node_count:,}")
            self._points.value.setText(f"{digit.points_compared:,} of {reading.reference_count:,}")
            self._time.value.setText(duration(digit.search_seconds))
        else:
            for stat in (self._nodes, self._points, self._time):
                stat.value.setText(_NOTHING)
