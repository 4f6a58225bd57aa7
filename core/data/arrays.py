"""Data sets stored as binary arrays: MNIST's IDX files and NumPy's .npz."""

import re
from collections.abc import Iterable
from math import prod
from tokenize import TokenError

import numpy as np
from numpy.lib import format as npy

from digitree.core.data.files import File, named_errors
from digitree.core.data.labelled import LabelledSet, TrainAndTest, Values, check_size, from_arrays
from digitree.core.errors import DataError

_IDX_TYPES = {8: "u1", 9: "i1", 11: ">i2", 12: ">i4", 13: ">f4", 14: ">f8"}
_KERAS_NAMES = ("x_train", "y_train", "x_test", "y_test")


def is_idx(content: bytes) -> bool:
    return len(content) >= 4 and content[:2] == b"\0\0" and content[2] in _IDX_TYPES


def read_idx(file: File, content: bytes, beside: Iterable[File]) -> LabelledSet:
    """Read the images or the labels in `content`, and the other of the two from `beside`."""
    given = _idx_array(file.name, content)
    own, wanted = ("labels", "images") if given.ndim == 1 else ("images", "labels")
    expected = file.parts[-1].lower().replace(own, wanted)
    expected = re.sub(r"idx\d", "idx3" if given.ndim == 1 else "idx1", expected)
    for other in beside:
        if other.parts != file.parts and _bare(other.parts[-1]) == _bare(expected):
            found = _idx_array(other.name, other.read())
            images, labels = (found, given) if given.ndim == 1 else (given, found)
            return from_arrays(file.name, images, labels)
    example = expected if wanted in expected else "NAME-labels beside NAME-images"
    raise DataError(f"{file.name}: found no {wanted} file beside it, such as {example}")


def read_npz(name: str, members: list[File]) -> LabelledSet | TrainAndTest:
    files = {"/".join(file.parts).removesuffix(".npy"): file for file in members}
    if "images" in files and "labels" in files:
        return from_arrays(name, _npy_array(files["images"]), _npy_array(files["labels"]))
    if all(key in files for key in _KERAS_NAMES):
        arrays = [_npy_array(files[key]) for key in _KERAS_NAMES]
        return TrainAndTest(
            from_arrays(f"{name}/train", arrays[0], arrays[1]),
            from_arrays(f"{name}/test", arrays[2], arrays[3]),
        )
    raise DataError(
        f"{name}: needs arrays named images and labels, but holds {', '.join(list(files)[:6])}"
    )


def _bare(name: str) -> str:
    """Downloads differ in punctuation, and one of a pair may have been unpacked."""
    return re.sub(r"\.gz$|[-_.]", "", name.lower())


def _idx_array(name: str, content: bytes) -> Values:
    if not is_idx(content) or not 1 <= content[3] <= 4 or len(content) < 4 + 4 * content[3]:
        raise DataError(f"{name}: has no valid IDX header")
    shape = np.frombuffer(content, ">u4", content[3], offset=4).tolist()
    dtype, start = np.dtype(_IDX_TYPES[content[2]]), 4 + 4 * len(shape)
    if 0 in shape:
        raise DataError(f"{name}: holds no samples")
    if (expected := start + prod(shape) * dtype.itemsize) != len(content):
        raise DataError(
            f"{name}: is damaged or cut off; its header promises {expected:,} bytes, "
            f"and it has {len(content):,}"
        )
    return np.frombuffer(content, dtype, offset=start).reshape(shape)


def _npy_array(file: File) -> Values:
    with named_errors(file.name), file.open()[0] as stream:
        try:
            first_version = npy.read_magic(stream) == (1, 0)
            read = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
            shape, _, dtype = read(stream)
            if dtype.hasobject:
                raise DataError(
                    f"{file.name}: holds pickled objects, which are never loaded; save plain arrays"
                )
            check_size(file.name, shape[0] if shape else 0, prod(shape))
            stream.seek(0)
            array = npy.read_array(stream, allow_pickle=False)
        except (TypeError, SyntaxError, TokenError, OverflowError, MemoryError) as error:
            raise ValueError("its header makes no sense") from error
        if stream.read(1):  # reaching the end also verifies the checksum
            raise ValueError("it is longer than its header says")
        return array
