"""Near-copies, on tables whose families are known."""

import numpy as np
import pandas as pd
import pytest

from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from surecut.table.related import relatives
from surecut.table.related.gauges import Exact, Jittered, distance
from surecut.table.related.probe import probe
from surecut.table.related.scales import Scale
from tests.engine.io.tables import roles
from tests.engine.table.related import tables
from tests.engine.table.related.tables import partition, people, recall_and_precision, repeated

CHANGES = [tables.joined, tables.visiting, tables.renumbered, tables.jittered, tables.edited]


def near_copies(change, count=700, seed=0):
    random = np.random.default_rng(seed)
    frame, truth = repeated(people(count, seed), random.integers(1, 6, count))
    return change(frame, random), truth


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("change", CHANGES)
def test_near_copies_are_found(change, seed):
    frame, truth = near_copies(change, seed=seed)
    table = table_from_frame(frame)
    recall, precision = recall_and_precision(table.groups(), truth)
    assert recall > 0.95 and precision > 0.85
    assert set(roles(table)) <= {"outcome", "id"}


@pytest.mark.parametrize("sizes", ["heavy-tailed", "large", "seldom"])
def test_a_join_is_found_whatever_the_sizes(sizes):
    random = np.random.default_rng(0)
    counts = {
        "heavy-tailed": random.zipf(2, 1000).clip(max=300),
        "large": random.integers(50, 100, 60),
        "seldom": np.where(np.arange(2000) < 80, 3, 1),
    }[sizes]
    frame, truth = repeated(people(len(counts)), counts)
    table = table_from_frame(tables.joined(frame, random))
    assert partition(table.groups()) == partition(truth)


def test_a_common_pattern_stays_apart_among_near_copies():
    frame, truth = near_copies(tables.joined, 150)
    blank = pd.DataFrame({"outcome": ["paid"] * 4000})
    families = table_from_frame(pd.concat([frame, blank])).groups()
    assert partition(families) == partition(np.r_[truth, 150 + np.arange(4000)])


def test_a_wide_table_of_flags():
    random = np.random.default_rng(0)
    flags = pd.DataFrame((random.random((300, 400)) < 0.05) * 1).add_prefix("flag_").assign(label=np.arange(300) % 2)
    assert table_from_frame(flags).groups() is None
    frame, truth = repeated(flags, 3)
    assert partition(table_from_frame(tables.joined(frame, random)).groups()) == partition(truth)


def with_calendar(frame, random):
    days = pd.Timestamp("2022-01-01") + pd.to_timedelta(random.integers(400, size=len(frame)), "D")
    return frame.assign(day=days, year=days.year, month=days.month, weekday=days.day_name(), of_year=days.day_of_year)


def with_products(frame, random):
    product = random.integers(300, size=len(frame))
    price, kind = random.gamma(2, 20, 300).round(2), random.choice(list("abcdefghij"), 300)
    return frame.assign(product=[f"the {number}" for number in product], price=price[product], kind=kind[product])


@pytest.mark.parametrize("columns", [["age", "score", "rate", "outcome"], slice(None)])
@pytest.mark.parametrize("change", [lambda frame, _: frame, with_calendar, with_products])
def test_columns_that_follow_from_others_link_nothing(change, columns):
    table = table_from_frame(change(people(3000).loc[:, columns], np.random.default_rng(0)))
    assert table.group is None
    assert table.groups() is None or table.groups().max() > 0.99 * table.row_count


def test_tight_classes_are_not_families():
    random = np.random.default_rng(0)
    classes = np.arange(400) % 40
    frame = pd.DataFrame(random.normal(size=(40, 8))[classes] + random.normal(0, 0.02, (400, 8))).add_prefix("m")
    assert table_from_frame(frame.assign(label=classes)).groups() is None
    assert partition(table_from_frame(frame.assign(label=classes % 2)).groups()) == partition(classes)


@pytest.mark.parametrize("change", CHANGES)
def test_neither_the_order_nor_the_labels_change_the_families(change):
    frame, _ = near_copies(change, 300)
    table = table_from_frame(frame)
    for other in (frame.sample(frac=1, random_state=0), frame.sort_values("outcome"), frame.sort_values("score")):
        moved = table_from_frame(other)
        assert partition(moved.groups(), other.index) == partition(table.groups()) and moved.notes == table.notes
    relabelled = frame.assign(outcome=np.random.default_rng(0).permutation(frame["outcome"].to_numpy()))
    assert partition(table_from_frame(relabelled).groups()) == partition(table.groups())


def test_probes_find_the_nearest_of_all_rows():
    rows = np.random.default_rng(0).integers(30, size=(2000, 6)).astype(float)
    gauges = [Jittered(Scale.of(column, True), 0.1) for column in rows.T[:3]]
    gauges += [Exact(Scale.of(column, False)) for column in rows.T[3:]]
    some = np.arange(0, 2000, 40)
    every = distance(gauges, some[:, None], np.arange(2000))
    every[np.arange(len(some)), some] = np.inf
    nearest = probe(gauges, some, Job()).neighbours[:, 0]
    assert np.allclose(every[np.arange(len(some)), nearest], every.min(axis=1), atol=0.2)


def test_blanks_infinities_and_constants_are_compared_too():
    frame, truth = near_copies(tables.joined)
    frame = frame.assign(empty=np.nan, constant=1, rate=frame["rate"].where(truth % 3 > 0))
    frame["score"] = frame["score"].where(truth % 50 > 0, np.inf).where(truth % 70 > 0, -1e300)
    assert partition(table_from_frame(frame).groups()) == partition(truth)


def test_an_edit_that_cannot_change_the_families_does_not_look_again(monkeypatch):
    table = table_from_frame(near_copies(tables.joined, 200)[0])
    monkeypatch.setattr(relatives, "near_copies", None)
    edited = table.with_role("spent_0", "ignored")
    assert partition(edited.groups()) == partition(table.groups())
    assert table.copies() is None and edited.copies().sum() == table.row_count - 200


def test_cancel_is_heard_inside_the_search(monkeypatch):
    table, job, search = table_from_frame(people(200)), Job(), relatives.near_copies
    monkeypatch.setattr(relatives, "near_copies", lambda *given: job.cancel() or search(*given) or pytest.fail())
    with pytest.raises(Cancelled):
        table.with_choices({"types": {"age": "category"}}, job)
