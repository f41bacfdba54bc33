"""Learning from a review's answers: a new model to save, if it is better than the one that scored the file."""

from dataclasses import dataclass, replace

import numpy as np

from surecut.api.model import Model
from surecut.classifiers.catalog import DEFAULT_ALGORITHM
from surecut.evaluation.result import RunResult
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import labelled_rows
from surecut.presentation.review_words import TOO_FEW_AT_RANDOM
from surecut.promise.confirmation import Standing
from surecut.promise.goal import NO_GOAL
from surecut.promise.policy import Policy
from surecut.review.answered_table import answered_table, is_same_file
from surecut.review.learning import Comparison, compare, held_out_answers
from surecut.review.ledger import How
from surecut.review.session import Session
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.table import Table

FEWEST_ANSWERS = 10
FEWEST_TO_CHECK = 100  # rows that were not picked; fewer could hardly prove any goal


@dataclass(frozen=True)
class Relearned:
    model: Model  # the old one, unless the new one is better
    comparison: Comparison | None  # None for a backlog, which had no model


def relearn(session: Session, model: Model | None, past: Table | None, job: Job | None = None) -> Relearned:
    """`past` is the table that `model` learned from. After a failed audit it is out of date, and may only mislead."""
    job, verdict = job or Job(), session.first_verdict()
    if model is None or session.source.scored is None:
        return Relearned(_trained(session, answered_table(session, None, True), None, job)[0], None)
    asked = np.flatnonzero(session.ledger.how == How.SINGLY)
    if len(asked) < FEWEST_ANSWERS:
        raise SurecutError(f"Answer at least {FEWEST_ANSWERS} rows first, so that two models can be compared on them.")
    has_failed = verdict is not None and verdict.standing is Standing.FAILED
    pasts = [past]
    if has_failed and past and not is_same_file(past, session.table) and np.count_nonzero(session.ledger.counts) > 1:
        pasts.append(None)
    rivals = []
    for each in pasts:
        table = answered_table(session, each, not has_failed)
        new, result = _trained(session, table, model, job)
        rivals.append((new, _compared(session, table, result, asked, job)))
    new, comparison = max(rivals, key=lambda rival: rival[1].new_accuracy)
    return Relearned(new if comparison.better else model, comparison)


def _trained(session: Session, table: Table, old: Model | None, job: Job) -> tuple[Model, RunResult]:
    assert table.only_trains is not None
    algorithm, settings = (old.pipeline.algorithm, old.pipeline.classifier.settings) if old else (DEFAULT_ALGORITHM, {})
    spec = RunSpec(algorithm, settings, seed=session.seed, goal=session.goal)
    can_check = np.count_nonzero((table.labels()[0] >= 0) & ~table.only_trains) >= FEWEST_TO_CHECK
    if not can_check:  # its test then only shows which columns matter
        table, spec = replace(table, only_trains=None), replace(spec, goal=NO_GOAL, protocol="random", repeats=1)
    result = run_to_end(table.settled(job), spec, job)
    if result.cancelled:
        raise Cancelled
    confidence = old.policy.confidence if old else None
    model = Model.from_run(table, result, confidence=confidence, keep_evidence=bool(old and old.keeps_evidence))
    if not can_check:
        policy = Policy("refused", model.policy.confidence, (np.inf,) * len(model.classes), session.goal)
        model = replace(model, pipeline=replace(model.pipeline, policy=policy), terms=(TOO_FEW_AT_RANDOM,))
    return model, result


def _compared(session: Session, table: Table, result: RunResult, asked: np.ndarray, job: Job) -> Comparison:
    assert result.final and session.source.scored
    training = labelled_rows(table, result.spec)
    places = np.searchsorted(training.features.rows, asked + table.row_count - session.table.row_count)
    is_right = held_out_answers(result.final.classifier, training, places, job) == training.labels[places]
    return compare(session.source.scored.guesses, asked, session.ledger.labels[asked], is_right)
