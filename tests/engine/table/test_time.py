"""Which date is the row's own, and that a model does not expire because the calendar moved on."""

import json

import numpy as np
import pandas as pd
import pytest

from surecut.table.reading import read_pasted, table_from_frame
from surecut.table.schema import Schema
from tests.engine.io.tables import roles
from tests.engine.table.frames import COUNT, days, people, some_days, typed_out

EPOCH = pd.Timestamp(0)
BIRTHS = pd.Timestamp("1945-01-01") + some_days(0, 58 * 365)


def features_of(table):
    return table.features().names[2:]


@pytest.mark.parametrize("read", [typed_out, table_from_frame])
def test_next_january_lies_within_the_range_of_training(read):
    table = read(people(d=days("2024-07-01", 184)))
    new = days("2025-01-01", 31)
    applied = table.schema().apply(read(people(seed=1, d=new)))
    assert (table.event_date, features_of(table), applied.faults) == ("d", ("d (weekday)",), ())
    assert applied.features.matrix[:, 2].tolist() == (new.day_of_week + 1).tolist()
    assert table.numbers("d").tolist() == (days("2024-07-01", 184) - EPOCH).days.tolist()


@pytest.mark.parametrize(
    ("span", "hours", "parts"),
    [(5, 0, []), (5, 1, ["hour"]), (400, 1, ["weekday", "hour"]), (731, 0, ["month", "weekday"])],
)
def test_a_part_is_a_feature_once_it_has_recurred(span, hours, parts):
    table = typed_out(people(d=days("2022-01-01", span) + hours * some_days(0, 24) / 24))
    assert (table.event_date, features_of(table)) == ("d", tuple(f"d ({part})" for part in parts))


@pytest.mark.parametrize("form", ["%b-%y", "%B %Y", "%Y-%m", "%Y%m", "%m/%Y", "%YM%m", "%Y-Q%q", "%YQ%q", "Q%q %Y"])
def test_periods_are_dates(form):
    periods = days("2023-01-01", 730).to_period("Q" if "%q" in form else "M")
    table = typed_out(people(p=periods.strftime(form)))
    assert (table.event_date, table.numbers("p").tolist()) == ("p", (periods.start_time - EPOCH).days.tolist())
    year = typed_out(people(p=periods.strftime(form))[: COUNT // 2])
    assert (year.event_date, roles(year)["p"]) == ("p", "ignored")


def test_the_next_period_is_read_in_any_spelling():
    schema = typed_out(people(p=days("2023-01-01", 730).strftime("%b-%y"))).schema()
    applied = schema.apply(people(3, p=["Oct-25", "2025-10", "202510"]))
    assert (applied.features.matrix[:, 2].tolist(), applied.faults) == ([10, 10, 10], ())


@pytest.mark.parametrize(
    ("name", "values"),
    [("zip", [201301, 201305, 201399]), ("per month", [20_000, 35_000, 41_000]), ("n", [202401, 202402])],
)
def test_numbers_that_could_be_dates_by_luck_are_numbers(name, values):
    assert typed_out(people(**{name: np.resize(values, COUNT)})).column(name).type == "number"


@pytest.mark.parametrize(
    ("name", "dates"), [("d", BIRTHS), ("date_of_birth", pd.Timestamp("2015-01-01") + some_days(0, 2000))]
)
def test_a_birth_date_alone_is_no_event_and_stands_for_age(name, dates):
    table = typed_out(people(**{name: dates}))
    assert (table.event_date, features_of(table)) == (None, (name,))
    assert table.features().matrix[:, 2].tolist() == (dates - EPOCH).days.tolist()


def test_decades_of_events_are_known_by_their_name():
    assert typed_out(people(incident_date=BIRTHS)).event_date == "incident_date"


def test_a_constant_or_mostly_blank_date_is_no_event():
    table = typed_out(people(a="2024-03-01", b=days("2024-01-01", 300).where(np.arange(COUNT) % 3 == 0)))
    assert (table.event_date, features_of(table)) == (None, ("b (weekday)",))


def test_other_dates_are_counted_from_the_one_at_which_the_row_arose():
    opened = days("2024-01-01", 200)
    frame = people(a=opened + some_days(1, 40), b=BIRTHS, c=opened - some_days(0, 2000, seed=2), d=opened)
    table = typed_out(frame.assign(e=opened + pd.Timedelta(days=30)))
    assert (table.event_date, roles(table)["e"]) == ("d", "ignored")
    assert features_of(table) == (*(f"{name} (days after d)" for name in "abc"), "d (weekday)")
    gaps = [(frame[name] - opened).dt.days for name in "abc"]
    np.testing.assert_array_equal(table.features().matrix[:, 2:5], np.transpose(gaps))
    restored = Schema.restore(json.loads(json.dumps(table.schema().state())))
    np.testing.assert_array_equal(restored.apply(frame).features.matrix, table.features().matrix)
    assert table.as_read(table.reading()).event_date == "d"


def test_the_date_that_rises_with_the_id_is_the_event():
    later = days("2024-01-01", 600)
    frame = people(a=later - some_days(0, 200), b=later)
    assert typed_out(frame).event_date == "a"
    assert typed_out(frame.assign(id=np.arange(COUNT))).event_date == "b"


def test_a_last_visit_is_not_when_the_row_arose():
    frame = people(a=days("2020-01-01", 1400), last_seen=pd.Timestamp("2024-01-01") + some_days(0, 60))
    assert typed_out(frame).event_date == "a"


def test_an_ignored_date_still_orders_the_rows():
    table = typed_out(people(d=days("2024-01-01", 200), born=BIRTHS)).with_role("d", "ignored")
    assert (table.event_date, features_of(table)) == ("d", ("born",))


def test_a_date_that_is_the_only_feature_stays_one():
    frame = people(d=days("2024-01-01", 5))[["d", "label"]]
    assert typed_out(frame).features().names == ("d",)
    assert typed_out(frame.assign(d=days("2024-01-01", 50))).features().names == ("d (weekday)",)


def test_columns_that_only_follow_the_calendar_are_left_out_until_asked_for():
    dates, random = days("2024-01-01", 240), np.random.default_rng(3)
    passing = {
        "export": dates.strftime("%B.csv"),
        "batch": dates.day_of_year // 50,
        "left": 300 - dates.day_of_year // 60,
    }
    staying = {"shift": dates.day_of_year % 3, "price": dates.day_of_year + random.normal(0, 20, COUNT)}
    rare = np.arange(COUNT) == COUNT - 1
    table = typed_out(people(d=dates, file="a.csv", version=3, rare=rare, **passing, **staying))
    assert roles(table) == {"label": "label", **dict.fromkeys([*passing, "file", "version"], "ignored")}
    undos = {note.column: note.undo for note in table.notes if note.kind == "left-out"}
    assert undos == {name: {"role": "feature"} for name in [*passing, "file", "version"]}
    assert "export" in table.with_role("export", "feature").features().names


def test_placeholders_among_dates_are_missing():
    table = typed_out(people(d=days("2024-01-01", 200).astype(str).where(np.arange(COUNT) % 5 > 0, "0000-00-00")))
    assert (table.column("d").type, table.column("d").missing) == ("date", COUNT // 5)
    assert "stray" not in [note.kind for note in table.notes]


@pytest.mark.parametrize("forms", [("%Y-%m-%d", "%m/%d/%y"), ("%d.%m.%y", "%Y-%m-%d")])
def test_two_digit_years_fall_in_the_century_of_training(forms):
    table, new = (typed_out(people(dob=BIRTHS.strftime(form))) for form in forms)
    expected = (BIRTHS - EPOCH).days.tolist()
    assert table.numbers("dob").tolist() == table.schema().apply(new).features.matrix[:, 2].tolist() == expected


def test_the_order_of_day_and_month_is_found_however_late_the_evidence():
    moments = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(70_000) * 17, "s")
    text = pd.DataFrame({"at": moments.strftime("%d/%m/%Y %H:%M:%S"), "label": np.arange(70_000) % 2}).to_csv(
        index=False
    )
    assert read_pasted(text).schema().day_first is True
