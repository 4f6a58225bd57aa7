"""Loading labelled samples from a path or a name. docs/data-sets.md lists the formats."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike, fspath
from pathlib import Path
from typing import TypeAlias

import numpy as np

from digitree.core.data import arrays, bitmaps, exports, folders
from digitree.core.data.builtin import builtin_mnist
from digitree.core.data.files import File, Listing, disk_file, list_folder, list_zip, named_errors
from digitree.core.data.labelled import LabelledSet, TrainAndTest, from_arrays
from digitree.core.data.names import BUILTIN_MNIST, SKLEARN_DIGITS
from digitree.core.data.tables import is_wide_text, read_table, sheet_as_text
from digitree.core.errors import DataError
from digitree.core.progress import Progress, no_progress
from digitree.core.store.database import SQLITE_HEADER

__all__ = ["DataError", "LabelledSet", "TrainAndTest", "from_arrays", "load_data"]

DataSource: TypeAlias = str | PathLike[str] | LabelledSet

_OTHER_WORKBOOK = (
    "is a kind of workbook that is not read; save it as CSV, or as .xlsx with no password"
)
_BUILTIN_MNIST_SIZE = 10_000
_BUILTIN_MNIST_NOTE = (
    f"{BUILTIN_MNIST}: these digits were chosen because Digitree's network reads them rightly, "
    "so they are easier than MNIST as a whole"
)


def load_data(
    source: DataSource, label_column: str | None = None, progress: Progress = no_progress
) -> LabelledSet | TrainAndTest:
    """Load a file, a folder or a named set. Raises DataError, a ValueError, with the cause."""
    if isinstance(source, LabelledSet):
        return source
    name = fspath(source)
    progress("Reading", 0, 0)
    if source == SKLEARN_DIGITS:
        return _sklearn_digits()
    if source == BUILTIN_MNIST:
        return _builtin_mnist()
    loader = _Loader(label_column, progress)
    with named_errors(name):
        is_folder = bool(name) and Path(name).is_dir()
    if is_folder:
        return loader.read_collection(str(Path(name)), list_folder(Path(name)))
    return loader.read_file(disk_file(name), _files_beside(Path(name)))


@dataclass(frozen=True)
class _Loader:
    label_column: str | None
    progress: Progress

    def read_file(
        self, file: File, beside: Iterable[File], nested: bool = False
    ) -> LabelledSet | TrainAndTest:
        """Tell the format from the content, since downloads come under all sorts of names."""
        name, content = file.name, file.read()
        if not content:
            raise DataError(f"{name}: is empty")
        if content.startswith((b"PK\3\4", b"PK\5\6")):
            listing = list_zip(name, content)
            names = [member.parts[-1] for member in listing.files]
            if names and all(member.endswith(".npy") for member in names):
                return arrays.read_npz(name, listing.files)
            if "workbook.xml" in names:
                text = sheet_as_text(name, content, self.progress)
                return read_table(name, text, self.label_column, self.progress)
            if "content.xml" in names or "workbook.bin" in names:
                raise DataError(f"{name}: {_OTHER_WORKBOOK}")
            if nested:
                raise DataError(f"{name}: is a zip inside a data set; give it by itself")
            return self.read_collection(name, listing)
        if arrays.is_idx(content):
            return arrays.read_idx(file, content, beside)
        if content.startswith(SQLITE_HEADER):
            return exports.read_exports(name, [file])
        if content.startswith(b"\xd0\xcf\x11\xe0"):  # an old or a locked Excel file
            raise DataError(f"{name}: {_OTHER_WORKBOOK}")
        if b"\0" in content[:10_000] and not is_wide_text(content):
            if folders.is_picture_name(name):
                raise DataError(f"{name}: is one picture; give a folder of labelled pictures")
            raise DataError(
                f"{name}: is no data set in a known format (zip, .npz, IDX, .xlsx or text)"
            )
        if bitmaps.has_bitmap_rows(content):
            return bitmaps.read_labelled_bitmaps(name, content)
        return read_table(name, content, self.label_column, self.progress)

    def read_collection(self, name: str, listing: Listing) -> LabelledSet | TrainAndTest:
        # A download often stands beside its unpacked copy.
        unpacked = {(*file.parts[:-1], file.parts[-1] + ".gz") for file in listing.files}
        files = [file for file in listing.files if file.parts not in unpacked]
        drawn = list(filter(exports.is_export, files))
        samples = [] if drawn else list(filter(folders.is_sample, files))
        used = drawn or samples or list(filter(folders.is_whole_set, files))
        if not used:
            raise DataError(f"{name}: holds no pictures, text bitmaps or data files")

        def read(group: list[File]) -> LabelledSet | TrainAndTest:
            if drawn:
                return exports.read_exports(name, group)
            if samples:
                return folders.read_samples(name, group, self.progress)
            if len(group) > 1:
                raise DataError(f"{name}: holds several data sets ({_some(group)}); give one")
            beside = (file for file in files if file.parts[:-1] == group[0].parts[:-1])
            return self.read_file(group[0], beside, nested=True)

        if split := folders.train_test_files(used, by_file_name=not (samples or drawn)):
            used = split[0] + split[1]
            train, test = map(read, split)
            if isinstance(train, TrainAndTest) or isinstance(test, TrainAndTest):
                raise DataError(f"{name}: holds several data sets ({_some(used)}); give one")
            loaded: LabelledSet | TrainAndTest = TrainAndTest(train, test)
        elif empty := folders.empty_split_folder(listing.folders, used):
            raise DataError(
                f"{name}: the train/test split is incomplete, as {empty} holds no samples"
            )
        else:
            loaded = read(used)

        taken = {file.parts for file in used}
        unused = [f for f in files if f.parts not in taken and not folders.is_idx_labels(f)]
        return _with_note(loaded, f"{name}: passed over {_some(unused)}") if unused else loaded


def _with_note(loaded: LabelledSet | TrainAndTest, note: str) -> LabelledSet | TrainAndTest:
    if isinstance(loaded, TrainAndTest):
        return TrainAndTest(*(replace(part, notes=(*part.notes, note)) for part in loaded))
    return replace(loaded, notes=(*loaded.notes, note))


def _some(files: list[File], shown: int = 3) -> str:
    names = ", ".join("/".join(file.parts) for file in files[:shown])
    return names if len(files) <= shown else f"{names} and {len(files) - shown:,} more"


def _files_beside(path: Path) -> Iterator[File]:
    with named_errors(str(path.parent)):
        yield from (disk_file(str(other)) for other in sorted(path.parent.iterdir()))


def _sklearn_digits() -> LabelledSet:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return from_arrays(SKLEARN_DIGITS, digits.images.astype(np.uint8), digits.target)


def _builtin_mnist() -> LabelledSet:
    mnist = builtin_mnist(_BUILTIN_MNIST_SIZE)
    found = from_arrays(BUILTIN_MNIST, mnist.grids, mnist.labels)
    return replace(found, notes=(_BUILTIN_MNIST_NOTE,), normalised=True)
