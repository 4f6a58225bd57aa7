"""The search for the selected digit."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QResizeEvent
from PySide6.QtWidgets import QGridLayout

from digitree.core.ink.types import Bitmap, Ink
from digitree.core.replay.narration import Narrator
from digitree.core.replay.race import Race, Track, sample_ink
from digitree.core.replay.steps import Moment
from digitree.core.settings import Settings
from digitree.gui import theme
from digitree.gui.images import paint_thumbnail
from digitree.gui.inputs import FEATURE_NAMES, GRID_NAMES, SEARCHER_NAMES, DigitKeys, Segmented
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.search.marks import Picture
from digitree.gui.search.page import Page, zoom
from digitree.gui.search.player import Player
from digitree.gui.search.race_chart import RaceChart
from digitree.gui.search.tree_card import TreeCard
from digitree.gui.widgets import STRETCH, Card, column, counted, label, row, set_role

if TYPE_CHECKING:
    from digitree.core.data.store import SampleStore

_FIRST_SAMPLE = 3
_STRIP_HEIGHT = 90
_TREES = "kdtree", "textbook"
_TAUGHT_NOTE = "Your samples join the tree here, so Draw counts differently."


class _Thumbnail(Picture):
    def __init__(self) -> None:
        super().__init__("The digit searched for")
        self.setFixedSize(68, 68)
        self.grid: Bitmap | None = None

    def paint(self, painter: QPainter, area: QRectF) -> None:
        paint_thumbnail(painter, area, self.grid)


class DigitPage(Page):
    title = "This digit"
    summary = "Replay the real search for the selected digit. Point at a node to see why."
    player: Player

    raced = Signal(object)  # a Race, or None

    def __init__(self) -> None:
        super().__init__("search-digit")
        self.race: Race | None = None
        self._track = Track()
        self._ink: Ink | None = None
        self._sample = _FIRST_SAMPLE
        self._context: tuple[Settings, SampleStore | None, object] | None = None

        self.tree_choice = Segmented({name: SEARCHER_NAMES[name] for name in _TREES})
        self.tree_choice.setAccessibleName("Tree to replay")
        self.tree = TreeCard(self.tree_choice)
        self.player = Player(speeds=(1, 10, 100), speed=10)
        self.strip = NeighborStrip()
        self.strip.setAccessibleName("Best neighbours so far")
        self.chart = RaceChart()
        self.agreement = label(role="good")
        self.heading = label(role="figure")
        self._details = label(role="caption", wrap=True)
        self._taught_note = label(_TAUGHT_NOTE, "caption", wrap=True)
        self._thumbnail = _Thumbnail()
        self._samples = DigitKeys("sample", "Search for {}")
        self._arrange()

        self.player.moved.connect(self._show_moment)
        self.player.cleared.connect(self.tree.clear)
        self.tree_choice.changed.connect(self._load_replay)
        self._samples.chosen.connect(self._choose_sample)
        self._show_race(None)

    def show_ink(self, ink: Ink | None, settings: Settings, store: "SampleStore | None") -> None:
        """Asking again for what is shown leaves the replay where it is."""
        context = settings, store, None if store is None else store.revision
        if ink is self._ink and context == self._context:
            return
        chosen_anew = self._context is None or settings.search != self._context[0].search
        if chosen_anew and settings.search in _TREES:
            self.tree_choice.set_value(settings.search)
        self._ink, self._context = ink, context
        self._start()

    def expect(self, settings: Settings) -> None:
        """Let go of searchers that these settings cannot use. They may take hundreds of MB."""
        old = self._context[0] if self._context else settings
        if (old.grid, old.features) != (settings.grid, settings.features):
            self._forget()

    def close_down(self) -> None:
        super().close_down()
        self._forget()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.strip.setFixedHeight(round(_STRIP_HEIGHT * zoom(self)))

    def _arrange(self) -> None:
        about = column(STRETCH, self.heading, self._details, STRETCH, spacing=2)
        query = Card(row(self._thumbnail, about, spacing=12), self._samples)
        heading = row(label("Side by side", "heading"), STRETCH, self.agreement)
        side = column(query, spacing=theme.GAP)
        side.addWidget(Card(heading, self.chart, self._taught_note, spacing=2), 1)
        best = Card(self.strip, title="Best so far", spacing=4)
        best.body.setContentsMargins(16, 8, 16, 2)

        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(theme.GAP)
        grid.addWidget(self.tree, 0, 0)
        grid.addWidget(Card(self.player), 1, 0)
        grid.addLayout(side, 0, 1)
        grid.addWidget(best, 1, 1)
        grid.setColumnStretch(0, 9)
        grid.setColumnStretch(1, 4)
        grid.setRowStretch(0, 1)

    def _forget(self) -> None:
        self.jobs.cancel()
        self._track, self._context = Track(), None
        self._show_race(None)

    def _choose_sample(self, label: int) -> None:
        self._sample = label
        self._start()

    def _start(self) -> None:
        if self._context is None:
            return
        (settings, store, _), is_sample = self._context, self._ink is None
        ink = sample_ink(self._sample) if self._ink is None else self._ink
        self.heading.setText("The canvas is empty: try a sample" if is_sample else "Your digit")
        self._samples.setVisible(is_sample)
        self._show_race(None)
        self.run(lambda job: self._track.race(ink, settings, store, job.check), self._show_race)

    def _show_race(self, race: Race | None) -> None:
        self.race = race
        self.chart.show_race(race)
        self.agreement.setVisible(race is not None)
        self._thumbnail.grid = race.grid if race else None
        self._thumbnail.update()
        self._details.setText(_details(race) if race else "\n")
        self._taught_note.setVisible(race is not None and race.references.is_taught(-1))
        if race:
            same = f"✓ Same {counted(race.settings.k, 'neighbour')}"
            self.agreement.setText(same if race.agreed else "✗ They disagree")
            set_role(self.agreement, "good" if race.agreed else "warning")
            self._load_replay()
        else:
            self.player.clear("Searching…")
            self.strip.show_neighbors([])
        self.raced.emit(race)

    def _load_replay(self) -> None:
        if self.race:
            self.player.load(self.race.narrators[self.tree_choice.value()])

    def _show_moment(self, narrator: Narrator, moment: Moment) -> None:
        assert self.race
        self.tree.show_moment(narrator, moment)
        self.strip.show_neighbors(self.race.neighbors(moment), slots=self.race.settings.k)


def _details(race: Race) -> str:
    settings = race.settings
    p = "∞" if settings.p == math.inf else f"{settings.p:g}"
    return (
        f"{GRID_NAMES[settings.grid]} · {FEATURE_NAMES[settings.features]} · "
        f"k = {settings.k} · p = {p}\n"
        f"{len(race.references):,} samples in {race.dimensions:,} dimensions"
    )
