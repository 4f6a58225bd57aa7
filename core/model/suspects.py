"""Finding taught samples that look like another label than their own."""

import numpy as np

from digitree.core.features.coordinates import Features, class_margins
from digitree.core.features.grid import FULL_SIZE
from digitree.core.labels import Label
from digitree.core.model.taught import taught_rows
from digitree.core.search import KDTree
from digitree.core.store.samples import SampleStore

_LOOKED_AT = 12  # neighbours
_CLEARLY_NEARER = 0.75
_CLEAR_MARGIN = 5  # between the network's scores


def suspects(store: SampleStore) -> dict[int, Label]:
    """By a sample's id, the label that it looks like.

    Either the network clearly sees another digit and the sample's nearest fellow does not back it,
    or a sample of another label is clearly nearer than any of its own.
    """
    rows = taught_rows(store, Features("shape", FULL_SIZE))
    if not (count := len(rows.ids)):
        return {}
    labels, digits = rows.labels.tolist(), rows.shapes[:, :10].argmax(axis=1)
    is_clear = (class_margins(rows.shapes, digits) > _CLEAR_MARGIN) & (rows.shapes[:, -1] < 1)
    found = KDTree(rows.directions).query(rows.directions, min(_LOOKED_AT + 1, count))
    is_only = {label: labels.count(label) == 1 for label in set(labels)}
    looks: dict[int, Label] = {}
    for row, label in enumerate(labels):
        others = found.indices[row] != row
        near, distances = (
            [labels[i] for i in found.indices[row, others]],
            found.distances[row, others],
        )
        if near[:1] == [label]:
            continue
        if isinstance(label, int) and is_clear[row]:
            if digits[row] != label:
                looks[rows.ids.item(row)] = int(digits[row])
        elif near and not is_only[label]:
            own = distances[near.index(label)] if label in near else np.inf
            if distances[0] < _CLEARLY_NEARER * own:
                looks[rows.ids.item(row)] = near[0]
    return looks
