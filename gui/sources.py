"""Where pictures come from: files, the clipboard and drops."""

from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

from digitree.core.errors import PictureError

if TYPE_CHECKING:
    from digitree.core.pages.picture import Picture

Offer = list[Path] | bytes | QImage

_ENCODINGS = ("image/png", "image/jpeg", "image/webp", "image/tiff", "image/bmp", "image/gif")


def offers_picture(mime: QMimeData) -> bool:
    return bool(_local_files(mime)) or mime.hasImage() or any(map(mime.hasFormat, _ENCODINGS))


def offer_in(mime: QMimeData | None) -> Offer | None:
    """Files; or a picture, still encoded where possible, since decoding takes time."""
    if mime is None:
        return None
    if files := _local_files(mime):
        return files
    if encoding := next(filter(mime.hasFormat, _ENCODINGS), None):
        return bytes(mime.data(encoding).data())
    return QImage(mime.imageData()) if mime.hasImage() else None


def load_offer(offer: Path | bytes | QImage) -> "Picture":
    """Slow, so not for the GUI thread."""
    from PIL import Image

    from digitree.core.pages.picture import load_picture

    if isinstance(offer, Path):
        return load_picture(offer)
    if isinstance(offer, bytes):
        return load_picture(BytesIO(offer), "The pasted picture")
    if offer.isNull():
        raise PictureError("The pasted picture is empty.")
    rgba = offer.convertToFormat(QImage.Format.Format_RGBA8888)
    pixels = Image.frombytes("RGBA", (rgba.width(), rgba.height()), bytes(rgba.constBits()))
    return load_picture(pixels, "The pasted picture")


def _local_files(mime: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in mime.urls() if url.isLocalFile()]


def picture_filter() -> str:
    """For a file dialog."""
    from digitree.core.pictures.page_files import PAGE_SUFFIXES

    patterns = sorted(f"*{case(s)}" for s in PAGE_SUFFIXES for case in (str.lower, str.upper))
    return f"Pictures and PDFs ({' '.join(patterns)});;All files (*)"
