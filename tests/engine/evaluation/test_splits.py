import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.evaluation.layout import Layout
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Units, random_splits, stratified_folds
from surecut.evaluation.strata import locked_strata
from surecut.evaluation.timeline import windows_of
from surecut.promise.goal import Goal
from surecut.runtime.errors import SurecutError

group_lists = st.lists(st.integers(-1, 12), min_size=4, max_size=60).filter(lambda groups: len(set(groups)) > 3)


@given(group_lists, st.floats(0.001, 0.9), st.integers(0, 99))
def test_every_protocol_parts_the_rows_and_keeps_groups_whole(groups, share, seed):
    groups, rows = np.array(groups), np.arange(len(groups))
    units = Units(len(groups), groups)
    protocols = random_splits(units, share, 3, seed), stratified_folds(units, rows % 2, 3, 1, seed)
    for train, test in (*protocols[0], *protocols[1]):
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


def test_windows_keep_equal_times_together_and_never_test_the_earliest():
    times = np.array([5, -np.inf, 1, 9, 9, 9, 2, 3, 4, 6])
    assert windows_of(times, 0.25, 2).tolist() == [1, 2, 2, 0, 0, 0, 2, 2, 2, 1]
    assert windows_of(np.array([1.0, 1, 2, 2]), 0.1, 5).tolist() == [1, 1, 0, 0]
    with pytest.raises(SurecutError, match="same time"):
        windows_of(np.ones(10), 0.2, 1)


@pytest.mark.parametrize("protocol", ["kfold", "ordered"])
def test_a_tested_row_has_no_relative_in_training_and_no_asked_row_is_learned(protocol):
    rng = np.random.default_rng(0)
    groups, times = rng.integers(300, size=600).astype(np.int32), rng.integers(50, size=600).astype(float)
    copies = (rng.random(600) < 0.5) & pd.Series(groups).duplicated().to_numpy()
    windows = windows_of(times, 0.25, 2) if protocol == "ordered" else None
    spec = RunSpec(protocol=protocol, folds=4, goal=Goal(0.9))
    splits = Layout(np.arange(600), groups, copies, windows).splits(spec, groups % 2)
    for number, (train, test) in enumerate(splits):
        plain = splits.plain(number)
        assert len(test) and not set(groups[train]) & set(groups[test]) and not copies[test].any()
        assert not set(train) & set(plain) and set(groups[train]) & set(groups[plain])
        assert windows is None or times[train].max() < times[[*test, *plain]].min()
    if protocol == "kfold":
        assert sorted(np.concatenate([test for _, test in splits])) == np.flatnonzero(~copies).tolist()
        assert sorted(np.concatenate([splits.plain(number) for number in range(4)])) == list(range(600))


@pytest.mark.parametrize("seed", range(8))
def test_a_heap_of_copies_is_never_locked_away_whole(seed):
    groups = np.append(np.zeros(500, int), 1 + np.arange(1500) // 3)
    copies = (np.arange(2000) > 0) & (groups == 0)
    strata = locked_strata(Units(2000, groups), copies, 0.25, seed)
    assert 0 in groups[strata.training] and 0 in groups[strata.plain]
    assert not set(groups[strata.training]) & set(groups[strata.unrelated]) and 300 < len(strata.unrelated) < 450
