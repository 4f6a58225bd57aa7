"""Ink as bytes, without loss. docs/storage.md gives the layout."""

from hashlib import sha256

import numpy as np

from digitree.core.errors import InputError
from digitree.core.features.ink import Ink

MAX_INK_BYTES = 64 << 20
DIGEST_BYTES = 16

_STROKES, _BITMAP = b"S", b"B"


def pack_ink(ink: Ink) -> bytes:
    """Equal ink gives equal bytes. Raises InputError for what is not ink."""
    if isinstance(ink, np.ndarray) and ink.ndim == 2:
        if ink.dtype != np.uint8 or ink.size == 0:
            raise InputError("a bitmap must be a non-empty array of uint8")
        packed = _BITMAP + np.array(ink.shape, "<u4").tobytes() + ink.tobytes()
    else:
        strokes = [np.asarray(stroke, np.float64) for stroke in ink]
        if not strokes or any(s.ndim != 2 or s.shape[1] != 2 or not len(s) for s in strokes):
            raise InputError("ink must be a bitmap, or strokes of one or more (x, y) points each")
        points = np.concatenate(strokes) + 0.0  # turns -0.0 into 0.0
        if not np.isfinite(points).all():
            raise InputError("the points of a stroke must be finite")
        counts = np.array([len(strokes), *map(len, strokes)], "<u4")
        packed = _STROKES + counts.tobytes() + points.astype("<f8").tobytes()
    if len(packed) > MAX_INK_BYTES:
        raise InputError(f"the ink of one sample may take at most {MAX_INK_BYTES >> 20} MB")
    return packed


def ink_digest(ink: Ink) -> bytes:
    return packed_digest(pack_ink(ink))


def packed_digest(packed: bytes) -> bytes:
    return sha256(packed).digest()[:DIGEST_BYTES]


def unpack_ink(packed: bytes) -> Ink:
    """The inverse of `pack_ink`, as read-only arrays."""
    kind, body = packed[:1], packed[1:]
    first, second = np.frombuffer(body, "<u4", 2).tolist()
    if kind == _BITMAP:
        return np.frombuffer(body, np.uint8, offset=8).reshape(first, second)
    if kind != _STROKES:
        raise InputError("unknown kind of ink")
    ends = np.frombuffer(body, "<u4", first, offset=4).cumsum().tolist()
    points = np.frombuffer(body[4 + 4 * first :], "<f8").reshape(-1, 2)
    return tuple(points[start:end] for start, end in zip([0, *ends], ends, strict=False))
