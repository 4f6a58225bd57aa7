"""Each label's share of a vote, as bars."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from digitree.core.labels import Label
from digitree.gui import theme
from digitree.gui.widgets import paint_fitting, tooltip

_LINE = 17
_LETTER, _LONGEST_NAME = 7.5, 10  # pixels; letters


class VoteChart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.votes: Mapping[Label, float] = dict.fromkeys(range(10), 0.0)
        self._winner: Label | None = None
        self._colors: Mapping[Label, QColor] = {}
        self.setAccessibleName("Votes")
        self.setToolTip(tooltip("Each neighbour votes for its own label."))

    def show_shares(
        self,
        shares: Mapping[Label, float],
        winner: Label | None,
        colors: Mapping[Label, QColor] | None = None,
    ) -> None:
        self.votes, self._winner, self._colors = shares, winner, colors or {}
        votes = shares.items()
        self.setAccessibleDescription(", ".join(f"{n}: {share:.0%}" for n, share in votes if share))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors, votes = theme.colors(), self._fitting_votes()
        step, floor = self.width() / len(votes), self.height() - _LINE
        centre = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for n, (name, share) in enumerate(votes.items()):
                wins = name == self._winner
                color = colors.accent if wins else colors.warning if share else colors.border
                color = self._colors.get(name, color)
                height, width = max(share * (floor - _LINE), 3), min(0.68 * step, 48)
                bar = QRectF((n + 0.5) * step - width / 2, floor - height, width, height)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(color)
                painter.drawRoundedRect(bar, 3, 3)
                painter.setPen(color if share else colors.muted)
                painter.setFont(theme.font(12, bold=share > 0))
                paint_fitting(painter, QRectF(n * step, floor + 2, step, _LINE - 2), str(name))
                if share:
                    painter.setFont(theme.font(10))
                    text = f"{share:.0%}" if share >= 0.005 else "<1%"
                    painter.drawText(QRectF(n * step, bar.top() - _LINE, step, _LINE), centre, text)

    def _fitting_votes(self) -> Mapping[Label, float]:
        """Where there is no room for every label, those with the most votes."""
        longest = min(max(len(str(name)) for name in self.votes), _LONGEST_NAME)
        room = max(int(self.width() / (_LETTER * longest + 6)), 2)
        shown = set(sorted(self.votes, key=lambda name: -self.votes[name])[:room])
        return {name: share for name, share in self.votes.items() if name in shown}
