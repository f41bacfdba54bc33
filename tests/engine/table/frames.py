"""Small tables to which a test adds the columns that it is about."""

import numpy as np
import pandas as pd

from surecut.table.reading import read_pasted

COUNT = 600


def people(count=COUNT, seed=0, **columns):
    """Unrelated rows, with a label that `spend` predicts fairly well."""
    random = np.random.default_rng(seed)
    spend = random.normal(80, 20, count).round(2)
    label = np.where(spend + random.normal(0, 10, count) > 80, "yes", "no")
    return pd.DataFrame({"spend": spend, "region": random.choice(["north", "south"], count), **columns, "label": label})


def days(start, span, count=COUNT):
    """In order, and evenly spread."""
    return pd.Timestamp(start) + pd.to_timedelta(np.arange(count) * span // count, "D")


def some_days(low, high, count=COUNT, seed=1):
    return pd.to_timedelta(np.random.default_rng(seed).integers(low, high, count), "D")


def typed_out(frame):
    """As a table that was read from text."""
    return read_pasted(frame.to_csv(index=False))


def causes(applied):
    return {(faults.column, faults.cause): faults.rows.tolist() for faults in applied.faults}
