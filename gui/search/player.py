"""The sentence for the current step, and the controls that move through a replay."""

from PySide6.QtCore import QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QPainter
from PySide6.QtWidgets import QSlider, QWidget

from digitree.core.replay.narration import Narrator
from digitree.core.replay.steps import MomentKind
from digitree.gui import theme
from digitree.gui.inputs import Segmented
from digitree.gui.search.figure import Figure
from digitree.gui.search.symbols import Align
from digitree.gui.widgets import button, column, icon_button, label, row, tooltip

_STEP_MS = 1400  # long enough to read a sentence
_FRAME_MS = 28


class Sentence(Figure):
    def __init__(self) -> None:
        super().__init__("This step", 48)
        self._text = ""
        self._event: MomentKind | None = None

    def text(self) -> str:
        return self._text

    def show_text(self, text: str, event: MomentKind | None = None) -> None:
        self._text, self._event = text, event
        self.setAccessibleDescription(text)
        self.update()

    def paint(self, painter: QPainter, area: QRectF) -> None:
        colors = theme.colors()
        stripes = {
            MomentKind.ENTER: colors.accent,
            MomentKind.FIND: colors.good,
            MomentKind.END: colors.good,
        }
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(stripes.get(self._event or MomentKind.START, colors.faint))
        painter.drawRoundedRect(QRectF(0, 8, 5, area.height() - 16), 2.5, 2.5)
        painter.setFont(theme.font(18))
        painter.setPen(colors.text if self._event else colors.muted)
        flags = Align.AlignVCenter | Qt.TextFlag.TextWordWrap
        painter.drawText(area.adjusted(16, 0, 0, 0), flags, self._text)


class Player(QWidget):
    moved = Signal(object, object)  # a Narrator and a Moment
    cleared = Signal()

    def __init__(self, speeds: tuple[int, ...], speed: int = 1) -> None:
        super().__init__()
        self.narrator: Narrator | None = None
        self.sentence = Sentence()
        self.play = button("Play", "primary", tip="Play or pause (Space).")
        self.play.setFixedWidth(72)
        self.back = icon_button("step-back", "Step back", "Comma")
        self.forward = icon_button("step-forward", "Step forward", "Full stop")
        self.better = button(
            " Next better", icon="skip", tip="Skip to the next better neighbour (N)."
        )
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step")
        self._counter = label(role="muted")
        self._counter.setAlignment(Align.AlignCenter)
        self._speed = Segmented({times: f"{times}×" for times in speeds})
        self._speed.set_value(speed)
        self._speed.setAccessibleName("Speed")
        self._speed.setToolTip(tooltip("How fast to play. 1× leaves time to read each step."))
        self._timer = QTimer(self)
        self._controls = QWidget()
        buttons = self.play, self.back, self.forward, self.better
        self._controls.setLayout(row(*buttons, self.slider, self._counter, self._speed))
        self.setLayout(column(self.sentence, self._controls, spacing=4))

        self.play.clicked.connect(self._toggle)
        self.back.clicked.connect(lambda: self._jump(self.slider.value() - 1))
        self.forward.clicked.connect(lambda: self._jump(self._resumed() + 1))
        self.better.clicked.connect(self._skip_to_better)
        self.slider.valueChanged.connect(self._announce)
        self.slider.actionTriggered.connect(self.pause)
        self._speed.changed.connect(self._set_pace)
        self._timer.timeout.connect(self._advance)
        self._set_pace()

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def load(self, narrator: Narrator, at_start: bool = False) -> None:
        """Open a replay, by default on its outcome."""
        self.pause()
        self.narrator, last = None, narrator.replay.last
        self.slider.setRange(0, last)
        self.slider.setPageStep(max(last // 20, 1))
        self.slider.setValue(0 if at_start else last)
        self.narrator = narrator
        self._counter.setMinimumWidth(self.fontMetrics().horizontalAdvance(f"{last:,} / {last:,}0"))
        self._controls.setEnabled(True)
        self.better.setEnabled(narrator.replay.next_find(0) < last)
        self._announce()

    def clear(self, message: str) -> None:
        self.pause()
        self.narrator = None
        self.slider.setValue(0)
        self._counter.clear()
        self._controls.setEnabled(False)
        self.sentence.show_text(message)
        self.cleared.emit()

    def pause(self) -> None:
        self._timer.stop()
        self.play.setText("Play")

    def take_key(self, event: QKeyEvent) -> bool:
        keys = {" ": self.play, ",": self.back, ".": self.forward, "n": self.better}
        if target := keys.get(event.text().lower()):
            target.click()
        return target is not None

    def hideEvent(self, _event: QHideEvent) -> None:
        self.pause()

    def _resumed(self) -> int:
        """Going on from the end starts again."""
        return -1 if self.slider.value() == self.slider.maximum() else self.slider.value()

    def _toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.slider.setValue(self._resumed())
            self.play.setText("Pause")
            self._timer.start()

    def _set_pace(self) -> None:
        self._timer.setInterval(max(_STEP_MS // self._speed.value(), _FRAME_MS))

    def _advance(self) -> None:
        steps = round(self._timer.interval() * self._speed.value() / _STEP_MS)
        self.slider.setValue(self.slider.value() + steps)
        if self.slider.value() == self.slider.maximum():
            self.pause()

    def _jump(self, position: int) -> None:
        self.pause()
        self.slider.setValue(position)

    def _skip_to_better(self) -> None:
        if self.narrator:
            self._jump(self.narrator.replay.next_find(self._resumed()))

    def _announce(self) -> None:
        if self.narrator:
            moment = self.narrator.replay.moment(self.slider.value())
            self.sentence.show_text(self.narrator.sentence(moment), moment.kind)
            self._counter.setText(f"{moment.position:,} / {self.slider.maximum():,}")
            self.moved.emit(self.narrator, moment)
