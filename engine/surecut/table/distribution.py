"""A column at a glance. It looks at a sample of the rows, so it is quick enough to draw as the user scrolls."""

from dataclasses import dataclass

import numpy as np

from surecut.runtime.phrases import listed, quoted
from surecut.table.table import Table
from surecut.table.types import Text

_ROWS, _BARS = 50_000, 16


@dataclass(frozen=True)
class Distribution:
    bars: tuple[float, ...]  # the tallest is 1; categories come commonest first
    caption: str


def distribution(table: Table, name: str) -> Distribution:
    column, content = table.column(name), table.contents.get(name)
    count = table.row_count
    rows = np.random.default_rng(0).integers(count, size=_ROWS) if count > _ROWS else np.arange(count)
    if column.type_class is Text:
        examples = [f"such as {quoted(text)}" for (text,) in table.text(rows[:20], [name]) if text.strip()]
        return Distribution((), "".join(examples[:1]))
    values = (
        content.read_as(column.type_class).values(rows)
        if content
        else np.array(table.text(rows[:300], [name]), float).ravel()
    )
    if not len(values := values[np.isfinite(values)]):
        return Distribution((), "")
    if content and not column.type_class.is_ordered:
        codes, counts = np.unique(values.astype(int), return_counts=True)
        order = np.argsort(-counts, kind="stable")[:_BARS]
        names, counts = content.categories.names, counts[order]
        caption = listed([quoted(n) if "," in n else n for n in names.take(codes[order]).to_pylist()], 4, len(names))
    else:
        low, high = values.min(), values.max()
        bars = int(min(high - low + 1, _BARS)) if (values % 1 == 0).all() else _BARS
        places = (values / 2 - low / 2) / (high / 2 - low / 2 or 1)
        counts = np.bincount(np.minimum(places * bars, bars - 1).astype(int))
        ends = [column.type_class.brief(end) for end in (low, high)]
        about = "about " if table.row_count > (_ROWS if content else 300) else ""
        caption = about + (f"{ends[0]} to {ends[1]}" if high > low else f"always {ends[0]}")
    return Distribution(tuple((counts / counts.max()).tolist()), caption)
