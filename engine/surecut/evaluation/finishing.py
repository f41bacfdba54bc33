"""The end of a run: the final model, and the held-out answers that calibrate it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from surecut.classifiers.base import Classifier, Predictions, Training
from surecut.evaluation.screening import screened_rows
from surecut.evaluation.split_tests import SplitTest, each_split_tested
from surecut.evaluation.study import Study
from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.odd.reliance import Reliance
from surecut.promise.odd.screen import Screen
from surecut.runtime.jobs import Job
from surecut.table.table import Table


def answers_on(asked: Training, predictions: Predictions) -> Answers:
    answers = Answers(asked.classes, asked.features.rows, asked.labels, predictions.labels, predictions.confidences)
    off_topic = np.zeros(len(asked), bool) if predictions.off_topic is None else predictions.off_topic
    return replace(answers, screened=off_topic)


def locked_calibration(
    table: Table, study: Study, classifier: Classifier, screen: Screen, planning: Answers, job: Job
) -> Calibration:
    """The final model answers the rows that were locked away."""
    job.report("Checking the locked-away rows", 0.8)

    def answer(locked: Training) -> Answers:
        answers = answers_on(locked, classifier.predict(screen.tamed(locked.features), job))
        screened = screened_rows(table, screen, answers.rows, job) | answers.screened
        return replace(answers, screened=screened, times=study.times_of(answers.rows))

    assert study.locked
    answers = answer(study.locked)
    plain = answer(study.locked_plain) if study.locked_plain else None
    return Calibration(_with_groups(answers, study), plain, _with_groups(planning, study))


def pooled_calibration(
    table: Table, study: Study, tested: Answers, plain: Sequence[Answers], reliance: Reliance | None, job: Job
) -> Calibration:
    """Each row's answer is that of its split's model, and it is screened by that model's training rows."""
    job.report("Checking the pooled answers", 0.8)
    assert tested.splits is not None
    screens = {split: Screen.fit(study.training(split), reliance, job) for split in np.unique(tested.splits).tolist()}

    def screened(answers: Answers) -> Answers:
        flags = np.zeros(len(answers), bool)
        for split, screen in screens.items():
            own = answers.splits == split
            flags[own] = screened_rows(table, screen, answers.rows[own], job)
        return replace(answers, screened=flags | answers.screened, times=study.times_of(answers.rows))

    return Calibration(
        _with_groups(screened(tested), study),
        screened(Answers.merged(plain)) if plain else None,
        worth=study.spec.entry.pooled_worth,
    )


def planning_answers(study: Study, tested: Answers | None, first: Classifier | None, job: Job) -> Answers:
    """Out-of-fold answers on rows that are not locked away. `tested` is None beside a test file, which has no say."""
    # A fit's own folds ignore time, and so would plan too boldly for later rows.
    out_of_fold = first.out_of_fold if first and study.times is None else None
    parts = [] if tested is None else [tested]
    if out_of_fold:
        parts.append(answers_on(study.training(0), out_of_fold))
    if not parts:
        inner = next(step for step in each_split_tested(study, job) if isinstance(step, SplitTest))
        parts.append(answers_on(study.data.take(inner.test), inner.predictions))
    planning = Answers.merged(parts)
    if study.layout.copies is not None:
        planning = planning.take(~study.layout.copies[np.searchsorted(study.layout.rows, planning.rows)])
    return replace(planning, times=study.times_of(planning.rows))


def _with_groups(answers: Answers, study: Study) -> Answers:
    return answers if study.groups is None else replace(answers, groups=study.groups[answers.rows])
