import gzip
import warnings

import numpy as np
import pandas as pd
import pytest

from surecut.api.model import Model
from surecut.api.scoring import score_file, unlabelled_rows
from surecut.classifiers.base import Predictions
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import CHOICES, accounts, finish, read_rows, trained

HEADER = "PAY_0,b,region,code"
ADDED = ["prediction", "confidence", "decision", "reason", "likeliest"]


@pytest.fixture
def model():
    return trained()[2]


@pytest.fixture
def score(model, tmp_path):
    def scored(*lines, **options):
        (tmp_path / "new.csv").write_text("\n".join(lines) + "\n")
        score_file(model, tmp_path / "new.csv", tmp_path / "out.csv", **options)
        return read_rows(tmp_path / "out.csv")

    return scored


def test_a_missing_column_is_refused_with_its_near_match(score, tmp_path):
    with pytest.raises(SurecutError, match=r"lacks the column 'region' \(is it 'regoin'\?\)"):
        score("PAY_0,b,regoin,code", "0,0,north,1")
    assert [file.name for file in tmp_path.iterdir()] == ["new.csv"]


def test_columns_match_by_name_whatever_their_case_and_order(score):
    clean = score(f"{HEADER},label", "0.1,0.2,north,1,pays", "3,3.5,south,2,late")
    varied = score("extra,Code,region,b,pay_0", "x,1,north,0.2,0.1", "y,2,south,3.5,3")
    assert [[row[name] for name in ADDED] for row in varied] == [[row[name] for name in ADDED] for row in clean]
    assert [(row["prediction"], row["decision"]) for row in varied] == [("pays", "auto"), ("late", "auto")]
    assert list(varied[0]) == ["extra", "Code", "region", "b", "pay_0", *ADDED]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("0,0,west,1", "'region' is 'west'"),
        ("0,0,north,3", "'code' is '3'"),
        ("oops,0,north,1", "'PAY_0' is 'oops'"),
        ("inf,0,north,1", "'PAY_0' is 'inf'"),
        (",,,", "empty"),
        (",0,north,1", "'PAY_0' is blank"),
        (",,north,", "most of the row is blank"),
        ("9999,9999,north,1", "'PAY_0' is 9999, which is far outside"),
        ("0,-1e308,north,1", "'b' is -1e+308, which is far outside"),
        ("-9,13,north,1", "far from all the training rows"),
    ],
)
def test_only_the_odd_row_goes_to_review(score, line, reason):
    rows = score(HEADER, "0,,north,1", line, "3,3,south,2")
    assert [row["decision"] for row in rows] == ["auto", "review", "auto"]
    assert reason in rows[1]["reason"]
    assert all(row[name] for row in rows for name in ADDED[:-1])


def test_a_confidence_equal_to_the_threshold_is_decided(model, monkeypatch):
    answer = Predictions(np.array([0, 0, 0, -1], np.int32), {"vote": np.array([0.95, 0.90, 0.89, 1])})
    monkeypatch.setattr(model.pipeline.classifier, "predict", lambda *_: answer)
    scored = model.with_threshold(0.90).score(accounts(4))
    assert list(scored.decision) == ["auto", "auto", "review", "review"]
    assert scored.prediction.isna().tolist() == [False, False, False, True]
    assert list(scored.reason[2:]) == ["confidence below the threshold", "the algorithm gave no answer"]


def test_cells_come_back_as_typed(score):
    rows = score(f"id,{HEADER},note", "007,-0.10,1e-1, North,1,=1+1", '9007199254740993,+3,3.0,south,2,"a,""b"""')
    assert [list(row.values())[:6] for row in rows] == [
        ["007", "-0.10", "1e-1", " North", "1", "'=1+1"],
        ["9007199254740993", "+3", "3.0", "south", "2", 'a,"b"'],
    ]


def test_an_input_column_that_clashes_is_kept_under_another_name(score):
    (row,) = score(f"{HEADER},decision", "0,0,north,1,mine")
    assert (row["decision (input)"], row["decision"]) == ("mine", "auto")


def test_a_file_of_only_a_header_gives_only_a_header(score, tmp_path):
    assert score(HEADER) == []
    assert (tmp_path / "out.csv").read_text() == ",".join([HEADER, *ADDED]) + "\n"


def test_neighbours_are_named_nearest_first(score):
    table, result, _ = trained()
    first = accounts().iloc[result.final.rows].dropna().iloc[0]
    (row,) = score(HEADER, f"{first.PAY_0 + 0.001},{first.b},{first.region},{first.code}", neighbours=3)
    names = row["neighbours"].split(" | ")
    assert len(names) == 3 and names[0] == first.id and set(names) <= set(table.ids(result.final.rows))


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.csv.gz", "out.xlsx", "out.parquet"])
@pytest.mark.parametrize("source", ["new.csv", "new.parquet"])
def test_every_format_gives_what_python_gives(model, tmp_path, source, name):
    frame, model = accounts(50, seed=1), model.with_threshold(0.95)
    frame.to_csv(tmp_path / "new.csv", index=False)
    frame.to_parquet(tmp_path / "new.parquet")
    score_file(model, tmp_path / source, output := tmp_path / name)
    readers = {".xlsx": lambda path: pd.read_excel(path, engine="calamine"), ".parquet": pd.read_parquet}
    found = readers.get(output.suffix, lambda path: pd.read_csv(path, sep="\t" if ".tsv" in name else ","))(output)
    expected = model.score(frame)
    if (source, name) == ("new.csv", "out.parquet"):
        found, expected = found[["id", *ADDED]], expected[["id", *ADDED]]
    pd.testing.assert_frame_equal(found, expected, rtol=1e-14)


def test_a_workbook_keeps_ids_and_formulas_as_text(model, tmp_path):
    (tmp_path / "new.csv").write_text(
        f"id,{HEADER}\n007,0,0,north,1\n9007199254740993,-1.5,0,north,1\n=1+1,0,0,north,1\n"
    )
    score_file(model, tmp_path / "new.csv", tmp_path / "out.xlsx")
    found = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object)
    assert (list(found.id), found.PAY_0[1]) == (["007", "9007199254740993", "=1+1"], -1.5)


def test_the_input_is_never_overwritten(model, tmp_path):
    accounts(5).to_csv(source := tmp_path / "new.csv", index=False)
    before = source.read_bytes()
    (tmp_path / "link.csv").hardlink_to(source)
    for output in (source, tmp_path / "link.csv"):
        with pytest.raises(SurecutError, match="would be overwritten"):
            score_file(model, source, output)
    assert source.read_bytes() == before


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.parquet"])
def test_cancel_keeps_the_old_output(model, tmp_path, name):
    accounts(5).to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / name).write_text("old")
    job = Job(lambda status, _: status.startswith("Scored") and job.cancel())
    with pytest.raises(Cancelled):
        score_file(model, tmp_path / "new.csv", tmp_path / name, job)
    assert (tmp_path / name).read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_a_long_file_streams_in_order_and_a_cut_one_leaves_nothing(model, tmp_path):
    frame = pd.concat([accounts(500, seed=2)] * 500, ignore_index=True).assign(id=range(250_000))
    frame.to_csv(source := tmp_path / "new.csv", index=False)
    fractions = []
    summary = score_file(model, source, tmp_path / "out.parquet", Job(lambda _, fraction: fractions.append(fraction)))
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert (found.id.astype(int) == frame.id).all()
    assert (found.confidence == np.tile(model.score(frame[:500]).confidence, 500)).all()
    assert (summary.rows, summary.decided) == (250_000, (found.decision == "auto").sum())
    assert any(0 < (fraction or 0) < 1 for fraction in fractions)
    (tmp_path / "cut.csv.gz").write_bytes(gzip.compress(source.read_bytes(), 1)[:-5000])
    with pytest.raises(SurecutError, match="cut off"):
        score_file(model, tmp_path / "cut.csv.gz", tmp_path / "half.csv")
    assert len(list(tmp_path.iterdir())) == 3


def test_a_frame_keeps_its_index_and_is_not_changed(model):
    frame = accounts(6, seed=1).set_axis(list("aabcde"))
    before = frame.copy()
    scored = model.score(frame)
    pd.testing.assert_frame_equal(scored.drop(columns=ADDED), before)
    pd.testing.assert_frame_equal(frame, before)
    pd.testing.assert_frame_equal(model.score(frame[:0]), scored[:0])


def test_the_rows_without_a_label_can_be_scored(tmp_path):
    frame = accounts()
    frame.loc[[3, 7], "label"] = None
    table = table_from_frame(frame).with_choices(CHOICES)
    with warnings.catch_warnings(action="error"):
        score_file(Model.from_run(table, finish(table)), unlabelled_rows(table), tmp_path / "out.csv")
    assert [row["id"] for row in read_rows(tmp_path / "out.csv")] == list(frame.id[[3, 7]])
