"""The promise breaks in no more than 5% of trials, on sources whose true accuracy at any threshold is known."""

import pytest
from scipy.stats import binom

from tests.engine.promise.sources import SOURCES, simulate, simulate_whole_runs


def within_sampling_error(outcome):
    return outcome.broken <= binom.ppf(0.999, outcome.trials, 0.05)


@pytest.mark.parametrize("name", SOURCES)
def test_the_promise_is_kept(name):
    outcome = simulate(SOURCES[name], trials=400)
    assert within_sampling_error(outcome)
    assert outcome.promised >= SOURCES[name].least_promised * outcome.trials


def test_the_simulation_catches_a_threshold_picked_with_hindsight():
    assert not within_sampling_error(simulate(SOURCES["smooth"], trials=100, with_hindsight=True))


def test_the_simulation_catches_groups_counted_as_rows():
    assert not within_sampling_error(simulate(SOURCES["groups"], trials=200, ignoring_groups=True))


@pytest.mark.parametrize("visits", [1, 4])
def test_whole_runs_keep_the_promise(visits):
    outcome = simulate_whole_runs("knn", visits, trials=20)
    assert within_sampling_error(outcome) and outcome.promised > 10
