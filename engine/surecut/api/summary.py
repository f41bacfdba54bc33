"""What scoring says of a whole file: how much was decided, whether the promise held, and whether it still applies."""

from dataclasses import dataclass

from surecut.model.file_tally import FileFindings
from surecut.model.pipeline import Pipeline
from surecut.presentation.row_reasons import Hold
from surecut.presentation.scoring_words import on_copies, on_labels, on_shift, on_workload
from surecut.promise.confirmation import Standing
from surecut.promise.policy import Policy

_HELD: dict[Standing | None, bool] = {Standing.CONFIRMED: True, Standing.FAILED: False}


class PromiseWarning(UserWarning):
    """The promise clearly failed on the scored rows, or may not apply to them."""


def hold_for(found: FileFindings, pipeline: Pipeline, allowed: bool) -> Hold:
    if not found.shift or not pipeline.holds_changed_files:
        return Hold.NONE
    return Hold.HELD if allowed else Hold.RELEASED


@dataclass(frozen=True)
class Summary:
    """Its fields are the keys of `surecut score --json`."""

    rows: int
    decided: int
    odd: int  # sent to review whatever their confidence
    checked: int  # decided rows that came with a label, and not from the training table
    accuracy: float | None  # on those
    held: bool | None  # None unless the labels confirm or refute a promise
    verdict: str | None  # None without a promise, or without labels
    shifted: bool
    moved: tuple[str, ...]  # columns
    on_hold: bool
    sentences: tuple[str, ...]
    warnings: tuple[str, ...]  # those of the sentences that call for action

    @classmethod
    def of(cls, found: FileFindings, policy: Policy, hold: Hold, terms: str, notes: tuple[str, ...] = ()) -> "Summary":
        on_hold, standing = hold is Hold.HELD, found.confirmation.standing if found.confirmation else None
        labels, shift = on_labels(found, policy, hold), on_shift(found, policy, hold)
        sentences = on_workload(found, hold), "" if policy.promised else terms, shift, on_copies(found), labels, *notes
        warnings = shift, labels if standing is Standing.FAILED else ""
        if on_hold and standing:  # no row was decided, so none can bear the promise out
            standing = Standing.TOO_FEW
        checks = found.can_be_checked and not on_hold
        return cls(
            rows=found.rows,
            decided=0 if on_hold else found.decided,
            odd=found.odd,
            checked=found.labelled.decided_rows if checks else 0,
            accuracy=found.labelled.accuracy if checks else None,
            held=_HELD.get(standing),
            verdict=standing.value if standing else None,
            shifted=bool(found.shift),
            moved=found.moved,
            on_hold=on_hold,
            sentences=tuple(filter(None, sentences)),
            warnings=tuple(filter(None, warnings)),
        )

    @property
    def review(self) -> int:
        return self.rows - self.decided

    def __str__(self) -> str:
        return "\n".join(self.sentences)
