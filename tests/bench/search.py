"""Time KDTree beside other exact searchers, check their answers, and print docs/search.md's tables.

    env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE python tests/bench/search.py [--data FOLDER]

Needs the `bench` extra, and MNIST's gzipped image files somewhere in the data folder.
While tuning, choose what to run: `search.py mnist noise --only KDTree`.
"""

import argparse
import math
import time
import tracemalloc
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from search_data import SHARED, DataSets
from search_peers import OURS, PEERS

from digitree.core.search import KDTree


class Case(NamedTuple):
    data: str
    k: int = 5
    p: float = 2
    leaf_size: int | None = None
    batch: int = 1000  # queries, the same for every searcher


TARGETS = {
    "digits": Case("digits"),
    "binary": Case("binary", k=3),
    "mnist": Case("mnist", batch=500),
    "uniform": Case("uniform", batch=100_000),
    "noise": Case("noise"),
}
WIDE = {
    "shape": Case("shape"),
    "shape-leaf8": Case("shape", leaf_size=8),
    "shape-k1": Case("shape", k=1),
    "shape-k25": Case("shape", k=25),
    "shape-p1": Case("shape", p=1),
    "shape-p1.5": Case("shape", p=1.5),
    "shape-p3": Case("shape", p=3),
    "shape-pinf": Case("shape", p=math.inf),
    "small-pixels": Case("small_pixels"),
    "pixels": Case("pixels"),
    "pixels-p1": Case("pixels", p=1, batch=100),
    "pixels-p1.5": Case("pixels", p=1.5, batch=100),
    "pixels-p3": Case("pixels", p=3, batch=100),
    "pixels-pinf": Case("pixels", p=math.inf, batch=100),
    "mnist-float64": Case("mnist_float64", batch=500),
    "cube": Case("cube"),
}
OTHER = {
    name.replace("_", "-"): Case(name, batch=2000)
    for name in (
        *("colours", "clusters", "plane", "breast_cancer", "wide_noise", "unit_vectors"),
        *("sphere", "far_queries", "heavy_tails", "patches"),
    )
}
BUILT = ("colours", "clusters", "plane", "breast_cancer", "uniform", "mnist", "shape")
SECONDS = 0.08  # for each figure
MOST_PAIRS = 10**10  # past this, a searcher that compares every point takes minutes
CHECKED = 3  # queries that are compared with a float64 scan; the others with KDTree


class Timing(NamedTuple):
    batch: float  # microseconds a query
    single: float
    right: bool

    def __str__(self):
        return f"{figure(self.batch)} / {figure(self.single)}{'' if self.right else ' (wrong)'}"


def figure(value):
    return f"{value:,.{max(0, 1 - math.floor(math.log10(value)))}f}"


def best_time(run):
    """The quickest of as many runs as fit the time allowed, and what the run returned."""
    times = []
    while sum(times) < SECONDS:
        start = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - start)
    return min(times), answer


def distances_to(points, queries, p):
    return np.linalg.norm(points - queries.astype(np.float64), p, axis=-1)


def scan(points, query, case):
    parts = np.array_split(points, 1 + points.size // 50_000)
    return np.sort(np.concatenate([distances_to(part, query, case.p) for part in parts]))[: case.k]


def measure(make, points, queries, case, expected):
    made = make(points, case.k, case.p, *[case.leaf_size] * (make is OURS["KDTree"]))
    if made is None:
        return None
    dtype, search = made
    given = queries[: case.batch].astype(dtype)
    time.sleep(0.12)  # lets the spinning threads of the last BLAS or OpenMP call go to sleep
    search(given[:1])

    once = -time.perf_counter()
    search(given[1:2])
    once += time.perf_counter()
    singles = [given[i : i + 1] for i in range(min(len(given), 1000, 2 + int(SECONDS / 2 / once)))]
    single, answers = best_time(lambda: [search(query) for query in singles])
    batch, answer = best_time(lambda: search(given))

    def is_right(indices):
        indices = np.reshape(indices, (-1, case.k))[: len(expected)]
        found = distances_to(points[indices], queries[: len(indices), None], case.p)
        return np.allclose(
            found, expected[: len(indices)], 1e-12 if make in OURS.values() else 1e-3
        )

    right = is_right(answer) and is_right(answers)
    return Timing(1e6 * batch / len(given), 1e6 * single / len(singles), right)


def run_case(case, data, searchers):
    points, queries = data.get(case.data)
    found = KDTree(points, case.leaf_size).query(queries[:200], case.k, case.p)
    expected = found.distances
    expected[:CHECKED] = [scan(points, query, case) for query in queries[:CHECKED]]
    if case.batch * len(points) > MOST_PAIRS:
        searchers = [(name, make) for name, make in searchers if "tree" in name.lower()]
    timings = {name: measure(make, points, queries, case, expected) for name, make in searchers}
    column = {name: timing for name, timing in timings.items() if timing}
    column["case"] = "{:,}×{:,}, k={}, p={:g}".format(*points.shape, case.k, case.p)
    column["case"] += f", batch {min(case.batch, len(queries)):,}"
    column["case"] += f", leaves of {case.leaf_size}" if case.leaf_size else ""
    column["points compared"] = f"{found.points_compared.mean() / len(points):.2%}"
    if "KDTree" in column and (peers := [name for name in PEERS if name in column]):
        ours = column["KDTree"]
        fastest = [min(peers, key=lambda name: column[name][mode]) for mode in (0, 1)]
        times = [column[name][mode] for mode, name in enumerate(fastest)]
        column["fastest peer"] = " / ".join(dict.fromkeys(fastest))
        column["its time"] = Timing(*times, all(column[name].right for name in fastest))
        column["speed-up"] = (
            f"**{figure(times[0] / ours.batch)}× / {figure(times[1] / ours.single)}×**"
        )
    return column


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")


def print_targets(cases, data, searchers):
    columns = [run_case(case, data, searchers.items()) for case in cases.values()]
    print_head(
        "", *(f"{name}: {column['case']}" for name, column in zip(cases, columns, strict=True))
    )
    for row in (*searchers, "speed-up", "points compared"):
        print_row(row, *(column.get(row, "") for column in columns))


def print_wide(cases, data, searchers):
    fields = ("KDTree", "points compared", "fastest peer", "its time", "speed-up")
    print_head("", *fields)
    for case in cases.values():
        # In many dimensions these are slow to build and never the fastest: see the first table.
        hopeless = data.get(case.data)[0].shape[1] > 100
        left_out = ("BruteForce", "TextbookTree", "scikit-learn KDTree", "SciPy cKDTree" * hopeless)
        column = run_case(
            case, data, [pair for pair in searchers.items() if pair[0] not in left_out]
        )
        print_row(
            f"{case.data.replace('_', ' ')}: {column['case']}", *(column.get(f, "") for f in fields)
        )


def print_builds(data):
    from pykdtree.kdtree import KDTree as Peer

    print_head("building", "KDTree, ms", "peak MB", "pykdtree, ms", "speed-up")
    for name in BUILT:
        points = data.get(name)[0]
        singles = points.astype(np.float32)
        time.sleep(0.12)
        ours = min(best_time(partial(KDTree, points))[0] for _ in range(3))
        tracemalloc.start()
        KDTree(points)
        cells = [figure(1e3 * ours), figure(tracemalloc.get_traced_memory()[1] / 1e6), "", ""]
        tracemalloc.stop()
        if points.shape[1] <= 127:
            theirs = min(best_time(partial(Peer, singles))[0] for _ in range(3))
            cells[2:] = figure(1e3 * theirs), f"**{figure(theirs / ours)}×**"
        print_row("{}: {:,}×{:,}".format(name.replace("_", " "), *points.shape), *cells)


def main():
    groups = {"targets": TARGETS, "wide": WIDE, "other": OTHER, "build": {"build": None}}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", help=", ".join({**groups, **TARGETS, **WIDE, **OTHER}))
    parser.add_argument("--only", nargs="+", choices=[*OURS, *PEERS], default=[*OURS, *PEERS])
    parser.add_argument("--data", type=Path, default=SHARED)
    options = parser.parse_args()
    chosen = [case for name in options.cases or groups for case in groups.get(name, [name])]
    searchers = {name: (OURS | PEERS)[name] for name in options.only}
    data = DataSets(options.data)
    for cases, show in ((TARGETS, print_targets), (WIDE, print_wide), (OTHER, print_wide)):
        if cases := {name: case for name, case in cases.items() if name in chosen}:
            show(cases, data, searchers)
    if "build" in chosen:
        print_builds(data)


if __name__ == "__main__":
    main()
