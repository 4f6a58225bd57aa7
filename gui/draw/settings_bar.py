"""The method, with a sentence on it, and the way to its options."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from digitree.core.model.methods import method_of
from digitree.core.workspace.workspace import Workspace
from digitree.gui.commands import Commands
from digitree.gui.inputs import TIPS, field
from digitree.gui.method import MethodOptions, MethodPicker, setting_field
from digitree.gui.widgets import STRETCH, Card, button, label, row, tool_button
from digitree.gui.wording import describe_settings

_ROOMY = 720  # pixels


class SettingsBar(Card):
    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        self._workspace = workspace
        self._picker = MethodPicker(workspace)
        method = field("Method", self._picker, TIPS["method"])
        top = row(method, *(setting_field(workspace, name) for name in "kp"), STRETCH, spacing=10)
        self._compare = button("Compare", tip=commands.compare.statusTip())
        self._compare.setObjectName("compare_methods")
        self._compare.clicked.connect(commands.compare.trigger)
        self._reset = tool_button(commands.reset)
        self.options = MethodOptions(
            workspace, ("references", "features", "grid", "vote", "search")
        )
        for part in (self._compare, self.options.toggle, self._reset):
            top.addWidget(part, 0, Qt.AlignmentFlag.AlignBottom)
        self._sentence = label(role="caption", wrap=True)
        self._sentence.setObjectName("method_change")
        self._sentence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        super().__init__(top, self._sentence, self.options, spacing=6)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._describe()
        workspace.settings_changed.add(self._describe)

    def resizeEvent(self, event: QResizeEvent) -> None:
        # The list and the menus can do what these do.
        for part in (*self._picker.steppers, self._compare, self._reset):
            part.setVisible(self.width() >= _ROOMY)

    def _describe(self) -> None:
        method = method_of(settings := self._workspace.settings)
        self._sentence.setText(method.change if method else describe_settings(settings))
