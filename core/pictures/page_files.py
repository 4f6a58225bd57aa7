"""Files that hold several pages, and folders of files."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

from PIL import Image

from digitree.core.errors import PictureError
from digitree.core.pictures.decoding import PICTURE_SUFFIXES, PictureSource, decode, naming, opened

MAX_PAGES = 2_000  # in one file
MAX_FILES = 10_000  # in one folder, with those below it
PAGE_SUFFIXES = (*PICTURE_SUFFIXES, ".pdf")

_PDF_DPI, _MOST_PDF_PIXELS = 200, 12_000_000
_SUBFILE_TYPE = 254  # the TIFF tag that marks thumbnails and masks
_pdfium = Lock()  # it is not thread-safe, even for separate files


def count_pages(source: PictureSource, name: str | None = None) -> int:
    with naming(source, name):
        if _is_pdf(source):
            with _pdf(source) as document:
                count = len(document)
        elif isinstance(source, str | os.PathLike) or hasattr(source, "read"):
            with opened(source) as image:
                count = len(_frames(image))
        else:
            count = 1
        if count > MAX_PAGES:
            raise PictureError(f"the file has more than {MAX_PAGES:,} pages")
        return count


def decode_page(source: PictureSource, page: int) -> tuple[Image.Image, float]:
    """As `decode` does, for a page from 0. Errors are left for the caller to name."""
    if _is_pdf(source):
        with _pdf(source) as document, closing(document[_existing(page, len(document))]) as sheet:
            width, height = sheet.get_size()
            scale = min(_PDF_DPI / 72, (_MOST_PDF_PIXELS / max(width * height, 1)) ** 0.5)
            with closing(sheet.render(scale)) as bitmap:
                return bitmap.to_pil().convert("RGB"), _PDF_DPI / 72 / scale
    if not page:
        return decode(source, "")
    with opened(source) as image:
        frames = _frames(image)
        image.seek(frames[_existing(page, len(frames))])
        return decode(image, "")


def list_pages(
    paths: Iterable[str], on_problem: Callable[[Exception], object]
) -> Iterator[tuple[str, int]]:
    """Each file with each of its pages, from 0. A path that fails does not stop the others."""
    for path in paths:
        try:
            if Path(path).is_dir():
                yield from list_pages(_files_in(path), on_problem)
            else:
                yield from ((path, page) for page in range(count_pages(path)))
        except (PictureError, OSError) as error:
            on_problem(error)


def _files_in(top: str) -> list[str]:
    """The pictures and PDFs in a folder and below it, with 2 before 10."""
    found: list[str] = []
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        wanted = (n for n in names if n.lower().endswith(PAGE_SUFFIXES) and n[0] != ".")
        found += (str(Path(folder, name)) for name in wanted)
        if len(found) > MAX_FILES:
            raise PictureError(f"{top}: the folder has more than {MAX_FILES:,} pictures")
    if not found:
        raise PictureError(f"{top}: the folder has no pictures or PDFs")
    return sorted(found, key=_natural_order)


def _natural_order(path: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.casefold())


def _existing(page: int, count: int) -> int:
    if page >= count:
        raise PictureError("the file no longer has this page")
    return page


def _frames(image: Image.Image) -> list[int]:
    """Only a TIFF's frames are pages. Those of a GIF, or of a phone's JPEG, are not."""
    frames = [0]
    for frame in range(1, min(getattr(image, "n_frames", 1), 2 * MAX_PAGES + 2)):
        if image.format == "TIFF":
            image.seek(frame)
            frames += [] if image.getexif().get(_SUBFILE_TYPE, 0) & 0b101 else [frame]
    return frames


def _is_pdf(source: Any) -> bool:
    if not isinstance(source, str | os.PathLike) or not Path(source).is_file():
        return False
    with Path(source).open("rb") as file:
        return file.read(1024).lstrip(b"\xef\xbb\xbf\0 \r\n").startswith(b"%PDF-")


@contextmanager
def _pdf(path: Any) -> Iterator[Any]:
    import pypdfium2

    with _pdfium, Path(path).open("rb") as file:
        try:
            with closing(pypdfium2.PdfDocument(file)) as document:
                document.init_forms()  # so that what was typed into a form is drawn
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise PictureError("the PDF is locked; save a copy without its password") from error
            raise PictureError("the PDF is damaged or cut off") from error
