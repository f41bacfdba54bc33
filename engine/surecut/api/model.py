"""The model that `surecut.load_model` returns: a fitted pipeline, and its promise as it was stated."""

import math
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from surecut.api.summary import PromiseWarning, Summary, hold_for
from surecut.evaluation.result import RunResult
from surecut.io.frames import grid_of_frame
from surecut.model.column_names import names_beside
from surecut.model.decisions import Extras
from surecut.model.file_tally import FileFindings, FileTally
from surecut.model.pipeline import Pipeline
from surecut.presentation.promise_words import statement
from surecut.presentation.row_reasons import Hold, added_columns
from surecut.presentation.scoring_words import NO_THRESHOLD, hand_set_terms, privacy_note, what_it_predicts
from surecut.promise.policy import Policy
from surecut.promise.promise import Promise
from surecut.runtime.atomic import refuse_to_overwrite
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.storage.container import kind_of, write_container
from surecut.table.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    pipeline: Pipeline
    terms: tuple[str, ...] = (NO_THRESHOLD,)  # the promise's headline, then its details
    origin: Path | None = None  # the file that it was loaded or trained from, which no output may replace
    keeps_evidence: bool = False  # when it is saved

    @classmethod
    def from_run(
        cls,
        table: Table,
        result: RunResult,
        promise: Promise | None = None,
        *,
        threshold: float | None = None,
        confidence: str | None = None,
        keep_evidence: bool = False,
    ) -> "Model":
        """A given threshold is hand-set, and wins over the promise, which is by default for the run's own target."""
        if result.final is None:
            raise SurecutError("This run was stopped before it had a model. Let a run finish.")
        classes = len(result.final.classes)
        if threshold is not None:
            promise = result.hand_set(threshold, confidence or (promise.policy.confidence if promise else None))
        elif promise is None and result.spec.goal:
            promise = result.promise(confidence=confidence)
        if promise:
            policy, stated = promise.policy_for(classes), statement(result, promise)
            terms = (stated.headline, *stated.details)
        else:
            policy, terms = Policy.without_threshold(result.confidence(confidence), classes), (NO_THRESHOLD,)
        return cls(Pipeline.from_run(table, result, policy), terms, table.path, keep_evidence)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.pipeline.classes

    @property
    def policy(self) -> Policy:
        return self.pipeline.policy

    @property
    def description(self) -> tuple[str, ...]:
        return what_it_predicts(self.pipeline), *self.terms

    @property
    def privacy_note(self) -> str:
        """Of the file that `save` writes."""
        return privacy_note(self.as_saved().pipeline)

    def with_threshold(self, threshold: float) -> "Model":
        """The same model under a hand-set threshold, which promises nothing."""
        if math.isnan(threshold):
            raise SurecutError("The threshold must be a number.")
        policy = Policy.hand_set(threshold, self.policy.confidence, len(self.classes))
        return replace(self, pipeline=replace(self.pipeline, policy=policy), terms=(hand_set_terms(threshold),))

    def score(self, frame: Any, neighbours: int = 0, *, reasons: int = 0, hold: bool = True) -> "pd.DataFrame":
        """The frame's rows and index, with `prediction`, `confidence`, `decision`, `reason` and `likeliest` added."""
        scored, summary = self.score_with_summary(frame, neighbours, reasons=reasons, hold=hold)
        for warning in summary.warnings:
            warnings.warn(warning, PromiseWarning, stacklevel=2)
        return scored

    def score_with_summary(
        self, frame: Any, neighbours: int = 0, *, reasons: int = 0, hold: bool = True
    ) -> tuple["pd.DataFrame", Summary]:
        import pandas as pd

        self.pipeline.check(extras := Extras(neighbours, reasons))
        is_frame = isinstance(frame, pd.DataFrame)
        parts = [frame.iloc[rows] for rows in batches(len(frame), batch_rows(frame.shape[1]))] if is_frame else []
        scored, found = self._added(parts or [frame], extras, Hold.NONE)
        if (needed := hold_for(found, self.pipeline, hold)) is not Hold.NONE:
            scored, found = self._added(parts or [frame], extras, needed)
        if is_frame:
            names = names_beside(list(frame.columns), list(scored.columns))
            scored = pd.concat([frame.set_axis(names, axis=1), scored.set_axis(frame.index)], axis=1)
        return scored, Summary.of(found, self.policy, needed, self.terms[0])

    def _added(self, parts: list[Any], extras: Extras, hold: Hold) -> tuple["pd.DataFrame", FileFindings]:
        tally, added = FileTally(self.pipeline), []
        for part in parts:
            decisions = self.pipeline.decide(grid_of_frame(part), Job(), extras, hold is Hold.HELD)
            tally.add(decisions)
            added.append(pa.table(added_columns(decisions, self.pipeline, hold)))
        return pa.concat_tables(added).to_pandas(), tally.findings()

    def as_saved(self, keep_evidence: bool | None = None) -> "Model":
        """Without its IDs, and the rows that do not vote, unless that is asked for now or was before."""
        if self.keeps_evidence if keep_evidence is None else keep_evidence:
            return replace(self, keeps_evidence=True)
        return replace(self, pipeline=self.pipeline.without_evidence(), keeps_evidence=False)

    def save(self, path: str | Path, job: Job | None = None, *, keep_evidence: bool | None = None) -> None:
        if self.origin and kind_of(self.origin) != "model":
            refuse_to_overwrite(path, self.origin)
        write_container(path, "model", self.as_saved(keep_evidence).state(), job or Job())

    def state(self) -> State:
        return self.pipeline.state() | {"terms": self.terms, "keeps_evidence": self.keeps_evidence}

    @classmethod
    def restore(cls, state: State, origin: Path | None = None) -> "Model":
        if not (terms := checked_items(state, "terms", str)):
            raise Damaged("terms")
        return cls(Pipeline.restore(state), terms, origin, checked(state, "keeps_evidence", bool))

    def __reduce__(self) -> tuple[Any, ...]:
        """Dask and multiprocessing send a model to their workers as its state, whatever the classifier holds."""
        return type(self).restore, (self.state(),)

    def __repr__(self) -> str:
        return f"<Model {' '.join(self.description[:2])}>"
