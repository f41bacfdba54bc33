import zipfile

import pandas as pd
import pytest

from surecut import Review, SurecutError
from surecut.io.options import ReadOptions
from surecut.table.reading import read_table

CODES = ["007", "=1+1", "NA"]


@pytest.fixture
def review():
    frame = pd.DataFrame({"size": range(30), "note": ["=SUM(A1)", "0012", "plain"] * 10}, index=range(100, 130))
    return Review(frame, label="code", classes=CODES, target=0.9)


def cells_of(path):
    table = read_table(path, ReadOptions(sheet="To answer", header_row=1))
    return pd.DataFrame(table.text(range(table.row_count)), columns=table.names)


def save(sheet, path):
    options = {"options": {"strings_to_formulas": False}}
    sheet.to_excel(path, index=False, engine="xlsxwriter", engine_kwargs=options)


def test_text_stays_text_under_a_drop_down_and_nobody_gets_the_same_rows(review, tmp_path):
    assert review.hand_out(tmp_path / "one.xlsx", 12) == review.hand_out(tmp_path / "two.xlsx", 12) == 12
    xml = zipfile.ZipFile(tmp_path / "one.xlsx").read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in xml and "Classes!$A$1:$A$3" in xml
    one, two = (cells_of(tmp_path / name) for name in ("one.xlsx", "two.xlsx"))
    assert set(one.note) == {"=SUM(A1)", "0012", "plain"}
    own = [row - 100 for row in review.next_rows()]
    assert sorted([*map(int, one["size"]), *map(int, two["size"]), *own]) == list(range(30))
    review.answer({100 + row: "NA" for row in own})
    assert len(review.next_rows(30)) == 24


def test_a_sorted_and_partly_filled_workbook_comes_back_without_overwriting(review, tmp_path):
    review.hand_out(path := tmp_path / "out.xlsx", 8)
    sheet = cells_of(path).sort_values("size")
    rows = [100 + int(size) for size in sheet["size"]]
    sheet["your answer"] = [7, "=1+1", "NA", "007", "nonsense", "", "", "NA"]
    sheet.iloc[-1, -1] = "row-0000000000000001"
    save(sheet, path)
    review.answer({rows[3]: "NA"})
    returned = review.take_back(path)
    assert (returned.taken, returned.blank, returned.strangers) == (3, 2, 1)
    assert [(each.row, each.ours, each.theirs) for each in returned.conflicts] == [(rows[3], "NA", "007")]
    assert returned.unknown == ((rows[4], "nonsense"),)
    assert review.result().prediction[rows[:4]].tolist() == [*CODES, "NA"]
    assert review.take_back(path).taken == 0 and sorted(review.undo()) == sorted(rows[:3])


def test_another_workbook_is_refused(review, tmp_path):
    review.hand_out(path := tmp_path / "out.xlsx", 5)
    other = Review(pd.DataFrame({"size": [1.5, 2.5]}), label="code", classes=CODES, target=0.9)
    with pytest.raises(SurecutError, match="another review"):
        other.take_back(path)
    save(cells_of(path).drop(columns="row key"), path)
    with pytest.raises(SurecutError, match="no column 'row key'"):
        review.take_back(path)
