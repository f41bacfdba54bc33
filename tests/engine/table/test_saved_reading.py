import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import random_array

from surecut.io import names
from surecut.runtime.errors import SurecutError
from surecut.table.content import ColumnContent
from surecut.table.reading import read_pasted, read_table, table_from_frame
from surecut.table.types import Category


def visits():
    random = np.random.default_rng(0)
    frame = {
        "visit_id": np.arange(200) + 1000,
        "patient": [f"P{row // 4}" for row in range(200)],
        "dose": random.normal(size=200).round(2),
        "ward": random.choice(["north", "North ", "south", ""], 200),
        "seen": (np.datetime64("2024-01-01") + random.integers(300, size=200)).astype(str),
        "outcome": random.choice(["well", "ill", ""], 200),
        "flag": random.choice(["a", "b"], 200),
    }
    return pd.DataFrame(frame)


def assert_read_alike(table, expected):
    assert (table.label, table.group, table.schema()) == (expected.label, expected.group, expected.schema())
    np.testing.assert_array_equal(table.features().matrix, expected.features().matrix)
    np.testing.assert_array_equal(table.labels()[0], expected.labels()[0])
    assert table.labels()[1] == expected.labels()[1]


def test_a_saved_reading_outlasts_a_change_of_heuristics(monkeypatch):
    first = table_from_frame(visits())
    reading = json.loads(json.dumps(first.reading()))
    first.features()
    monkeypatch.setattr(names, "_LABELS", (("flag",),))
    monkeypatch.setattr(ColumnContent, "type", Category)
    later = table_from_frame(visits())
    assert later.label == "flag" and later.column("dose").type == "category"
    again = later.as_read(reading)
    assert_read_alike(again, first)
    assert (again.columns, again.notes, again.reading()) == (first.columns, first.notes, reading)
    assert again.with_role("ward", "ignored").label == "flag"


def test_a_schema_and_a_group_are_enough():
    table = table_from_frame(visits())
    first = table.with_choices({"roles": {"flag": "label", "dose": "ignored"}})
    again = table.as_read({"schema": first.schema().state(), "group": "patient"})
    assert_read_alike(again, first)
    assert [column.role for column in again.columns] == [column.role for column in first.columns]
    assert table.as_read({"schema": first.schema().state(), "group": None}).group is None


@pytest.mark.parametrize("text", ["1,2,a\n3,4,b\n5,7,a\n", "x,x,y\n1,2,a\n3,4,b\n5,7,a\n"])
def test_columns_without_names_of_their_own(text):
    table = read_pasted(text)
    first = table.with_role(table.names[1], "ignored")
    assert_read_alike(table.as_read(first.reading()), first)


def test_a_sparse_table_keeps_its_ignored_columns(tmp_path):
    rows = random_array((30, 5), density=0.6, rng=0).toarray()
    lines = [f"{i % 2} " + " ".join(f"{j + 1}:{x}" for j, x in enumerate(row) if x) for i, row in enumerate(rows)]
    (path := tmp_path / "rows.svm").write_text("\n".join(lines))
    table = read_table(path)
    again = table.with_role("x1", "ignored").as_read(table.with_role("x2", "ignored").reading())
    assert [again.column(name).role for name in ("x1", "x2")] == ["feature", "ignored"]
    np.testing.assert_array_equal(again.features().matrix.toarray(), np.delete(rows, 1, axis=1))


def test_a_missing_column_is_named():
    reading = table_from_frame(visits()).reading()
    with pytest.raises(SurecutError, match="lacks 'dose'"):
        table_from_frame(visits().drop(columns="dose")).as_read(reading)
