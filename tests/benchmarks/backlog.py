"""How many answers it takes to finish a backlog at 95%, with the true labels as the person.

python -m tests.benchmarks.backlog [TABLE...]            a review
python -m tests.benchmarks.backlog --today [TABLE...]    beside random labels, a promise and review, at their best size
python -m tests.benchmarks.backlog --simulate [TRIALS]   how often a review misses its goal
"""

import logging
import sys
import time

import pandas as pd

import surecut
from tests.benchmarks.common import geometric_mean, print_header, print_row
from tests.engine.review.worlds import SCENES, simulate
from tests.shared_data import SHARED

TABLES = ("spambase", "dry_bean", "bank_marketing", "letter", "htru2", "banking77", "clinc150", "ecoicop_polish")
ROWS, TARGET = 10_000, 0.95
SIZES = (300, 600, 1000, 1500, 2200, 3200, 4500)


def shuffled(name):
    (path,) = SHARED.glob(f"*/{name}.csv.gz")
    frame = pd.read_csv(path, dtype={"class": str})
    return frame.sample(min(len(frame), ROWS), random_state=0).reset_index(drop=True)


def reviewed(frame):
    """The answers, and the accuracy of the other rows."""
    review = surecut.Review(frame.assign(**{"class": None}), label="class", target=TARGET)
    while rows := review.next_rows():
        review.answer(frame["class"][rows])
    result = review.result()
    return review.progress.answers, (result.prediction == frame["class"])[result.decision == "auto"].mean()


def todays_answers(frame):
    best = len(frame)
    for size in SIZES:
        if size < best:
            model = surecut.train(frame[:size], "class", target=TARGET, calibration_share=0.25)
            summary = model.score_with_summary(frame[size:].drop(columns="class"), hold=False)[1]
            best = min(best, size + summary.review)
    return best


def on_tables(names, with_today):
    print_header("Table", "Rows", "Answers", "The rest right", "CPU seconds", "Today's way", "Share")
    shares = []
    for name in names:
        frame, began = shuffled(name), time.process_time()
        answers, accuracy = reviewed(frame)
        cells = [name, f"{len(frame):,}", f"{answers:,}", f"{accuracy:.1%}", f"{time.process_time() - began:.0f}"]
        if with_today:
            shares.append(answers / (today := todays_answers(frame)))
            cells += [f"{today:,}", f"{shares[-1]:.0%}"]
        print_row(*cells)
    if shares:
        print(f"Geometric mean: {geometric_mean(shares):.0%}")


def in_simulation(trials=400):
    print_header("File", "Reviews", "Rows automatic", "Missed the goal")
    for scene in SCENES:
        missed, auto = simulate(scene, int(trials))
        print_row(scene, trials, f"{auto:.0%}", f"{missed / int(trials):.1%}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    words = [word for word in sys.argv[1:] if not word.startswith("--")]
    if "--simulate" in sys.argv:
        in_simulation(*words)
    else:
        on_tables(words or TABLES, "--today" in sys.argv)
