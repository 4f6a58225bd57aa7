"""Opening a picture, however it was saved, as upright and opaque 8-bit pixels."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from digitree.core.errors import PictureError

PictureSource: TypeAlias = str | os.PathLike[str] | IO[bytes] | Image.Image | NDArray[Any]

MAX_PIXELS = 120_000_000
PICTURE_SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp", ".gif", ".tif", ".tiff"),
    *(".heic", ".heif", ".avif", ".pbm", ".pgm", ".ppm"),
)
# Pillow knows more, but some of those hand the file to other programs.
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "HEIF")
_TOO_LARGE = f"the picture has more than {MAX_PIXELS // 10**6} megapixels"
_DAMAGE = (
    *(OSError, SyntaxError, EOFError, RuntimeError, TypeError, IndexError, ValueError),
    *(struct.error, ArithmeticError, KeyError, UserWarning),
)
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_ENOUGH = 2_000  # pixels on the longer side; a JPEG with twice as many is decoded at half scale


def decode(source: PictureSource, name: str | None = None) -> tuple[Image.Image, float]:
    """The picture in mode L or RGB, and how many of the source's pixels make one of its own."""
    with naming(source, name):
        if isinstance(source, np.ndarray | list):
            return _opaque(_from_array(np.asarray(source))), 1
        with opened(source) as image:
            width = image.width
            if image is not source:
                across, down = (side * _ENOUGH // max(image.size) or 1 for side in image.size)
                image.draft(None, (across, down))
            scale = width / image.width
            return _opaque(_eight_bit(_upright(image, image is not source))), scale


def stored_values(source: PictureSource, name: str | None = None) -> NDArray[Any]:
    """The picture's grey values with no rescaling."""
    if isinstance(source, np.ndarray):
        return source
    with naming(source, name), opened(source) as image:
        upright = _upright(image, image is not source)
        return np.asarray(upright if _is_deep(upright) else _opaque(upright).convert("L"))


@contextmanager
def naming(source: PictureSource, name: str | None) -> Iterator[None]:
    """Put the file's name on a PictureError."""
    try:
        yield
    except PictureError as error:
        if name is None and isinstance(source, str | os.PathLike):
            name = os.fspath(source)
        raise type(error)(f"{name}: {error}" if name else str(error)) from error


@contextmanager
def opened(source: Any) -> Iterator[Image.Image]:
    if isinstance(source, str | os.PathLike):
        if os.path.isdir(source):  # noqa: PTH112
            raise PictureError("this is a folder, not a picture")
        with open(source, "rb") as file, opened(file) as image:  # noqa: PTH123
            yield image
        return
    if not isinstance(source, Image.Image) and not hasattr(source, "read"):
        raise TypeError(f"a picture is a path, a Pillow image or an array, not {type(source)}")
    try:
        image = source if isinstance(source, Image.Image) else _identify(source)
        _check_size(image.width * image.height)
        yield image
    except PictureError:
        raise
    except Image.DecompressionBombError as error:
        raise PictureError(_TOO_LARGE) from error
    except Image.DecompressionBombWarning as error:  # in a program that makes warnings errors
        raise PictureError(f"{_TOO_LARGE}, or more than Pillow is set to allow") from error
    except _DAMAGE as error:
        raise PictureError(f"the picture is damaged or cut off ({error})") from error


def _identify(file: IO[bytes]) -> Image.Image:
    start = file.read(16)
    file.seek(0)
    if not start:
        raise PictureError("the file is empty")
    heic = start[4:8] == b"ftyp" and start[8:11] in (b"hei", b"hev", b"mif", b"msf")
    supported = heic and _heic_is_supported()
    try:
        return Image.open(file, formats=_FORMATS if supported else _FORMATS[:-1])
    except (UnidentifiedImageError, KeyError) as error:  # KeyError: a Pillow without AVIF
        if heic and not supported:
            cause = 'HEIC needs the "heic" extra: pip install ".[heic]" in Digitree\'s folder'
        else:
            cause = "this is not a picture in a format that Digitree reads, or it is cut off"
        raise PictureError(cause) from error


@cache
def _heic_is_supported() -> bool:
    if find_spec("pillow_heif") is None:
        return False
    from pillow_heif import register_heif_opener

    register_heif_opener()
    return True


def _check_size(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise PictureError(_TOO_LARGE)
    if not pixels:
        raise PictureError("the picture has no pixels")


def _upright(image: Image.Image, ours: bool) -> Image.Image:
    """Only the orientation is read, and however odd the metadata is, the picture stands."""
    image.load()
    turn = None
    with suppress(Exception):  # Pillow raises all kinds for a malformed tag
        turn = _TURNS.get(image.getexif()[ExifTags.Base.Orientation])
    if turn is not None:
        return image.transpose(turn)
    return image if ours else image.copy()


def _is_deep(image: Image.Image) -> bool:
    return image.mode[0] in "IF"


def _eight_bit(image: Image.Image) -> Image.Image:
    return _from_array(np.asarray(image)) if _is_deep(image) else image


def _from_array(array: NDArray[Any]) -> Image.Image:
    return Image.fromarray(eight_bit_pixels(array))


def eight_bit_pixels(array: NDArray[Any]) -> NDArray[np.uint8]:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[:, :, 0]
    if array.dtype.kind not in "biuf" or array.ndim < 2 or array.shape[2:] not in _CHANNELS:
        raise PictureError(
            f"a picture is rows of grey, RGB or RGBA numbers, not {array.dtype} {array.shape}"
        )
    _check_size(array.shape[0] * array.shape[1])
    if array.dtype != np.uint8 or array.max() <= 16:
        if array.dtype.kind == "f":
            if not np.isfinite(array).all():
                raise PictureError("the picture has values that are not finite")
            array = array / (np.abs(array).max() or 1)  # or float32 could overflow
        values = array.astype(np.float32)
        values -= min(values.min(), 0)
        values *= 255 / (values.max() or 1)
        array = np.rint(values, out=values).astype(np.uint8)
    return array


_CHANNELS = ((), (2,), (3,), (4,))


def _opaque(image: Image.Image) -> Image.Image:
    """What is transparent becomes paper, in a colour that lets the ink show."""
    if not image.has_transparency_data:
        if image.mode == "LAB":
            return image.getchannel("L")
        mode = "L" if image.mode in ("1", "L") else "RGB"
        return image if image.mode == mode else image.convert(mode)
    image = image.convert("LA" if image.mode == "La" else image.mode).convert("RGBA")
    alpha = image.getchannel("A")
    strongest = alpha.getextrema()[1]
    assert isinstance(strongest, int)
    solid = alpha.point(lambda value: 255 * (value > strongest // 2))
    box = solid.getbbox()
    if box is None:
        return Image.new("L", image.size, 255)
    greys = np.cumsum(image.convert("L").histogram(solid))
    darkest, usual, lightest = np.searchsorted(greys, [1, greys[-1] / 2, greys[-1]]).tolist()
    filled = greys[-1] / ((box[2] - box[0]) * (box[3] - box[1]))
    if filled == 1 and box == (0, 0, *image.size):
        return image.convert("RGB")
    # A card with writing on it continues into the margin; bare ink needs its opposite there.
    is_card = lightest - darkest > 40 and filled > 0.74
    paper = Image.new("RGB", image.size, (usual if is_card else 255 * (usual < 150),) * 3)
    paper.paste(image, mask=alpha)
    return paper
