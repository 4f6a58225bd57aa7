"""Where pictures come from: files, the clipboard and drops."""

from io import BytesIO
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from digitree.gui.draw.sketch import Photo
from digitree.gui.images import photo_image

Source = Path | bytes | QImage

_ENCODINGS = ("image/png", "image/jpeg", "image/webp", "image/tiff", "image/bmp", "image/gif")


def offers_picture(mime: QMimeData) -> bool:
    return bool(_local_files(mime)) or mime.hasImage() or any(map(mime.hasFormat, _ENCODINGS))


def source_in(mime: QMimeData | None) -> Source | None:
    """The picture on offer, still encoded where possible, since decoding takes time."""
    if mime is None:
        return None
    if files := _local_files(mime):
        return files[0]
    if encoding := next(filter(mime.hasFormat, _ENCODINGS), None):
        return bytes(mime.data(encoding).data())
    return QImage(mime.imageData()) if mime.hasImage() else None


def load_photo(source: Source) -> Photo:
    """Decode a source. Slow, so not for the GUI thread."""
    from PIL import Image

    from digitree.core.ink.picture import load_picture

    if isinstance(source, Path):
        picture = load_picture(source)
    elif isinstance(source, bytes):
        picture = load_picture(BytesIO(source), "The pasted picture")
    elif source.isNull():
        raise ValueError("The pasted picture is empty.")
    else:
        rgba = source.convertToFormat(QImage.Format.Format_RGBA8888)
        pixels = Image.frombytes("RGBA", (rgba.width(), rgba.height()), bytes(rgba.constBits()))
        picture = load_picture(pixels, "The pasted picture")
    return Photo(picture, photo_image(picture.preview))


def _local_files(mime: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]


def picture_filter() -> str:
    """For a file dialog."""
    from digitree.core.ink.decoding import PICTURE_SUFFIXES

    patterns = sorted(f"*{case(s)}" for s in PICTURE_SUFFIXES for case in (str.lower, str.upper))
    return f"Pictures ({' '.join(patterns)});;All files (*)"
