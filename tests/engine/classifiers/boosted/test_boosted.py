import lightgbm
import numpy as np
import pytest

from surecut.classifiers.boosted.forest import Forest
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.trial import Trial, thinned
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged
from tests.engine.classifiers.auto.tables import halves, mixed, training_of


def fitted(training, **settings):
    classifier = find_algorithm("boosted").create(settings)
    classifier.fit(training, Job())
    return classifier


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("random_cuts", [False, True])
def test_the_forest_gives_lightgbms_own_chances(classes, random_cuts):
    train, test = halves(mixed(1200, classes))
    parameters = {"objective": "binary"} if classes == 2 else {"objective": "multiclass", "num_class": classes}
    parameters |= {"verbosity": -1, "num_threads": 1, "min_data_per_group": 5, "extra_trees": random_cuts}
    data = lightgbm.Dataset(train.features.values(), train.labels, categorical_feature=[1], params=parameters)
    booster = lightgbm.train(parameters, data, 20)
    test.features.matrix[-4:, 1] = [-1, 40, 64, 1e9]
    expected = booster.predict(test.features.values(), num_threads=1)

    forest = Forest.from_text(booster.model_to_string(), np.arange(5), np.zeros(5), classes)

    assert len(forest.nodes.set_words)
    chances = np.exp(forest.scores(test.features, Job()))
    np.testing.assert_allclose(chances[:, 1] if classes == 2 else chances, expected, rtol=1e-12)


def test_a_blank_where_training_had_none_counts_as_a_usual_value():
    ages = np.linspace(20, 80, 200)[:, None]
    classifier = fitted(training_of(ages, ages[:, 0] > 30))
    assert classifier.predict(training_of(np.array([[np.nan], [0]]), [0, 0]).features, Job()).labels.tolist() == [1, 0]


def test_chosen_settings_are_obeyed():
    classifier = fitted(mixed(300), rounds=7, leaves=3, rate=0.5)
    assert classifier.describe() == "Grew 7 rounds of trees, with up to 3 leaves a tree and a rate of 0.5."
    assert len(classifier.state()["forest"]["value"]) == 7 * 5


def test_it_names_the_columns_that_matter():
    matrix = np.random.default_rng(0).normal(size=(400, 4))
    classifier = fitted(training_of(matrix, matrix[:, 2] > 1))
    [evidence] = classifier.explain(training_of(np.array([[1.0, 1, 2, 1]]), [0]).features, Job())
    assert "are in x3" in evidence.note
    assert classifier.findings()[0].rows[0][0] == "x3"


@pytest.mark.parametrize(
    ("part", "place", "value"),
    [
        ("children", (0, 0), 0),
        ("children", (1, 1), 0),
        ("children", (0, 0), 200),
        ("children", (0, 1), 10**9),
        ("children", (0, 1), -1),
        ("column", 0, 5),
        ("columns", 0, 5),
        ("roots", 1, 0),
        ("roots", 0, -1),
        ("set_bounds", 0, 1),
        ("set_bounds", -1, 10**6),
        ("threshold", 0, np.nan),
        ("value", -1, 1e308),
    ],
)
def test_a_damaged_tree_is_refused(part, place, value):
    training = mixed(300)
    state = fitted(training, rounds=20).state()
    state["forest"][part][place] = value
    if (part, place) == ("set_bounds", 0):
        state["forest"][part][1] = 0
    with pytest.raises(Damaged):
        find_algorithm("boosted").create().restore(state, training.features.levels, training.classes, 300)


def test_folds_keep_groups_whole_and_spread_each_class():
    groups = np.arange(600, dtype=np.int32) // 5
    labels = groups < 10
    trial = Trial.of(training_of(np.zeros((600, 1)), labels, groups=groups), 0)
    assert (trial.fold.reshape(-1, 5) == trial.fold[::5, None]).all()
    assert np.bincount(trial.fold[labels]).tolist() == [10] * 5


def test_thinning_keeps_rare_classes_whole_and_the_class_totals_true():
    labels = np.repeat([0, 1, 2], [50_000, 20_000, 7])
    kept, stands_for = thinned(labels, 4_000, 0)
    assert len(kept) == pytest.approx(4_000, rel=0.05)
    assert (labels[kept] == 2).sum() == 7
    np.testing.assert_allclose(np.bincount(labels[kept], stands_for), [50_000, 20_000, 7], rtol=0.08)
