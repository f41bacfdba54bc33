"""From a table as people keep it, through a default run, to the decisions on later rows of new customers.

The chance of each new row's label is known, so it is known whether the promise is true.
"""

import numpy as np
import pandas as pd

from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.promise.sources import Outcome

CLASSES = ("ill", "well")
COLUMNS = list("uvwxyz")
START = pd.Timestamp("2024-01-01")
NINETY = Goal(0.9)


def people(count, rng, noise=0.0):
    """Rows with a label, and each one's chance of being `ill`. `noise` is the share of labels that are a coin's."""
    points = rng.normal(size=(count, len(COLUMNS)))
    chance = 1 / (1 + np.exp(1 - 3.5 * points[:, 0] - points[:, 1] * points[:, 2]))
    chance = (1 - noise) * chance + noise / 2
    frame = pd.DataFrame(points.round(4), columns=COLUMNS)
    return frame.assign(label=np.where(rng.random(count) < chance, *CLASSES)), chance


def plain(rows, new, rng):
    return people(rows, rng)[0], *people(new, rng)


def appended_twice(rows, new, rng):
    return pd.concat([people(rows // 2, rng)[0]] * 2, ignore_index=True), *people(new, rng)


def oversampled(rows, new, rng):
    frame = people(rows // 2, rng)[0]
    copies = frame[frame.label == "ill"].sample(rows // 2, replace=True, random_state=rng)
    return pd.concat([frame, copies], ignore_index=True), *people(new, rng)


def returning_customers(rows, new, rng):
    """Each comes back with a new order, under a key whose name says nothing."""

    def orders(count, first_key):
        frame, chance = people(count // 3, rng)
        owner = np.repeat(np.arange(len(frame)), rng.integers(1, 6, len(frame)))
        keys = first_key + rng.permutation(50 * len(frame))[owner]
        return frame.iloc[owner].assign(ref=keys, order=rng.gamma(2, 40, len(owner)).round(2)), chance[owner]

    return orders(rows, 100_000)[0].reset_index(drop=True), *orders(new, 900_000)


def a_few_large_customers(rows, new, rng):
    """One in thirty has 20 rows, whose labels are often a coin's."""

    def customers(count):
        sizes = np.where(rng.random(count) < 1 / 30, 20, 2)
        owner = np.repeat(np.arange(count), sizes)[:count]
        frame, chance = people(count, rng, noise=0.3 * (sizes[owner] > 2))
        return frame.assign(customer_id=10_000 + owner), chance

    return customers(rows)[0], *customers(new)


def _dated(days, noise, rng):
    frame, chance = people(len(days), rng, noise)
    return frame.assign(created=START + pd.to_timedelta(days, "D")), chance


def easy_and_hard_days(rows, new, rng):
    """No drift, but the rows of a day share their luck. The new rows are those of an average day."""
    days = np.arange(rows) // max(rows // 24, 1)
    return _dated(days, rng.uniform(0, 0.16, rows)[days], rng)[0], *_dated(days[-1] + 1 + np.arange(new) % 3, 0.08, rng)


def drift(rows, new, rng):
    """From halfway on, ever more labels are a coin's. The new rows are those of the next six weeks."""

    def dated(days):
        return _dated(days, np.maximum(days / 360 - 0.5, 0) * 0.4, rng)

    return dated(np.arange(rows) * 360 // rows)[0], *dated(360 + np.arange(new) * 42 // new)


STRUCTURES = {
    structure.__name__.replace("_", " "): structure
    for structure in (
        plain,
        appended_twice,
        oversampled,
        returning_customers,
        a_few_large_customers,
        easy_and_hard_days,
        drift,
    )
}


def simulate_whole_runs(algorithm, structure, trials, rows=1200, new_rows=4000, goal=NINETY, first=0, **spec):
    """The hold on changed files is left out, so that the promise stands by itself."""
    outcome = Outcome(trials)
    for trial in range(first, first + trials):
        old, new, chance = STRUCTURES[structure](rows, new_rows, np.random.default_rng([2, trial]))
        table = table_from_frame(old)
        result = run_to_end(table, RunSpec(algorithm, seed=trial, goal=goal, **spec))
        policy = result.promise().policy
        predictions = result.final.classifier.predict(table.schema().apply(new).features, Job())
        answers, decided = policy.rule.decide(predictions.labels, predictions.confidences[policy.confidence])
        if policy.horizon:
            decided = decided & (new[policy.horizon.column] <= pd.Timestamp(policy.horizon.day, unit="D")).to_numpy()
        outcome.add(goal, CLASSES, np.column_stack([chance, 1 - chance]), answers, decided)
    return outcome
