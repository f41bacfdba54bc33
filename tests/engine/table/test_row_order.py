"""The order of the rows changes no type, role, note or feature."""

import re

import numpy as np
import pytest

from surecut.table.reading import table_from_frame
from tests.engine.table.frames import days, people, some_days, typed_out


def awkward(count, seed):
    """Columns near the limit of one heuristic or another."""
    random = np.random.default_rng(seed)
    frame, dates = people(count, seed), days("2024-01-01", 100, count)
    is_yes, amounts = (frame.pop("label") == "yes").to_numpy(), random.lognormal(3, 2, count).round(2).astype(str)

    def mixed(share, some, others):
        return np.where(random.random(count) < share, some, others)

    return frame.assign(
        ticket=np.arange(count) + 1000,
        weight=mixed(0.9, np.char.add(amounts, " kg"), amounts),
        price=np.char.add(mixed(0.9, "$", "€"), amounts),
        strays=mixed(0.05, np.char.add("w", amounts), amounts),
        whole=mixed(2 / count, 0.5, random.integers(10**6, size=count)),
        opened=(dates + some_days(0, 1440, count) / 1440).strftime("%d/%m/%Y %H:%M"),
        due=mixed(0.05, np.char.add("x", amounts), (dates + some_days(0, 9, count)).astype(str)),
        batch=mixed(0.01, 0, dates.day_of_year // 10),
        export=mixed(0.01, "old", dates.strftime("%b.csv")),
        remark=mixed(0.5, np.char.add("the bill was about this much: ", amounts), amounts),
        town=np.char.add(mixed(0.8, "Town ", "town "), random.integers(150, size=count).astype(str)),
        near_copy=is_yes ^ (random.random(count) < 0.01),
        near_blank=mixed(0.03, 1.0, np.where(is_yes, random.random(count), np.nan)),
        near_split=is_yes + mixed(0.005, -1, 0) + random.random(count),
        flag=random.choice(["y", "n"], count),
        a=np.where(is_yes, "up", "down"),
        b=mixed(0.6, np.where(is_yes, "p", "q"), random.choice(["p", "q"], count)),
    )


def verdict(table):
    notes = [(re.sub(r"(line|row) \d+", "", note), note.kind, note.undo) for note in table.notes]
    return table.columns, notes, table.event_date, table.features().names


@pytest.mark.parametrize(("count", "seed"), [(60, 0), (60, 1), (700, 2), (700, 3), (7000, 4), (14_000, 5)])
def test_shuffling_and_sorting_change_nothing(count, seed):
    frame, read = awkward(count, seed), table_from_frame if seed % 2 else typed_out
    table = read(frame)
    orders = [frame.sample(frac=1, random_state=0), *(frame.sort_values(by, kind="stable") for by in ("a", "weight"))]
    for ordered in orders:
        again = read(ordered)
        assert verdict(again) == verdict(table)
        np.testing.assert_array_equal(again.features().matrix, table.features().matrix[ordered.index])
