import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from threadpoolctl import threadpool_info

from digitree.core.concurrency.threads import serial_blas
from digitree.core.search import BruteForce, KDTree, Step, TextbookTree, building

SEARCHERS = [
    KDTree,
    partial(KDTree, leaf_size=8),
    TextbookTree,
    partial(TextbookTree, split="cycle"),
    BruteForce,
]
SIX_POINTS = [(2, 3), (5, 4), (9, 6), (4, 7), (8, 1), (7, 2)]
POWERS = [1, 1.2, 1.7, 2, 2, 2, 3, 7.5, 50, 2000, math.inf]
every_searcher = pytest.mark.parametrize("searcher", [KDTree, TextbookTree, BruteForce])


def oracle(points, query, p):
    gaps = np.abs(np.asarray(points, np.float64) - np.asarray(query, np.float64))
    widest = gaps.max(axis=1)
    with np.errstate(under="ignore"):
        return widest * np.linalg.norm(gaps / np.where(widest, widest, 1)[:, None], p, axis=1)


def check(points, queries, k, p):
    """All searchers agree to the bit, in batch and singly, and with the oracle up to rounding."""
    everything = BruteForce(points).query(queries, len(points), p)  # k = n leaves nothing to prune
    for query, indices, distances in zip(queries, *everything[:2], strict=True):
        np.testing.assert_allclose(distances, oracle(points, query, p)[indices], 1e-12, 1e-322)
        assert np.array_equal(np.lexsort((indices, distances)), np.arange(len(points)))
        assert len(set(indices)) == len(points)
    for make in SEARCHERS:
        searcher = make(points)
        batch, single = searcher.query(queries, k, p), searcher.query(queries[-1:], k, p)
        assert np.array_equal(batch.indices, everything.indices[:, :k])
        assert np.array_equal(batch.distances, everything.distances[:, :k])
        assert all(
            np.array_equal(one[0], all_[-1]) for one, all_ in zip(single, batch, strict=True)
        )


def with_outlier(rng, values):
    values[rng.integers(len(values), size=2)] *= 10.0 ** rng.integers(3, 200)
    return values


def low_rank(rng, values):
    return values[:, :2] @ rng.normal(size=values[:, :2].T.shape)


KINDS = {
    "normal": lambda rng, values: values,
    "float32": lambda rng, values: values.astype(np.float32),
    "float16": lambda rng, values: values.astype(np.float16),
    "booleans": lambda rng, values: values > 0.5,
    "bytes": lambda rng, values: (values * 90 % 256).astype(np.uint8),
    "small integers": lambda rng, values: values.round().astype(np.int8),
    "large integers": lambda rng, values: (values * 3).astype(np.int64) + 2**40,
    "duplicates": lambda rng, values: values[rng.integers(min(5, len(values)), size=len(values))],
    "constant columns": lambda rng, values: np.where(values[0] > 0, values, 7.0),
    "identical": lambda rng, values: np.full_like(values, 0.1),
    "offset": lambda rng, values: values + 1e12,
    "near ties": lambda rng, values: values.round() + 1e-13 * rng.normal(size=values.shape),
    "far clusters": lambda rng, values: values + 1e7 * (values[:, :1] > 0),
    "heavy tails": lambda rng, values: np.exp(5 * values),
    "uneven columns": lambda rng, values: values * 10.0 ** rng.integers(-9, 9, values.shape[1]),
    "tiny": lambda rng, values: values * 1e-300,
    "subnormal": lambda rng, values: values * 1e-320,
    "huge": lambda rng, values: values * 1e300,
    "outlier": with_outlier,
    "low rank": low_rank,
    "fortran": lambda rng, values: np.asfortranarray(values),
    "big-endian": lambda rng, values: values.astype(">f4")[:, ::-1],
}


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=25)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 2, 7, 32, 33, 100, 400]),
    width=st.sampled_from([1, 2, 3, 8, 9, 17, 33, 64, 70, 150]),
    k=st.sampled_from([1, 2, 5, 16, 17, 40]),
    p=st.sampled_from(POWERS),
)
def test_neighbours_are_those_of_a_float64_scan(kind, seed, count, width, k, p):
    rng = np.random.default_rng(seed)
    values = KINDS[kind](rng, rng.normal(size=(count + 4, width)))
    check(values[:count], values[count - 1 :], min(k, count), p)


@given(
    values=arrays(
        np.float64,
        st.tuples(st.integers(3, 70), st.integers(1, 9)),
        elements=st.floats(-1e300, 1e300),
    ),
    p=st.sampled_from(POWERS),
)
def test_any_floats(values, p):
    check(values[1:], values[:2], 2, p)


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("width", [2, 64, 2100])
def test_ties_go_to_the_lower_index(p, width):
    values = np.random.default_rng(0).integers(3, size=(310, width))
    distances = np.linalg.norm(values[:10, None] - values[10:], p, axis=2)
    expected = distances.argsort(axis=1, kind="stable")[:, :9]
    for make in SEARCHERS:
        assert np.array_equal(make(values[10:]).query(values[:10], 9, p).indices, expected)


@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("width", [3, 20])
def test_queries_unlike_the_points(p, width):
    rng = np.random.default_rng(0)
    queries = rng.normal(size=(6, width)) * np.array([[1e-3], [1], [1e2], [1e3], [1e9], [1e200]])
    check(rng.integers(256, size=(300, width), dtype=np.uint8), queries, 3, p)


@every_searcher
def test_distances_past_the_largest_float_are_infinite(searcher):
    found = searcher([[1.7e308], [-1.7e308], [1.6e308]]).query([[-1.7e308]], 3)
    assert found.indices.tolist() == [[1, 0, 2]]
    assert found.distances.tolist() == [[0, math.inf, math.inf]]


@pytest.mark.parametrize("split", ["variance", "cycle"])
def test_six_point_example(split):
    tree = TextbookTree(SIX_POINTS, split)
    found = tree.query([(2, 4.5)], k=1)
    assert [field.item() for field in found] == [0, 1.5, 4, 4]
    trace = tree.trace((2, 4.5), k=1)
    entered = trace.outline.points[trace.nodes[trace.steps == Step.ENTER]]
    assert [SIX_POINTS[index] for index in entered] == [(7, 2), (5, 4), (4, 7), (2, 3)]
    walk = [SIX_POINTS[index] for index, _, _ in tree.preorder()]
    assert walk == [(7, 2), (5, 4), (2, 3), (4, 7), (9, 6), (8, 1)]


def test_split_rules():
    points = np.random.default_rng(0).normal(size=(2000, 3)) * [1, 1e4, 100] + 1e9
    for split, expected in (("variance", [1, 2, 0, 1, 2]), ("cycle", [0, 1, 2, 0, 1])):
        for _, axis, depth in TextbookTree(points, split).preorder():
            assert depth >= 5 or axis == expected[depth]


@pytest.mark.parametrize("tree_class", [KDTree, TextbookTree])
@pytest.mark.parametrize("p", [1, 2, 3, math.inf])
@pytest.mark.parametrize("width", [6, 12])
def test_a_trace_accounts_for_the_whole_search(tree_class, p, width):
    values = clustered(3001, width)
    tree = tree_class(values[1:])
    trace, found = tree.trace(values[0], 4, p), tree.query(values[:1], 4, p)
    assert all(map(np.array_equal, trace.found, found))
    assert np.sum(trace.steps == Step.ENTER) == found.nodes_visited[0]
    skipped = trace.outline.sizes[trace.nodes[trace.steps == Step.SKIP]]
    assert 0 < skipped.sum() == len(tree) - found.points_compared[0]
    best = [(math.inf, -1)] * 4
    for step, point, distance in zip(trace.steps, trace.points, trace.distances, strict=True):
        if step == Step.FIND:
            best = sorted([*best, (distance, point)])[:4]
        else:
            assert (distance > best[-1][0]) == (step == Step.SKIP)
    assert [point for _, point in best] == found.indices[0].tolist()


def clustered(count, width):
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(50, width))[rng.integers(50, size=count)]
    return centres + rng.normal(size=(count, 6)) @ rng.normal(size=(6, width)) / 10


@pytest.mark.parametrize("outlier", [1, 1e12])
def test_the_tree_prunes_in_many_dimensions(outlier):
    values = clustered(20_100, 64) + 1e6
    values[-1] *= outlier
    assert (
        KDTree(values[100:], leaf_size=8).query(values[:100]).points_compared.mean() < 0.05 * 20_000
    )


def test_few_columns_prune_at_any_scale():
    rng = np.random.default_rng(0)
    points = 1e9 * rng.integers(2, size=(50_000, 1)) + rng.random((50_000, 3))
    queries = np.vstack([points[:20], 1e10 * rng.normal(size=(20, 3))])
    assert KDTree(points).query(queries).points_compared.max() < 0.02 * len(points)


@pytest.mark.parametrize("width", [3, 12])
def test_an_outline_splits_where_it_says(width):
    points = clustered(256, width)
    outline = KDTree(points, 32).outline(p=1)
    low_side = points[:, outline.axes[0]] < outline.splits[0] - 1e-3
    assert not outline.turned
    assert low_side.sum() == outline.sizes[outline.children[0, 0]] == 128


def test_leaf_size():
    points = clustered(256, 20)
    assert [KDTree(points, size).node_count for size in (8, 32, None)] == [63, 15, 3]
    with pytest.raises(ValueError, match="leaf_size must be 8 or a multiple of 32, not 40"):
        KDTree(points, 40)


def test_overlapping_users_of_serial_blas_restore_the_limit():
    def fewest_threads():
        return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")

    before, first, second = fewest_threads(), serial_blas(), serial_blas()
    first.__enter__()
    with second:
        first.__exit__(None, None, None)
        assert fewest_threads() == 1
    assert fewest_threads() == before


def test_brute_force_counts():
    found = BruteForce(SIX_POINTS).query([(0, 0)], 2)
    assert (found.nodes_visited[0], found.points_compared[0]) == (0, 6)


@every_searcher
@pytest.mark.parametrize("width", [1, 3, 40])
def test_large_batches_and_concurrent_callers_agree_with_single_queries(searcher, width):
    values = clustered(6000, width)
    built, queries = searcher(values[:1000]), values[1000:]
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(lambda p: built.query(queries, 3, p), [2, 1, 2, 1]))
    for batch, p in zip(batches, [2, 1, 2, 1], strict=True):
        for row in range(0, len(queries), 97):
            single = built.query(queries[row : row + 1], 3, p)
            assert all(np.array_equal(a[0], b[row]) for a, b in zip(single, batch, strict=True))


@every_searcher
def test_a_searcher_owns_its_points_and_can_be_pickled(searcher):
    points = clustered(200, 5)
    queries, built = points[:9].copy(), searcher(points)
    queries.flags.writeable = False
    points[:] = 0
    for copy in (built, pickle.loads(pickle.dumps(built))):
        assert copy.query(queries, 1).indices.ravel().tolist() == list(range(9))


@every_searcher
@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.empty((0, 2)), "empty"),
        (np.empty((2, 0)), "empty"),
        ([], "empty"),
        ([1, 2], "2-D"),
        (None, "2-D"),
        ([[1, 2], [3]], "table of real numbers"),
        ([["1", "2"]], "real numbers"),
        ([[1j, 2]], "real numbers"),
        ([[1, math.nan]], "finite"),
        ([[1, 2]] * 5000 + [[-math.inf, math.nan]], "finite"),
    ],
)
def test_bad_tables(searcher, values, cause):
    with pytest.raises(ValueError, match=f"points.*{cause}"):
        searcher(values)
    with pytest.raises(ValueError, match=f"queries.*{cause}"):
        searcher(SIX_POINTS).query(values)


@every_searcher
def test_bad_arguments(searcher):
    built = searcher(SIX_POINTS)
    with pytest.raises(ValueError, match="3 columns, but the points have 2"):
        built.query([[1, 2, 3]])
    for k in (0, 7, -1, 2.5, "2", None):
        with pytest.raises(ValueError, match="k must be a whole number from 1 to 6"):
            built.query([[1, 2]], k)
    for p in (0.99, -1, math.nan, "2", None):
        with pytest.raises(ValueError, match="p must be"):
            built.query([[1, 2]], 1, p)
    assert built.query([[1, 2]], np.int8(2), np.float32(1)).distances.tolist() == [[2, 6]]


@pytest.mark.parametrize("width", [2, 3, 12])
@pytest.mark.parametrize("p", [1, 2])
def test_repeated_points_cost_one_comparison_and_keep_their_order(width, p):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(300, width))[rng.integers(300, size=30_000)]
    tree, queries = KDTree(points), np.vstack([points[:5], rng.normal(size=(5, width))])
    assert tree.node_count < 40
    for k in (3, 250):
        expected = BruteForce(points).query(queries, k, p)
        assert all(map(np.array_equal, tree.query(queries, k, p)[:2], expected[:2]))
    trace = tree.trace(queries[0], 3, p)
    skipped = trace.outline.sizes[trace.nodes[trace.steps == Step.SKIP]]
    assert skipped.sum() == len(points) - trace.found.points_compared[0]


@pytest.mark.parametrize("width", [2, 7, 20])
def test_a_tree_built_on_several_threads_is_exact(width, monkeypatch):
    monkeypatch.setattr(building, "core_count", lambda: 6)
    values = np.sort(clustered(70_020, width), axis=0)[::-1]
    points, queries = values[20:], values[::3500] + 0.01
    expected = BruteForce(points).query(queries)
    assert all(map(np.array_equal, KDTree(points).query(queries)[:2], expected[:2]))


def test_a_tree_that_cannot_prune_is_tiled_and_still_traces():
    values = np.random.default_rng(0).normal(size=(1540, 200))
    tree, queries = KDTree(values[40:]), values[:40]
    assert len(tree._arrays(2).route) > 20
    batch, trace = tree.query(queries), tree.trace(queries[-1])
    assert np.array_equal(batch.indices, BruteForce(values[40:]).query(queries).indices)
    assert all(
        np.array_equal(one[0], all_[-1]) for one, all_ in zip(trace.found, batch, strict=True)
    )
    assert sorted(trace.nodes[trace.steps == Step.ENTER]) == list(range(tree.node_count))


def test_tight_clusters_in_a_flat_spectrum_still_prune():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 200))[rng.integers(500, size=10_020)]
    values += rng.normal(0, 0.01, values.shape)
    assert KDTree(values[20:]).query(values[:20]).points_compared.mean() < 1000
