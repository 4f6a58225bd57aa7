"""Undo and redo."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal

# What a history may hold. A stroke costs 1 and a picture far more, so memory stays bounded.
CAPACITY = 2000


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    do: Callable[[], object]
    undo: Callable[[], object]
    cost: int = 1


class History(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def perform(self, step: Step) -> None:
        step.do()
        self.record(step)

    def record(self, step: Step) -> None:
        """Add a step that has been taken already."""
        self.done.append(step)
        self.undone.clear()
        excess = sum(kept.cost for kept in self.done) - CAPACITY
        while excess > 0 and len(self.done) > 1:
            excess -= self.done.pop(0).cost
        self.changed.emit()

    def forget(self, step: Step) -> None:
        """Drop a step that failed."""
        for steps in (self.done, self.undone):
            if step in steps:
                steps.remove(step)
        self.changed.emit()

    def undo(self) -> None:
        if self.done:
            self.undone.append(step := self.done.pop())
            step.undo()
            self.changed.emit()

    def redo(self) -> None:
        if self.undone:
            self.done.append(step := self.undone.pop())
            step.do()
            self.changed.emit()
