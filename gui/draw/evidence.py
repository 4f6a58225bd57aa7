"""Why the selected digit was read as it was: its grid, the vote, the neighbours and the work."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from digitree.core.features.grid import ink_to_grid
from digitree.core.features.ink import Bitmap
from digitree.core.labels import Label
from digitree.core.phrases import counted
from digitree.core.reading.results import Sign
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.images import paint_thumbnail
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.widgets import Card, Stat, duration, label, row, rule, tooltip
from digitree.gui.wording import name_of

_NOTHING = "–"


class _GridView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.grid: Bitmap | None = None
        self.setAccessibleName("The grid as the recogniser saw it")
        self.setToolTip(
            tooltip("Your ink, centred, straightened and scaled. The recogniser sees only this.")
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_thumbnail(painter, QRectF(self.rect()), self.grid, cells=True)


class _VoteChart(QWidget):
    _LINE = 17

    def __init__(self) -> None:
        super().__init__()
        self._votes: dict[Label, float] = dict.fromkeys(range(10), 0.0)
        self._winner: Label | None = None
        self.setAccessibleName("Votes")
        self.setToolTip(
            tooltip("Each neighbour votes for its own label. The nearer it is, the more it counts.")
        )

    def show_shares(self, shares: dict[Label, float], winner: Label | None) -> None:
        self._votes, self._winner = shares, winner
        votes = shares.items()
        self.setAccessibleDescription(", ".join(f"{n}: {share:.0%}" for n, share in votes if share))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, line = theme.colors(), self._LINE
        step, floor = self.width() / len(self._votes), self.height() - line
        centre = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for n, (name, share) in enumerate(self._votes.items()):
                wins = name == self._winner
                color = colors.accent if wins else colors.warning if share else colors.border
                height = max(share * (floor - line), 3)
                width = min(0.68 * step, 36)
                bar = QRectF((n + 0.5) * step - width / 2, floor - height, width, height)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color)
                painter.drawRoundedRect(bar, 3, 3)
                painter.setPen(color if share else colors.muted)
                painter.setFont(theme.font(12, bold=share > 0))
                painter.drawText(QRectF(n * step, floor + 2, step, line - 2), centre, str(name))
                if share:
                    painter.setFont(theme.font(10))
                    text = f"{share:.0%}" if share >= 0.005 else "<1%"
                    painter.drawText(QRectF(n * step, bar.top() - line, step, line), centre, text)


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
        self._grid = _GridView()
        self._votes = _VoteChart()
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
        self._grid.grid = digit.grid if digit else ink_to_grid(sign.ink) if sign else None
        self._grid.update()
        if sign:
            self._votes.show_shares(_sign_shares(sign), name_of(sign.text))
        else:
            self._classes = reading.classes if reading else self._classes
            votes = digit.votes if digit else [0.0] * len(self._classes)
            self._votes.show_shares(
                dict(zip(self._classes, votes, strict=True)), digit.label if digit else None
            )
        self._votes_title.setText("Line network’s odds" if sign else "Votes")
        self._strip.show_neighbors(neighbors, digit.label if digit else None, k)
        self._title.setText("A sign has no neighbours" if sign else counted(k, "nearest sample"))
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
