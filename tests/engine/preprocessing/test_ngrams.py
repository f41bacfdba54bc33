import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from surecut.classifiers.auto import words
from surecut.preprocessing import ngrams
from surecut.preprocessing.ngrams import Ngrams
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.messages import tickets


def features_of(texts):
    frame = pd.DataFrame({"message": texts, "label": np.resize(["a", "b"], len(texts))})
    return table_from_frame(frame).with_type("message", "text").with_role("message", "feature").features()


def test_rows_are_as_alike_as_under_scikit_learns_tf_idf():
    texts = tickets(40).message.tolist() * 2
    rows = Ngrams.fit(features := features_of(texts), Job()).transform(features, Job())

    def of_words(text):
        return [*text.split(), *zip(["", *text.split()], text.split(), strict=False)]

    def of_characters(text):
        padded = [f" {word} " for word in text.split()]
        return [word[at : at + size] for word in padded for size in range(2, 6) for at in range(len(word) - size + 1)]

    kinds = [
        TfidfVectorizer(analyzer=lambda text, cut=cut: list(map(str, cut(text))), sublinear_tf=True).fit_transform(
            texts
        )
        for cut in (of_words, of_characters)
    ]
    expected = sum((kind @ kind.T).toarray() for kind in kinds) / 2
    np.testing.assert_allclose((rows @ rows.T).toarray(), expected, atol=1e-5)


def test_only_what_two_training_rows_have_is_learned():
    features = features_of(["lost card", "lost card", "Okonkwo", "zebra", "zebra"])
    rows = Ngrams.fit(features.take(slice(3)), Job()).transform(features, Job())
    assert (np.diff(rows.indptr) > 0).tolist() == [True, True, False, False, False]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Café  CARD\r\n", "cafe\u0301 ｃａｒｄ"),
        ("it's ann@example.com", "it’s bo.li+x@mail.example.org"),
        ("order 1234567", "order 99887766"),
    ],
)
def test_form_and_private_details_make_no_difference(one, other):
    features = features_of([one, one, other])
    rows = Ngrams.fit(features, Job()).transform(features, Job()).toarray()
    assert rows[0].any()
    np.testing.assert_array_equal(rows[0], rows[2])


def test_a_row_does_not_depend_on_its_batch(monkeypatch):
    features = features_of([*tickets(30).message, "", "!" * 1_000_000, "😀 " * 9000, "".join(map(chr, range(1, 9000)))])
    learned = Ngrams.fit(features, Job())
    whole = learned.transform(features, Job())
    monkeypatch.setattr(ngrams, "BATCH_NGRAMS", 500)
    assert (whole != learned.transform(features, Job())).nnz == 0


def test_the_descent_reaches_liblinears_machine(monkeypatch):
    monkeypatch.setattr(words, "PASSES", 200)
    frame = tickets(150, slips=0.2)
    features, labels = features_of(frame.message), pd.factorize(frame.label)[0]
    rows = Ngrams.fit(features, Job()).transform(features, Job())
    coefficients, intercepts = words.one_against_rest(rows, labels, 4, 1.0, 0, Job())
    peer = LinearSVC(C=1.0, intercept_scaling=words.INTERCEPT, tol=1e-8).fit(rows.toarray(), labels)
    np.testing.assert_allclose(rows @ coefficients + intercepts, peer.decision_function(rows.toarray()), atol=1e-3)
