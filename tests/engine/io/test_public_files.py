"""Real files open with default settings, with the right rows, label and roles."""

import numpy as np
import pandas as pd
import pytest

from surecut.runtime.errors import SurecutError
from surecut.table.reading import ReadOptions, read_table
from surecut.table.samples import SAMPLES
from tests.engine.io.tables import applied, notes, roles
from tests.shared_data import shared_file

TITANIC = {"name": "id", **dict.fromkeys(["ticket", "cabin", "boat", "body"], "ignored")}
PATTERNS = dict.fromkeys(["A", "B", "C", "D", "E", "AD", "DE", "LD", "FS", "SUSP"], "ignored")  # CLASS, one-hot

# Rows, label, classes, and the other columns that are not features.
FILES = {
    "default of credit card clients.xlsx": (30_000, "default payment next month", 2, {"ID": "id"}),
    "titanic3.xls": (1309, "survived", 2, TITANIC),
    "CTG.xls": (2126, "CLASS", 10, PATTERNS | {"DR": "ignored"}),
    "adult.data": (32_561, "column_15", 2, {}),
    "adult.test": (16_281, "column_15", 2, {}),
    "breast-cancer-wisconsin.data": (699, "column_11", 2, {"column_1": "group"}),
    "ecoli.data": (336, "column_9", 8, {"column_1": "id"}),
    "horse-colic.data": (300, "column_28", 2, {"column_3": "group"}),
    "iris.data": (150, "column_5", 3, {}),
    "iris.tab": (150, "iris", 3, {}),
    "parkinsons.data": (195, "status", 2, {"name": "group"}),
    "column_3C.dat": (310, "column_7", 3, {}),
    "seeds_dataset.txt": (210, "column_8", 3, {}),
    "bank.csv": (4521, "y", 2, {}),
    "penguins.csv": (344, "species", 3, {}),
    "credit-g.arff": (1000, "class", 2, {}),
    "hypothyroid.arff": (3772, "Class", 4, {"TBG": "ignored", "TBG measured": "ignored"}),
    "titanic.arff": (1309, "survived", 2, TITANIC),
    "tr23.wc.arff": (204, "class", 6, {}),
    "heart_disease.tab": (303, "diameter narrowing", 2, {}),
    "heart_scale": (270, "label", 2, {}),
}
TABLES = [
    *("adult", "bank_marketing", "credit_default", "dry_bean", "hiva", "htru2", "ionosphere", "iris", "kddcup99_10pct"),
    *("letter", "mammography", "parkinsons", "penguins", "shuttle", "skin", "sonar", "spambase", "titanic", "wine"),
]


@pytest.mark.parametrize("name", FILES)
def test_files_as_people_find_them(name):
    rows, label, classes, others = FILES[name]
    path = shared_file(f"files/{name}")
    table = read_table(path)
    assert (table.row_count, len(table.labels()[1])) == (rows, classes)
    assert roles(table) == {label: "label", **others}
    assert not [note for note in table.notes if note.kind == "stray"]
    if not table.features().is_sparse and rows < 5000:
        matrix, reasons, _ = applied(table.schema(), path)
        np.testing.assert_array_equal(matrix[np.array(reasons) == ""], table.features().matrix)


@pytest.mark.parametrize("name", TABLES)
def test_clean_tables_lose_no_feature_and_agree_with_pandas(name):
    path = shared_file(f"tables/{name}.csv.gz")
    table, frame = read_table(path), pd.read_csv(path)
    constant = dict.fromkeys(frame.columns[frame.nunique(dropna=False) == 1], "ignored")
    assert roles(table) == {
        "class": "label",
        **constant,
        **{"titanic": TITANIC, "parkinsons": {"name": "group"}}.get(name, {}),
    }
    assert bool([note for note in table.notes if note.kind == "leak"]) == (name == "titanic")
    codes, classes = table.labels()
    assert np.array_equal(np.array(classes)[codes], frame.pop("class").astype(str).to_numpy(str))
    features = table.features()
    for place, column in enumerate(features.names):
        assert (features.levels[place] == 0) == pd.api.types.is_numeric_dtype(frame[column])
        if not features.levels[place]:
            assert np.array_equal(features.matrix[:, place], frame[column], equal_nan=True)


@pytest.mark.parametrize(
    ("name", "shape", "classes"), [("news20", (18_846, 61_822), 20), ("sms_spam", (5574, 7759), 2)]
)
def test_word_counts_stay_sparse(name, shape, classes):
    table = read_table(shared_file(f"tables/{name}.svm.gz"))
    assert table.features().matrix.indices.dtype == np.int32
    assert (table.features().matrix.shape, len(table.labels()[1])) == (shape, classes)


def test_the_adult_test_file_scores_against_the_training_file():
    schema = read_table(shared_file("files/adult.data")).schema()
    _, reasons, labels = applied(schema, shared_file("files/adult.test"))
    assert set(reasons) == {""}
    assert np.bincount(labels).tolist() == [12_435, 3846]


def test_a_workbook_offers_its_sheets_and_its_prose_is_never_a_table():
    path = shared_file("files/CTG.xls")
    assert read_table(path).sheets == ("Description", "Data", "Raw Data")
    assert read_table(path, ReadOptions(sheet="raw data")).row_count == 2126
    with pytest.raises(SurecutError, match="'Description' holds notes, not a table"):
        read_table(path, ReadOptions(sheet="Description"))


def test_the_lifeboat_gives_the_label_away():
    assert "'boat' gives the label away" in notes(read_table(shared_file("tables/titanic.csv.gz")))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_the_samples_are_as_described(sample):
    table = read_table(sample.path)
    assert sample.description.startswith(f"{table.row_count:,} ")
    assert roles(table) == {table.label: "label"} | ({"V2": "ignored"} if sample.name == "ionosphere" else {})
    assert not table.label_is_guess
