"""surecut.train."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import surecut
from surecut.promise.goal import Goal
from surecut_app.cli import main

QUICK = {"algorithm": "knn", "folds": 3}


def loans(rows=900, seed=0, classes=("pays", "late")):
    random = np.random.default_rng(seed)
    late = random.random(rows) < 0.3
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(4) + 1.3 * late[:, None], columns=["a", "b", "c"])
    return frame.assign(branch=random.integers(3, size=rows), outcome=np.array(classes)[late.astype(int)])


def test_a_frame_a_path_and_the_command_give_the_same_model(tmp_path):
    loans().to_csv(path := tmp_path / "loans.csv", index=False)
    words = "--label outcome --ignore c --type branch=category --algorithm knn --set k=15 --scaling rank --folds 3"
    goal = "--seed 4 --target 80% --max-miss LATE=0.1 --cost late=5 --review-cost 0.5"
    assert main(["evaluate", str(path), *words.split(), *goal.split(), "--save", str(tmp_path / "m.surecut")]) == 0
    saved, new = surecut.load_model(tmp_path / "m.surecut"), loans(200, seed=1)
    assert saved.policy.promised and saved.policy.goal == Goal(0.8, False, {"late": 0.1}, {"late": 5}, 0.5)
    options = {"ignore": "c", "types": {"branch": "category"}, "settings": {"k": 15}, "scaling": "rank", "seed": 4}
    options |= {"target": 0.8, "max_miss": {"late": "10%"}, "cost": {"late": 5}, "review_cost": 0.5, **QUICK}
    for source in (loans(), path, str(path)):
        model = surecut.train(source, label="outcome", **options)
        assert type(model) is type(saved) and (model.policy, model.terms) == (saved.policy, saved.terms)
        pd.testing.assert_frame_equal(model.score(new), saved.score(new))


@pytest.mark.parametrize(
    ("classes", "key"),
    [((0, 1), 1), ((0, 1), "1.0"), ((0.0, 1.0), np.int64(1)), ((False, True), True), (("No", "Yes"), " yes")],
)
def test_a_class_may_be_named_as_the_data_might_spell_it(classes, key):
    frame = loans(300, classes=classes)
    model = surecut.train(frame, "outcome", cost={key: 9}, set={"positive": key}, **QUICK)
    assert model.policy.goal.costs == ((model.classes[1], 9),)


def test_a_threshold_a_test_frame_and_no_goal():
    by_hand = surecut.train(loans(300), "outcome", algorithm="knn", test=loans(100, 1), threshold=0.8)
    assert (by_hand.policy.status, by_hand.policy.threshold) == ("hand-set", 0.8)
    assert surecut.train(loans(300), "outcome", **QUICK).policy.status == "none"


def test_a_refusal_is_logged_and_decides_nothing(caplog):
    model = surecut.train(loans(300), "outcome", target=0.999, **QUICK)
    assert "No promise at 99.9%" in caplog.text and set(model.score(loans(50, 1))["decision"]) == {"review"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"traget": 0.9}, "no option 'traget'. Did you mean target?"),
        ({"target": 95}, "For 95%, give 0.95"),
        ({"target": "high"}, "target takes a share such as 0.95 or 95%, not 'high'"),
        ({"target": 0.9, "per_class": "no"}, "per_class takes True or False"),
        ({"per_class": True}, "per_class needs a target"),
        ({"max_miss": 0.05}, "max_miss takes a class and a number"),
        ({"costs": {"late": None}}, "costs takes a class and a number"),
        ({"cost": {"lost": 3}}, "names the class 'lost', and the classes are 'late' and 'pays'"),
        ({"cost": {"late": 3, "Late": 4}}, "two different amounts"),
        ({"set": {}, "settings": {}}, "the same option"),
        ({"algorithm": ["knn"]}, "algorithm takes one name, not a list"),
        ({"protocol": "random", "folds": 3}, "folds does not go with the protocol random"),
        ({"scaling": "log"}, "scaling takes one of"),
        ({"seed": [1]}, "seed cannot be"),
        ({"label": ["a", "b"]}, "label takes the name of one column"),
        ({"ignore": ["outcome"]}, "both label and ignore"),
        ({"threshold": float("nan")}, "threshold cannot be nan"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(surecut.SurecutError) as raised:
        surecut.train(loans(60), **({"label": "outcome"} | options))
    assert message in str(raised.value)


def test_importing_the_package_loads_no_library():
    check = "import surecut, sys; assert not {'numpy', 'pandas', 'pyarrow'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)
