"""Where a review stands."""

from dataclasses import dataclass
from typing import Literal

from surecut.promise.confirmation import Standing

Cover = Literal["promise", "audit"]


@dataclass(frozen=True)
class Verdict:
    """Of the latest audit."""

    standing: Standing
    rows: int  # that the model would decide
    checked: int  # drawn at random from those, and answered
    wrong: int
    to_check: int  # about how many more answers would confirm it
    accuracy: float | None  # estimated for all its rows; unsure rows are drawn more often, so it is no plain share


@dataclass(frozen=True)
class Progress:
    rows: int
    person: int  # with the labels that the file came with
    auto: int
    skipped: int
    answers: int  # given in this review
    to_go: int | None  # an estimate; None until something has been learned
    cover: Cover | None  # what vouches for the automatic rows
    verdict: Verdict | None
    attempts: int
    can_audit_further: bool  # the queue has paused on a promise
    waits_for_colleague: bool  # the audit's next row has been handed out

    @property
    def open(self) -> int:
        return self.rows - self.person - self.auto

    @property
    def finished(self) -> bool:
        """A promise alone does not finish a file, as it cannot tell whether the rule behind the labels has changed."""
        return not self.open and (not self.auto or self.cover == "audit")
