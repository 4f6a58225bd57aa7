"""A report on screen, and the recent ones to go back to."""

from collections.abc import Sequence
from itertools import count

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QLineEdit,
    QSizePolicy,
    QStackedWidget,
    QWidget,
)

from digitree.core.evaluation import Report
from digitree.core.labels import Label
from digitree.core.model.methods import METHODS
from digitree.core.phrases import counted
from digitree.gui import theme
from digitree.gui.evaluate.confusion import ConfusionTable
from digitree.gui.evaluate.methods import MethodsChart
from digitree.gui.evaluate.runs import RunsTable
from digitree.gui.evaluate.samples import SamplesCard
from digitree.gui.evaluate.sweep import SweepPlot
from digitree.gui.evaluate.texts import FORM_TIPS, percent
from digitree.gui.figure_files import make_saveable
from digitree.gui.widgets import STRETCH, Card, button, column, label, row, set_role, tooltip
from digitree.gui.wording import data_name

_KEPT = 12


class ResultsView(QWidget):
    export_wanted = Signal(str)  # "csv" or "json"

    def __init__(self) -> None:
        super().__init__()
        # Newest first. Each report stands with all those that were run together with it,
        # and whether those are the five methods.
        self._kept: list[tuple[Report, Sequence[Report], bool]] = []
        self._numbers = count(1)
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(theme.GAP)
        layout.addWidget(self._make_summary(), 0, 0, 1, 2)

        self.confusion = ConfusionTable()
        self.samples = SamplesCard()
        self.sweep = SweepPlot()
        self.race = RunsTable()
        self.agreement = label(role="good")
        axes = label("rows: label · columns: read as", "caption")
        layout.addWidget(_titled("Confusion matrix", axes, self.confusion), 1, 0)
        layout.addWidget(self.samples, 1, 1)
        layout.addWidget(_titled("Accuracy against k", self.sweep.readout, self.sweep), 2, 0)
        self.methods = MethodsChart()
        self._side_by_side = QStackedWidget()
        self._side_by_side.addWidget(_titled("Searchers", self.agreement, self.race))
        hint = label("click one to see its mistakes", "caption")
        self._side_by_side.addWidget(_titled("Errors of each method", hint, self.methods))
        layout.addWidget(self._side_by_side, 2, 1)
        for title, figure in (
            ("Confusion matrix", self.confusion),
            ("Accuracy against k", self.sweep),
            ("Searchers", self.race),
            ("Methods", self.methods),
        ):
            make_saveable(title, figure)
        for place, (row_share, column_share) in enumerate([(5, 3), (3, 5)]):
            layout.setRowStretch(place + 1, row_share)
            layout.setColumnStretch(place, column_share)

        self.confusion.chosen.connect(self._show_cell)
        self.methods.chosen.connect(self._show_method)
        self.samples.mistakes_wanted.connect(self._show_mistakes)
        self.history.currentIndexChanged.connect(self._show_current)

    @property
    def report(self) -> Report | None:
        return self._kept[self.history.currentIndex()][0] if self._kept else None

    def add(self, reports: Sequence[Report], are_methods: bool = False) -> None:
        number = next(self._numbers)
        self.history.blockSignals(True)
        for place, report in reversed(list(enumerate(reports))):
            self._kept.insert(0, (report, reports, are_methods))
            experiment = report.experiment
            how = METHODS[place].name if are_methods else f"{experiment.features}, k={experiment.k}"
            self.history.insertItem(0, f"{number}. {data_name(experiment.data)}: {how}")
            self.history.setItemData(0, tooltip(experiment.command()), Qt.ItemDataRole.ToolTipRole)
        while len(self._kept) > _KEPT:
            self._kept.pop()
            self.history.removeItem(_KEPT)
        self.history.setCurrentIndex(0)
        self.history.blockSignals(False)
        self._show_current()

    def say(self, text: str, role: str = "caption") -> None:
        """Show `text` under the report's own notes."""
        lines = filter(None, [*(self.report.data_notes if self.report else ()), text])
        self.notes.setText("\n".join(lines))
        self.notes.setVisible(bool(self.notes.text()))
        set_role(self.notes, role)

    def _make_summary(self) -> Card:
        self.accuracy = label(role="hero")
        self.score = label(role="figure")
        self.facts = label(role="caption")
        self.notes = label(role="caption", wrap=True)
        self.warning = label(role="warning", wrap=True)
        for shrinking in (self.score, self.facts, self.notes, self.warning):
            shrinking.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.history = QComboBox()
        self.history.setAccessibleName("Recent results")
        self.history.setToolTip("Go back to a recent result")
        self.history.setFixedWidth(236)
        self.history.view().setMinimumWidth(360)
        self.command = QLineEdit(readOnly=True)
        self.command.setAccessibleName("The same experiment as a command")
        copy = QAction(theme.icon("copy"), "Copy the command", self)
        copy.triggered.connect(self._copy_command)
        self.command.addAction(copy, QLineEdit.ActionPosition.TrailingPosition)
        self.export_csv = button("CSV", icon="export", tip="Save each test sample’s answers")
        self.export_json = button("JSON", icon="export", tip="Save the scores and the settings")
        self.export_csv.setAccessibleName("Export CSV")
        self.export_json.setAccessibleName("Export JSON")
        self.export_csv.clicked.connect(lambda: self.export_wanted.emit("csv"))
        self.export_json.clicked.connect(lambda: self.export_wanted.emit("json"))

        headline = row(self.accuracy, spacing=14)
        headline.addLayout(column(STRETCH, self.score, self.facts, STRETCH, spacing=1), 1)
        exports = row(self.history, self.export_csv, self.export_json, spacing=6)
        headline.addLayout(exports)
        card = Card(headline, self.warning, self.command, self.notes, spacing=5)
        card.body.setContentsMargins(16, 7, 16, 11)
        return card

    def _show_current(self) -> None:
        report, together, are_methods = self._kept[self.history.currentIndex()]
        experiment, first = report.experiment, report.runs[0]
        self.accuracy.setText(percent(first.accuracy))
        self.score.setText(f"{first.correct:,} of {first.total:,} right")
        references = counted(report.reference_count, "reference")
        duplicates = f"{report.duplicates:,}" if report.duplicates else "None"
        verb = "stand" if report.duplicates > 1 else "stands"
        self.facts.setText(f"{duplicates} of them also {verb} among the {references}")
        self.facts.setToolTip(tooltip(f"{self.facts.text()}.\n{FORM_TIPS['duplicates']}"))
        self.warning.setText(report.warning or "")
        self.warning.setVisible(bool(report.warning))
        self.say("")
        self.command.setText(experiment.command())
        self.command.setCursorPosition(0)
        self.command.setToolTip(
            tooltip(f"The same experiment as a command:\n{self.command.text()}")
        )

        self.confusion.show_counts(first.confusion.tolist(), report.classes)
        self.samples.show_mistakes(report)
        self.sweep.show_sweep(report.accuracy_by_k, experiment.k)
        self._side_by_side.setCurrentIndex(are_methods)
        if are_methods:
            self.methods.show_reports(together, together.index(report))
            return
        self.race.show_reports(together)
        agree = all(run.agrees for each in together for run in each.runs)
        self.agreement.setText(
            "All found the same neighbours" if agree else "Their neighbours differ"
        )
        set_role(self.agreement, "good" if agree else "warning")
        self.agreement.setVisible(len(report.runs) > 1)

    def _show_method(self, place: int) -> None:
        wanted, kept = self.methods.reports[place], [report for report, *_ in self._kept]
        if wanted in kept:
            self.history.setCurrentIndex(kept.index(wanted))

    def _show_cell(self, truth: Label, answer: Label) -> None:
        if self.report:
            self.samples.show_cell(self.report, truth, answer)

    def _show_mistakes(self) -> None:
        if self.report:
            self.confusion.clearSelection()
            self.samples.list.setFocus(Qt.FocusReason.OtherFocusReason)
            self.samples.show_mistakes(self.report)

    def _copy_command(self) -> None:
        QGuiApplication.clipboard().setText(self.command.text())
        self.command.selectAll()


def _titled(title: str, aside: QWidget, content: QWidget) -> Card:
    heading = row(label(title, "heading"), STRETCH, aside)
    heading.addStrut(22)
    card = Card(heading, spacing=2)
    card.body.setContentsMargins(16, 10, 16, 10)
    card.body.addWidget(content, 1)
    card.body.addStretch()
    return card
