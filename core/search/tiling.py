"""A fixed order for a tree whose boxes rule out nothing.

Its search reads every point, and mostly waits for memory. If all queries take the subtrees in one
order, a group of them can share each of these tiles while it is in the processor's cache.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from digitree.core.search.results import SearchResult
from digitree.core.search.scaling import sample_rows
from digitree.core.search.searcher import NO_LOG
from digitree.core.search.traversal import search
from digitree.core.search.tree_arrays import TreeArrays

_TILE_BYTES = 2**15
_TRIALS, _TRIAL_K = 6, 4  # a point finds itself first
_NEARLY_ALL = 0.97


def tiled_if_unprunable(tree: TreeArrays, table: NDArray[Any]) -> TreeArrays:
    """A few of its own points are searched for, to see."""
    queries = np.ascontiguousarray(sample_rows(table, _TRIALS), np.float64)
    found = SearchResult.empty(len(queries), min(_TRIAL_K, len(table)))
    search(tree, queries, tree.quantiser.norm, found, NO_LOG)
    if found.points_compared.mean() < _NEARLY_ALL * tree.tile_size:
        return tree
    tile_size = _TILE_BYTES // (2 * tree.quantiser.code_width)
    children, counts = tree.nodes["child"].tolist(), tree.nodes["count"].tolist()
    route, waiting = [], [0]
    while waiting:
        route.append(node := waiting.pop())
        if children[node] and counts[node] > tile_size:
            waiting += children[node] + 1, children[node]
    return tree._replace(tile_size=tile_size, route=np.array(route, np.int32))
