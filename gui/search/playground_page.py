"""A textbook tree in two dimensions, to edit and to watch."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QGridLayout, QStackedWidget

from digitree.core.errors import DataError, LabelColumnError
from digitree.core.replay.narration import Narrator
from digitree.core.replay.plane import PlaneRun, run_scene
from digitree.core.replay.scene import MAX_POINTS, Scene, column_names, load_table
from digitree.core.replay.steps import Moment
from digitree.core.workspace.workspace import Workspace
from digitree.gui import theme
from digitree.gui.figure_files import make_saveable
from digitree.gui.inputs import TIPS, VOTE_NAMES, Choice, CountBox, PowerBox, Segmented, field
from digitree.gui.search.page import SearchPage
from digitree.gui.search.plane_view import PlaneView
from digitree.gui.search.player import Player
from digitree.gui.search.symbols import Legend, paint_class
from digitree.gui.search.tree_card import TreeCard
from digitree.gui.source_box import DATA_FILTER
from digitree.gui.votes import VoteChart
from digitree.gui.widgets import STRETCH, Card, button, column, label, row

if TYPE_CHECKING:
    from digitree.core.data.labelled import LabelledSet

_SCATTER = 30
_STAGE_TIP = (
    "Step through the building of the tree or its search for the query; or see the neighbours’ "
    "vote, and what it would be everywhere else."
)
_SPLIT_TIP = (
    "Which axis a node splits. In turn: x, then y, then x again. Variance: the axis along which "
    "its points are most spread, among those not yet used on the way down."
)
_COLUMN_TIP = "Each column is stretched to fill the square, and distances are measured there."


class PlaygroundPage(SearchPage):
    title = "Playground"
    summary = "Drag the query. Click to add a point, and click a point to delete it."
    player: Player

    edited = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.scheduler.queue("playground"), workspace.compiler)
        self._workspace, self._loading = workspace, workspace.scheduler.queue("table")
        self._table: LabelledSet | None = None
        self.shown: PlaneRun | None = None
        self.plane, self._legend = PlaneView(), Legend({})
        self.tree, self.votes = TreeCard(labelled=True), VoteChart()
        self.player = Player(speeds=(1, 3, 10))
        self.stage = Segmented({"build": "Build", "search": "Search", "vote": "Vote"})
        self.stage.set_value("search")
        self.split = Segmented({"cycle": "In turn", "variance": "Variance"})
        self.k, self.p, self.vote = CountBox(), PowerBox(), Choice(VOTE_NAMES)
        self.kind, self.columns = Choice({}), (Choice({}), Choice({}))
        self.scatter = button("Scatter", tip=f"Add {_SCATTER} random points, up to {MAX_POINTS}.")
        self.example = button("Example", tip="Go back to the six-point example.")
        self.load = button("Table…", tip="Take the points from two columns of a labelled table.")
        self.empty = button("Clear", tip="Remove every point.")
        self.note = label(role="caption", wrap=True)
        self._arrange()
        self._show_scene(workspace.scene)

        self.plane.edited.connect(self._edit)
        self.player.moved.connect(self._show_moment)
        self.player.cleared.connect(self.tree.clear)
        self.stage.changed.connect(
            lambda: self._load_replay(at_start=self.stage.value() == "build")
        )
        for control in (self.split, self.k, self.p, self.vote):
            control.changed.connect(self._read_controls)
        self.kind.changed.connect(lambda: setattr(self.plane, "kind", self.kind.value()))
        for choice in self.columns:
            choice.changed.connect(self._take_columns)
        self.scatter.clicked.connect(lambda: self._edit(self.plane.scene.scattered(_SCATTER)))
        self.empty.clicked.connect(lambda: self._start_over(self.plane.scene.cleared()))
        self.example.clicked.connect(lambda: self._start_over(Scene()))
        self.load.clicked.connect(self._ask_for_table)
        self.player.clear("Building the tree…")

    def showEvent(self, _event: QShowEvent) -> None:
        if self.shown is None:
            self._run()

    def _arrange(self) -> None:
        self._split_field = field("Split rule", self.split, _SPLIT_TIP)
        self._vote_field = field("Vote", self.vote, TIPS["vote"])
        self._vote_field.hide()
        self._column_fields = [
            field(caption, choice, _COLUMN_TIP)
            for caption, choice in zip(("Across", "Up"), self.columns, strict=True)
        ]
        for choice in (self.kind, *self.columns):
            choice.setFixedWidth(104 if choice is self.kind else 150)
        buttons = row(self.scatter, self.load, self.example, self.empty, spacing=6)
        controls = Card(
            row(
                field("Watch", self.stage, _STAGE_TIP),
                field("k", self.k, TIPS["k"]),
                field("p", self.p, TIPS["p"]),
                self._split_field,
                self._vote_field,
                STRETCH,
                field("New points", self.kind, "The class of the points that you add."),
                spacing=12,
            ),
            row(
                column(label("Points", "caption"), buttons, spacing=4),
                STRETCH,
                *self._column_fields,
            ),
            self.note,
        )
        self._offer_columns(None)
        self._figures = QStackedWidget()
        self._figures.addWidget(self.tree)
        self._figures.addWidget(vote := Card(self.votes, title="The query’s neighbours vote"))
        vote.body.setStretch(1, 1)
        side = column(controls, spacing=theme.GAP)
        side.addWidget(self._figures, 1)
        make_saveable("Playground", self.plane, self._legend)
        make_saveable("Votes", self.votes)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(theme.GAP)
        grid.addWidget(Card(self.plane, self._legend, spacing=0), 0, 0)
        grid.addLayout(side, 0, 1)
        grid.addWidget(Card(self.player), 1, 0, 1, 2)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 5)
        grid.setRowStretch(0, 1)

    def _ask_for_table(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open a table", "", DATA_FILTER)[0]:
            self._loading.cancel()
            self._loading.submit(
                lambda job: load_table(path, lambda *_: job.check()),
                self._adopt_table,
                self._refuse,
            )

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, LabelColumnError):
            error = DataError(f"{error}; head the column of classes “label”")
        self._workspace.failed.notify(error)

    def _adopt_table(self, table: "LabelledSet") -> None:
        self._offer_columns(table)
        self.stage.set_value("vote")
        self._take_columns()

    def _offer_columns(self, table: "LabelledSet | None") -> None:
        self._table = table
        names = dict(enumerate(column_names(table))) if table else {}
        for place, (choice, holder) in enumerate(
            zip(self.columns, self._column_fields, strict=True)
        ):
            with QSignalBlocker(choice):
                choice.set_choices(names)
                choice.setCurrentIndex(min(place, len(names) - 1))
            holder.setVisible(bool(names))
        rows = len(table) if table else 0
        self.note.setText(f"A sample of {MAX_POINTS} of its {rows:,} rows is shown.")
        self.note.setVisible(rows > MAX_POINTS)

    def _take_columns(self) -> None:
        if self._table:
            across, up = (choice.value() for choice in self.columns)
            self._edit(self.plane.scene.with_table(self._table, (across, up)))

    def _start_over(self, scene: Scene) -> None:
        self._offer_columns(None)
        self._edit(scene)

    def _read_controls(self) -> None:
        split, k, p, vote = self.split.value(), self.k.value(), self.p.power(), self.vote.value()
        self._edit(replace(self.plane.scene, split=split, k=k, p=p, vote=vote))

    def _edit(self, scene: Scene) -> None:
        if scene != self.plane.scene:
            self._workspace.scene = scene
            self._show_scene(scene)
            self.edited.emit()
            self._run()

    def _show_scene(self, scene: Scene) -> None:
        if scene.names != self.plane.scene.names or not self.kind.count():
            with QSignalBlocker(self.kind):
                self.kind.set_choices(dict(enumerate(scene.names)))
            self.plane.kind = 0
            self._legend.show_entries(
                {name: partial(paint_class, radius=6, kind=n) for n, name in enumerate(scene.names)}
            )
        self.plane.scene = scene
        self.plane.update()
        with (
            QSignalBlocker(self.split),
            QSignalBlocker(self.k),
            QSignalBlocker(self.p),
            QSignalBlocker(self.vote),
        ):
            self.split.set_value(scene.split)
            self.k.set_value(scene.k)
            self.p.set_value(scene.p)
            self.vote.set_value(scene.vote)
        self.scatter.setEnabled(len(scene.points) < MAX_POINTS)

    def _run(self) -> None:
        scene = self.plane.scene
        if scene.points:
            self.run(lambda _: run_scene(scene), self._show_run)
        else:
            self.jobs.cancel()
            self.shown = None
            self.plane.clear()
            self.votes.show_shares(dict.fromkeys(scene.names, 0), None)
            self.player.clear("No points yet. Click in the square, or press Scatter.")

    def _show_run(self, run: PlaneRun) -> None:
        self.shown, names = run, run.scene.names
        shares, colors = (
            zip(names, run.shares, strict=True),
            zip(names, theme.CLASS_COLORS, strict=False),
        )
        self.votes.show_shares(dict(shares), names[run.winner], dict(colors))
        self._load_replay()

    def _load_replay(self, at_start: bool = False) -> None:
        voting = self.plane.voting = self.stage.value() == "vote"
        self._figures.setCurrentIndex(voting)
        self._split_field.setVisible(not voting)
        self._vote_field.setVisible(voting)
        if (run := self.shown) is None:
            return
        self.player.load(run.build if self.stage.value() == "build" else run.search, at_start)
        if voting:
            self.player.clear(run.verdict)

    def _show_moment(self, narrator: Narrator, moment: Moment) -> None:
        assert self.shown
        self.plane.show_moment(self.shown, narrator, moment)
        self.tree.show_moment(narrator, moment, counted=narrator is self.shown.search)
