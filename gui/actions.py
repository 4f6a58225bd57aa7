"""Making actions and menus."""

from collections.abc import Iterable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from digitree.gui import theme
from digitree.gui.widgets import tooltip

Key = QKeySequence.StandardKey


def make_action(
    owner: QWidget,
    name: str,
    text: str,
    *keys: Key | str,
    icon: str = "",
    short: str = "",
    tip: str = "",
) -> QAction:
    """`short` is its text on a button. The tooltip ends with the first shortcut."""
    action = QAction(text, owner)
    action.setObjectName(name)
    shortcuts: list[QKeySequence] = []
    for key in keys:
        bound = [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
        shortcuts += [sequence for sequence in bound if sequence not in shortcuts]
    action.setShortcuts(shortcuts)
    if icon:
        action.setIcon(theme.icon(icon))
        action.setIconVisibleInMenu(False)
    action.setIconText(short or action.iconText())
    hint = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip(tooltip((tip or action.iconText()) + (f" ({hint})" if hint else "")))
    owner.addAction(action)
    return action


def fill_menu(menu: QMenu, actions: Iterable[QAction | None]) -> QMenu:
    """None is a separator."""
    for action in actions:
        if action:
            menu.addAction(action)
        else:
            menu.addSeparator()
    return menu
