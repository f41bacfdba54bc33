"""Auto beside scikit-learn's default gradient boosting, and how long its runs take.

python -m tests.benchmarks.auto quality [TABLE...]    about ten minutes of one core; name tables to run fewer
python -m tests.benchmarks.auto time [CASE...]        about two minutes
python -m tests.benchmarks.auto cancel                about half a minute
"""

import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import pandas as pd

from surecut.promise.goal import Goal
from tests.benchmarks.common import geometric_mean, print_header, print_row, table_path
from tests.shared_data import SHARED

# The target accuracy and the number of splits. Auto's design and constants were settled on the first tables alone.
DESIGNED_ON = {
    "credit_default": (0.9, 5),
    "adult": (0.95, 3),
    "letter": (0.995, 3),
    "dry_bean": (0.98, 3),
    "mammography": (0.995, 5),
    "spambase": (0.98, 3),
    "ionosphere": (0.9, 10),
    "sonar": (0.8, 10),
    "credit-g.arff": (0.8, 10),
    "heart_disease.tab": (0.8, 10),
}
HELD_OUT = {
    "bank_marketing": (0.98, 3),
    "shuttle": (0.999, 3),
    "skin": (0.999, 3),
    "htru2": (0.99, 5),
    "hiva": (0.97, 3),
    "titanic": (0.8, 10),
    "hypothyroid.arff": (0.99, 5),
    "breast-cancer-wisconsin.data": (0.95, 10),
}
GIVEAWAYS = {"titanic": ("boat", "body")}
BONFERRONI_THRESHOLDS = 100


def bonferroni_share(confidence, wrong, target):
    from scipy.stats import binom

    thresholds = np.quantile(confidence, np.arange(BONFERRONI_THRESHOLDS) / BONFERRONI_THRESHOLDS, method="lower")
    decided = confidence >= thresholds[:, None]
    p_values = binom.cdf((decided & wrong).sum(axis=1), decided.sum(axis=1), 1 - target)
    return decided.mean(axis=1)[p_values <= 0.05 / BONFERRONI_THRESHOLDS].max(initial=0)


def baseline_answers(table, learn, ask, seed):
    from sklearn.ensemble import HistGradientBoostingClassifier

    features, labels = table.features(), table.labels()[0]
    # It takes at most 255 values in a category; any larger one goes in as its codes.
    categories = (features.levels > 0) & (features.levels <= 255)
    model = HistGradientBoostingClassifier(categorical_features=categories, random_state=seed)
    chances = model.fit(features.matrix[learn], labels[learn]).predict_proba(features.matrix[ask])
    return chances.max(axis=1), model.classes_[chances.argmax(axis=1)] != labels[ask]


def one_split(table, target, seed):
    """Both learn from the rows of a real run's final model, and are measured on the rows that it locked away."""
    from surecut.classifiers.aurc import aurc
    from surecut.evaluation.run import run_to_end
    from surecut.evaluation.spec import RunSpec

    result = run_to_end(table, RunSpec("auto", repeats=1, seed=seed, goal=Goal(target)))
    ours = result.calibration.answers
    theirs = baseline_answers(table, result.final.rows, ours.rows, seed)
    our_aurc = aurc(ours.confidences["chance"], ours.labels != ours.truth)
    return our_aurc, aurc(*theirs), result.promise().decided, bonferroni_share(*theirs, target)


def quality(names):
    from surecut.table.reading import read_table

    tables, ratios, certified = DESIGNED_ON | HELD_OUT, {}, 0
    aurcs, shares = ("Auto's AURC", "Baseline's", "Ratio"), ("Target", "Auto certifies", "Baseline certifies")
    print_header("Table", "Splits", *aurcs, *shares)
    for name in names or tables:
        table = read_table(SHARED / "files" / name if "." in name else table_path(name))
        target, splits = tables[name]
        for column in GIVEAWAYS.get(name, ()):
            table = table.with_role(column, "ignored")
        ours, theirs, our_share, their_share = np.mean([one_split(table, target, seed) for seed in range(splits)], 0)
        ratios[name] = ours / theirs
        certified += our_share >= their_share
        figures = f"{ours:.3g}", f"{theirs:.3g}", f"{ratios[name]:.3g}", f"{100 * target:g}%"
        print_row(name + " (held out)" * (name in HELD_OUT), splits, *figures, f"{our_share:.1%}", f"{their_share:.1%}")
    lower = sum(ratio < 1 for ratio in ratios.values())
    print(f"\nLower AURC on {lower} of {len(ratios)}; certified share at least as large on {certified}.")
    mean, median = geometric_mean(ratios.values()), np.median(list(ratios.values()))
    print(f"Ratio: geometric mean {mean:.3f}, median {median:.3f}, worst {max(ratios.values()):.3f}.")


def made_up_table(rows=500_000, columns=20):
    """No duplicates and no structure for a search tree to use, so a hard case for the neighbours."""
    from surecut.table.reading import table_from_frame

    random = np.random.default_rng(0)
    x = random.normal(size=(rows, columns))
    signal = np.sin(x).sum(axis=1) / 2 + x[:, 0] * x[:, 1] + np.abs(x[:, 2:6]).sum(axis=1) - 3
    labels = np.where(signal + random.logistic(size=rows) / 2 > 0, "yes", "no")
    return table_from_frame(pd.DataFrame(x).add_prefix("x").assign(label=labels))


TIMED = {"credit_default": 0.9, "kddcup99_10pct": 0.999, "made_up": 0.95}


def time_one(name):
    """From Run on an open table, so the clock includes importing LightGBM and loading the kernels."""
    from surecut.table.reading import read_table

    table = made_up_table() if name == "made_up" else read_table(table_path(name))
    began, first = time.perf_counter(), None

    from surecut.evaluation.run import run
    from surecut.evaluation.spec import RunSpec
    from surecut.runtime.jobs import Job

    for snapshot in run(table, RunSpec(goal=Goal(TIMED[name])), Job()):
        first = first or (snapshot.candidates and time.perf_counter() - began)
    promise, seconds = snapshot.result.promise(), time.perf_counter() - began
    figures = f"{first:.2f} s", f"{seconds:.1f} s", f"{promise.decided:.1%} at {100 * promise.policy.goal.target:g}%"
    print_row(name, f"{table.row_count:,}", snapshot.splits_done, *figures)


def times(names):
    print_header("Table", "Rows", "Splits", "First curve", "Whole run", "Certified")
    for name in names or TIMED:
        subprocess.run([sys.executable, "-m", "tests.benchmarks.auto", "time-one", name], check=True)


def cancel_delay(table, after):
    from surecut.evaluation.run import run_to_end
    from surecut.evaluation.spec import RunSpec
    from surecut.runtime.errors import Cancelled
    from surecut.runtime.jobs import Job

    job, due = Job(), time.perf_counter() + after
    threading.Timer(after, job.cancel).start()
    with suppress(Cancelled):
        run_to_end(table, RunSpec(goal=Goal(0.9)), job)
    return time.perf_counter() - due


def cancels(_):
    """From when Cancel is due, so a wait for the interpreter's lock counts. The first run imports LightGBM."""
    from surecut.table.reading import read_table

    print_header("Table", "Cancelled after", "Delay")
    cases = ("credit_default", read_table(table_path("credit_default"))), ("made_up", made_up_table())
    for name, table in cases:
        for after in 1.6, 0.3, 1, 2.4, 3.2:
            print_row(name, f"{after} s", f"{1000 * cancel_delay(table, after):.0f} ms")


if __name__ == "__main__":
    part, *names = sys.argv[1:] or ["time"]
    {"quality": quality, "time": times, "cancel": cancels, "time-one": lambda names: time_one(*names)}[part](names)
