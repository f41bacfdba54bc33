import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.svm import SVC

from surecut import SurecutError, SVMClassifier, load_model
from surecut.api.scoring import score_file
from tests.engine.classifiers.svm.machines import blobs

TWO_POINTS = """svm_type c_svc
kernel_type rbf
gamma 0.5
nr_class 2
total_sv 2
rho 0.1
label 1 -1
nr_sv 1 1
SV
1 1:1 2:1\x20
-1 1:-1 2:-1\x20
"""


def load(tmp_path, text):
    (tmp_path / "it.model").write_bytes(text.encode())
    return SVMClassifier.from_libsvm(tmp_path / "it.model")


def test_many_classes_in_the_files_own_order(tmp_path):
    rows, codes = blobs(600, 4, 4, spread=2)
    svc, names = SVC(gamma=0.3).fit(rows[:200], codes[:200]), np.array([7, -2, 30, 1])
    header = {"nr_class": [4], "gamma": [0.3], "rho": -svc.intercept_, "label": names, "nr_sv": svc.n_support_}
    lines = ["svm_type c_svc", "kernel_type rbf", *(" ".join([k, *map(str, v)]) for k, v in header.items()), "SV"]
    for weights, vector in zip(svc.dual_coef_.T, svc.support_vectors_, strict=True):
        lines.append(" ".join([*map(str, weights), *(f"{j}:{x}" for j, x in enumerate(vector, 1))]))
    ours = load(tmp_path, "\n".join(lines) + "\n")
    np.testing.assert_array_equal(ours.predict(rows), names[svc.predict(rows)])
    np.testing.assert_array_equal(ours.classes_[ours.decision_function(rows).argmax(axis=1)], ours.predict(rows))


@pytest.mark.parametrize("text", [TWO_POINTS, "\ufeff" + TWO_POINTS.replace("\n", "\r\n") + "\r\n"])
def test_columns_that_the_model_never_had_count_in_the_distance(tmp_path, text):
    ours = load(tmp_path, text)
    assert ours.predict([[1.0]]) == ours.predict(csr_array([[1.0, 1, 0]])) == [1]
    assert ours.predict(csr_array([[1.0, 1, 3]])) == [-1]


def test_a_model_that_counts_its_features_from_zero(tmp_path):
    ours = load(tmp_path, TWO_POINTS.replace("1:1 2:1", "0:1 1:1").replace("1:-1 2:-1", "0:-1 1:-1"))
    assert ours.predict([[1.0, 0], [-1, 0], [0, 1]]).tolist() == [1, -1, 1]
    (tmp_path / "rows").write_text("1 0:1\n-1 0:-1\n1 1:1\n-1 0:1 1:1 2:3\n")
    score_file(load_model(tmp_path / "it.model"), tmp_path / "rows", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").prediction.tolist() == [1, -1, 1, -1]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("rbf", "polynomial", "kernel 'polynomial'"),
        ("c_svc", "epsilon_svr", "type 'epsilon_svr'"),
        ("svm_type", "x,y", "does not begin"),
        ("gamma 0.5", "gamma nan", "'gamma'"),
        ("nr_class 2", "nr_class 2000000000", "'label'"),
        ("label 1 -1", "label 1 1", "repeats a class"),
        ("nr_sv 1 1", "nr_sv 1 2", "announces 3 support vectors"),
        ("2:-1 \n", "2:-1", "cut short in line 11"),
        ("-1 1:-1", "1:-1", "Line 11"),
        ("1 1:1", "inf 1:1", "weight"),
        ("1:1 2:1", "2:1 1:1", "index:value"),
        ("2:1", "2000000000:1", "limit"),
        ("2:1", "2:inf", "finite"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(SurecutError, match=f"it.model .*{cause}"):
        load(tmp_path, TWO_POINTS.replace(old, new))
