"""Messages that float over a view, so that they never move the canvas under the pen."""

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QLabel, QWidget

from digitree.gui.widgets import button, label, row, set_role

_WIDEST = 720
_TAB_BAR = 350  # pixels at the top left that stay in view where there is room
_LONGEST_MESSAGE = 700


class Notice(QFrame):
    """Stays centred over `host`, `edge` pixels from its top, or from its bottom if negative."""

    def __init__(self, host: QWidget, role: str, edge: int, text: QLabel, *extras: QWidget) -> None:
        super().__init__(host)
        set_role(self, role)
        self.setObjectName(role)
        self._host, self._edge, self._text = host, edge, text
        self._row = row(text, *extras)
        self._row.setStretch(0, 1)
        self._row.setContentsMargins(16, 8, 8 if extras else 16, 8)
        self.setLayout(self._row)
        self.hide()

    def text(self) -> str:
        return "" if self.isHidden() else self._text.text()

    def say(self, message: str) -> None:
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "…"
        if message == self.text():  # a fault in painting would otherwise repeat itself for ever
            return
        self._text.setText(message)
        self._host.installEventFilter(self)
        self.show()
        self._place()
        self.raise_()
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, message))

    def dismiss(self) -> None:
        self.hide()
        self._host.removeEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    def _place(self) -> None:
        one_line = self._text.fontMetrics().horizontalAdvance(self._text.text())
        frame = self.sizeHint().width() - self._text.sizeHint().width()
        width = min(one_line + frame + 4, self._host.width() - 24, _WIDEST)
        height = self.heightForWidth(width)
        top = self._edge if self._edge > 0 else self._host.height() + self._edge - height
        spare = self._host.width() - width
        left = max(spare // 2, min(_TAB_BAR, spare - 12) if self._edge > 0 else 0)
        self.setGeometry(left, top, width, height)


class Toast(Notice):
    """Confirms an action, then goes away."""

    def __init__(self, host: QWidget, edge: int = -16) -> None:
        super().__init__(host, "toast", edge, label(wrap=True))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=3500)
        self._timer.timeout.connect(self.dismiss)

    def say(self, message: str) -> None:
        super().say(message)
        self._timer.start()


class Banner(Notice):
    """Tells of a problem, and stays until it is dismissed."""

    def __init__(self, host: QWidget, top: int) -> None:
        text = label(wrap=True)
        text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        close = button("Dismiss")
        super().__init__(host, "banner", top, text, close)
        close.clicked.connect(self.dismiss)
