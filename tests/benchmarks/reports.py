"""Time to export the credit run. The first export of a kind also loads its libraries, as it does for a user."""

import tempfile
import time
from pathlib import Path

from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.io.options import ReadOptions
from surecut.presentation.exports import write_curves, write_predictions
from surecut.presentation.report.sections import build_report
from surecut.presentation.shown import ShownRun
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table
from surecut_app.export import export_report
from tests.benchmarks.common import best_seconds, print_header, print_row, table_path


def main():
    table = read_table(table_path("credit_default"), ReadOptions(), Job())
    runs = [run_to_end(table, RunSpec(name, repeats=20, goal=Goal(0.88))) for name in ("sort-supervised", "knn")]

    def report(path):
        shown = ShownRun(runs[-1], runs[-1].promise(), runs[-1].default_confidence)
        export_report(path, build_report(table, shown, runs), Job())

    exports = dict.fromkeys(("report.html", "report.pdf", "report.xlsx"), report) | {
        "predictions.csv": lambda path: write_predictions(path, table, runs[-1], Job()),
        "curves.csv": lambda path: write_curves(path, runs[-1], Job()),
    }
    print_header("Export", "First (s)", "Again (s)", "kB")
    with tempfile.TemporaryDirectory() as folder:
        for name, export in exports.items():
            path, start = Path(folder, name), time.perf_counter()
            export(path)
            first = time.perf_counter() - start
            again = best_seconds(lambda export=export, path=path: export(path))
            print_row(name, f"{first:.2f}", f"{again:.2f}", f"{path.stat().st_size / 1000:,.0f}")


if __name__ == "__main__":
    main()
