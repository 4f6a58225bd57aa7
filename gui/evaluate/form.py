"""The controls that describe an experiment."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QSpinBox, QWidget

from digitree.core.data.datasets import SKLEARN_DIGITS
from digitree.core.evaluation import Experiment
from digitree.core.evaluation.preview import Preview
from digitree.core.model.settings import BUILTIN
from digitree.gui.evaluate.picker import DataPicker
from digitree.gui.evaluate.texts import (
    ALL_FEATURE_NAMES,
    ALL_SEARCHER_NAMES,
    DATA_NAMES,
    FORM_TIPS,
    SPLIT_RULE_NAMES,
)
from digitree.gui.inputs import GRID_NAMES, CountBox, PowerBox, Segmented, field
from digitree.gui.widgets import STRETCH, column, label, row, rule, tooltip

SPLIT, OWN = "split", "own"

_SWEEP = 15
_REFERENCE_CHOICES = {
    SPLIT: "A split of the same data",
    BUILTIN: "The built-in references",
    OWN: "The data’s own train set",
}


class ExperimentForm(QWidget):
    data_changed = Signal()  # what the preview shows is out of date

    def __init__(self) -> None:
        super().__init__()
        self._has_own_split: bool | None = None  # None until the data has been looked at
        self.data = DataPicker("Test data", DATA_NAMES, FORM_TIPS["data"])
        self.label_column = QLineEdit(placeholderText="first, last, a name or a number")
        self.label_column.setMinimumWidth(240)
        self._label_field = field("Label column", self.label_column, FORM_TIPS["label_column"])
        self.references = DataPicker("References", _REFERENCE_CHOICES, FORM_TIPS["references"])
        self.split = QSpinBox(minimum=1, maximum=99, singleStep=5, value=80, suffix="%")
        self.seed = QSpinBox(maximum=999_999)
        for caption, box, tip in (("Share", self.split, "split"), ("Seed", self.seed, "seed")):
            box.setKeyboardTracking(False)
            box.setAccessibleName(caption)
            box.setToolTip(tooltip(FORM_TIPS[tip]))
        self._split_row = _holder(
            label("Share", "caption"), self.split, STRETCH, label("Seed", "caption"), self.seed
        )

        self.features = Segmented(ALL_FEATURE_NAMES)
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
            self.grid.changed,
            self.label_column.editingFinished,
        ):
            signal.connect(self._on_data_option)
        self.features.changed.connect(self._enable_what_applies)
        for searcher in self.searchers.values():
            searcher.toggled.connect(self._keep_one_searcher)
        self.set_experiment(Experiment(SKLEARN_DIGITS, split=0.8, search=("kdtree", "brute")))

    def experiment(self) -> Experiment:
        references = self.references.value()
        implied = references in (SPLIT, OWN) or (
            references == BUILTIN and self._has_own_split is False
        )
        return Experiment(
            data=self.data.value(),
            train=None if implied else references,
            split=self.split.value() / 100 if references == SPLIT else None,
            seed=self.seed.value() if references == SPLIT else 0,
            label_column=self.label_column.text().strip() or None,
            grid=self.grid.value() if self.grid.isEnabled() else Experiment.grid,
            features=self.features.value(),
            k=self.k.value(),
            p=self.p.power(),
            search=tuple(name for name, box in self.searchers.items() if box.isChecked()),
            split_rule=self.split_rule.value(),
            sweep=max(_SWEEP, self.k.value()),
        )

    def own_data(self) -> Experiment | None:
        """The user's own data, if any is chosen, with references that raw values can search."""
        if not self.data.is_path():
            return None
        chosen = self.experiment()
        if self.references.is_path() or chosen.split is not None:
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
            self.grid.set_value(experiment.grid)
            self.k.setValue(experiment.k)
            self.p.set_power(experiment.p)
            self.split_rule.set_value(experiment.split_rule)
            for name in sorted(self.searchers, key=lambda name: name not in experiment.search):
                self.searchers[name].setChecked(name in experiment.search)
        self._on_data_option()

    def show_preview(self, preview: Preview | None, otherwise: str = "") -> None:
        self.data.show_preview(preview.test if preview else None, otherwise)
        self.references.show_preview(preview.references if preview else None, otherwise)
        if preview is None:
            return
        self._has_own_split = preview.has_own_split
        if self.references.value() == OWN and not preview.has_own_split:
            if self.features.value() == "raw":
                self.references.set_value(SPLIT)
            else:
                with QSignalBlocker(self):  # the preview already shows them
                    self.references.set_value(BUILTIN)
        self._enable_what_applies()

    def ask_for_label_column(self) -> None:
        self._label_field.show()

    def _lay_out(self) -> None:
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
                    field("Grid", self.grid, FORM_TIPS["grid"]),
                    spacing=4,
                ),
                row(
                    field("k", self.k, FORM_TIPS["k"]),
                    field("p", self.p, FORM_TIPS["p"]),
                    STRETCH,
                    field("Textbook tree’s axes", self.split_rule, FORM_TIPS["split_rule"]),
                    spacing=4,
                ),
                column(label("Searchers", "caption"), searchers, spacing=4),
                STRETCH,
                spacing=12,
            )
        )

    def _on_new_data(self) -> None:
        self._has_own_split = None
        self.label_column.clear()
        self._label_field.hide()
        if self.data.is_path() and not self.references.is_path():
            self.references.set_value(OWN)  # until the preview tells whether it has one
        self._on_data_option()

    def _on_data_option(self) -> None:
        self._enable_what_applies()
        self.data_changed.emit()

    def _keep_one_searcher(self) -> None:
        if not any(box.isChecked() for box in self.searchers.values()):
            self.searchers["kdtree"].setChecked(True)
        self._enable_what_applies()

    def _enable_what_applies(self) -> None:
        self._split_row.setVisible(self.references.value() == SPLIT)
        self.grid.setEnabled(self.features.value() != "raw")
        self.split_rule.setEnabled(self.searchers["textbook"].isChecked())
        choices = self.references.box.model()
        assert isinstance(choices, QStandardItemModel)
        choices.item(self.references.box.findData(OWN)).setEnabled(self._has_own_split is not False)


def _holder(*parts: QWidget | None) -> QWidget:
    holder = QWidget()
    holder.setLayout(row(*parts))
    return holder
