"""What scoring says of a whole file: how much was decided, whether the promise held, and whether it still applies."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.model.fingerprint import MODULUS
from surecut.model.verdicts import Verdicts
from surecut.presentation.wording import named, percent, target_percent
from surecut.promise.certify import RISK, p_values
from surecut.promise.policy import Policy
from surecut.promise.shift import Baseline
from surecut.runtime.phrases import counted

LEARNED = (
    "These are the rows that the model learned from, so their answers and confidences are better than new rows will "
    "get. They cannot check its accuracy."
)


class PromiseWarning(UserWarning):
    """The promise clearly failed on the scored rows, or may not apply to them."""


@dataclass(frozen=True)
class Summary:
    rows: int
    decided: int
    odd: int  # sent to review whatever their confidence
    checked: int  # decided rows that came with a label
    accuracy: float | None  # on those
    held: bool | None  # None without a promise, or without rows to check it on
    shifted: bool
    sentences: tuple[str, ...]
    warnings: tuple[str, ...]  # those of the sentences that call for action

    @property
    def review(self) -> int:
        return self.rows - self.decided

    @property
    def warns(self) -> bool:
        return bool(self.warnings)

    def __str__(self) -> str:
        return "\n".join(self.sentences)


class Totals:
    """Running counts over any number of chunks."""

    def __init__(
        self,
        classes: tuple[str, ...],
        policy: Policy,
        baseline: Baseline | None,
        table_print: int | None = None,
        terms: str = "",
    ) -> None:
        self._table_print, self._print, self._terms = table_print, 0, terms
        self._classes, self._policy, self._baseline = classes, policy, baseline
        self.rows = self._decided = self._odd = self._labelled = self._of_new_classes = 0
        self._checked, self._wrong = np.zeros((2, len(classes)), np.int64)  # by predicted class
        self._steps = np.zeros(len(baseline.counts) if baseline else 0, np.int64)

    def add(self, verdicts: Verdicts) -> None:
        labels, truth, size = verdicts.labels, verdicts.truth, len(self._classes)
        self.rows += len(labels)
        self._decided += int(verdicts.decided.sum())
        self._print = (self._print + verdicts.fingerprint) % MODULUS
        self._odd += len(verdicts.odd_reasons)
        if self._baseline:
            self._steps += self._baseline.count(verdicts.confidence, (labels != REJECTED) & ~verdicts.odd)
            self._steps[0] -= verdicts.empty.sum()
        if truth is not None:
            self._labelled += int((truth >= 0).sum())
            self._of_new_classes += int((truth == size).sum())
            checked = verdicts.decided & (truth >= 0)
            self._checked += np.bincount(labels[checked], minlength=size)
            self._wrong += np.bincount(labels[checked & (labels != truth)], minlength=size)

    def summary(self, notes: tuple[str, ...] = ()) -> Summary:
        learned = bool(self._print) and self._print == self._table_print
        if learned or self._of_new_classes == self._labelled:  # the column may hold something else, such as "to do"
            self._checked[:] = self._wrong[:] = 0
        checked, wrong = int(self._checked.sum()), int(self._wrong.sum())
        held, clearly_broken, on_labels = (None, False, LEARNED) if learned else self._on_labels()
        shift = "" if learned else self._on_shift()
        policy = self._policy
        terms = self._terms if policy.status != "promised" else ""
        sentences = tuple(filter(None, (self._on_workload(), terms, on_labels, shift, *notes)))
        warnings = tuple(filter(None, (on_labels * clearly_broken, shift)))
        accuracy = 1 - wrong / checked if checked else None
        return Summary(self.rows, self._decided, self._odd, checked, accuracy, held, bool(shift), sentences, warnings)

    def _on_workload(self) -> str:
        if not self.rows:
            return "There were no rows to score."
        text = (
            f"Scored {counted(self.rows, 'row')}: {self._decided:,} ({percent(self._decided / self.rows)}) decided "
            f"automatically and {self.rows - self._decided:,} for review."
        )
        verb = "is" if self._odd == 1 else "are"
        odd = f" Of the latter, {self._odd:,} {verb} empty, unreadable or unlike the training rows."
        return text + odd * bool(self._odd)

    def _on_labels(self) -> tuple[bool | None, bool, str]:
        """Whether the promise held, whether it failed by more than chance, and the words for it."""
        policy, checked, wrong = self._policy, self._checked.sum(keepdims=True), self._wrong.sum(keepdims=True)
        promised = policy.goal.target if policy.status == "promised" else None
        if not self._labelled:
            terms = f"The decided rows are promised to be at least {target_percent(promised or 0)} right"
            return None, False, f"{terms}, if they come from the same source as the training table." * bool(promised)
        if self._of_new_classes == self._labelled:
            return None, False, "No label here is one of the model's classes, so the answers could not be checked."
        if not checked[0]:
            return None, False, "No labelled row was decided, so there is no accuracy to check."
        figures = (
            f"{percent(1 - wrong[0] / checked[0])} of the {counted(checked[0], 'decided row')} with a label "
            f"({percent(checked[0] / self._labelled)} of the labelled rows) were right"
        )
        new = f" A class that training never saw stands in {counted(self._of_new_classes, 'row')}."
        new *= bool(self._of_new_classes)
        if promised is None:
            return None, False, f"{figures}.{new}"
        figures += f", against a target of {target_percent(promised)}{' for each class' * policy.goal.per_class}."
        if policy.goal.per_class:
            checked, wrong = self._checked, self._wrong
        short = checked - wrong < promised * checked - 1e-9
        if not short.any():
            return True, False, f"The promise held: {figures}{new}"
        if policy.goal.per_class:
            figures += (
                f" Rows decided as {named([self._classes[place] for place in np.flatnonzero(short)])} fell short."
            )
        # The chance of so few right answers, had each group been right with just the promised chance.
        alike = self._baseline.rows_a_group if self._baseline else 1
        chance = p_values(checked / alike, (checked - wrong) / alike, 1 - promised)
        clear = bool((chance[short] <= RISK / np.count_nonzero(checked)).any())
        cause = "That is too far off to be chance." if clear else "On so few rows, a gap this small can be chance."
        return False, clear, f"The promise did not hold: {figures} {cause}{new}"

    def _on_shift(self) -> str:
        gap = self._baseline and self._baseline.clear_gap(self._steps)
        if not gap:
            return ""
        subject = "promise" if self._policy.status == "promised" else "estimated accuracy"
        return (
            f"The {subject} may not apply: the confidences have clearly shifted. {percent(gap.new, 0)} of these rows "
            f"reach {gap.confidence:.4g}, against {percent(gap.calibration, 0)} of the calibration rows. "
            "Check a sample of the decided rows, or train again on rows like these."
        )
