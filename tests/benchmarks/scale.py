"""Long files, each job in a process of its own: python -m tests.benchmarks.scale [scoring|table] [ROWS]

It writes about 3 GB to the temporary folder. The memory is the process's peak, Python and its libraries included.
"""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from tests.benchmarks.common import print_header, print_row

COLUMNS, BLOCK = 20, 250_000
# A child's own peak; the usage that `wait` reports starts from its parent's.
COMMAND = """
import sys
from surecut_app.cli import main
status = main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
sys.exit(status)
"""


def write_rows(path, rows, seed):
    """Twenty measurements of four hidden quantities, as real columns are correlated, and a noisy label."""
    rng, mixing = np.random.default_rng(seed), np.random.default_rng(0).normal(size=(4, COLUMNS))
    writer = None
    for start in range(0, rows, BLOCK):
        hidden = rng.normal(size=(min(BLOCK, rows - start), 4))
        values = (hidden @ mixing + rng.normal(scale=0.02, size=(len(hidden), COLUMNS))).round(4)
        late = hidden[:, 0] + hidden[:, 1] * hidden[:, 2] > rng.normal(scale=0.3, size=len(hidden))
        columns = {f"m{j}": values[:, j] for j in range(COLUMNS)} | {"label": np.where(late, "late", "pays")}
        block = pa.table(columns)
        kind = pyarrow.parquet.ParquetWriter if path.suffix == ".parquet" else pyarrow.csv.CSVWriter
        writer = writer or kind(path, block.schema)
        writer.write_table(block)
    writer.close()
    return path


def measured(*words):
    """Seconds and peak bytes."""
    began = time.perf_counter()
    done = subprocess.run([sys.executable, "-c", COMMAND, *words], check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - began, 1024 * int(done.stdout.split()[-1])


def scoring(folder, rows=10_000_000):
    model = folder / "m.surecut-model"
    measured(
        "evaluate", write_rows(folder / "a.csv", 30_000, 1), "--algorithm", "knn", "--target", "0.95", "--save", model
    )
    print_header(f"surecut score, {rows:,} rows by {COLUMNS}, k-NN", "Input", "Time", "Peak memory")
    for suffix in (".csv", ".parquet"):
        source, output = write_rows(folder / f"new{suffix}", rows, 2), folder / f"scored{suffix}"
        seconds, peak = measured("score", model, source, "--output", output)
        print_row(
            f"{suffix} to {suffix}",
            f"{source.stat().st_size / 1e6:,.0f} MB",
            f"{seconds:.0f} s",
            f"{peak / 1e6:,.0f} MB",
        )
        source.unlink(), output.unlink()


def table(folder, rows=5_000_000):
    source, model, array = write_rows(folder / "a.csv", rows, 1), folder / "m.surecut-model", 8 * rows * COLUMNS
    print_header(f"{rows:,} rows by {COLUMNS}, k-NN", "Time", "Peak memory", "Times the float64 array")
    for title, words in {
        "Load, run at a 95% target, save": (
            "evaluate",
            source,
            "--algorithm",
            "knn",
            "--target",
            "0.95",
            "--save",
            model,
        ),
        "Load that model, score the same rows": ("score", model, source, "--output", folder / "scored.csv"),
    }.items():
        seconds, peak = measured(*words)
        print_row(title, f"{seconds:.0f} s", f"{peak / 1e6:,.0f} MB", f"{peak / array:.1f}")


if __name__ == "__main__":
    for part in sys.argv[1:2] or ("scoring", "table"):
        with TemporaryDirectory() as scratch:
            globals()[part](Path(scratch), *map(int, sys.argv[2:]))
        print()
