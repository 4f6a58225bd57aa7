"""Exact k-NN searchers to time beside ours. Each takes (points, k, p) and returns (dtype, search).

`search` maps queries of that dtype to neighbour indices. A peer that lacks this p returns None.
"""

import math

import numpy as np

from digitree.core import search as ours


def own(name):
    def make(points, k, p, *options):
        query = ours.SEARCHER_CLASSES[name](points, *options).query
        return points.dtype, lambda queries: query(queries, k, p).indices

    return make


def faiss_flat(points, k, p):
    import faiss

    metrics = {1: faiss.METRIC_L1, 2: faiss.METRIC_L2, math.inf: faiss.METRIC_Linf}
    width = points.shape[1]
    index = faiss.IndexFlat(width, metrics.get(p, faiss.METRIC_Lp))
    index.metric_arg = p
    index.add(points.astype(np.float32))
    return np.float32, lambda queries: index.search(queries, k)[1]


def faiss_panorama(points, k, p):
    import faiss

    width = points.shape[1]
    if p != 2 or width < 16:
        return None
    index = faiss.index_factory(width, f"PCA{width},FlatL2Panorama{16 if width > 64 else 4}_512")
    points = points.astype(np.float32)
    index.train(points[:10_000])
    index.add(points)
    return np.float32, lambda queries: index.search(queries, k)[1]


def numpy_product(points, k, p):
    if p != 2:
        return None
    points = points.astype(np.float32)
    half_squares = np.einsum("ij,ij->i", points, points) / 2
    step = max(1, 2**23 // len(points))

    def search_some(queries):
        scores = queries @ points.T
        np.subtract(half_squares, scores, out=scores)
        if k == 1:
            return scores.argmin(axis=1)[:, None]
        nearest = scores.argpartition(k - 1, axis=1)[:, :k]
        rows = np.arange(len(queries))[:, None]
        return nearest[rows, scores[rows, nearest].argsort(axis=1)]

    def search(queries):
        if len(queries) <= step:
            return search_some(queries)
        return np.vstack([search_some(queries[i : i + step]) for i in range(0, len(queries), step)])

    return np.float32, search


def sklearn_brute(points, k, p):
    from sklearn.neighbors import NearestNeighbors

    model = NearestNeighbors(n_neighbors=k, p=p, algorithm="brute").fit(points.astype(np.float32))
    return np.float32, lambda queries: model.kneighbors(queries, return_distance=False)


def sklearn_tree(points, k, p):
    from sklearn.neighbors import KDTree

    tree = KDTree(points.astype(np.float64), metric="minkowski", p=p)
    return np.float64, lambda queries: tree.query(queries, k, return_distance=False)


def scipy_tree(points, k, p):
    from scipy.spatial import cKDTree

    tree = cKDTree(points.astype(np.float64), balanced_tree=False)
    return np.float64, lambda q: tree.query(q, k, p=p, workers=-1 if len(q) > 1 else 1)[1]


def pykdtree(points, k, p):
    from pykdtree.kdtree import KDTree

    if p != 2 or points.shape[1] > 127:
        return None
    tree = KDTree(points.astype(np.float32))
    return np.float32, lambda queries: tree.query(queries, k, sqr_dists=True)[1]


OURS = {"KDTree": own("kdtree"), "BruteForce": own("brute"), "TextbookTree": own("textbook")}
PEERS = {
    "faiss flat": faiss_flat,
    "faiss Panorama": faiss_panorama,
    "NumPy product": numpy_product,
    "scikit-learn brute": sklearn_brute,
    "scikit-learn KDTree": sklearn_tree,
    "SciPy cKDTree": scipy_tree,
    "pykdtree": pykdtree,
}
