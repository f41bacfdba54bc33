"""What every benchmark shares: the tables, the clock and the printed table."""

import gzip
import math
import time
from pathlib import Path

import numpy as np
import pandas as pd

from tests.shared_data import SHARED

FASHION = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist


def table_path(name):
    return SHARED / "tables" / f"{name}.csv.gz"


def split_table(name, most_queries=None, seed=0):
    """A shuffled 85/15 split, standardised and one-hot encoded: train, its labels, test, its labels."""
    table = pd.read_csv(table_path(name)).sample(frac=1, random_state=seed)
    labels = table.pop("class").astype(str).to_numpy(dtype=str)
    cut = int(0.85 * len(table))
    numbers = table.select_dtypes("number").astype(float)
    seen = numbers.iloc[:cut]
    table[numbers.columns] = ((numbers - seen.mean()) / seen.std().replace(0, 1)).fillna(0)
    rows = np.ascontiguousarray(pd.get_dummies(table), float)
    return rows[:cut], labels[:cut], rows[cut:][:most_queries], labels[cut:][:most_queries]


def split_fashion():
    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / f"{name}-ubyte.gz").read_bytes()), np.uint8, offset=header)

    def part(name):
        return read(f"{name}-images-idx3", 16).reshape(-1, 784) / 255.0, read(f"{name}-labels-idx1", 8).astype(int)

    return *part("train"), *part("t10k")


def best_seconds(job, repeats=5, budget=2.0):
    """The best of several runs in a row; fewer once they have used up the budget."""
    times = []
    time.sleep(0.2)  # the last library's threads must stop spinning
    while len(times) < repeats and sum(times) < budget:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def geometric_mean(values):
    values = list(values)
    return math.exp(sum(map(math.log, values)) / len(values))


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
