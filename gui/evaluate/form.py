"""The controls that describe an experiment."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from digitree.core.data.names import BUILTIN, BUILTIN_MNIST, SKLEARN_DIGITS
from digitree.core.evaluation import Experiment
from digitree.core.evaluation.experiment import usual_vote
from digitree.core.evaluation.preview import Preview
from digitree.gui.evaluate.picker import DataPicker
from digitree.gui.evaluate.texts import (
    ALL_SEARCHER_NAMES,
    FORM_TIPS,
    SPLIT_RULE_NAMES,
)
from digitree.gui.inputs import (
    FEATURE_NAMES,
    GRID_NAMES,
    VOTE_NAMES,
    Choice,
    CountBox,
    PowerBox,
    Segmented,
    field,
)
from digitree.gui.widgets import STRETCH, column, label, row, rule, tooltip
from digitree.gui.wording import data_name

SPLIT, OWN = "split", "own"

_SWEEP = 15
_REFERENCE_CHOICES = {
    SPLIT: "A split of the same data",
    BUILTIN: "The built-in references",
    OWN: "The data’s own train set",
}


class ExperimentForm(QWidget):
    data_changed = Signal()  # what the preview shows is out of date

    def __init__(self, handwriting: str) -> None:
        super().__init__()
        self._has_own_split: bool | None = None  # None until the data has been looked at
        self._has_writers = False
        named = {name: data_name(name) for name in (SKLEARN_DIGITS, BUILTIN_MNIST, handwriting)}
        self.data = DataPicker("Test data", named, FORM_TIPS["data"])
        self.label_column = QLineEdit(placeholderText="first, last, a name or a number")
        self.label_column.setMinimumWidth(240)
        self._label_field = field("Label column", self.label_column, FORM_TIPS["label_column"])
        self.references = DataPicker(
            "References", _REFERENCE_CHOICES | named, FORM_TIPS["references"]
        )
        self.split = QSpinBox(minimum=1, maximum=99, singleStep=5, value=80, suffix="%")
        self.seed = QSpinBox(maximum=999_999)
        for caption, box, tip in (("Share", self.split, "split"), ("Seed", self.seed, "seed")):
            box.setKeyboardTracking(False)
            box.setAccessibleName(caption)
            box.setToolTip(tooltip(FORM_TIPS[tip]))
        self.by_writer, self.rescale = QCheckBox("By writer"), QCheckBox("Rescale")
        for check, tip in ((self.by_writer, "by_writer"), (self.rescale, "rescale")):
            check.setToolTip(tooltip(FORM_TIPS[tip]))
        self.seed.setFixedWidth(76)
        self._split_row = _holder(
            self.split, self.by_writer, STRETCH, label("Seed", "caption"), self.seed
        )

        self.features = Choice(FEATURE_NAMES)
        self.vote = Choice(VOTE_NAMES)
        self.grid = Segmented(GRID_NAMES)
        self.k, self.p = CountBox(), PowerBox()
        self.split_rule = Segmented(SPLIT_RULE_NAMES)
        self.searchers = {name: QCheckBox(text) for name, text in ALL_SEARCHER_NAMES.items()}
        self._lay_out()

        self.data.changed.connect(self._on_new_data)
        for signal in (
            self.references.changed,
            self.split.valueChanged,
            self.seed.valueChanged,
            self.by_writer.toggled,
            self.grid.changed,
            self.label_column.editingFinished,
        ):
            signal.connect(self._on_data_option)
        self.features.changed.connect(self._on_features)
        for searcher in self.searchers.values():
            searcher.toggled.connect(self._keep_one_searcher)
        self.set_experiment(Experiment(SKLEARN_DIGITS, split=0.8, search=("kdtree", "brute")))

    def experiment(self) -> Experiment:
        references = self.references.value()
        implied = references in (SPLIT, OWN) or (
            references == BUILTIN and self._has_own_split is False
        )
        features, vote = self.features.value(), self.vote.value()
        return Experiment(
            data=self.data.value(),
            train=None if implied else references,
            split=self.split.value() / 100 if references == SPLIT else None,
            seed=self.seed.value() if references == SPLIT else 0,
            label_column=self.label_column.text().strip() or None,
            grid=self.grid.value() if self.grid.isEnabled() else Experiment.grid,
            features=features,
            vote=None if vote == usual_vote(features) else vote,
            by_writer=references == SPLIT and self._has_writers and self.by_writer.isChecked(),
            rescale=self.rescale.isEnabled() and self.rescale.isChecked(),
            k=self.k.value(),
            p=self.p.power(),
            search=tuple(name for name, box in self.searchers.items() if box.isChecked()),
            split_rule=self.split_rule.value(),
            sweep=max(_SWEEP, self.k.value()),
        )

    def own_data(self) -> Experiment | None:
        """The user's own data, if any is chosen, with references that raw values can search."""
        if not self.data.is_own():
            return None
        chosen = self.experiment()
        if self.references.value() not in _REFERENCE_CHOICES or chosen.split is not None:
            return chosen
        return replace(chosen, train=None, split=0.8 if self._has_own_split is False else None)

    def set_experiment(self, experiment: Experiment) -> None:
        with QSignalBlocker(self):
            self.data.set_value(str(experiment.data))
            self.label_column.setText(experiment.label_column or "")
            self._label_field.setVisible(bool(experiment.label_column))
            if experiment.split is None:
                self.references.set_value(str(experiment.train or OWN))
            else:
                self.references.set_value(SPLIT)
                self.split.setValue(round(100 * experiment.split))
                self.seed.setValue(experiment.seed)
            self.features.set_value(experiment.features)
            self.vote.set_value(experiment.voting)
            self.by_writer.setChecked(experiment.by_writer)
            self.rescale.setChecked(experiment.rescale)
            self.grid.set_value(experiment.grid)
            self.k.setValue(experiment.k)
            self.p.set_value(experiment.p)
            self.split_rule.set_value(experiment.split_rule)
            for name in sorted(self.searchers, key=lambda name: name not in experiment.search):
                self.searchers[name].setChecked(name in experiment.search)
        self._on_data_option()

    def show_preview(self, preview: Preview | None, otherwise: str = "") -> None:
        self.data.show_preview(preview.test if preview else None, otherwise)
        self.references.show_preview(preview.references if preview else None, otherwise)
        if preview is None:
            return
        self._has_own_split, self._has_writers = preview.has_own_split, preview.has_writers
        if self.references.value() == OWN and not preview.has_own_split:
            if preview.test.thumbnails[0].ndim == 1:  # rows that are no pictures
                self.features.set_value("raw")
            if self.features.value() == "raw" or preview.has_text_labels:
                self.references.set_value(SPLIT)
            else:
                with QSignalBlocker(self):  # the preview already shows them
                    self.references.set_value(BUILTIN)
        self._enable_what_applies()

    def ask_for_label_column(self) -> None:
        self._label_field.show()

    def _lay_out(self) -> None:
        self._grid_field = field("Grid", self.grid, FORM_TIPS["grid"])
        self._rescale_field = field("Test samples", self.rescale, FORM_TIPS["rescale"])
        self.rescale.setFixedHeight(30)
        self.split_rule.setAccessibleName("Textbook tree’s axes")
        self.split_rule.setToolTip(tooltip(FORM_TIPS["split_rule"]))
        self._rule_row = _holder(label("Textbook tree’s axes", "caption"), STRETCH, self.split_rule)
        searchers = QGridLayout()
        searchers.setVerticalSpacing(4)
        for place, box in enumerate(self.searchers.values()):
            box.setToolTip(tooltip(FORM_TIPS["search"]))
            searchers.addWidget(box, *divmod(place, 2))
        self.setLayout(
            column(
                self.data,
                self._label_field,
                self.references,
                self._split_row,
                rule(),
                row(
                    field("Features", self.features, FORM_TIPS["features"]),
                    STRETCH,
                    self._grid_field,
                    self._rescale_field,
                    spacing=4,
                ),
                row(
                    field("k", self.k, FORM_TIPS["k"]),
                    field("p", self.p, FORM_TIPS["p"]),
                    STRETCH,
                    field("Vote", self.vote, FORM_TIPS["vote"]),
                    spacing=4,
                ),
                column(label("Searchers", "caption"), searchers, spacing=4),
                self._rule_row,
                STRETCH,
                spacing=11,
            )
        )

    def _on_new_data(self) -> None:
        self._has_own_split, self._has_writers = None, False
        self.label_column.clear()
        self._label_field.hide()
        if self.data.is_own() and not self.references.is_own():
            self.references.set_value(OWN)  # until the preview tells whether it has one
        self._on_data_option()

    def _on_features(self) -> None:
        self.vote.set_value(usual_vote(self.features.value()))
        self._enable_what_applies()

    def _on_data_option(self) -> None:
        self._enable_what_applies()
        self.data_changed.emit()

    def _keep_one_searcher(self) -> None:
        if not any(box.isChecked() for box in self.searchers.values()):
            self.searchers["kdtree"].setChecked(True)
        self._enable_what_applies()

    def _enable_what_applies(self) -> None:
        self._split_row.setVisible(self.references.value() == SPLIT)
        self.by_writer.setVisible(self._has_writers)
        is_raw = self.features.value() == "raw"
        for part, applies in (
            (self._grid_field, not is_raw),
            (self._rescale_field, is_raw),
            (self._rule_row, self.searchers["textbook"].isChecked()),
        ):
            part.setEnabled(applies)
            part.setVisible(applies)
        choices = self.references.box.model()
        assert isinstance(choices, QStandardItemModel)
        choices.item(self.references.box.findData(OWN)).setEnabled(self._has_own_split is not False)


def _holder(*parts: QWidget | None) -> QWidget:
    holder = QWidget()
    holder.setLayout(row(*parts))
    return holder
