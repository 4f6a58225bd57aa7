"""Undo and redo, of the document and of the taught samples alike."""

from collections.abc import Callable
from dataclasses import dataclass

from digitree.core.workspace.observers import Observers

# What a history may hold. A stroke costs 1 and a picture far more, so memory stays bounded.
CAPACITY = 2000


@dataclass(frozen=True, eq=False)
class UndoStep:
    name: str
    do: Callable[[], object]
    undo: Callable[[], object]
    cost: int = 1
    edits_samples: bool = False
    edits_pages: bool = False


class History:
    def __init__(self) -> None:
        self.changed: Observers[[]] = Observers()
        self.done: list[UndoStep] = []
        self.undone: list[UndoStep] = []

    def perform(self, step: UndoStep) -> None:
        step.do()
        self.record(step)

    def record(self, step: UndoStep) -> None:
        """Add a step that has been taken already."""
        self.done.append(step)
        self.undone.clear()
        excess = sum(kept.cost for kept in self.done) - CAPACITY
        while excess > 0 and len(self.done) > 1:
            excess -= self.done.pop(0).cost
        self.changed.notify()

    def forget(self, step: UndoStep) -> None:
        """Drop a step that failed or changed nothing."""
        for steps in (self.done, self.undone):
            if step in steps:
                steps.remove(step)
        self.changed.notify()

    def forget_all(self, is_outdated: Callable[[UndoStep], bool]) -> None:
        for step in list(filter(is_outdated, self.done + self.undone)):
            self.forget(step)

    def undo(self) -> None:
        if self.done:
            self.undone.append(step := self.done.pop())
            step.undo()
            self.changed.notify()

    def redo(self) -> None:
        if self.undone:
            self.done.append(step := self.undone.pop())
            step.do()
            self.changed.notify()
