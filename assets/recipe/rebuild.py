"""Rebuilds every network and array in assets/ from the public training sets and open fonts."""

import pickle
from collections.abc import Callable
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click
import numpy as np
from threadpoolctl import threadpool_limits

from digitree.assets.recipe.samples import Sources, make_grids
from digitree.core.data.builtin import Collection
from digitree.core.data.fingerprints import fingerprints
from digitree.core.features.coordinates import Features
from digitree.core.features.grid import FULL_SIZE, shrink
from digitree.core.features.ink import Bitmap
from digitree.core.model.references import SHAPE_STEP

if TYPE_CHECKING:
    from digitree.assets.recipe.lines.glyphs import Glyphs

T = TypeVar("T")
Labelled = tuple[Bitmap, Bitmap]

ASSETS = Path(__file__).parent.parent
TRAINING = {
    "mnist": 120_000,
    "mnist_rescanned": 220_000,
    "optdigits": 20_000,
    "pendigits": 45_000,
    "generated": 330_000,
    "unipen": 90_000,
    "from_lines": 260_000,
    "other": 120_000,
    "letters": 30_000,
}
SHAPE_STEPS = {32: 30_000, 8: 20_000}
PAGE_STEPS, LINE_STEPS = 14_000, 37_000
# For each collection: how many to choose from, and how many usual and unusual ones to keep.
REFERENCES = {
    Collection.MNIST: (60_000, 11_000, 2_500),
    Collection.OPTDIGITS: (3_823, 600, 200),
    Collection.PENDIGITS: (7_494, 1_200, 300),
    Collection.GENERATED: (120_000, 12_000, 3_500),
    Collection.UNIPEN: (7_289, 3_200, 500),
    Collection.CURSIVE: (15_000, 3_000, 1_000),
    Collection.PRINTED: (2_000, 900, 100),
}
CALIBRATION = {
    "mnist_rescanned": 20_000,
    "pendigits": 7_000,
    "generated": 40_000,
    "from_lines": 15_000,
    "other": 200,
}
DOUBT_LINES = 12_000
_JOB = 5_000


@click.command()
@click.argument("train_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--checkpoints", type=Path, default="build/recipe", help="Keep progress here.")
def main(train_folder: Path, checkpoints: Path) -> None:
    """Rebuild the assets from TRAIN_FOLDER. Run it again to carry on after an interruption."""
    _sources(train_folder)  # names a missing file at once
    rebuild_shapes(train_folder, checkpoints)
    rebuild_lines(train_folder, checkpoints)


def rebuild_shapes(folder: Path, checkpoints: Path, workers: int = 2) -> None:
    """The two grid networks, the references and the calibration of the vote."""
    from digitree.assets.recipe import fitting

    _glyphs(folder, checkpoints)
    with ProcessPoolExecutor(workers, get_context("spawn"), _use_one_core) as pool:

        def made(name: str, counts: dict[str, int], seed: int) -> Labelled:
            return _kept(
                checkpoints / name, lambda: _make_all(pool, folder, checkpoints, counts, seed)
            )

        training = made("training", TRAINING, seed=0)
        running = {size: pool.submit(_train, training, size, checkpoints) for size in SHAPE_STEPS}
        candidates = {
            collection: made(collection.name, {collection.name.lower(): count}, seed=1)
            for collection, (count, *_) in REFERENCES.items()
        }
        fresh = made("fresh", CALIBRATION, seed=2)
        for size, future in running.items():
            fitting.export_shape(
                future.result(), shrink(fresh[0][::4], size), ASSETS / f"shape-{size}.onnx"
            )

    parts = []
    for collection, (grids, labels) in candidates.items():
        points = Features("shape", FULL_SIZE).describe(grids)
        kept = fitting.choose_references(points, labels, *REFERENCES[collection][1:])
        parts.append((grids[kept], labels[kept], np.full(len(kept), collection, np.uint8)))
    grids, labels, collections = map(np.concatenate, zip(*parts, strict=True))
    grids = (np.round(grids / 17) * 17).astype(np.uint8)  # 16 greys compress to half the size

    stored = {"grids": grids, "labels": labels, "sources": collections}
    for size in SHAPE_STEPS:
        describe = Features("shape", size).describe
        steps = np.round(describe(shrink(grids, size)) / SHAPE_STEP).clip(-127, 127)
        stored[f"descriptors{size}"] = steps.astype(np.int8)
        stored[f"calibration{size}"] = fitting.calibrate(
            steps * SHAPE_STEP, labels, describe(shrink(fresh[0], size)), fresh[1]
        )
    np.savez_compressed(ASSETS / "references.npz", allow_pickle=False, **stored)

    # So that an evaluation can tell when it is given what the network was trained on.
    stacks = [grids, *_sources(folder).pictures()]
    hashes = np.unique(np.concatenate([fingerprints(stack) for stack in stacks]))
    np.savez(ASSETS / "training.npz", allow_pickle=False, fingerprints=hashes)


def rebuild_lines(folder: Path, checkpoints: Path) -> None:
    """The page and line networks, and then the confidence of what they and the references read."""
    from digitree.assets.recipe.lines import calibration, networks, tasks
    from digitree.assets.recipe.lines.training import train

    glyphs = _glyphs(folder, checkpoints)
    page = train(tasks.page_task(glyphs), PAGE_STEPS, checkpoints / "page.pt")
    networks.export_page(page, ASSETS / "page.onnx")
    line = train(tasks.line_task(glyphs), LINE_STEPS, checkpoints / "line.pt")
    networks.export_line(line, ASSETS / "line.onnx")
    coefficients = calibration.fit_doubt(glyphs, DOUBT_LINES)
    np.savez(ASSETS / "doubt.npz", allow_pickle=False, coefficients=coefficients)


def _kept(path: Path, work: Callable[[], T]) -> T:
    """The result of `work`, from an earlier run if one got that far."""
    path = path.with_suffix(".pickle")
    if not path.exists():
        content = pickle.dumps(work())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".new").write_bytes(content)
        path.with_suffix(".new").replace(path)
    result: T = pickle.loads(path.read_bytes())
    return result


def _use_one_core() -> None:
    threadpool_limits(1)


@cache
def _glyphs(folder: Path, checkpoints: Path) -> "Glyphs":
    from digitree.assets.recipe.lines.glyphs import load_glyphs

    return _kept(checkpoints / "glyphs", lambda: load_glyphs(folder))


@cache
def _sources(folder: Path) -> Sources:
    return Sources(folder)


def _make_all(
    pool: Executor, folder: Path, checkpoints: Path, counts: dict[str, int], seed: int
) -> Labelled:
    jobs = [
        pool.submit(_make, folder, checkpoints, name, range(start, min(start + _JOB, count)), seed)
        for name, count in counts.items()
        for start in range(0, count, _JOB)
    ]
    grids, labels = zip(*(job.result() for job in jobs), strict=True)
    return np.concatenate(grids), np.concatenate(labels)


def _make(folder: Path, checkpoints: Path, name: str, indices: range, seed: int) -> Labelled:
    from digitree.assets.recipe.lines.digits import GlyphSources

    maker = getattr(_sources(folder), name, None) or getattr(
        GlyphSources(_glyphs(folder, checkpoints)), name
    )
    return make_grids(maker, indices, [seed, indices.start, *name.encode()])


def _train(training: Labelled, size: int, checkpoints: Path) -> Any:
    from digitree.assets.recipe.shape_network import train_shape

    return _kept(
        checkpoints / f"shape-{size}", lambda: train_shape(*training, size, SHAPE_STEPS[size])
    )
