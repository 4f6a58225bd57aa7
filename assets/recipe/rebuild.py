"""Rebuilds every .npz in assets/ from the three public training sets."""

from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from digitree.assets.recipe import fitting
from digitree.assets.recipe.samples import Sources, make_grids
from digitree.core.data.builtin import Collection
from digitree.core.data.fingerprints import fingerprints
from digitree.core.features.coordinates import Projection
from digitree.core.features.grid import FULL_SIZE, shrink
from digitree.core.features.ink import Bitmap
from digitree.core.model.references import SHAPE_STEP

Labelled = tuple[Bitmap, Bitmap]

ASSETS = Path(__file__).parent.parent
TRAINING = {
    "mnist": 120_000,
    "mnist_rescanned": 240_000,
    "optdigits": 20_000,
    "pendigits": 45_000,
    "generated": 400_000,
    "other": 110_000,
}
STEPS = {32: 24_000, 8: 30_000}
# For each source: how many samples to choose from, then how many usual and unusual ones to keep.
REFERENCES = {
    Collection.MNIST: (60_000, 11_000, 3_000),
    Collection.OPTDIGITS: (3_823, 600, 200),
    Collection.PENDIGITS: (7_494, 1_800, 400),
    Collection.GENERATED: (150_000, 18_000, 5_000),
}
CALIBRATION = {"mnist_rescanned": 20_000, "pendigits": 7_000, "generated": 50_000, "other": 200}
_JOB = 5_000


@click.command()
@click.argument("train_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(train_folder: Path) -> None:
    """Rebuild the assets from TRAIN_FOLDER, which holds MNIST, pendigits and optdigits."""
    with ProcessPoolExecutor(2, get_context("spawn"), _use_one_core) as pool:
        training = make(pool, train_folder, TRAINING, seed=0)
        running = {size: pool.submit(_train, training, size) for size in STEPS}
        candidates = {
            source: make(pool, train_folder, {source.name.lower(): count}, seed=1)
            for source, (count, *_) in REFERENCES.items()
        }
        fresh = make(pool, train_folder, CALIBRATION, seed=2)
        networks = {size: future.result() for size, future in running.items()}
    write_assets(networks, candidates, fresh, ASSETS)
    write_fingerprints(train_folder, ASSETS)


def make(pool: Executor, folder: Path, counts: dict[str, int], seed: int) -> Labelled:
    jobs = [
        pool.submit(_make, folder, name, range(start, min(start + _JOB, count)), seed)
        for name, count in counts.items()
        for start in range(0, count, _JOB)
    ]
    grids, labels = zip(*(job.result() for job in jobs), strict=True)
    return np.concatenate(grids), np.concatenate(labels)


def write_assets(
    networks: dict[int, fitting.Arrays],
    candidates: dict[Collection, Labelled],
    fresh: Labelled,
    folder: Path,
) -> None:
    projections = {}
    for size, network in networks.items():
        arrays = fitting.with_axes(network, shrink(fresh[0][::4], size))
        np.savez(folder / f"projection-{size}.npz", allow_pickle=False, **arrays)
        projections[size] = Projection(arrays, size)

    parts = []
    for source, (grids, labels) in candidates.items():
        kept = fitting.choose_references(
            projections[FULL_SIZE](grids), labels, *REFERENCES[source][1:]
        )
        parts.append((grids[kept], labels[kept], np.full(len(kept), source, np.uint8)))
    grids, labels, sources = map(np.concatenate, zip(*parts, strict=True))
    grids = (np.round(grids / 17) * 17).astype(np.uint8)  # 16 greys compress to half the size

    stored = {"grids": grids, "labels": labels, "sources": sources}
    for size, project in projections.items():
        steps = np.round(project(shrink(grids, size)) / SHAPE_STEP).clip(-127, 127)
        stored[f"descriptors{size}"] = steps.astype(np.int8)
        stored[f"calibration{size}"] = fitting.calibrate(
            steps * SHAPE_STEP, labels, project(shrink(fresh[0], size)), fresh[1]
        )
    np.savez_compressed(folder / "references.npz", allow_pickle=False, **stored)


def write_fingerprints(train_folder: Path, folder: Path) -> None:
    """So that an evaluation can tell when it is given what the network was trained on."""
    with np.load(folder / "references.npz") as references:
        stacks = [references["grids"], *_sources(train_folder).pictures()]
    hashes = np.unique(np.concatenate([fingerprints(stack) for stack in stacks]))
    np.savez(folder / "training.npz", allow_pickle=False, fingerprints=hashes)


def _use_one_core() -> None:
    threadpool_limits(1)


@cache
def _sources(folder: Path) -> Sources:
    return Sources(folder)


def _make(folder: Path, name: str, indices: range, seed: int) -> Labelled:
    maker = getattr(_sources(folder), name)
    return make_grids(maker, indices, [seed, indices.start, *name.encode()])


def _train(training: Labelled, size: int) -> fitting.Arrays:
    from digitree.assets.recipe.training import train

    return train(*training, size, STEPS[size])
