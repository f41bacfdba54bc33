"""How long each reader takes, and how much memory, beside the usual library call.

python -m tests.benchmarks.reading [tables] [formats] [large] [refusals] [large-all]

The first four run by default. `large-all` takes every format that holds them to five million rows. Unix only.
"""

import gzip
import json
import resource
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet

from surecut.runtime.errors import SurecutError
from surecut.table.reading import read_table
from surecut.table.samples import SAMPLES
from tests.benchmarks import reading_files as files
from tests.benchmarks.common import best_seconds, print_header, print_row, table_path


def scipy_arff(path):
    from scipy.io.arff import loadarff

    return loadarff(path)


def sklearn_svmlight(path):
    from sklearn.datasets import load_svmlight_file

    return load_svmlight_file(path)


def pandas_workbook(path):
    return pd.read_excel(path, engine="calamine")


# The writer, and the peer that reads the file without typing or checking it.
FORMATS = {
    "table.csv": (files.csv, pd.read_csv),
    "table.csv.gz": (files.csv, pd.read_csv),
    "commas.csv": (files.continental, lambda path: pd.read_csv(path, sep=";", decimal=",")),
    "spaces.txt": (files.spaces, lambda path: pd.read_csv(path, sep=r"\s+")),
    "table.parquet": (files.parquet, pd.read_parquet),
    "table.npz": (files.npz, lambda path: dict(np.load(path))),
    "table.arff": (files.arff, scipy_arff),
    "table.svm": (files.svmlight, sklearn_svmlight),
    "table.xlsx": (files.xlsx, pandas_workbook),
    "table.ods": (files.ods, pandas_workbook),
}
WORKBOOKS = ("table.xlsx", "table.ods")
MB = 2**20


def ready(path):
    table = read_table(path)
    return table.features(), table.labels()


def watch(path, spare_megabytes=None):
    """In a process of its own: the time, the peak memory above the imports, and how long other threads had to wait."""
    ready(SAMPLES[0].path)
    if path.endswith(".svm"):
        import sklearn.datasets  # noqa: F401
    process, done, waits, sizes = psutil.Process(), threading.Event(), [0.0], []
    before = process.memory_info()

    def tick():
        while not done.is_set():
            start = time.perf_counter()
            sizes.append(process.memory_info().rss)
            time.sleep(0.005)
            waits.append(time.perf_counter() - start)

    (ticker := threading.Thread(target=tick)).start()
    if spare_megabytes:
        resource.setrlimit(resource.RLIMIT_AS, (before.vms + int(spare_megabytes) * MB,) * 2)
    start, message = time.perf_counter(), ""
    try:
        ready(path)
    except SurecutError as error:
        message = str(error)
    seconds = time.perf_counter() - start
    done.set()
    ticker.join()
    print(json.dumps([seconds, (max(sizes) - before.rss) / MB, max(waits), message]))


def watched(path, *cap):
    command = [sys.executable, "-m", __spec__.name, "watch", str(path), *map(str, cap)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def tables(folder):
    print_header("File", "Typed table, s", "With feature matrix, s", "pandas.read_csv, s", "Ratios", "Peak / matrix")
    unpacked = folder / "kddcup99_10pct.csv"
    unpacked.write_bytes(gzip.decompress(table_path("kddcup99_10pct").read_bytes()))
    for path in (table_path("kddcup99_10pct"), unpacked, *map(table_path, ("credit_default", "adult", "hiva", "iris"))):
        typed, whole, peer = (best_seconds(lambda f=f, p=path: f(p)) for f in (read_table, ready, pd.read_csv))
        size = ready(path)[0].matrix.nbytes / MB
        peak = f"{watched(path)[1] / size:.1f}" if size > 100 else ""
        print_row(
            path.name, *(f"{s:.3f}" for s in (typed, whole, peer)), f"{typed / peer:.1f}, {whole / peer:.1f}", peak
        )


def compare(folder, rows, names):
    import sklearn.datasets  # noqa: F401  # svmlight's parser takes a second to import, once

    table = files.make_table(rows)
    for name in names:
        write, peer = FORMATS[name]
        write(path := folder / name, table)
        seconds, peak, wait, _ = watched(path) if rows > 100 else (None, None, None, None)
        ours = seconds if rows > 100_000 else best_seconds(lambda path=path: ready(path), budget=1)
        is_too_slow = rows > 10**6 and peer in (scipy_arff, sklearn_svmlight)
        theirs = "" if is_too_slow else f"{best_seconds(lambda path=path, peer=peer: peer(path), budget=1):.3f}"
        memory = f"{peak:,.0f} ({peak * MB / (8 * rows * files.COLUMNS):.1f}x)" if peak else ""
        print_row(name, f"{rows:,}", f"{ours:.3f}", theirs, memory, f"{1000 * wait:.0f}" if wait else "")
        path.unlink()


def sweep(*runs):
    def run(folder):
        print_header("File", "Rows", "Surecut, s", "Peer, s", "Peak, MB (x the float64 array)", "Longest stall, ms")
        for rows, names in runs:
            compare(folder, rows, names)

    return run


def refusals(folder):
    """Each is opened with 1 GB of address space to spare."""
    row = ",".join("1" * 21).encode() + b"\n"
    header = gzip.compress((",".join(files.NAMES) + "\n").encode())
    inputs = {
        "300 million rows": gzip.compress(b"x,y\n") + gzip.compress(b"1,2\n" * 10**6) * 300,
        "20 million rows by 21": header + gzip.compress(row * 10**5) * 200,
        "120 GB of empty lines": header + gzip.compress(row * 9) + gzip.compress(b"\n" * 10**7) * 12_000,
        "200,000 columns": (b"1," * 200_000 + b"a\n") * 20,
        "one line of 1 GB": gzip.compress(b"a" * 10**7) * 100,
        "column 3 billion": b"1 1:1\n0 3000000000:1\n",
    }
    for name, content in inputs.items():
        (folder / name).write_bytes(content)
    pyarrow.parquet.write_table(pa.table([np.zeros(10**7, np.int8)] * 21, files.NAMES), folder / "1.7 GB as Parquet")
    np.savez_compressed(folder / "2 GB.npz", X=np.zeros((10**7, 25)))
    print_header("Input", "Refused after, s", "Peak, MB", "Message")
    for name in [*inputs, "1.7 GB as Parquet", "2 GB.npz"]:
        seconds, peak, _, message = watched(folder / name, 1024)
        print_row(name, f"{seconds:.2f}", f"{peak:.0f}", message.removeprefix(name).lstrip(", ").split(". ")[0])


_LONG = [name for name in FORMATS if name not in WORKBOOKS]
PARTS = {
    "tables": tables,
    "formats": sweep((100, FORMATS), (30_000, FORMATS)),
    "large": sweep((500_000, ["table.csv", "table.parquet"]), (5_000_000, ["table.csv", "table.parquet"])),
    "refusals": refusals,
    "large-all": sweep((500_000, _LONG), (5_000_000, _LONG)),
}

if __name__ == "__main__":
    if sys.argv[1:2] == ["watch"]:
        watch(*sys.argv[2:])
    else:
        for part in sys.argv[1:] or list(PARTS)[:4]:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[part](Path(folder))
            print()
