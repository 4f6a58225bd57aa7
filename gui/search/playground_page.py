"""A textbook tree in two dimensions, to edit and to watch."""

from dataclasses import replace

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from digitree.core.replay.narration import Narrator
from digitree.core.replay.plane import MAX_POINTS, PlaneRun, Scene, run_scene
from digitree.core.replay.steps import Moment
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import JobQueue
from digitree.gui import theme
from digitree.gui.inputs import TIPS, CountBox, PowerBox, Segmented, field
from digitree.gui.search.page import SearchPage
from digitree.gui.search.plane_view import PlaneView
from digitree.gui.search.player import Player
from digitree.gui.search.tree_card import TreeCard
from digitree.gui.widgets import STRETCH, Card, Part, button, column, label, row

_SCATTER = 30
_STAGE_TIP = "Step through the building of the tree, or through its search for the query."
_SPLIT_TIP = (
    "Which axis a node splits. In turn: x, then y, then x again. Variance: the axis along which "
    "its points are most spread, among those not yet used on the way down."
)


class PlaygroundPage(SearchPage):
    title = "Playground"
    summary = "Drag the query. Click to add a point, and click a point to delete it."
    player: Player

    def __init__(self, jobs: JobQueue, compiler: Compiler) -> None:
        super().__init__(jobs, compiler)
        self.shown: PlaneRun | None = None
        self.plane = PlaneView()
        self.tree = TreeCard(labelled=True)
        self.player = Player(speeds=(1, 3, 10))
        self.stage = Segmented({"build": "Build", "search": "Search"})
        self.stage.set_value("search")
        self.split = Segmented({"cycle": "In turn", "variance": "Variance"})
        self.k, self.p = CountBox(), PowerBox()
        self.scatter = button("Scatter", tip=f"Add {_SCATTER} random points, up to {MAX_POINTS}.")
        self.example = button("Example", tip="Go back to the six-point example.")
        self.empty = button("Clear", tip="Remove every point.")
        self._arrange()

        self.plane.edited.connect(self._edit)
        self.player.moved.connect(self._show_moment)
        self.player.cleared.connect(self.tree.clear)
        self.player.cleared.connect(self.plane.clear)
        self.stage.changed.connect(
            lambda: self._load_replay(at_start=self.stage.value() == "build")
        )
        for changed in (self.split.changed, self.k.valueChanged, self.p.valueChanged):
            changed.connect(self._read_controls)
        self.scatter.clicked.connect(lambda: self._edit(self.plane.scene.scattered(_SCATTER)))
        self.empty.clicked.connect(lambda: self._edit(replace(self.plane.scene, points=())))
        self.example.clicked.connect(self._reset)
        self.player.clear("Building the tree…")

    def showEvent(self, _event: QShowEvent) -> None:
        if self.shown is None:
            self._run()

    def _arrange(self) -> None:
        points: list[Part] = [self.scatter, self.example, self.empty]
        controls = row(
            field("Watch", self.stage, _STAGE_TIP),
            field("Split rule", self.split, _SPLIT_TIP),
            field("k", self.k, TIPS["k"]),
            field("p", self.p, TIPS["p"]),
            STRETCH,
            column(label("Points", "caption"), row(*points, spacing=6), spacing=4),
            spacing=12,
        )
        side = column(Card(controls), spacing=theme.GAP)
        side.addWidget(self.tree, 1)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(theme.GAP)
        grid.addWidget(Card(self.plane), 0, 0)
        grid.addLayout(side, 0, 1)
        grid.addWidget(Card(self.player), 1, 0, 1, 2)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 5)
        grid.setRowStretch(0, 1)

    def _reset(self) -> None:
        scene = Scene()
        self.split.set_value(scene.split)
        self.k.setValue(scene.k)
        self.p.set_power(scene.p)
        self._edit(scene)

    def _read_controls(self) -> None:
        split, k, p = self.split.value(), self.k.value(), self.p.power()
        self._edit(replace(self.plane.scene, split=split, k=k, p=p))

    def _edit(self, scene: Scene) -> None:
        if scene != self.plane.scene:
            self.plane.scene = scene
            self.plane.update()
            self.scatter.setEnabled(len(scene.points) < MAX_POINTS)
            self._run()

    def _run(self) -> None:
        scene = self.plane.scene
        if scene.points:
            self.run(lambda _: run_scene(scene), self._show_run)
        else:
            self.jobs.cancel()
            self.shown = None
            self.player.clear("No points yet. Click in the square, or press Scatter.")

    def _show_run(self, run: PlaneRun) -> None:
        self.shown = run
        self._load_replay()

    def _load_replay(self, at_start: bool = False) -> None:
        if self.shown:
            building = self.stage.value() == "build"
            self.player.load(self.shown.build if building else self.shown.search, at_start)

    def _show_moment(self, narrator: Narrator, moment: Moment) -> None:
        assert self.shown
        self.plane.show_moment(self.shown, narrator, moment)
        self.tree.show_moment(narrator, moment, counted=narrator is self.shown.search)
