"""A table with columns of every degree of use, long enough to tell them apart."""

from functools import cache

import numpy as np
import pandas as pd

from surecut.api.model import Model
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import finish


def loans(rows=1500, seed=0):
    """High `debt`, low `income` and the `branch` 'docks' make for default. The rest is noise."""
    rng = np.random.default_rng(seed)
    debt, income, branch = rng.normal(size=rows), rng.normal(size=rows), rng.choice(["docks", "hill", "town"], rows)
    risk = 2 * debt - income + 2 * (branch == "docks") - 1 + rng.normal(scale=0.5, size=rows)
    return pd.DataFrame(
        {
            "id": [f"secret-{seed}-{row}" for row in range(rows)],
            "debt": (50 + 10 * debt).round(3),
            "income": (50 + 10 * income).round(3),
            "branch": branch,
            "shoe": rng.normal(40, 3, rows).round(1),
            "clerk": rng.choice(["ann", "bob"], rows),
            "label": np.where(risk > 0, "default", "pays"),
        }
    )


def fitted(frame, algorithm="boosted", target=0.9, **spec):
    table = table_from_frame(frame)
    result = finish(table, algorithm, target=target, **spec)
    return result, Model.from_run(table, result)


@cache
def on_loans(algorithm="boosted"):
    return fitted(loans(), algorithm)
