"""The results of an experiment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from digitree.core.data.labelled import Values
from digitree.core.evaluation.experiment import Experiment
from digitree.core.features.axes import Axes
from digitree.core.labels import Label, class_indices
from digitree.core.model.references import References
from digitree.core.model.results import Neighbor, Query


@dataclass(frozen=True, eq=False)
class Run:
    """What one searcher did."""

    search: str
    confusion: NDArray[np.int64] = field(repr=False)  # [true][predicted], by the report's classes
    predicted: Values = field(repr=False)
    mean_nodes_visited: float
    mean_points_compared: float
    build_seconds: float
    query_seconds: float
    agrees: bool  # whether it found the first searcher's neighbours for every sample

    @property
    def correct(self) -> int:
        return int(self.confusion.trace())

    @property
    def total(self) -> int:
        return len(self.predicted)

    @property
    def accuracy(self) -> float:
        return self.correct / self.total


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each test sample's picture and the neighbours that the first searcher found for it."""

    images: Values  # bitmaps, or rows that are no pictures
    points: Values
    axes: Axes
    references: References  # those that voted
    rows: NDArray[np.integer]  # in `references`, for each test sample
    distances: NDArray[np.float64]
    weights: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Report:
    experiment: Experiment
    reference_count: int
    dimensions: int
    classes: tuple[Label, ...]
    runs: tuple[Run, ...]
    duplicates: int  # test samples that also stand among the references
    trained_on: int  # test samples that the `shape` network was trained on
    accuracy_by_k: tuple[float, ...]  # from k=1; empty without a sweep
    data_notes: tuple[str, ...]
    labels: Values = field(repr=False)
    names: Sequence[str] = field(repr=False)
    evidence: Evidence | None = field(repr=False)

    @property
    def warning(self) -> str | None:
        """Why the score cannot be taken for a test, if it cannot."""
        if not self.trained_on:
            return None
        return (
            f"Not a fair test: the network behind the shape features was trained on "
            f"{self.trained_on:,} of these {len(self.labels):,} samples."
        )

    @property
    def notes(self) -> tuple[str, ...]:
        return (self.warning, *self.data_notes) if self.warning else self.data_notes

    def samples_in(self, label: Label, predicted: Label) -> list[int]:
        """The test samples in one cell of the confusion matrix."""
        matching = (self.labels == label) & (self.runs[0].predicted == predicted)
        return np.flatnonzero(matching).tolist()

    def mistakes(self) -> list[int]:
        """The misread test samples, by true label."""
        wrong = np.flatnonzero(self.labels != self.runs[0].predicted)
        places = class_indices(self.labels[wrong], self.classes)
        return [int(sample) for sample in wrong[places.argsort(kind="stable")]]

    def query(self, sample: int) -> Query:
        assert self.evidence
        kept = self.evidence
        return Query(kept.images[sample], kept.points[sample], kept.axes, self.experiment.p)

    def neighbors(self, sample: int) -> list[Neighbor]:
        if self.evidence is None:
            raise ValueError("neighbours are kept only by evaluate(..., evidence=True)")
        kept = self.evidence
        rows = (values[sample].tolist() for values in (kept.rows, kept.distances, kept.weights))
        return list(map(kept.references.neighbor, *rows))
