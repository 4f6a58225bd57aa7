"""How much of the data each tree compares, as the number of dimensions grows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

DIMENSIONS = tuple(2**power for power in range(1, 11))
POINTS, QUERIES, K = 4000, 40, 5
LEAF_SIZE = 8

_GRID = 32


@dataclass(frozen=True)
class Measurement:
    dimensions: int
    shares: dict[tuple[str, str], float]  # by (searcher, "digits" or "random")


def measure_dimensions() -> Iterator[Measurement]:
    """Search real digits, averaged down to each number of cells, and uniformly random points."""
    from digitree.core.data.builtin import builtin_mnist
    from digitree.core.search import KDTree, Searcher, TextbookTree

    grids = builtin_mnist(POINTS + QUERIES).grids
    trees: dict[str, Callable[[np.ndarray], Searcher]] = {
        "kdtree": partial(KDTree, leaf_size=LEAF_SIZE),
        "textbook": TextbookTree,
    }
    rng = np.random.default_rng(0)
    for dimensions in DIMENSIONS:
        columns = 2 ** ((dimensions.bit_length() - 1) // 2)
        rows = dimensions // columns
        patches = grids.reshape(-1, rows, _GRID // rows, columns, _GRID // columns)
        sets = {
            "digits": patches.mean(axis=(2, 4), dtype=np.float32).astype(np.uint8),
            "random": rng.integers(256, size=(len(grids), dimensions), dtype=np.uint8),
        }
        shares = {}
        for kind, values in sets.items():
            points, queries = np.split(values.reshape(-1, dimensions), [POINTS])
            for name, build in trees.items():
                found = build(points).query(queries, K)
                shares[name, kind] = float(found.points_compared.mean()) / POINTS
        yield Measurement(dimensions, shares)
