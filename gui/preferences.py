"""What the window remembers from one launch to the next."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from PySide6.QtCore import QSaveFile

from digitree.core.model.settings import Settings
from digitree.gui.inputs import MAX_K
from digitree.gui.theme import APPEARANCES

FILE_NAME = "settings.json"


@dataclass(frozen=True)
class Preferences:
    settings: Settings = field(default_factory=Settings)
    appearance: str = "system"
    geometry: str = ""  # QWidget.saveGeometry, in hexadecimal

    def __post_init__(self) -> None:
        bytes.fromhex(self.geometry)
        whole = type(self.settings.k) is type(self.settings.grid) is int
        if (
            not whole
            or not isinstance(self.settings.references, str)
            or self.settings.k > MAX_K
            or self.appearance not in APPEARANCES
        ):
            raise ValueError("not a choice that the window offers")

    @classmethod
    def load(cls, folder: Path) -> "Preferences":
        """The saved preferences, or the defaults when they are missing or damaged."""
        try:
            saved = json.loads((folder / FILE_NAME).read_bytes())
            return cls(Settings(**saved["settings"]), saved["appearance"], saved["geometry"])
        except (OSError, ValueError, TypeError, KeyError, RecursionError):
            return cls()

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        file = QSaveFile(str(folder / FILE_NAME))
        if file.open(QSaveFile.OpenModeFlag.WriteOnly):
            file.write(json.dumps(asdict(self), indent=2).encode())
            if file.commit():
                return
        raise OSError(0, file.errorString())
