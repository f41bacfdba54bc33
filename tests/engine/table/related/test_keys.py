"""Columns that mark returning subjects, whatever they are called, and the choice not to group."""

import argparse

import numpy as np
import pandas as pd
import pytest

from surecut.project.project import Project, load_project, save_project
from surecut.table.arguments import table_words
from surecut.table.reading import read_pasted, read_table
from surecut_app.commands import read_options
from tests.engine.io.tables import notes, roles
from tests.engine.table.related.tables import joined, partition, people, repeated, visiting

OFF, ON = {"splits": {"group": "off"}}, {"splits": {"group": "on"}}
KEYS = {
    "counted": lambda random, count: 5000 + np.arange(count),
    "drawn": lambda random, count: 100_000 + random.permutation(800_000)[:count],
    "coded": lambda random, count: np.array([random.bytes(4).hex() + "-7" for _ in range(count)]),
}
SIZES = {
    "even": lambda random: random.integers(2, 9, 400),
    "heavy-tailed": lambda random: random.zipf(2, 600).clip(max=150),
    "large": lambda random: random.integers(30, 60, 60),
}


def read(frame):
    return read_pasted(frame.to_csv(index=False))


def customers(key="drawn", sizes="even"):
    random = np.random.default_rng(0)
    counts = SIZES[sizes](random)
    frame, truth = repeated(people(len(counts)).assign(zq=KEYS[key](random, len(counts))), counts)
    return visiting(frame, random), truth


@pytest.mark.parametrize("sizes", SIZES)
@pytest.mark.parametrize("key", KEYS)
def test_a_key_of_any_name_is_the_group(key, sizes):
    frame, truth = customers(key, sizes)
    table = read(frame)
    assert roles(table) == {"zq": "group", "outcome": "label"}
    assert partition(table.groups()) == partition(truth)


@pytest.mark.parametrize("key", KEYS)
def test_one_fixed_column_is_enough_for_a_code(key):
    random = np.random.default_rng(0)
    sizes = np.where(random.random(600) < 0.03, 40, 2)
    owner = np.repeat(np.arange(600), sizes)
    frame = people(len(owner)).assign(zq=KEYS[key](random, 600)[owner], segment=np.where(sizes[owner] > 2, "a", "b"))
    assert read(frame).group == "zq"
    assert read(frame.drop(columns="segment")).group is None


def test_towns_amounts_and_codes_of_the_classes_are_no_subjects():
    random = np.random.default_rng(0)
    town, count = random.integers(300, size=2000), random.integers(500, size=2000)
    frame = people(2000).assign(
        town=[f"Town {number}" for number in town],
        county=random.choice(list("abcdefgh"), 300)[town],
        village=[f"V{number}" for number in random.zipf(1.2, 2000)],
        count=count,
        root=np.sqrt(count).round(3),
    )
    assert "group" not in roles(read(frame)).values()
    assert "group" not in roles(read(joined(repeated(frame[:700], 3)[0], random))).values()
    assert read(people(2000).assign(zq=town, outcome=[f"class {number * 7 % 300}" for number in town])).group is None


def test_the_order_of_the_rows_changes_no_role_and_no_note():
    random = np.random.default_rng(0)
    classes = random.integers(20, size=1500)
    grid = (random.integers(4, 12, (20, 8))[classes] + random.integers(-4, 5, (1500, 8))).clip(0, 15)
    letters = pd.DataFrame(grid).add_prefix("m").assign(outcome=classes)
    assert roles(read(letters)) == {"outcome": "label"}
    for frame in (letters, customers()[0]):
        table = read(frame)
        for other in (frame.sample(frac=1, random_state=0), *map(frame.sort_values, ("outcome", frame.columns[0]))):
            assert (roles(read(other)), read(other).notes) == (roles(table), table.notes)


def test_a_second_key_is_left_out_with_a_note():
    frame, truth = customers()
    table = read(frame.assign(household_id=truth // 2))
    assert roles(table) == {"zq": "ignored", "household_id": "group", "outcome": "label"}
    assert "Left out 'zq'" in notes(table)


def test_the_undo_turns_all_of_it_off_and_on_again():
    frame = customers()[0]
    table = read(pd.concat([frame, frame[:9]]))
    assert table.copies().sum() == 9
    off = table.with_choices({"splits": table.notes[0].undo})
    assert (off.groups(), off.copies(), off.column("zq").role) == (None, None, "ignored")
    assert "'zq', which marks subjects, is left out" in off.notes[0]
    assert off.with_type("age", "category").groups() is None
    for again in (off.with_choices({"splits": off.notes[0].undo}), off.with_role("zq", "group")):
        assert np.array_equal(again.groups(), table.groups()) and again.notes == table.notes


def test_the_choice_is_saved_and_has_an_option(saved, tmp_path):
    path = saved(customers()[0].to_csv(index=False))
    off = read_table(path).with_choices(OFF)
    save_project(tmp_path / "p.surecut", Project(off))
    parser = argparse.ArgumentParser()
    read_options.add_arguments(parser)
    read_options.add_column_arguments(parser)
    reopened = read_options.open_table(path, parser.parse_args(table_words(off)))
    for table in (load_project(tmp_path / "p.surecut").table, reopened):
        assert table.groups() is None and table.notes == off.notes
    assert "--no-group" not in table_words(off.with_choices(ON))


def test_a_saved_reading_has_only_its_subjects():
    frame, truth = customers("counted")
    table = read(pd.concat([frame, frame]))
    saved = table.as_read(table.reading())
    assert saved.groups().tolist() == [*truth, *truth] and saved.copies() is None
