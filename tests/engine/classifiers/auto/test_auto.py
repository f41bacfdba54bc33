import numpy as np
import pytest
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.linear_model import Ridge

from surecut.classifiers import trial
from surecut.classifiers.aurc import aurc
from surecut.classifiers.auto import neighbours, tuning
from surecut.classifiers.auto.blend import Blend, best_blend
from surecut.classifiers.auto.choices import NeighbourChoice
from surecut.classifiers.auto.linear import ridge
from surecut.classifiers.auto.registry import VOTERS
from surecut.classifiers.auto.space import Space
from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.catalog import DEFAULT_ALGORITHM, find_algorithm
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from tests.engine.classifiers.auto.tables import halves, mixed, training_of, words

AUTO = find_algorithm("auto")


def rings(rows, seed=0):
    """Two columns decide the label, with some noise; three more say nothing."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, 5))
    return training_of(matrix, np.hypot(matrix[:, 0], matrix[:, 1]) + random.normal(0, 0.1, rows) > 1.2)


@pytest.fixture(scope="module")
def tuned():
    train, test = halves(rings(1200))
    classifier = AUTO.create()
    return classifier, list(classifier.fit_in_steps(train, Job())), train, test


def test_auto_is_the_default():
    assert DEFAULT_ALGORITHM == "auto"


def test_candidates_start_with_neighbours_and_end_with_a_blend_that_beats_them(tuned):
    classifier, candidates, train, _ = tuned
    names = [candidate.name for candidate in candidates]
    assert "standard scaling" in names[0]
    assert {"Boosted trees", "Support vectors"} < set(names)
    assert names[-1] == "Blend"
    assert len(set(names)) == len(names)
    first, last = (aurc(each.confidence, ~each.correct) for each in (candidates[0], candidates[-1]))
    assert last < first / 2
    np.testing.assert_array_equal(classifier.out_of_fold.labels == train.labels, candidates[-1].correct)


def test_it_says_what_it_chose_and_weights_down_useless_columns(tuned):
    classifier, _, _, _ = tuned
    assert classifier.describe().startswith("Auto chose")
    assert "column weights" in classifier.describe()
    weights = classifier.state()["voters"]["neighbours"]["space"]["weights"]
    assert weights[:2].min() > 1.5 * weights[2:].max()
    assert classifier.findings()[0].rows[-1][0] == "Blend"


def test_its_chances_are_about_right_on_new_rows(tuned):
    classifier, _, _, test = tuned
    answers = classifier.predict(test.features, Job())
    assert answers.confidences["chance"].mean() == pytest.approx((answers.labels == test.labels).mean(), abs=0.03)


def test_the_evidence_is_the_nearest_rows_and_the_voters_shares(tuned):
    classifier, _, train, test = tuned
    state = classifier.state()["voters"]["neighbours"]
    space = Space.restore(state["space"], train.features.levels)
    learned = space.transform(train.features, Job())
    asked = test.features.take(slice(20))
    for row, evidence in zip(space.transform(asked, Job()), classifier.explain(asked, Job()), strict=True):
        distances = np.linalg.norm(learned - row, axis=1)
        np.testing.assert_array_equal(evidence.rows, np.argsort(distances)[: len(evidence.rows)])
        assert evidence.weights[: state["k"]].sum() > 0.5
        np.testing.assert_allclose(evidence.distances, distances[evidence.rows])
        assert evidence.weights.sum() == pytest.approx(1)
        assert sum(evidence.voters.values()) == pytest.approx(1)
        assert min(evidence.voters.values()) >= 0


def test_a_refit_keeps_the_choices_and_tunes_nothing(tuned):
    classifier, _, _, test = tuned
    statuses = []
    refit = classifier.refitted(rings(1200), Job(lambda status, _: statuses.append(status)))
    assert statuses == ["Fitting the chosen models"]
    assert refit.describe() == classifier.describe()
    assert refit.explain(test.features.take(slice(1)), Job())[0].distances[0] == 0


@pytest.mark.parametrize("stop_at", ["neighbours with standard", "boosted trees"])
def test_finishing_early_keeps_the_best_so_far(stop_at):
    train, test = halves(rings(600))
    job = Job(lambda status, _: job.finish_early() if stop_at in status else None)
    classifier = AUTO.create()
    names = [candidate.name for candidate in classifier.fit_in_steps(train, job)]
    assert "Support vectors" not in names
    assert "stopped early" in classifier.describe()
    assert (classifier.predict(test.features, Job()).labels == test.labels).mean() > 0.75


def test_a_large_table_is_tuned_on_a_sample_and_fitted_whole(monkeypatch):
    monkeypatch.setattr(trial, "MOST_ROWS", 150)
    monkeypatch.setattr(trial, "ENOUGH_ROWS", 150)
    classifier = AUTO.create()
    candidates = list(classifier.fit_in_steps(rings(500), Job()))
    assert {len(candidate.correct) for candidate in candidates} == {150}
    assert "a sample of 150" in classifier.describe()
    assert classifier.out_of_fold is None
    assert len(classifier.state()["voters"]["neighbours"]["labels"]) == 500


def test_hundreds_of_classes():
    random = np.random.default_rng(0)
    labels = np.tile(np.arange(400), 4)
    train, test = halves(training_of(random.normal(size=(400, 30))[labels] + random.normal(0, 0.1, (1600, 30)), labels))
    classifier = AUTO.create()
    classifier.fit(train, Job())
    assert (classifier.predict(test.features, Job()).labels == test.labels).mean() > 0.99


def test_copies_of_a_row_vote_together_and_do_not_hide_other_classes():
    training = training_of(np.array([[0.0]] * 900 + [[1.0]] * 100), [0] * 300 + [1] * 600 + [2] * 100)
    voter = NeighbourChoice("standard", k=3).fit(training, Job(), seed=0)
    vote, nearness = voter.signals(training.features.take(slice(1)), Job())[:, 0]
    np.testing.assert_allclose(np.exp(vote), [1 / 3, 2 / 3, 0], atol=0.02)
    assert nearness[0] == nearness[1] > nearness[2]


def test_the_blend_finds_the_true_weights_and_drops_a_useless_voter():
    random = np.random.default_rng(0)
    signals = {name: random.normal(size=(1, 20_000, 3)) for name in ("a", "b", "noise", "misleading")}
    log_prior = np.log([0.6, 0.3, 0.1])
    scores = 2 * signals["a"][0] + 0.5 * signals["b"][0] + log_prior - 0.1 * signals["misleading"][0]
    labels = (softmax(scores, axis=1).cumsum(axis=1) < random.random((20_000, 1))).sum(axis=1)

    blend = best_blend([Blend({name: np.ones(1)}) for name in signals], signals, labels, log_prior, 0.04, Job())

    assert list(blend.weights) == ["a", "b"]
    [a], [b] = blend.weights.values()
    np.testing.assert_allclose([a, b, blend.prior_weight], [2, 0.5, 1], atol=0.06)
    expected = log_softmax(a * signals["a"][0] + b * signals["b"][0] + blend.prior_weight * log_prior, axis=1)
    np.testing.assert_allclose(blend.logs(signals, log_prior), expected, atol=1e-12)


def test_ridge_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    rows, targets = random.normal(1, 1, (80, 12)), random.random((80, 3)) < 0.3
    expected = Ridge(alpha=7).fit(rows, targets)
    coefficients, intercepts = ridge(sparse.csr_array(rows), targets, 7, Job())
    np.testing.assert_allclose(coefficients, expected.coef_.T, atol=1e-8)
    np.testing.assert_allclose(intercepts, expected.intercept_, atol=1e-8)


def test_no_candidate_finds_a_pattern_in_many_columns_of_noise():
    random = np.random.default_rng(0)
    training = training_of(random.normal(size=(100, 300)), np.arange(100) % 2)
    assert max(each.correct.mean() for each in AUTO.create().fit_in_steps(training, Job())) < 0.66


def test_a_voter_that_learned_from_a_sample_says_so(monkeypatch):
    monkeypatch.setattr(neighbours, "MOST_ROWS", 50)
    classifier = AUTO.create()
    classifier.fit(rings(80), Job())
    assert "50 for the nearest neighbours" in classifier.describe()


def test_costly_neighbours_that_are_far_behind_are_only_evidence(monkeypatch):
    monkeypatch.setattr("surecut.classifiers.auto.tuning.COSTLY_WORK", 0)
    monkeypatch.setattr("surecut.classifiers.auto.tuning.FAR_BEHIND", 0)
    classifier, training = AUTO.create(), rings(80)
    classifier.fit(training, Job())
    [evidence] = classifier.explain(training.features.take(slice(1)), Job())
    assert "Nearest neighbours" not in evidence.voters
    assert "did not vote" in evidence.note and not evidence.rows_voted
    assert evidence.rows[0] == 0


def leaves_of(state, path=()):
    for name, value in state.items():
        yield from leaves_of(value, (*path, name)) if isinstance(value, dict) else [(*path, name)]


@pytest.mark.parametrize("voters", [("trees", "linear"), ("svm",), ("neighbours", "trees")])
def test_without_evidence_it_keeps_only_the_rows_that_vote(voters, monkeypatch):
    monkeypatch.setattr(
        tuning, "best_blend", lambda alone, *_: Blend.even([b for b in alone if {*b.weights} <= {*voters}])
    )
    classifier, training = AUTO.create(), rings(80)
    classifier.fit(training, Job())
    bare = classifier.without_evidence()
    parts = {part for path in leaves_of(bare.state()) for part in path}
    assert set(bare.state()["voters"]) == set(voters)
    assert bare.holds_rows == bool(parts & {"rows", "vectors"}) == (voters != ("trees", "linear"))
    assert not bare.names_rows and not parts & {"positions", "support"}
    assert classifier.explain(training.features.take(slice(1)), Job())[0].rows_voted == ("neighbours" in voters)


def test_a_new_voter_needs_only_its_class_and_a_registration(monkeypatch):
    class Ring(Voter):
        name, title = "ring", "Ring"

        @classmethod
        def fit(cls, training, job, *, seed):
            return cls()

        def signals(self, features, job):
            radii = np.hypot(*features.values()[:, :2].T)
            return np.column_stack([1.2 - radii, radii - 1.2])[np.newaxis]

        def state(self):
            return {}

        @classmethod
        def restore(cls, *_):
            return cls()

    monkeypatch.setitem(VOTERS, Ring.name, Ring)
    classifier, restored, training = AUTO.create(), AUTO.create(), rings(150)
    classifier.fit(training, Job())
    _, _, share = next(row for row in classifier.findings()[0].rows if row[0] == "Ring")
    assert share > 0.1
    restored.restore(classifier.state(), training.features.levels, training.classes, len(training))
    assert "Ring" in restored.explain(training.features.take(slice(1)), Job())[0].voters


DAMAGES = {
    "missing": lambda _: None,
    "short": lambda x: x[:-1],
    "empty": lambda x: x[:0],
    "backwards": lambda x: x[::-1],
    "zero": lambda x: x * 0,
    "negative": lambda x: x * 0 - 1,
    "largest": lambda x: np.full_like(x, (np.finfo if x.dtype.kind == "f" else np.iinfo)(x.dtype).max),
    "extremes": lambda x: np.resize([1e308, -1e308], x.shape),
}


@pytest.mark.parametrize("table", [mixed(150, 3), words(90, width=300)], ids=["dense", "sparse"])
def test_damage_to_any_part_is_refused_or_harmless(table, monkeypatch):
    monkeypatch.setattr("surecut.classifiers.auto.tuning.LEAST_SHARE", 0)
    classifier = AUTO.create()
    classifier.fit(table, Job())
    whole, asked, refused = classifier.state(), table.features.take(slice(2)), 0
    assert len(whole["voters"]) >= 3
    for *parents, name in leaves_of(whole):
        for how, damage in DAMAGES.items():
            part = state = dict(whole)
            for parent in parents:
                part[parent] = part = dict(part[parent])
            part[name] = damage(part[name]) if isinstance(part[name], np.ndarray) else damage(np.ones(2))
            restored = AUTO.create()
            try:
                restored.restore(state, table.features.levels, table.classes, len(table))
                chances = restored.predict(asked, Job()).confidences["chance"]
            except SurecutError:
                refused += 1
                continue
            assert np.isfinite(chances).all(), (parents, name, how)
            for evidence in restored.explain(asked, Job()):
                assert 0 <= evidence.rows.min() <= evidence.rows.max() < len(table)
                assert np.isfinite([*evidence.weights, *evidence.voters.values()]).all(), (parents, name, how)
    assert refused > 50
