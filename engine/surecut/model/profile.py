"""Where a row and its nearest neighbour lie in each column's training range."""

from dataclasses import dataclass

import numpy as np

from surecut.preprocessing.scaling import column_ends
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.schema import Schema
from surecut.table.table import Table

MOST_COLUMNS = 60


@dataclass(frozen=True)
class ColumnProfile:
    """A position is 0 at the lowest training value and 1 at the highest. A blank or a category has none."""

    name: str
    value: str
    nearest: str
    low: str = ""
    high: str = ""
    position: float | None = None
    nearest_position: float | None = None


class Ranges:
    def __init__(self, table: Table, schema: Schema, training: Features, job: Job) -> None:
        self._table, self._schema = table, schema
        self._low, self._high = column_ends(training, job)
        # A date is followed by its parts, which are not columns of the table.
        widths = [len(field.feature_names) for field in schema.fields if field.feature_names]
        self._features = np.arange(len(schema.levels)) if schema.sparse else np.cumsum(widths) - widths

    def profile(self, own: Features, nearest: Features, own_table: Table, row: int) -> tuple[ColumnProfile, ...]:
        """In the table's order. Of a wide table, the columns where either row is farthest above the lowest value."""
        values = np.array([_values(own), _values(nearest)])
        positions = self._positions(values)
        shown = self._features
        if len(shown) > MOST_COLUMNS:
            heights = np.where(self._high > self._low, np.abs(np.nan_to_num(positions)).sum(axis=0), 0)[shown]
            shown = np.sort(shown[np.argsort(-heights, kind="stable")[:MOST_COLUMNS]])
        names = [self._schema.sources[feature] for feature in shown]
        if self._schema.sparse or own_table.grid.sparse:  # a sparse file need not have every column
            own_texts = [f"{value:.12g}" for value in values[0, shown]]
        else:
            own_texts = own_table.text([row], [own_table.column(name).name for name in names])[0]
        near_texts = self._table.text(nearest.rows, names)[0] if len(nearest) else [""] * len(names)
        profile = []
        for feature, name, *texts in zip(shown, names, own_texts, near_texts, strict=True):
            ends, places = ["", ""], [None if np.isnan(at) else float(at) for at in positions[:, feature]]
            if not self._schema.levels[feature]:
                ends = [self._schema.describe(int(feature), end[feature]) for end in (self._low, self._high)]
            profile.append(ColumnProfile(name, texts[0], texts[1], ends[0], ends[1], *places))
        return tuple(profile)

    def _positions(self, values: np.ndarray) -> np.ndarray:
        low, half_width = self._low, self._high / 2 - self._low / 2
        with np.errstate(all="ignore"):
            positions = np.where(half_width > 0, (values / 2 - low / 2) / half_width, 0.5 + np.sign(values - low))
        return np.where(self._schema.levels > 0, np.nan, positions.clip(-1e6, 1e6))


def _values(row: Features) -> np.ndarray:
    if not len(row):
        return np.full(len(row.levels), np.nan)
    return (row.values().toarray() if row.is_sparse else row.values())[0]
