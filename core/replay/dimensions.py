"""How much of the data each tree compares, as the number of dimensions grows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

DIMENSIONS = tuple(2**power for power in range(1, 11))
POINTS, QUERIES, K = 8000, 40, 5
LEAF_SIZE = 8

_GRID = 32


@dataclass(frozen=True)
class Measurement:
    dimensions: int
    shares: dict[tuple[str, str], float]  # by (searcher, "digits" or "random")


def measure_dimensions() -> Iterator[Measurement]:
    """Search real digits, averaged down to each number of cells, and uniformly random points."""
    from digitree.core.data.references import builtin_references
    from digitree.core.search import KDTree, TextbookTree

    references = builtin_references(_GRID)
    grids = references.grids[references.mnist_indices[: POINTS + QUERIES]]
    rng = np.random.default_rng(0)
    for dimensions in DIMENSIONS:
        columns = 2 ** ((dimensions.bit_length() - 1) // 2)
        rows = dimensions // columns
        patches = grids.reshape(-1, rows, _GRID // rows, columns, _GRID // columns)
        sets = {
            "digits": patches.mean(axis=(2, 4), dtype=np.float32).reshape(-1, dimensions),
            "random": rng.random((POINTS + QUERIES, dimensions), np.float32),
        }
        shares = {}
        for kind, values in sets.items():
            points, queries = values[:POINTS], values[POINTS:]
            trees = {"kdtree": KDTree(points, LEAF_SIZE), "textbook": TextbookTree(points)}
            for name, tree in trees.items():
                shares[name, kind] = float(tree.query(queries, K).points_compared.mean()) / POINTS
        yield Measurement(dimensions, shares)
