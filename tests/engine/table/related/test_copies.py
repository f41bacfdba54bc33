"""Exact copies, against a comparison of all pairs."""

import numpy as np
import pandas as pd
import pytest

from surecut.table.reading import read_pasted, read_table, table_from_frame
from surecut.table.related.families import Links, merged, united
from tests.engine.table.related.tables import partition, people


def all_pairs(rows):
    """Each row's first copy, unless independent columns would give five."""
    equal = (rows[:, None] == rows[None]) | (np.isnan(rows)[:, None] & np.isnan(rows)[None])
    expected = len(rows) * equal.mean(axis=1).prod(axis=1)
    return np.where(expected < 5, equal.all(axis=2).argmax(axis=1), np.arange(len(rows)))


def small_counts(seed):
    random = np.random.default_rng(seed)
    return random.geometric(random.uniform(0.4, 0.8), (301, 3)) - 1.0, random.choice(["a", "b"], 301)


@pytest.mark.parametrize("seed", range(6))
def test_copies_are_linked_unless_chance_explains_them(seed):
    rows, labels = small_counts(seed)
    rows[rows == 3] = np.nan
    table = table_from_frame(pd.DataFrame(rows, columns=list("xyz")).assign(label=labels))
    truth = all_pairs(rows)
    assert 1 < len(np.unique(truth)) < len(rows)
    assert partition(table.groups()) == partition(truth)
    assert table.groups().dtype == np.int32 and table.groups().max() + 1 == len(np.unique(truth))
    assert table.copies().tolist() == pd.DataFrame({"family": truth, "label": labels}).duplicated().tolist()


@pytest.mark.parametrize("seed", range(3))
def test_sparse_rows_follow_the_same_rule(seed, saved):
    rows, labels = small_counts(seed)
    lines = [
        f"{int(label == 'a')} "
        + " ".join(f"{place + 1}:{value:g}" for place, value in enumerate(row) if value or stored)
        for row, label, stored in zip(rows, labels, np.arange(len(rows)) % 2 == 0, strict=True)
    ]
    lines[0] += " 5000:0"
    table = read_table(saved("\n".join(lines), "counts.svm"))
    assert table.grid.sparse
    assert partition(table.groups()) == partition(all_pairs(rows))
    assert partition(table.with_role("x3", "ignored").groups()) == partition(all_pairs(rows[:, :2]))


def test_a_few_yes_no_columns_link_nothing():
    frame = pd.DataFrame(np.random.default_rng(0).choice(["yes", "no"], (400, 4)), columns=["a", "b", "c", "label"])
    table = table_from_frame(frame)
    assert table.groups() is None and table.copies() is None and not table.notes


def test_a_column_that_is_left_out_shows_copies_that_the_features_cannot():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(["yes", "no"], (200, 3)), columns=["a", "b", "label"])
    frame["remark"] = [f"a remark that is the {number}th of its kind" for number in range(200)]
    table = table_from_frame(pd.concat([frame, frame])).with_role("remark", "ignored")
    assert partition(table.groups()) == partition(np.tile(np.arange(200), 2))


def test_one_sentence_says_what_was_found():
    frame = people(300)
    (note,) = read_pasted(pd.concat([frame, frame[:20], frame[:5]]).to_csv(index=False)).notes
    assert note.startswith("Found 20 sets of copies with up to 3 rows each (45 of the 325 rows);")
    assert "(25 in all)" in note and (note.kind, note.undo) == ("group", {"group": "off"})


def test_copies_in_a_column_of_very_many_spellings():
    text = "x,label\n" + "".join(f"{n % 70_000}.5,{n % 2}\n" for n in range(70_003))
    assert np.flatnonzero(read_pasted(text).copies()).tolist() == [70_000, 70_001, 70_002]


def test_a_chain_breaks_at_its_weak_links_and_spares_other_families():
    first, strength = np.r_[np.arange(99), 100], np.r_[np.where(np.arange(99) % 5 == 4, 1, 2), 0]
    families = merged(np.arange(102), Links(first, first + 1, strength), limit=10)
    assert partition(families) == partition(np.arange(102) // 5)


def test_copies_do_not_chain_subjects_into_one_family():
    subjects, copies = np.arange(1000) // 4, (np.arange(1000) + 1) // 2
    families = united(subjects, copies)
    assert np.bincount(families).max() <= 12 and (families.reshape(-1, 4) == families[::4, None]).all()
