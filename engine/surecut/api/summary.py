"""What scoring says of a whole file: how much was decided, whether the promise held, and whether it still applies."""

from dataclasses import dataclass

from surecut.model.file_tally import FileFindings
from surecut.presentation.scoring_words import on_labels, on_shift, on_workload
from surecut.promise.confirmation import Standing
from surecut.promise.policy import Policy

_HELD: dict[Standing | None, bool] = {Standing.CONFIRMED: True, Standing.FAILED: False}


class PromiseWarning(UserWarning):
    """The promise clearly failed on the scored rows, or may not apply to them."""


@dataclass(frozen=True)
class Summary:
    """Its fields are the keys of `surecut score --json`."""

    rows: int
    decided: int
    odd: int  # sent to review whatever their confidence
    checked: int  # decided rows that came with a label
    accuracy: float | None  # on those
    held: bool | None  # None unless the labels confirm or refute a promise
    verdict: str | None  # None without a promise, or without labels
    shifted: bool
    sentences: tuple[str, ...]
    warnings: tuple[str, ...]  # those of the sentences that call for action

    @classmethod
    def of(cls, found: FileFindings, policy: Policy, terms: str, notes: tuple[str, ...] = ()) -> "Summary":
        standing, tally = found.confirmation.standing if found.confirmation else None, found.labelled
        usable = not found.learned and tally.rows > tally.by_class()[-1].rows
        labels, shift = on_labels(found, policy), on_shift(found, policy)
        return cls(
            rows=found.rows,
            decided=found.decided,
            odd=found.odd,
            checked=tally.decided_rows if usable else 0,
            accuracy=tally.accuracy if usable else None,
            held=_HELD.get(standing),
            verdict=standing.value if standing else None,
            shifted=bool(shift),
            sentences=tuple(
                filter(None, (on_workload(found), "" if policy.promised else terms, labels, shift, *notes))
            ),
            warnings=tuple(filter(None, (labels if standing is Standing.FAILED else "", shift))),
        )

    @property
    def review(self) -> int:
        return self.rows - self.decided

    def __str__(self) -> str:
        return "\n".join(self.sentences)
