import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.evaluation.splits import Units, lock_away, random_splits, stratified_folds
from surecut.runtime.errors import SurecutError

group_lists = st.lists(st.integers(-1, 12), min_size=4, max_size=60).filter(lambda groups: len(set(groups)) > 3)


@given(group_lists, st.floats(0.001, 0.9), st.integers(0, 99))
def test_every_protocol_parts_the_rows_and_keeps_groups_whole(groups, share, seed):
    groups, rows = np.array(groups), np.arange(len(groups))
    units = Units(len(groups), groups)
    protocols = random_splits(units, share, 3, seed), stratified_folds(units, rows % 2, 3, 1, seed)
    for train, test in (*protocols[0], *protocols[1], units.latest(share, rows.astype(float))):
        assert len(train) and len(test) and sorted([*train, *test]) == list(rows)
        assert set(groups[train]) & set(groups[test]) <= {-1}


def test_random_splits_follow_the_seed_and_favour_no_row():
    splits, other = (random_splits(Units(200, None), 0.15, 400, seed) for seed in (0, 1))
    tests = [test for _, test in splits]
    assert {len(test) for test in tests} == {30} and len({test.tobytes() for test in tests}) == 400
    assert (splits.make(7)[1] == tests[7]).all() and (other.make(7)[1] != tests[7]).any()
    times_tested = np.bincount(np.concatenate(tests))
    assert 30 < times_tested.min() < times_tested.max() < 90


def test_folds_test_each_row_once_with_the_tables_mix_of_classes():
    labels = np.repeat([0, 1, 2], [70, 25, 5])
    tests = [test for _, test in stratified_folds(Units(100, None), labels, 5, 2, 0)]
    assert sorted(np.concatenate(tests[:5])) == sorted(np.concatenate(tests[5:])) == list(range(100))
    assert all(np.bincount(labels[test]).tolist() == [14, 5, 1] for test in tests)
    assert (tests[0] != tests[5]).any()


def test_a_split_by_time_never_learns_from_a_later_row():
    times = np.array([5, np.nan, 1, 9, 9, 9, 2, 3, 4, 6])
    _, test = Units(10, None).latest(0.2, times)
    assert test.tolist() == [3, 4, 5]
    with pytest.raises(SurecutError, match="same time"):
        Units(10, None).latest(0.2, np.ones(10))


def test_calibration_takes_one_random_row_of_each_locked_group():
    groups = np.repeat(np.arange(400), 5)
    kept, locked = lock_away(Units(2000, groups), 0.25, 0, None)
    assert len(locked) == len(set(groups[locked])) == 100 and len(kept) == 1500
    assert not set(groups[kept]) & set(groups[locked]) and set(locked % 5) == set(range(5))
