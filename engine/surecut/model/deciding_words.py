"""The words that weigh most for a row's answer, whatever the algorithm, and the training messages most like it.

Each word in turn is taken out of the message, and the row is answered again.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from surecut.classifiers.base import Classifier, Training
from surecut.classifiers.trial import sample_of
from surecut.io.cells import matches, texts_of
from surecut.preprocessing.ngrams import Ngrams, ngrams_a_row
from surecut.runtime.batches import batch_rows
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.messages import UNSPACED, Messages, Wordings

MOST_TRIED, MOST_MARKED = 300, 8  # different words of one message
LEAST_WEIGHT = 0.25  # of the row's weightiest word
MOST_SEARCHED_CELLS = 20_000_000
UNSPACED_WORD = 2  # characters
_BETWEEN_WORDS = re.compile(r'([\s,.;:!?()"<>、。，！？]+)')


class Piece(NamedTuple):
    text: str
    weight: float  # 0 if it is not marked, and 1 for the weightiest word


@dataclass(frozen=True)
class MarkedText:
    column: str
    pieces: tuple[Piece, ...]  # together they are the text, as far as it was read


def marked_texts(classifier: Classifier, row: Features, label: int, job: Job) -> tuple[MarkedText, ...]:
    pieces = {place: _pieces(each.wordings.typed[each.codes[row.rows[0]]].as_py()) for place, each in row.texts.items()}
    losses = {place: _losses(classifier, row, place, own, label, job) for place, own in pieces.items()}
    most = max((loss for own in losses.values() for loss in own.values()), default=0.0)
    marked = []
    for place, own in losses.items():
        weightiest = sorted(own, key=own.__getitem__, reverse=True)[:MOST_MARKED]
        weights = {word: own[word] / most for word in weightiest if own[word] > max(LEAST_WEIGHT * most, 1e-6)}
        marked.append(MarkedText(row.names[place], tuple(Piece(t, weights.get(t.lower(), 0.0)) for t in pieces[place])))
    return tuple(marked)


def _pieces(text: str) -> list[str]:
    """Words, and what lies between them. Only white space and plain punctuation part words, so no letter is cut."""
    runs = [run for run in _BETWEEN_WORDS.split(text) if run]
    pieces = []
    for run, is_unspaced in zip(runs, matches(texts_of(runs), UNSPACED), strict=True):
        size = UNSPACED_WORD if is_unspaced else len(run)
        pieces += [run[start : start + size] for start in range(0, len(run), size)]
    return pieces


def _losses(
    classifier: Classifier, row: Features, place: int, pieces: list[str], label: int, job: Job
) -> dict[str, float]:
    """For each word, how far the log odds of the label fall without it."""
    lowered = [piece.lower() for piece in pieces]
    words = list(dict.fromkeys(word for word in lowered if not _BETWEEN_WORDS.match(word)))[:MOST_TRIED]
    texts = ["".join(p for p, own in zip(pieces, lowered, strict=True) if own != word) for word in (*words, None)]
    copies = row.take(np.zeros(len(texts), np.intp))
    copies = copies.with_values(copies.values())
    variants = Messages(Wordings(texts_of(texts)), np.arange(len(texts)), row.texts[place].is_category)
    weights = classifier.class_weights(replace(copies, texts={**copies.texts, place: variants}), job)
    tiny = 1e-12 * weights.sum(axis=1) + 1e-300
    log_odds = np.log(weights[:, label] + tiny) - np.log(np.delete(weights, label, axis=1).sum(axis=1) + tiny)
    return dict(zip(words, (log_odds[-1] - log_odds[:-1]).tolist(), strict=True))


class MessageSearch:
    """Among a model's training rows, or a sample of very many."""

    def __init__(self, training: Training, job: Job) -> None:
        self._training = sample_of(training, batch_rows(ngrams_a_row(training.features), MOST_SEARCHED_CELLS), 0)
        self._ngrams = Ngrams.fit(self._training.features, job)
        self._rows = self._ngrams.transform(self._training.features, job)

    def most_similar(self, row: Features, count: int, job: Job) -> Training:
        """The most similar first. Those that share nothing with it are left out."""
        likeness = self._rows @ self._ngrams.transform(row, job).toarray()[0]
        order = np.argsort(-likeness, kind="stable")[:count]
        return self._training.take(order[likeness[order] > 0])
