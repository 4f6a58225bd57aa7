"""Making sense of a folder or zip: its train/test split, and the label of each file."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from digitree.core.data.bitmaps import has_bitmap_rows, read_bitmap
from digitree.core.data.files import File
from digitree.core.data.labelled import LabelledSet, Values, check_size, checked_labels
from digitree.core.errors import DataError
from digitree.core.progress import Progress

_DIGITS = frozenset("0123456789")
_LABELLED_NAME = re.compile(r"[0-9][_-]")
_WHOLE_SET = re.compile(
    r"(\.(csv|tsv|xlsx|npz|tra|tes|windep)|images.*ubyte|images.*idx3?)(\.gz)?$", re.IGNORECASE
)
_IDX_LABELS = re.compile(r"labels.*(ubyte|idx1?)(\.gz)?$", re.IGNORECASE)
_SUBSETS = {
    "train": re.compile(r"(?<![A-Za-z])(?i:train)|Train|\.tra(\.gz)?$"),
    "test": re.compile(r"(?<![A-Za-z])(?i:test|t10k)|Test|\.(tes|windep)(\.gz)?$"),
}


def is_whole_set(file: File) -> bool:
    """Whether its name marks it as a file of many samples."""
    return _WHOLE_SET.search(file.parts[-1]) is not None


def is_sample(file: File) -> bool:
    """Whether it is one sample. All else with a label counts too, so that it cannot vanish."""
    if _folder_label(file) or _name_label(file):
        return not is_whole_set(file)
    if _is_text(file):
        return has_bitmap_rows(file.read())
    return is_picture_name(file.parts[-1])


def is_picture_name(name: str) -> bool:
    from digitree.core.pictures.decoding import PICTURE_SUFFIXES

    return PurePath(name).suffix.lower() in PICTURE_SUFFIXES


def is_idx_labels(file: File) -> bool:
    return _IDX_LABELS.search(file.parts[-1]) is not None


def train_test_files(files: list[File], by_file_name: bool) -> tuple[list[File], list[File]] | None:
    """The train and test files, if their names show both. A folder around all is ignored."""
    paths = [file.parts if by_file_name else file.parts[:-1] for file in files]
    pairs = enumerate(zip(min(paths), max(paths), strict=False))
    shared = next((depth for depth, (a, b) in pairs if a != b), len(min(paths)))
    subset_of = {path: _subset(path[shared:]) for path in set(paths)}
    train, test = (
        [file for file, path in zip(files, paths, strict=True) if subset_of[path] == subset]
        for subset in _SUBSETS
    )
    return (train, test) if train and test else None


def empty_split_folder(folders: set[tuple[str, ...]], used: list[File]) -> str | None:
    """A train or test folder that holds nothing, although the other is there."""
    named = sorted(path for path in folders if _subset(path[-1:]))
    if not named:
        return None
    filled = {file.parts[:depth] for file in used for depth in range(len(file.parts))}
    found = {_subset(path[-1:]) for path in filled} - {None}
    lacking = (p for p in named if p not in filled and found - {_subset(p[-1:])})
    return next(map("/".join, lacking), None)


def read_samples(name: str, files: list[File], progress: Progress) -> LabelledSet:
    labels = _labels(name, files)
    samples: list[Values | File] = []
    values = 0
    for done, file in enumerate(files):
        if _is_text(file):
            progress("Reading", done, len(files))
            samples.append(bitmap := read_bitmap(file.name, file.read()))
            values += bitmap.size
            check_size(name, len(samples), values)
        else:
            samples.append(file)
    return LabelledSet(name, samples, labels, ["/".join(file.parts) for file in files])


def _subset(parts: Sequence[str]) -> str | None:
    for part in parts:
        subsets = [subset for subset, pattern in _SUBSETS.items() if pattern.search(part)]
        if len(subsets) == 1:
            return subsets[0]
    return None


def _labels(name: str, files: list[File]) -> Values:
    by_folder, by_name = list(map(_folder_label, files)), list(map(_name_label, files))
    named_folders = [file.parts[-2] if len(file.parts) > 1 else "" for file in files]
    if not any(by_folder + by_name) and all(named_folders) and len(set(named_folders)) > 1:
        return checked_labels(name, np.array(named_folders), ["/".join(f.parts) for f in files])
    # A folder overrules a stray name, but not a scheme that covers every file.
    two_schemes = all(by_name)
    for file, folder, named in zip(files, by_folder, by_name, strict=True):
        if not folder and not named:
            raise DataError(
                f"{file.name}: has no label; put it in a folder named for its label (7/a.png), "
                "or start its name with the digit (7_a.png)"
            )
        if two_schemes and folder and folder != named:
            raise DataError(f"{file.name}: its folder says {folder} but its name says {named}")
    return np.array([int(a or b) for a, b in zip(by_folder, by_name, strict=True)], np.uint8)


def _folder_label(file: File) -> str:
    return next((part for part in reversed(file.parts[:-1]) if part in _DIGITS), "")


def _name_label(file: File) -> str:
    return file.parts[-1][0] if _LABELLED_NAME.match(file.parts[-1]) else ""


def _is_text(file: File) -> bool:
    return file.parts[-1].lower().endswith(".txt")
