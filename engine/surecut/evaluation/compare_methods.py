"""Run every exact search method on one split of a table, check that they agree, and count their work."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from surecut.classifiers.base import Finding
from surecut.classifiers.knn.voting import NeighbourVoting
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import lay_out
from surecut.kernels.jit import announcing_compiles
from surecut.preprocessing.encoding import Encoder
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted
from surecut.search.index import Votes
from surecut.table.table import Table

HEADER = ("Method", "Distances", "Times fewer than naive", "Milliseconds", "Times as fast as KNS1", "Same answers")
METHODS = {"scan": "Scan", "kns1": "KNS1", "kns2": "KNS2", "kns3": "KNS3"}
MOST_QUERIES = 10_000
MOST_SCANNED = 10**11  # values that the scan compares: a few seconds
ENOUGH_SECONDS = 0.3


def compare_methods(table: Table, spec: RunSpec, job: Job) -> Finding:
    """The question is the paper's: one class against the rest, by uniform votes. By default it is the rarest."""
    with announcing_compiles(job):
        study = lay_out(table, spec)
        training, tested = map(study.data.take, study.splits.make(0))
        sizes = np.bincount(training.labels, minlength=len(training.classes))
        name = spec.settings["positive"] or training.classes[int(np.where(sizes, sizes, len(training) + 1).argmin())]
        labels = training.labels == training.classes.index(name)
        encoder = Encoder.fit(training.features, spec.settings["scaling"], training.labels, job)
        encoder = encoder.reading_words(training.features, job)
        rows = encoder.transform(training.features, job)
        count = min(len(tested), MOST_QUERIES, max(64, MOST_SCANNED // max(1, rows.size)))
        queries = encoder.transform(tested.features.take(np.arange(count) * len(tested) // count), job)
        results: dict[str, tuple[Votes, float]] = {}
        for method, title in METHODS.items():
            job.report(f"Timing {title}", len(results) / len(METHODS))
            voting = NeighbourVoting(rows, labels, 2, {**spec.settings, "method": method, "weights": "uniform"}, 1, job)
            results[title] = _timed(partial(voting.labels, queries, job))
    naive, expected = count * len(training), results["Scan"][0].winners
    lines = tuple(
        (
            title,
            votes.distances,
            round(naive / max(1, votes.distances), 1),
            round(1000 * seconds, 2),
            round(results["KNS1"][1] / seconds, 1),
            "yes" if np.array_equal(votes.winners, expected) else "NO",
        )
        for title, (votes, seconds) in results.items()
    )
    question = f"'{name}' against the rest, k = {voting.k}: {counted(count, 'row')} asked of {len(training):,}"
    if voting.index.is_sparse:
        question += ". Sparse rows go through the inverted index under every method"
    return Finding(question, HEADER, (("Naive", naive, 1.0, None, None, "–"), *lines))


def _timed(ask: Callable[[], Votes]) -> tuple[Votes, float]:
    """The best of a few calls after the first, which builds the tree and may compile."""
    votes, times = ask(), list[float]()
    while len(times) < 5 and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        ask()
        times.append(time.perf_counter() - start)
    return votes, min(times)
