"""Exported handwriting as a data set. A class's files merge into one."""

from pathlib import Path

from digitree.core.data.files import File
from digitree.core.data.labelled import LabelledSet, check_size
from digitree.core.errors import DataError, StoreError
from digitree.core.labels import label_array
from digitree.core.store.packing import ink_digest
from digitree.core.store.samples import EXPORT_SUFFIX, TaughtSample, read_export


def is_export(file: File) -> bool:
    return file.parts[-1].lower().endswith(EXPORT_SUFFIX)


def read_exports(name: str, files: list[File]) -> LabelledSet:
    """A sample with no writer takes its file's name. Ink that stands in two files counts once."""
    found: dict[bytes, tuple[TaughtSample, str, str]] = {}
    count = 0
    for file in files:
        place = "/".join(file.parts)
        if not (content := file.read()):
            raise DataError(f"{file.name}: is empty")
        try:
            samples = read_export(Path(file.name), content)
        except StoreError as error:
            raise DataError(str(error)) from error
        check_size(name, count := count + len(samples))
        for sample in samples:
            writer = sample.writer or place.removesuffix(EXPORT_SUFFIX)
            origin = f"{writer}, sample {sample.id}"
            found.setdefault(ink_digest(sample.ink), (sample, writer, origin))
    if not found:
        raise DataError(f"{name}: holds no samples")
    kept, writers, names = zip(*found.values(), strict=True)
    repeats = f"{name}: passed over {count - len(found):,} samples that stand in another file too"
    return LabelledSet(
        name,
        [sample.ink for sample in kept],
        label_array(sample.label for sample in kept),
        names,
        (repeats,) if count > len(found) else (),
        is_ink=True,
        writers=writers,
    )
