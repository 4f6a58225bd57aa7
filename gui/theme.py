"""Colours, type and icons. Widgets ask for `colors()` as they paint, so they follow a change."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QIcon
from PySide6.QtWidgets import QWidget

APPEARANCES = ("system", "light", "dark")
GAP = 12  # between cards, and around a page
TEXT_SIZE = 13

_FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Colors:
    window: QColor  # behind the cards
    card: QColor
    well: QColor  # a recess in a card: the canvas, a thumbnail, a plot
    hover: QColor
    border: QColor
    faint: QColor  # guides, and what is switched off
    muted: QColor  # secondary text
    text: QColor
    accent: QColor
    accent_soft: QColor
    on_accent: QColor
    good: QColor
    good_soft: QColor
    warning: QColor
    warning_soft: QColor
    danger: QColor
    danger_soft: QColor


def _colors(**codes: str) -> Colors:
    return Colors(**{name: QColor(code) for name, code in codes.items()})


LIGHT = _colors(
    window="#eff1f6",
    card="#ffffff",
    well="#f6f7fb",
    hover="#e7eaf3",
    border="#dde1eb",
    faint="#a9b0c2",
    muted="#5f687e",
    text="#1a2033",
    accent="#4158d8",
    accent_soft="#e5e9fd",
    on_accent="#ffffff",
    good="#13734d",
    good_soft="#dff4e9",
    warning="#a15206",
    warning_soft="#fdefd8",
    danger="#b92d3a",
    danger_soft="#fde8ea",
)
DARK = _colors(
    window="#12141b",
    card="#1c1f2a",
    well="#161821",
    hover="#2a2f3f",
    border="#2f3445",
    faint="#596178",
    muted="#9ba4ba",
    text="#e9ecf5",
    accent="#8fa2ff",
    accent_soft="#293157",
    on_accent="#11152b",
    good="#62d3a0",
    good_soft="#17372c",
    warning="#f4b660",
    warning_soft="#3d2e17",
    danger="#ff8d96",
    danger_soft="#42212a",
)

CLASS_COLORS = tuple(
    map(
        QColor,
        (
            "#3b82f6",
            "#e8740c",
            "#12a37f",
            "#c254c9",
            "#b59a00",
            "#17a8c7",
            "#e0506a",
            "#8c6d4f",
            "#7b6cf0",
            "#7f8896",
        ),
    )
)
UNSURE_ON_PAPER = QColor("#e8740c")

_appearance = "system"


def set_appearance(appearance: str) -> None:
    """Choose one of APPEARANCES. Windows take it on at their next `apply`."""
    global _appearance
    _appearance = appearance
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    # Title bars and native dialogs follow this.
    QGuiApplication.styleHints().setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))


def colors() -> Colors:
    if _appearance != "system":
        return DARK if _appearance == "dark" else LIGHT
    dark = (
        QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        or QGuiApplication.palette().window().color().lightness() < 128
    )
    return DARK if dark else LIGHT


def translucent(color: QColor, opacity: float) -> QColor:
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


def font(size: int = TEXT_SIZE, bold: bool = False) -> QFont:
    """The product's typeface, `size` pixels high."""
    chosen = QFont(_family())
    chosen.setPixelSize(size)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


def icon(name: str) -> QIcon:
    """A drawing from `icons/`. Their one grey reads on light and on dark."""
    return QIcon(str(_FOLDER / "icons" / f"{name}.svg"))


def app_icon() -> QIcon:
    return QIcon(str(_FOLDER.parent / "assets" / "icon.svg"))


def apply(window: QWidget) -> None:
    """Style a top-level widget, with all its children and dialogs."""
    codes = {name: color.name() for name, color in vars(colors()).items()}
    sheet = Template((_FOLDER / "theme.qss").read_text(encoding="utf-8")).substitute(
        codes, icons=(_FOLDER / "icons").as_posix(), family=_family(), size=TEXT_SIZE
    )
    if sheet != window.styleSheet():
        window.setStyleSheet(sheet)


@cache
def _family() -> str:
    # One bundled typeface gives the same layout on every system.
    for path in sorted((_FOLDER / "fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(path))
    return "Inter"
