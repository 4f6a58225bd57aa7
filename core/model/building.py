"""From settings and a store to a model. Large indexes are built once, and shared."""

import os
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from threading import Lock

from digitree.core.data.datasets import DataSource, load_data
from digitree.core.data.labelled import TrainAndTest
from digitree.core.data.names import BUILTIN, TAUGHT_ONLY
from digitree.core.errors import NoReferencesError
from digitree.core.features.coordinates import Features
from digitree.core.features.raw import RawFormat
from digitree.core.model.confidence import builtin_calibration
from digitree.core.model.index import Index, build_searcher
from digitree.core.model.model import Model
from digitree.core.model.references import builtin_references, describe_set, features_for
from digitree.core.model.settings import Settings
from digitree.core.model.taught import taught_references
from digitree.core.progress import Progress, no_progress
from digitree.core.store.samples import SampleStore

_KEPT = 6  # indexes: one for each method, and one for the user's own settings

_indexes: dict[object, tuple[Features, Index]] = {}
_lock = Lock()


def build_model(settings: Settings, store: SampleStore | None = None) -> Model:
    """The store's present samples, first so that they win ties, and the chosen references."""
    features, indexes = fixed_references(settings)
    taught, adaptation = (None, None) if store is None else taught_references(store, features)
    if taught:
        indexes = (
            Index(taught, build_searcher(settings.search, features, taught.points)),
            *indexes,
        )
    if not indexes:
        raise NoReferencesError("there are no references, as no sample has been taught")
    # The first few samples can be tried out before there are k of them.
    count = sum(len(index.references) for index in indexes)
    k = settings.k if settings.references == BUILTIN else min(settings.k, count)
    is_default = settings == Settings(settings.grid, search=settings.search)
    calibration = builtin_calibration(settings.grid) if is_default else None
    return Model(features, indexes, k, settings.p, settings.vote, calibration, adaptation)


def fixed_references(
    settings: Settings, progress: Progress = no_progress
) -> tuple[Features, tuple[Index, ...]]:
    """All but the taught samples. A data set is loaded again once its files have changed."""
    source, features = settings.references, Features(settings.features, settings.grid)
    if source == TAUGHT_ONLY:
        raw = RawFormat((settings.grid, settings.grid)) if features.name == "raw" else None
        return replace(features, raw=raw), ()
    key = source, _stamp(source), features, settings.search
    with _lock:
        found = _indexes.get(key)
    features, index = found or _load(source, features, settings.search, progress)
    with _lock:
        _indexes.pop(key, None)
        _indexes[key] = features, index
        if len(_indexes) > _KEPT:
            del _indexes[next(iter(_indexes))]
    return features, (index,)


def _load(
    source: DataSource, features: Features, search: str, progress: Progress
) -> tuple[Features, Index]:
    if source == BUILTIN:
        features = features_for(None, features)
        references = builtin_references(features)
    else:
        data = load_data(source, progress=progress)
        data = data.train if isinstance(data, TrainAndTest) else data
        features = features_for(data, features)
        data.check_pictures()
        references = describe_set(data, features, progress)
    return features, Index(references, build_searcher(search, features, references.points))


def _stamp(source: DataSource) -> Hashable:
    if source == BUILTIN or not isinstance(source, str | os.PathLike):
        return None
    paths = [Path(source), *Path(source).rglob("*")] if os.fspath(source) else []
    statuses = (path.stat() for path in paths if os.path.exists(path))  # noqa: PTH110 (never raises)
    return hash((*paths, *((status.st_mtime_ns, status.st_size) for status in statuses)))
