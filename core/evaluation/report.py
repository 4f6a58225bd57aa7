"""The results of an experiment."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from digitree.core.evaluation.experiment import Experiment
from digitree.core.ink.types import Bitmap
from digitree.core.reading import Neighbor
from digitree.core.vote import Labels, distance_weights


@dataclass(frozen=True, eq=False)
class Run:
    """What one searcher did."""

    search: str
    confusion: NDArray[np.int64] = field(repr=False)  # [true][predicted]
    predicted: Labels = field(repr=False)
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
class Reference:
    label: int
    name: str
    generated: bool
    image: Bitmap = field(repr=False)


@dataclass(frozen=True, eq=False)
class Evidence:
    """Each test sample's picture and the neighbours that the first searcher found for it."""

    images: Bitmap
    indices: NDArray[np.integer]
    distances: NDArray[np.float64]
    references: Mapping[int, Reference]


@dataclass(frozen=True, eq=False)
class Report:
    experiment: Experiment
    reference_count: int
    dimensions: int
    runs: tuple[Run, ...]
    duplicates: int  # test samples that also stand among the references
    accuracy_by_k: tuple[float, ...]  # from k=1; empty without a sweep
    notes: tuple[str, ...]
    labels: Labels = field(repr=False)
    names: Sequence[str] = field(repr=False)
    evidence: Evidence | None = field(repr=False)

    def samples_in(self, label: int, predicted: int) -> list[int]:
        """The test samples in one cell of the confusion matrix."""
        matching = (self.labels == label) & (self.runs[0].predicted == predicted)
        return np.flatnonzero(matching).tolist()

    def mistakes(self) -> list[int]:
        """The misread test samples, by true label."""
        wrong = np.flatnonzero(self.labels != self.runs[0].predicted)
        return sorted(wrong.tolist(), key=self.labels.item)

    def neighbors(self, sample: int) -> list[Neighbor]:
        if self.evidence is None:
            raise ValueError("neighbours are kept only by evaluate(..., evidence=True)")
        distances = self.evidence.distances[sample]
        weights = vote_weights(self.experiment, distances[None])
        return [
            Neighbor(
                label=reference.label,
                distance=float(distances[rank]),
                weight=1 / len(distances) if weights is None else float(weights[0, rank]),
                source=reference.name,
                generated=reference.generated,
                taught=False,
                image=reference.image,
            )
            for rank, index in enumerate(self.evidence.indices[sample].tolist())
            for reference in [self.evidence.references[index]]
        ]


def vote_weights(
    experiment: Experiment, distances: NDArray[np.float64]
) -> NDArray[np.float64] | None:
    """The recogniser's weights, or None for the plain majority of raw features."""
    return None if experiment.features == "raw" else distance_weights(distances)
