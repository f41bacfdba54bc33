"""The promise breaks in no more than 5% of trials, on sources whose true accuracy under any rule is known."""

import pytest
from scipy.stats import binom

from surecut.promise.goal import Goal
from surecut.table.table import Table
from tests.engine.promise.sources import SOURCES, simulate
from tests.engine.promise.whole_runs import STRUCTURES, simulate_whole_runs

# At most 13 of these may break. A procedure that breaks one promise in five fails that 97 times in 100.
WHOLE_RUNS = 100
LEAST_PROMISED = {"drift": 0, "easy and hard days": 0.1}  # lest refusing pass for keeping the promise


def within_sampling_error(outcome):
    return outcome.broken <= binom.ppf(0.999, outcome.trials, 0.05)


@pytest.mark.parametrize("pooled", [False, True], ids=["locked", "pooled"])
@pytest.mark.parametrize("name", SOURCES)
def test_the_promise_is_kept(name, pooled):
    source = SOURCES[name]
    outcome = simulate(source, 100 if source.goal.max_miss or source.goal.has_costs else 300, pooled)
    assert within_sampling_error(outcome)
    assert outcome.promised >= source.least_promised * outcome.trials * (0.75 if pooled else 1)


def test_the_simulation_catches_a_threshold_picked_with_hindsight():
    assert not within_sampling_error(simulate(SOURCES["smooth"], trials=100, with_hindsight=True))


@pytest.mark.parametrize("name", ["groups of like rows", "easy and hard days"])
def test_the_simulation_catches_shared_luck_that_is_ignored(name):
    assert not within_sampling_error(simulate(SOURCES[name], trials=300, as_single_rows=True))


@pytest.mark.parametrize("structure", STRUCTURES)
def test_whole_runs_keep_the_promise(structure):
    outcome = simulate_whole_runs("knn", structure, WHOLE_RUNS, new_rows=2000)
    assert within_sampling_error(outcome)
    assert outcome.promised >= LEAST_PROMISED.get(structure, 0.5) * WHOLE_RUNS


def test_whole_runs_keep_a_miss_limit_beside_a_target():
    outcome = simulate_whole_runs("knn", "plain", WHOLE_RUNS, new_rows=2000, goal=Goal(0.88, max_miss={"ill": 0.1}))
    assert within_sampling_error(outcome) and outcome.promised > WHOLE_RUNS / 2


def test_whole_runs_break_where_related_rows_are_ignored(monkeypatch):
    monkeypatch.setattr(Table, "groups", lambda _: None)
    monkeypatch.setattr(Table, "copies", lambda _: None)
    assert not within_sampling_error(simulate_whole_runs("knn", "appended twice", 20))


def test_whole_runs_break_where_time_is_ignored():
    assert not within_sampling_error(simulate_whole_runs("knn", "drift", 20, protocol="kfold"))
