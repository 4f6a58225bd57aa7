"""The search for the selected digit."""

import math
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout

from digitree.core.features.examples import example_strokes
from digitree.core.model.results import Prediction
from digitree.core.model.settings import Settings
from digitree.core.phrases import counted
from digitree.core.replay.narration import Narrator
from digitree.core.replay.race import Race, RaceRunner
from digitree.core.replay.steps import Moment
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Job, JobQueue
from digitree.gui import theme
from digitree.gui.figure_files import make_saveable
from digitree.gui.images import GridView
from digitree.gui.inputs import FEATURE_NAMES, SEARCHER_NAMES, DigitKeys, Segmented
from digitree.gui.neighbors import NeighborStrip
from digitree.gui.search.axis_view import AxisView
from digitree.gui.search.figure import zoom
from digitree.gui.search.page import SearchPage
from digitree.gui.search.player import Player
from digitree.gui.search.race_chart import RaceChart
from digitree.gui.search.tree_card import TreeCard
from digitree.gui.widgets import STRETCH, Card, column, label, row, set_role

if TYPE_CHECKING:
    from digitree.core.model.model import Model

_FIRST_SAMPLE = 3
_STRIP_HEIGHT = 90
_TREES = "kdtree", "textbook"
_TAUGHT_NOTE = "Your samples join the tree here, so Draw counts differently."


class DigitPage(SearchPage):
    title = "This digit"
    summary = "The real search for the selected digit. Point at a node to see why."
    player: Player

    raced = Signal(object)  # a Race, or None

    def __init__(self, jobs: JobQueue, compiler: Compiler) -> None:
        super().__init__(jobs, compiler)
        self.race: Race | None = None
        self._runner = RaceRunner()
        self._digit: Prediction | None = None
        self._sample = _FIRST_SAMPLE
        self._model: Model | None = None
        self._search = ""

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
        self._thumbnail = GridView()
        self._thumbnail.setFixedSize(68, 68)
        self.axis = AxisView()
        self._moment: tuple[Narrator, Moment] | None = None
        self._samples = DigitKeys("sample", "Search for {}")
        self._arrange()

        self.player.moved.connect(self._show_moment)
        self.player.cleared.connect(self.tree.clear)
        self.tree.view.pointed.connect(self._show_axis)
        self.tree_choice.changed.connect(self._load_replay)
        self._samples.chosen.connect(self._choose_sample)
        self._show_race(None)

    def show_digit(self, digit: Prediction | None, model: "Model", search: str) -> None:
        """Asking again for what is shown leaves the replay where it is."""
        if digit is self._digit and model is self._model:
            return
        if search != self._search and search in _TREES:
            self.tree_choice.set_value(search)
        self._digit, self._model, self._search = digit, model, search
        self._start()

    def expect(self, settings: Settings) -> None:
        """Let go of searchers that these settings cannot use. They may take hundreds of MB."""
        features = self._model.features if self._model else None
        if features and (features.grid, features.name) != (settings.grid, settings.features):
            self.forget()

    def forget(self, message: str = "") -> None:
        self.jobs.cancel()
        self._runner, self._model = RaceRunner(), None
        self._show_race(None)
        if message:
            self.player.clear(message)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.strip.setFixedHeight(round(_STRIP_HEIGHT * zoom(self)))

    def _arrange(self) -> None:
        about = column(STRETCH, self.heading, self._details, STRETCH, spacing=2)
        query = Card(row(self._thumbnail, about, spacing=12), self._samples, self.axis)
        heading = row(label("Side by side", "heading"), STRETCH, self.agreement)
        side = column(query, spacing=theme.GAP)
        side.addWidget(Card(heading, self.chart, self._taught_note, spacing=2), 1)
        best = Card(self.strip, title="Best so far", spacing=4)
        best.body.setContentsMargins(16, 8, 16, 2)

        make_saveable("Split axis", self.axis)
        make_saveable("Searchers", self.chart)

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

    def _choose_sample(self, label: int) -> None:
        self._sample = label
        self._start()

    def _start(self) -> None:
        model, digit, sample, runner = self._model, self._digit, self._sample, self._runner
        if model is None:
            return

        def race(job: Job) -> Race:
            chosen = digit or model.predict(tuple(example_strokes(sample)))
            return runner.race(model, chosen, job.check)

        self.heading.setText("Your digit" if digit else "The canvas is empty: try a sample")
        self._samples.setVisible(digit is None)
        self._show_race(None)
        self.run(race, self._show_race)

    def _show_race(self, race: Race | None) -> None:
        self.race = race
        self.chart.show_race(race)
        self.agreement.setVisible(race is not None)
        self._thumbnail.show_grid(race.query.image if race else None)
        self._details.setText(_details(race) if race else "\n")
        self._taught_note.setVisible(race is not None and race.model.has_taught)
        if race:
            same = f"✓ Same {counted(race.model.k, 'neighbour')}"
            self.agreement.setText(same if race.agreed else "✗ They disagree")
            set_role(self.agreement, "good" if race.agreed else "warning")
            self._load_replay()
        else:
            self.player.clear("Searching…")
            self.strip.show_neighbors([])
            self._moment = None
            self._show_axis()
        self.raced.emit(race)

    def _load_replay(self) -> None:
        if self.race:
            self.player.load(self.race.narrators[self.tree_choice.value()])

    def _show_moment(self, narrator: Narrator, moment: Moment) -> None:
        assert self.race
        self._moment = narrator, moment
        self.tree.show_moment(narrator, moment)
        self.strip.show_neighbors(
            self.race.neighbors(moment), None, self.race.model.k, self.race.query
        )
        self._show_axis()

    def _show_axis(self) -> None:
        """Of the node pointed at, or else where the search is. A leaf shows its parent's."""
        if not (self.race and self._moment):
            self.axis.show_axis(None)
            return
        (narrator, moment), pointed = self._moment, self.tree.view.pointed_node
        replay, shown = narrator.replay, None
        for node in reversed(replay.path(max(moment.node, 0) if pointed is None else pointed)[:2]):
            if (direction := self.race.direction(replay, node)) is not None:
                name = narrator.axis_name(int(replay.outline.axes[node]))
                subject = "This node" if node else "The root"
                shown = self.race.query.axes, direction, f"{subject} splits on {name}"
        self.axis.show_axis(shown)


def _details(race: Race) -> str:
    model = race.model
    height, width = race.query.image.shape
    p = "∞" if model.p == math.inf else f"{model.p:g}"
    return (
        f"{width}×{height} · {FEATURE_NAMES[model.features.name]} · "
        f"k = {model.k} · p = {p}\n"
        f"{race.model.reference_count:,} samples in {race.dimensions:,} dimensions"
    )
