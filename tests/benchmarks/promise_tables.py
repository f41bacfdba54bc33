"""The default promise on real tables: python -m tests.benchmarks.promise_tables [small] [seeds] [months]"""

import sys

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

import surecut
from surecut.evaluation.pooling import curve_of
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.benchmarks.common import print_header, print_row
from tests.shared_data import SHARED

TABLES = "adult", "bank_marketing", "credit_default", "dry_bean", "htru2", "mammography", "spambase"
TARGETS = 0.85, 0.9, 0.95, 0.98
COSTS = (5, 0.3), (20, 0.5), (50, 2)  # of missing the rarer class, and of a review; a false alarm costs 1
NEW_ROWS = 10_000


def frame_of(name, folder="tables"):
    return pd.read_csv(SHARED / folder / f"{name}.csv.gz", keep_default_na=False)


def cost_of(truth, answers, decided, costs, review):
    return np.where(decided, costs[truth] * (answers != truth), review).mean()


def boosting_chances(old, new, classes):
    rows = pd.concat([old, new]).drop(columns="class")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))
    peer = HistGradientBoostingClassifier(random_state=0).fit(rows[: len(old)], old["class"].astype(str))
    return peer.predict_proba(rows[len(old) :])[:, [list(peer.classes_).index(name) for name in classes]]


def small(samples=((1000, 3), (3000, 2))):
    """What is certified, against the best share that the same model could have decided of new rows."""
    print_header("Rows", "Table", *(f"{target:.0%}" for target in TARGETS), "Broken", "Cost over boosting's")
    for rows, seeds in samples:
        totals = np.zeros((len(TARGETS), 2))
        for name in TABLES:
            shares, broken, costs = np.zeros((len(TARGETS), 2)), 0, []
            for seed in range(100, 100 + seeds):
                frame = frame_of(name).sample(frac=1, random_state=seed, ignore_index=True)
                old, new = frame[:rows], frame[rows:][:NEW_ROWS]
                table = table_from_frame(old)
                result, asked = run_to_end(table, RunSpec(seed=seed, goal=Goal(0.9))), table.schema().apply(new)
                answers = result.final.classifier.predict(asked.features, Job())
                chance, right = answers.confidences["chance"], answers.labels == asked.labels
                for place, target in enumerate(TARGETS):
                    decided = result.promise(Goal(target)).policy.rule.decide(answers.labels, chance)[1]
                    best = curve_of(chance, right).loosest_at(target)
                    shares[place] += decided.mean() / seeds, (best.surviving if best else 0) / seeds
                    broken += decided.any() and right[decided].mean() < target
                if len(result.classes) == 2:
                    costs += cost_ratios(result, answers, asked.labels, boosting_chances(old, new, result.classes))
            totals += shares
            cells = (f"{certified:.0%} of {best:.0%}" for certified, best in shares)
            ratio = f"{np.mean(costs):.2f}" if costs else ""
            print_row(f"{rows:,}", name, *cells, f"{broken} of {seeds * len(TARGETS)}", ratio)
        ratios = (f"{certified / best:.0%}" for certified, best in totals)
        print_row(f"{rows:,}", f"Of the best: {totals[:, 0].sum() / totals[:, 1].sum():.0%}", *ratios, "", "")


def cost_ratios(result, answers, truth, peer_chances):
    rare, ratios = np.bincount(truth).argmin(), []
    for miss, review in COSTS:
        costs = np.where(np.arange(2) == rare, miss, 1.0)
        rule = result.promise(Goal(costs={result.classes[rare]: miss}, review_cost=review)).policy.rule
        own = cost_of(truth, *rule.decide(answers.labels, answers.confidences["chance"]), costs, review)
        expected = (peer_chances * costs)[:, ::-1]
        ratios.append(own / cost_of(truth, expected.argmin(axis=1), expected.min(axis=1) <= review, costs, review))
    return ratios


def seeds(count=5):
    table = table_from_frame(frame_of("credit_default").sample(8000, random_state=0, ignore_index=True))
    print_header("8,000 rows of credit at 90%", "Decided, by seed", "Standard deviation")
    for title, share in ("Pooled", None), ("A quarter locked away", 0.25):
        specs = (
            RunSpec(seed=seed, goal=Goal(0.9), calibration_share=share, repeats=share and 1) for seed in range(count)
        )
        decided = [run_to_end(table, spec).promise().decided for spec in specs]
        print_row(title, ", ".join(f"{each:.0%}" for each in decided), f"{100 * np.std(decided, ddof=1):.1f} points")


def dated_bank():
    """Its rows are in date order from May 2008, so a month that goes back starts a new year."""
    frame = frame_of("bank_marketing")
    month = pd.to_datetime(frame.month, format="%b").dt.month
    year = 2008 + (month.diff() < 0).cumsum()
    dates = pd.to_datetime({"year": year, "month": month, "day": frame.day})
    return frame.drop(columns=["day", "month"]).assign(date=dates), dates


def dated_cards():
    frame = frame_of("card_transactions", "text")
    dates = pd.to_datetime(frame[next(name for name in frame if "date" in name.lower())])
    return frame, dates


def months():
    """Learn from the earlier three quarters, and score the rest a month at a time."""
    print_header("Table, target", "Month", "Rows", "On hold", "Decided", "Right", "Released: decided", "Right")
    for name, (frame, dates), target in (
        ("bank_marketing", dated_bank(), 0.9),
        ("card_transactions", dated_cards(), 0.8),
    ):
        is_early = dates < dates.quantile(0.75)
        model = surecut.train(frame[is_early], label="class", target=target)
        print(*model.description[1:], sep="\n", file=sys.stderr)
        for month, rows in frame[~is_early].groupby(dates[~is_early].dt.strftime("%Y-%m")):
            cells = []
            for hold in (True, False):
                scored, summary = model.score_with_summary(rows.drop(columns="class"), hold=hold)
                right = (scored.prediction == rows["class"].astype(str))[scored.decision == "auto"]
                cells += ["yes" if summary.on_hold else "no"] if hold else []
                cells += [f"{len(right) / len(rows):.0%}", f"{right.mean():.1%}" if len(right) else ""]
            print_row(f"{name}, {target:.0%}", month, f"{len(rows):,}", *cells)


if __name__ == "__main__":
    for section in sys.argv[1:] or ("small", "seeds", "months"):
        globals()[section]()
