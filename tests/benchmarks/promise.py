"""How often the promise breaks, on sources with known truth: python -m tests.benchmarks.promise [TRIALS]"""

import sys

from tests.benchmarks.common import print_header, print_row
from tests.engine.promise.sources import SOURCES, simulate, simulate_whole_runs


def show(name, outcome):
    shares = outcome.promised / outcome.trials, outcome.decided, outcome.broken / outcome.trials
    print_row(name, f"{outcome.trials:,}", *(f"{share:.1%}" for share in shares))


def main(trials=4000):
    print_header("Source", "Trials", "Promised", "Rows decided", "Broken")
    for name, source in SOURCES.items():
        show(name, simulate(source, trials))
    for algorithm, visits in ("knn", 1), ("knn", 4), ("sort-modal", 1), ("delta-supervised", 1):
        name = f"whole runs of {algorithm}" + f", {visits} visits a patient" * (visits > 1)
        show(name, simulate_whole_runs(algorithm, visits, trials // 20, new_patients=10_000))
    show("for contrast: smooth, threshold by hindsight", simulate(SOURCES["smooth"], trials, with_hindsight=True))
    show("for contrast: groups counted as rows", simulate(SOURCES["groups"], trials, ignoring_groups=True))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
