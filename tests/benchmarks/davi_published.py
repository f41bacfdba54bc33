"""Davi's published table for sort-supervised beside ours, and exact k-NN at the same surviving percentage.

python -m tests.benchmarks.davi_published [table ...]
"""

import sys

import numpy as np

from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.table.reading import read_table
from tests.benchmarks.common import print_header, print_row, table_path

REPEATS = 300
# In percent: raw accuracy, then the peak accuracy and its surviving share by information and by size.
PUBLISHED = {
    "credit_default": (74.85, (81.01, 0.47), (83.33, 0.60)),
    "ionosphere": (81.32, (85.12, 5.50), (100, 0.18)),
    "iris": (97.98, (100, 1.36), (100, 0.44)),
    "parkinsons": (80.70, (85.16, 24.0), (83.66, 7.30)),
    "spambase": (79.00, (80.00, 34.0), (100, 0.13)),
    "wine": (80.64, (85.71, 0.50), (96.00, 1.30)),
}


def ungrouped(name):
    """Davi splits by row, though Parkinsons has several recordings of each person."""
    return read_table(table_path(name)).with_choices({"splits": {"group": "off"}})


def result_of(table, algorithm, scaling):
    return run_to_end(table, RunSpec(algorithm, {"scaling": scaling}, repeats=REPEATS), final_model=False)


def pair(accuracy, surviving, unit=100):
    return f"{accuracy * unit:.2f} ({surviving * unit:.2f})"


def at_surviving(curve, share):
    i = np.abs(curve.surviving - share).argmin()
    return pair(curve.accuracy[i], curve.surviving[i])


def main(names):
    tables = {name: ungrouped(name) for name in names}
    results = {name: result_of(table, "sort-supervised", "mean") for name, table in tables.items()}

    print(f"Raw accuracy (answered), in percent, over {REPEATS} random 85/15 splits:\n")
    knn_titles = "Exact 9-NN, mean scaling", "Exact 9-NN, standard scaling"
    print_header("Table", "Published", "Ours", "Difference", "Ours, unscaled", *knn_titles, "Guessing")
    close = 0
    for name, result in results.items():
        table, published = tables[name], PUBLISHED[name][0]
        difference, unscaled = 100 * result.accuracy - published, result_of(table, "sort-supervised", "none")
        close += abs(difference) <= 3
        exact = [at_surviving(result_of(table, "knn", s).curve(), result.answered) for s in ("mean", "standard")]
        ours = pair(result.accuracy, result.answered), f"{difference:+.2f}", pair(unscaled.accuracy, unscaled.answered)
        print_row(name, f"{published:.2f}", *ours, *exact, f"{100 * result.majority_accuracy:.2f}")
    print(f"\nWithin 3 points on {close} of {len(results)}.\n")

    print("Peak accuracy (surviving), in percent, picked with hindsight:\n")
    print_header("Table", "Published, information", "Ours", "Published, size", "Ours", "Distinct rows behind ours")
    for name, result in results.items():
        peaks, cells = {peak.confidence: peak for peak in result.peaks}, []
        for confidence, published in zip(("information", "size"), PUBLISHED[name][1:], strict=True):
            cells += [pair(*published, unit=1), pair(peaks[confidence].accuracy, peaks[confidence].surviving)]
        print_row(name, *cells, f"{peaks['size'].distinct_rows:,}")


if __name__ == "__main__":
    main(sys.argv[1:] or PUBLISHED)
