"""How often the promise breaks, on sources with known truth.

python -m tests.benchmarks.promise [TRIALS]                 simulated answers
python -m tests.benchmarks.promise TRIALS ALGORITHM...      whole runs, on every structure of table
"""

import sys

from tests.benchmarks.common import print_header, print_row
from tests.engine.promise.sources import SOURCES, simulate
from tests.engine.promise.whole_runs import STRUCTURES, simulate_whole_runs


def show(name, outcome):
    shares = outcome.promised / outcome.trials, outcome.decided, outcome.broken / outcome.trials
    print_row(name, f"{outcome.trials:,}", *(f"{share:.1%}" for share in shares))


def main(trials=2000, *algorithms):
    trials = int(trials)
    print_header("Source", "Trials", "Promised", "Rows decided", "Broken")
    for algorithm in algorithms:
        for structure in STRUCTURES:
            show(f"{algorithm}, {structure}", simulate_whole_runs(algorithm, structure, trials, new_rows=10_000))
    if not algorithms:
        for name, source in SOURCES.items():
            show(name, simulate(source, trials))
            show(f"{name}, pooled", simulate(source, trials, pooled=True))
        show("for contrast: smooth, threshold by hindsight", simulate(SOURCES["smooth"], trials, with_hindsight=True))
        for name in ("groups of like rows", "easy and hard days"):
            show(f"for contrast: {name}, as single rows", simulate(SOURCES[name], trials, as_single_rows=True))


if __name__ == "__main__":
    main(*sys.argv[1:])
