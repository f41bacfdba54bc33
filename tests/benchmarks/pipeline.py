"""What a run costs beyond its classifier: python -m tests.benchmarks.pipeline [overhead|processes|repeats|files]..."""

import subprocess
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import surecut
from surecut.api.model import Model
from surecut.api.scoring import score_file
from surecut.classifiers.catalog import ALGORITHMS
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import lay_out
from surecut.model.explain import Explainer
from surecut.project.project import Project, SavedRun, load_project, save_project
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table
from tests.benchmarks.common import best_seconds, print_header, print_row, table_path

# What `surecut evaluate --algorithm knn` does, as an analyst would write it.
SCRIPT = """
import sys
import numpy as np, pandas as pd
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

table = pd.read_csv(sys.argv[1])
labels, rows = pd.factorize(table.pop("class"))[0], table.to_numpy(float)
confidence, right = [], []
for train, test in ShuffleSplit(100, test_size=0.15, random_state=0).split(rows):
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(9, weights="distance", n_jobs=-1))
    shares = model.fit(rows[train], labels[train]).predict_proba(rows[test])
    confidence.append(shares.max(axis=1))
    right.append(model.classes_[shares.argmax(axis=1)] == labels[test])
right = np.concatenate(right)[np.argsort(-np.concatenate(confidence))]
print((np.cumsum(right) / np.arange(1, len(right) + 1))[:: len(right) // 100])
"""


def overhead():
    print_header("100 k-NN splits", "Bare fit and predict", "Run, with encoding and curves", "Ratio")
    for name in ("credit_default", "letter", "spambase"):
        table, spec = read_table(table_path(name)), RunSpec("knn", repeats=100)
        study, bare = lay_out(table, spec), 0.0
        rows, labels = study.data.features.values(), study.data.labels
        rows = (rows - rows.mean(axis=0)) / rows.std(axis=0)
        surecut.KNNClassifier(weights="distance").fit(rows, labels).predict(rows)
        run_to_end(table, RunSpec("knn", repeats=3))
        for train, test in study.splits:
            known, truth, asked = rows[train], labels[train], rows[test]
            began = time.perf_counter()
            surecut.KNNClassifier(weights="distance").fit(known, truth).predict(asked)
            bare += time.perf_counter() - began
        whole = best_seconds(partial(run_to_end, table, spec), repeats=1)
        print_row(name, f"{bare:.2f} s", f"{whole:.2f} s", f"{whole / bare:.2f}")


def processes():
    def seconds(*words):
        return best_seconds(partial(subprocess.run, [sys.executable, *words], check=True, capture_output=True), 3, 8)

    print_header("Whole process, 100 splits", "pandas and scikit-learn", "surecut evaluate", "Speed-up")
    for name in ("iris", "credit_default"):
        ours = seconds("-m", "surecut_app", "evaluate", table_path(name), "--algorithm", "knn", "--repeats", "100")
        theirs = seconds("-c", SCRIPT, table_path(name))
        print_row(name, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x")


def repeats():
    table = read_table(table_path("credit_default"))
    run_to_end(table, RunSpec("sort-supervised", repeats=2))
    print_header("sort-supervised on credit", "Time", "Peak memory of the run")
    for count in (30, 300, 1000):
        work = partial(run_to_end, table, RunSpec("sort-supervised", repeats=count))
        took = best_seconds(work, repeats=1)
        tracemalloc.start()
        assert work().aurc
        print_row(f"{count:,} repeats", f"{took:.2f} s", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB")
        tracemalloc.stop()


def files(algorithms=ALGORITHMS):
    def took(work, *arguments):
        return f"{1000 * best_seconds(partial(work, *arguments), 3, 1):,.0f} ms"

    path = table_path("credit_default")
    table, frame = read_table(path), pd.read_csv(path)
    steps = "Save", "Load", "Score the frame", "Score to CSV", "Explain: first row, median, slowest", "Save project"
    print_header("credit", "Model", *steps, "Open project")
    for name in algorithms:
        result = run_to_end(
            table, RunSpec(name, repeats=min(10, ALGORITHMS[name].default_repeats(22_500)), goal=Goal(0.9))
        )
        model, explainer, waits = Model.from_run(table, result), Explainer(table, result), []
        Explainer(table, result).explain(result.tested.rows[0], Job())  # loads the kernels
        for row in result.tested.rows[:: len(result.tested) // 30]:
            began = time.perf_counter()
            explainer.explain(row, Job())
            waits.append(1000 * (time.perf_counter() - began))
        with TemporaryDirectory() as folder:
            saved, project, scored = (Path(folder, file) for file in ("m.surecut-model", "p.surecut", "out.csv"))
            times = [took(model.save, saved), took(surecut.load_model, saved), took(model.score_with_summary, frame)]
            times += [took(score_file, model, path, scored)]
            times += [f"{waits[0]:.0f}, {np.median(waits):.0f}, {max(waits):.0f} ms"]
            times += [took(save_project, project, Project(table, (SavedRun(result, table),)))]
            print_row(name, f"{saved.stat().st_size / 1e6:.1f} MB", *times, took(load_project, project))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("overhead", "processes", "repeats", "files"):
        globals()[part]()
        print()
