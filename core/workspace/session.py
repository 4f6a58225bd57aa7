"""The drawing and the playground's scene, kept from one launch to the next."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from digitree.core.features.ink import Box
from digitree.core.features.strokes import as_strokes
from digitree.core.reading.corrections import Correction
from digitree.core.replay.scene import Axis, Scene
from digitree.core.saving import replacing
from digitree.core.workspace.document import Document, PenStroke

FILE_NAME, VERSION = "session.json", 1


@dataclass(frozen=True)
class Session:
    document: Document = field(default_factory=Document)
    scene: Scene = field(default_factory=Scene)

    @classmethod
    def load(cls, folder: Path) -> "Session":
        """A file that is damaged or newer is set aside, so that no save overwrites it."""
        path = folder / FILE_NAME
        try:
            saved = json.loads(path.read_bytes())
            if saved["version"] != VERSION:
                raise ValueError("another version")
            return cls(_document(saved), _scene(**saved["scene"]))
        except OSError:
            return cls()
        except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
            with suppress(OSError):
                path.replace(path.with_suffix(".unread.json"))
            return cls()

    def save(self, folder: Path) -> None:
        """A picture is not kept: it has its own file."""
        path, strokes = folder / FILE_NAME, self.document.strokes
        if not strokes and self.scene == Scene():
            with suppress(FileNotFoundError, NotADirectoryError):
                path.unlink()
            return
        saved = {
            "version": VERSION,
            "strokes": [stroke.points.tolist() for stroke in strokes],
            "corrections": [asdict(c) for c in self.document.corrections if strokes],
            "scene": asdict(self.scene),
        }
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(saved), "utf-8")


def _document(saved: Any) -> Document:
    strokes = (PenStroke.through(points) for points in as_strokes(saved["strokes"]) if len(points))
    corrections = (
        Correction(Box(*map(float, c["box"])), c["kind"], str(c["text"]), abs(int(c["place"])))
        for c in saved["corrections"]
    )
    return Document(tuple(strokes), corrections=tuple(corrections))


def _scene(points: Any, query: Any, classes: Any, names: Any, axes: Any, **choices: Any) -> Scene:
    query, *places = ((float(x), float(y)) for x, y in (query, *points))
    x, y = (Axis(str(name), float(low), float(high)) for name, low, high in axes)
    kinds, texts = tuple(map(int, classes)), tuple(map(str, names))
    scene = Scene(tuple(places), query, classes=kinds, names=texts, axes=(x, y), **choices)
    scene.check()
    return scene
