"""The one boosting loop. It draws, fits, reports and stops; its three parts do the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from ..stored import Stored

WorkingSet = TypeVar("WorkingSet", contravariant=True)
Task = TypeVar("Task")
Fitted = TypeVar("Fitted", contravariant=True)


class Rule(Protocol[WorkingSet, Task, Fitted]):
    """Owns the state of each row, and the members that led to it."""

    @property
    def size(self) -> int:
        """The number of members so far."""

    def adopt(self, working_set: WorkingSet) -> None:
        """Work on these events from now on, in the state that all earlier members imply."""

    def task(self, most: int) -> Task | None:
        """What the next members, at most ``most``, should learn. None if nothing is left."""

    def update(self, task: Task, fitted: Fitted) -> None:
        """Weigh the fitted members, keep them, and update the rows."""

    def validation(self) -> tuple[float, float] | None:
        """The log loss and AUC on held-out events, if there are any."""


@dataclass(frozen=True)
class Round(Stored):
    """One point of the learning curve, measured on held-out or else on training events."""

    members: int
    planned: int
    loss: float | None
    auc: float | None
    held_out: bool = True


Report = Callable[[Round], object]


def boost(
    provide: Callable[[], WorkingSet],
    fit: Callable[[Task], Fitted],
    rule: Rule[WorkingSet, Task, Fitted],
    *,
    members: int,
    interval: int | None = None,
    patience: int | None = None,
    tolerance: float = 0,
    report: Report | None = None,
) -> list[Round]:
    """Add up to ``members`` members to ``rule``, and return the learning curve.

    ``provide`` is asked for a working set at the start and then every ``interval`` members.
    With ``patience``, the loop stops once that many members, or a fifth of all if that is
    more, have not lowered the held-out loss by more than the share ``tolerance``. ``report``
    hears each round and may raise.
    """
    curve: list[Round] = []
    best_loss, best_size, next_draw = float("inf"), 0, 0
    while rule.size < members:
        if rule.size >= next_draw:
            rule.adopt(provide())
            next_draw = min(members, rule.size + (interval or members))
        task = rule.task(next_draw - rule.size)
        if task is None:
            break
        rule.update(task, fit(task))
        loss, auc = rule.validation() or (None, None)
        curve.append(Round(rule.size, members, loss, auc))
        if report:
            report(curve[-1])
        if loss is not None and loss < best_loss * (1 - tolerance):
            best_loss, best_size = loss, rule.size
        elif patience and loss is not None and rule.size - best_size > max(patience, best_size / 5):
            break
    return curve
