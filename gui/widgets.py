"""Small building blocks that every view shares. `theme.qss` styles them by their role."""

from html import escape

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QPainter
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from digitree.gui import theme

STRETCH = None
Part = QWidget | QLayout | None


def set_role(widget: QWidget, role: str) -> None:
    """Choose, or change, the style sheet's rule for a widget."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label that never takes its text for markup."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    set_role(made, role)
    return made


def tooltip(text: str) -> str:
    """Plain text as a tooltip that wraps, and shows any markup in it as typed."""
    return "<qt>" + escape(text, quote=False).replace("\n", "<br>") + "</qt>"


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.0f} µs"
    return f"{seconds * 1e3:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"


def button(text: str, role: str = "", icon: str = "", tip: str = "") -> QPushButton:
    made = QPushButton(text)
    set_role(made, role)
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if icon:
        made.setIcon(theme.icon(icon))
    if tip:
        made.setToolTip(tooltip(tip))
    return made


def icon_button(icon: str, name: str, key: str = "") -> QPushButton:
    made = button("", "icon", icon, f"{name} ({key})" if key else name)
    made.setAccessibleName(name)
    return made


def paint_fitting(painter: QPainter, area: QRectF, text: str) -> None:
    """Centred, and cut short if it is too long."""
    if len(text) > 1:
        text = painter.fontMetrics().elidedText(
            text, Qt.TextElideMode.ElideRight, int(area.width())
        )
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)


def tool_button(action: QAction) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setAccessibleName(action.iconText())
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setIconSize(QSize(22, 18))  # the extra width parts the icon from the text
    return made


def rule() -> QFrame:
    line = QFrame()
    set_role(line, "rule")
    line.setFixedHeight(1)
    return line


def row(*parts: Part, spacing: int = 8) -> QBoxLayout:
    """Widgets, layouts and STRETCH from left to right."""
    return _fill(QHBoxLayout(), parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QBoxLayout:
    """Widgets, layouts and STRETCH from top to bottom."""
    return _fill(QVBoxLayout(), parts, spacing)


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int) -> QBoxLayout:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def scrolling(content: QWidget | None = None) -> QScrollArea:
    """Lets `content` scroll where there is less room than it needs."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    if content:
        area.setWidget(content)
        content.setAutoFillBackground(False)
    return area


class Card(QFrame):
    """A rounded panel with its parts in a column, which is `body`."""

    def __init__(self, *parts: Part, title: str = "", spacing: int = 8) -> None:
        super().__init__()
        set_role(self, "card")
        heading = [label(title, "heading")] if title else []
        self.body = column(*heading, *parts, spacing=spacing)
        self.body.setContentsMargins(16, 12, 16, 12)
        self.setLayout(self.body)


class Stat(QWidget):
    """A figure above its caption."""

    def __init__(self, caption: str, tip: str = "") -> None:
        super().__init__()
        self.value = label(role="figure")
        self.caption = label(caption, "caption")
        self.value.setAccessibleDescription(caption)
        self.setLayout(column(self.value, self.caption, spacing=1))
        if tip:
            self.setToolTip(tooltip(tip))
