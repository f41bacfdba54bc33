"""Text beside scikit-learn. Each part needs the sentence encoder, and also runs without it where that matters.

python -m tests.benchmarks.text official           about a minute of one core
python -m tests.benchmarks.text aurc [TABLE...]    about six minutes
python -m tests.benchmarks.text topic              about three minutes
python -m tests.benchmarks.text time               about three minutes
python -m tests.benchmarks.text scoring            about two minutes
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import surecut
from surecut.classifiers.aurc import aurc
from surecut.encoders.installed import encoder_in_use
from surecut.evaluation.run import run
from surecut.evaluation.spec import RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table
from tests.benchmarks.common import geometric_mean, print_header, print_row
from tests.shared_data import SHARED

# Their text columns. The design and the constants were settled on the first tables alone.
DESIGNED_ON = {
    "banking77": ["text"],
    "clinc150": ["text"],
    "complaints_cfpb_4": ["narrative"],
    "clothing_reviews": ["Title", "Review Text"],
}
HELD_OUT = {
    "ecoicop_polish": ["produkt"],
    "injury_coding_msha": ["narrative"],
    "screening_depression": ["title", "abstract"],
    "card_transactions": ["merchant"],
    "employee_salaries": ["division", "employee_position_title"],
}
SAMPLE_ROWS, OFFICIAL_ROWS = 5000, 10_003
# It prints its peak memory, in kB.
SCORE = """
import sys; from pathlib import Path; from surecut_app.cli import main
main(["score", *sys.argv[1:]])
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


def path_of(name):
    return SHARED / "text" / f"{name}.csv.gz"


def frame_of(name):
    return pd.read_csv(path_of(name), dtype=str, keep_default_na=False)


@contextmanager
def without_encoder():
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, SURECUT_HOME=home):
        yield


def on_ngrams():
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2)
    return make_pipeline(make_union(words, characters), LinearSVC(C=0.5))


def on_vectors():
    return LogisticRegression(C=20, max_iter=300)


def lead_of(scores):
    """Of the best class over the next, which ranks a LinearSVC's answers better than the best score does."""
    return np.abs(scores) if scores.ndim == 1 else np.diff(np.sort(scores)[:, -2:])[:, 0]


def peers(train, test):
    """The accuracy and the AURC of each."""
    learned, asked = (rows.drop(columns="class").agg(" ".join, axis=1).tolist() for rows in (train, test))
    svm, truth = on_ngrams().fit(learned, train["class"]), test["class"].to_numpy()
    linear = on_vectors().fit(encoder_in_use().encode(learned), train["class"])
    vectors = encoder_in_use().encode(asked)
    answers = (
        (lead_of(svm.decision_function(asked)), svm.predict(asked) != truth),
        (linear.predict_proba(vectors).max(axis=1), linear.predict(vectors) != truth),
    )
    return [(1 - wrong.mean(), aurc(confidence, wrong)) for confidence, wrong in answers]


def auto(train, test):
    columns = [name for name in train if name != "class"]
    model = surecut.train(train, label="class", feature=columns, repeats=1)
    scored = model.score(test[columns], hold=False)
    wrong = (scored.prediction != test["class"]).to_numpy()
    return 1 - wrong.mean(), aurc(scored.confidence.to_numpy(), wrong)


def shown(figures):
    return f"{figures[0]:.1%} / {figures[1]:.4f}"


def compare(name, train, test):
    simple, own = peers(train, test), auto(train, test)
    with without_encoder():
        alone = auto(train, test)
    ratios = own[1] / min(each[1] for each in simple), alone[1] / simple[0][1]
    print_row(name, *map(shown, (*simple, alone, own)), *(f"{ratio:.2f}" for ratio in ratios))
    return ratios


HEADER = ("Table", "LinearSVC", "Logistic", "Auto, no encoder", "Auto", "Auto / better", "No encoder / LinearSVC")


def official():
    frame = frame_of("banking77")
    print_header(*HEADER)
    compare("banking77", frame[:OFFICIAL_ROWS], frame[OFFICIAL_ROWS:])


def quality(*names):
    for tables in (DESIGNED_ON, HELD_OUT):
        print_header(*HEADER)
        ratios = []
        for name in (name for name in tables if name in names or not names):
            frame = frame_of(name).sample(frac=1, random_state=1)[:SAMPLE_ROWS][[*tables[name], "class"]]
            cut = int(0.7 * len(frame))
            ratios.append(compare(name, frame[:cut], frame[cut:]))
        if ratios:
            print_row(
                "Geometric mean", *[""] * 4, *(f"{geometric_mean(each):.2f}" for each in zip(*ratios, strict=True))
            )


def topic():
    """Each file has the same 4,500 ordinary rows, and 240 of the others."""
    frame, others = frame_of("clinc150").sample(frac=1, random_state=1), frame_of("clinc150_out_of_scope")
    train, ordinary = frame[4500:], frame[:4500]

    def measure(name):
        model, reviewed, held = surecut.train(train, label="class", target=0.95), [], 0
        for part in np.array_split(np.random.default_rng(0).permutation(len(others)), 5):
            scored, summary = model.score_with_summary(pd.concat([ordinary, others.iloc[part]])[["text"]])
            reviewed.extend(scored.decision[len(ordinary) :] == "review")
            held += summary.on_hold
        decided = scored[: len(ordinary)].decision == "auto"
        right = (scored[: len(ordinary)].prediction == ordinary["class"])[decided]
        print_row(name, *(f"{np.mean(each):.1%}" for each in (reviewed, decided, right)), held)

    print_header("Model", "Out of scope, to review", "Ordinary, decided", "Of those, right", "Files held")
    with without_encoder():
        measure("No encoder")
    measure("With the encoder")


@contextmanager
def timed(name):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print_row(name, f"{time.perf_counter() - wall:.1f}", f"{time.process_time() - cpu:.1f}")


def whole_run():
    print_header("Step", "Seconds", "CPU seconds")
    with timed("Surecut, with a promise"):
        with timed("Surecut, to its first curve"):
            snapshots = run(read_table(path_of("banking77")), RunSpec("auto", goal=Goal(0.95)), Job())
            next(snapshot for snapshot in snapshots if snapshot.candidates)
        assert list(snapshots)[-1].result.promise().policy.promised
    with timed("The script, with 5 folds"):
        frame = frame_of("banking77")
        cross_val_score(on_ngrams(), frame.text, frame["class"])
        cross_val_score(on_vectors(), encoder_in_use().encode(frame.text.tolist()), frame["class"])


def scoring():
    frame = frame_of("banking77")
    words, rng = frame.text.str.split().explode().to_numpy(), np.random.default_rng(0)

    def messages(rows):
        """Nearly all different, so that none is answered for another."""
        return pd.DataFrame({"text": rng.choice(frame.text, rows) + " " + rng.choice(words, rows)})

    with without_encoder():
        model = surecut.train(frame, label="class", target=0.95)
    peer, new = on_ngrams().fit(frame.text, frame["class"]), messages(100_000)
    print_header("100,000 rows", "Seconds", "CPU seconds")
    with timed("Surecut"):
        model.score(new, hold=False)
    with timed("scikit-learn"):
        peer.decision_function(new.text)
    print_header("Rows", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        saved, source, output = (str(Path(folder, name)) for name in ("m.surecut-model", "new.csv", "out.csv"))
        model.save(saved)
        for rows in (250_000, 1_000_000):
            messages(rows).to_csv(source, index=False)
            began = time.perf_counter()
            said = subprocess.check_output([sys.executable, "-c", SCORE, saved, source, "--output", output], text=True)
            print_row(f"{rows:,}", f"{time.perf_counter() - began:.1f}", int(said.split()[-1]) // 1024)


if __name__ == "__main__":
    parts = {"official": official, "aurc": quality, "topic": topic, "time": whole_run, "scoring": scoring}
    parts[sys.argv[1]](*sys.argv[2:])
