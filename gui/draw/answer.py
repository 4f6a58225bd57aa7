"""What was read, how sure it is, and the ways to correct it."""

from PySide6.QtCore import QEvent, QObject, QRegularExpression, Qt, Signal
from PySide6.QtGui import QKeyEvent, QRegularExpressionValidator
from PySide6.QtWidgets import QCheckBox, QLineEdit, QSizePolicy, QStackedLayout, QWidget

from digitree.core.phrases import counted, with_article
from digitree.core.reading.corrections import MAX_TYPED, SIGNS
from digitree.core.reading.results import Character, Digit, Number, Reading
from digitree.core.workspace.workspace import Workspace
from digitree.gui.commands import Commands
from digitree.gui.draw.headline import Headline
from digitree.gui.inputs import DigitKeys, TextBox
from digitree.gui.widgets import (
    Card,
    button,
    column,
    label,
    row,
    rule,
    set_role,
    tool_button,
    tooltip,
)
from digitree.gui.wording import DELAYS, how_confident, name_of

READING_PICTURE = "Reading the picture…"

_CALIBRATED = "Of the answers given with this confidence, about this share is right."
_VOTE_SHARE = (
    "The winner's share of the vote, which is not the chance that it is right. "
    "Confidence is measured only for the default features, k and p, "
    "and not for an answer that a sample you taught votes for."
)
_TYPEABLE = f"[0-9xX*−–{QRegularExpression.escape(SIGNS)}]{{0,{MAX_TYPED}}}"


def verdict(reading: Reading, number: Number) -> tuple[str, str]:
    """The words and the role. It is green only when nothing on the canvas is unsure."""
    unsure = sum(not each.sure for each in reading.numbers)
    if not number.sure:
        return "Unsure", "warning"
    if unsure:
        return f"{counted(unsure, 'other number')} unsure", "warning"
    return ("Typed by you", "neutral") if number.typed else ("Sure", "good")


def confidence_text(number: Number, character: Character) -> str:
    if isinstance(character, Digit) and not character.calibrated:
        return f"{character.confidence:.0%} of the vote"
    return how_confident(number.confidence)


def doubt_text(number: Number, selected: Character) -> str:
    """About the selected character if it is unsure, and else about the first that is."""
    doubtful = next((c for c in (selected, *number.characters) if not c.sure), None)
    if doubtful is None:
        return ""
    subject = "" if len(number.characters) == 1 else f"the {name_of(doubtful.text)} "
    if isinstance(doubtful, Digit) and doubtful.may_be_several:
        return f"{subject}may be cut wrongly"
    if isinstance(doubtful, Digit) and not doubtful.is_digit:
        return (
            f"{subject}{'may not be a digit' if doubtful.text.isdigit() else 'is like no sample'}"
        )
    if isinstance(doubtful, Digit) and doubtful.disputed:
        return f"{subject}rests on one taught sample"
    match doubtful.runner_up:
        case None:
            return f"check {subject.strip() or 'it'}"
        case "":
            return f"{subject}may be a stray mark"
        case int(rival):
            return f"{subject}could be {with_article(rival)}"
        case rival:
            return f"{subject}could be “{rival}”"


class AnswerCard(Card):
    finished_typing = Signal()

    def __init__(self, workspace: Workspace, commands: Commands) -> None:
        self._workspace = workspace
        self._headline = Headline()
        self._verdict = label(role="neutral")
        self._verdict.setObjectName("verdict")
        self._confidence = label()
        self._confidence.setObjectName("confidence")
        self._confidence.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._keys = DigitKeys("teach", "Teach that this is {}")
        self._keys.chosen.connect(workspace.teach)
        self._other = button(
            "…", "key", tip="Teach another label: a letter, a shape, any short text"
        )
        self._other.setObjectName("teach_other")
        self._other.setAccessibleName("Teach another label")
        self._other.clicked.connect(self._start_naming)
        self._name = TextBox("label_text", "Any short text")
        self._name.returnPressed.connect(self._teach_name)
        self._whole = QCheckBox("All the ink")
        self._whole.setObjectName("teach_whole")
        self._whole.setToolTip(tooltip("Take the whole drawing for one symbol"))
        self._naming = False
        teach = button("Teach", "primary", tip="Enter teaches it, and Esc leaves it")
        teach.clicked.connect(self._teach_name)
        self._editor = QLineEdit()
        self._editor.setObjectName("number_text")
        self._editor.setAccessibleName("The number's right text")
        self._editor.setValidator(
            QRegularExpressionValidator(QRegularExpression(_TYPEABLE), self._editor)
        )
        self._editor.returnPressed.connect(self._accept)
        self._editing: Number | None = None
        accept = button("Correct", "primary", tip="Enter corrects the text, and Esc leaves it")
        accept.clicked.connect(self._accept)

        top = row(self._headline)
        top.addWidget(tool_button(commands.copy), 0, Qt.AlignmentFlag.AlignTop)
        verdict_row = row(self._verdict, self._confidence)
        verdict_row.setStretch(1, 1)
        verdicts, keys, typing, naming = (QWidget() for _ in range(4))
        keys.setLayout(row(self._keys, self._other, spacing=5))
        self._other.setFixedWidth(28)
        naming.setLayout(row(self._name, self._whole, teach))
        verdicts.setLayout(verdict_row)
        verdicts.setFixedHeight(24)
        typing.setLayout(row(self._editor, accept))
        self._question = label(role="heading")
        self._question.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        tools = [tool_button(action) for action in (commands.retype, commands.split, commands.join)]
        for tool in tools:
            tool.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
            set_role(tool, "small")
        heading = row(self._question, *tools, spacing=0)
        heading.setStretch(0, 1)
        inputs = QWidget()
        self._inputs = QStackedLayout(inputs)
        for page in (keys, typing, naming):
            self._inputs.addWidget(page)
        super().__init__(top, verdicts, rule(), column(heading, inputs, spacing=4))
        self.body.setStretch(0, 1)
        for box in (self._editor, self._name):
            box.installEventFilter(self)

    @property
    def is_typing(self) -> bool:
        return self._editing is not None

    def start_typing(self, first_key: str = "") -> None:
        """Edit the selected number's text. `first_key` takes the selected character's place."""
        number, selected = self._workspace.number, self._workspace.character
        if number is None or selected is None:
            return
        if self._editing is number:  # a key that was pressed before the box had the focus
            self._editor.insert(first_key)
            return
        self._editing = number
        self._editor.setText(number.text)
        self._editor.selectAll()
        if first_key:
            if not number.typed:
                self._editor.setSelection(number.characters.index(selected), 1)
            self._editor.insert(first_key)
        self._show_inputs()
        self._editor.setFocus()

    def refresh(self) -> None:
        workspace = self._workspace
        reading, number, character = workspace.reading, workspace.number, workspace.character
        self._headline.show_reading(reading, "" if character else self._excuse())
        self._verdict.setVisible(character is not None)
        if self._editing is not number:
            self._stop_typing()
        self._show_inputs()
        if not (reading and number and character):
            self._confidence.clear()
            return
        words, role = verdict(reading, number)
        self._verdict.setText(words)
        set_role(self._verdict, role)
        parts = confidence_text(number, character), doubt_text(number, character)
        self._confidence.setText("" if number.typed else " · ".join(filter(None, parts)))
        is_share = isinstance(character, Digit) and not character.calibrated
        meaning = _VOTE_SHARE if is_share else _CALIBRATED
        self._confidence.setToolTip(tooltip(f"{self._confidence.text()}\n{meaning}"))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_escape = isinstance(event, QKeyEvent) and event.key() == Qt.Key.Key_Escape
        if is_escape and event.type() == QEvent.Type.KeyPress:
            self._stop_typing()
            self._stop_naming()
            return True
        return False

    def _accept(self) -> None:
        if any(map(str.isdigit, text := self._editor.text())):
            self._stop_typing()
            self._workspace.retype(text)

    def _start_naming(self) -> None:
        workspace = self._workspace
        reading, has_strokes = workspace.reading, bool(workspace.document.strokes)
        pieces = len(reading.characters) + len(reading.unread) if reading else 0
        self._whole.setVisible(has_strokes and pieces > 1 and workspace.character is not None)
        self._whole.setChecked(False)
        self._name.suggest(reading.classes if reading else ())
        self._naming = True
        self._show_inputs()
        self._name.selectAll()
        self._name.setFocus()

    def _teach_name(self) -> None:
        if text := self._name.text().strip():
            self._stop_naming()
            self._workspace.teach(text, self._whole.isChecked())

    def _stop_naming(self) -> None:
        if self._naming:
            self._naming = False
            self._show_inputs()
            self.finished_typing.emit()

    def _stop_typing(self) -> None:
        if self._editing is not None:
            self._editing, had_focus = None, self._editor.hasFocus()
            self._show_inputs()
            if had_focus:
                self.finished_typing.emit()

    def _show_inputs(self) -> None:
        typing, workspace = self.is_typing, self._workspace
        self._other.setEnabled(bool(workspace.document.strokes or workspace.character))
        self._naming &= not workspace.blank
        self._inputs.setCurrentIndex(1 if typing else 2 * self._naming)
        self._question.setText("The number is …" if typing else "Not right? It was a …")
        self._keys.setEnabled(
            workspace.digit is not None or (workspace.lacks_references and not workspace.blank)
        )
        self._question.setEnabled(typing or self._other.isEnabled())

    def _excuse(self) -> str:
        workspace = self._workspace
        if workspace.delay:
            return DELAYS[workspace.delay]
        if workspace.opening:
            return READING_PICTURE
        if workspace.lacks_references:
            return "Nothing is taught yet, so nothing can vote. Draw a symbol, and teach it below."
        if workspace.blank:
            return "The answer appears here as you write."
        if workspace.waiting:
            return "Reading…"
        if workspace.reading is None:
            return "This could not be read."
        return (
            "No digits found. Words are left out."
            if workspace.reading.unread
            else "No digits found."
        )
