"""From text columns to sparse rows of tf-idf, learning only from the rows that `fit` is given.

An n-gram is known only by a short hash, and one that is in a single row is dropped. So a saved model holds no text,
and nothing of a name or a number that one message had.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import Texts, flags
from surecut.kernels.arrays import frozen
from surecut.kernels.text import HASH_BITS, LONGEST_RUN, SPELLED_CHARACTERS, count_ngrams, weigh_ngrams
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array, checked_items
from surecut.storage.texts import texts_state
from surecut.table.features import Features, Matrix

FEWEST_ROWS = 2
MOST_NGRAMS = 300_000
BATCH_NGRAMS = 4_000_000  # at the very most; a third of that is usual
RAREST = 100.0


def _most_ngrams(sizes: np.ndarray) -> np.ndarray:
    """That texts of so many bytes can have."""
    return 2 * (sizes + 2) + (LONGEST_RUN - 1) * np.minimum(sizes + 2, SPELLED_CHARACTERS)


def ngrams_a_row(features: Features) -> float:
    """About how many a row has, on average."""
    sizes = (messages.wordings.sizes[messages.codes[features.rows]] for messages in features.texts.values())
    return float(sum(_most_ngrams(each).sum() for each in sizes) / 2 / max(len(features), 1))


def _counted(texts: Texts, codes: np.ndarray, job: Job) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For batches of these texts: the n-grams, how often each is in its text, and where each text's n-grams end."""
    most = _most_ngrams(flags(pc.binary_length(texts))[codes])
    cuts = np.flatnonzero(np.diff(most.cumsum() // BATCH_NGRAMS)) + 1
    for part, bounds in zip(np.split(codes, cuts), np.split(most, cuts), strict=True):
        job.check()
        packed, longest = texts_state(texts.take(part)), bounds.max(initial=0)
        points, room = np.empty(longest, np.int32), np.empty(4 * longest, np.int32)
        ngrams, counts = np.empty(bounds.sum(), np.int32), np.empty(bounds.sum(), np.float32)
        ends = np.zeros(len(part) + 1, np.int32)
        content, starts = frozen(packed["bytes"], np.uint8), frozen(packed["starts"], np.int64)
        count_ngrams(content, starts, points, room, ngrams, counts, ends)
        yield ngrams[: ends[-1]], counts[: ends[-1]], ends


@dataclass(frozen=True)
class Lexicon:
    """The n-grams of one column."""

    place: int  # among the features
    ngrams: np.ndarray  # int32, the commonest first
    rarity: np.ndarray  # float32: of each, and then of any other

    @classmethod
    def fit(cls, features: Features, place: int, most: int, job: Job) -> Self:
        messages, rows_with = features.texts[place], np.zeros(1 << HASH_BITS, np.int32)
        for ngrams, _, _ in _counted(messages.wordings.plain, messages.codes[features.rows], job):
            rows_with += np.bincount(ngrams, minlength=len(rows_with))
        known = np.flatnonzero(rows_with >= FEWEST_ROWS)
        known = known[np.argsort(-rows_with[known], kind="stable")[:most]]
        rarity = 1 + np.log((1 + len(features)) / (1 + np.append(rows_with[known], 1)))
        return cls(place, known.astype(np.int32), rarity.astype(np.float32))

    @cached_property
    def _columns(self) -> np.ndarray:
        columns = np.full(1 << HASH_BITS, -1, np.int32)
        columns[self.ngrams] = np.arange(len(self.ngrams))
        return columns

    def transform(self, features: Features, job: Job) -> Matrix:
        from scipy.sparse import csr_array, vstack

        messages, parts = features.texts[self.place], []
        for ngrams, counts, ends in _counted(messages.wordings.plain, messages.codes[features.rows], job):
            weigh_ngrams(ngrams, counts, ends, self._columns, self.rarity)
            cells = counts[: ends[-1]].copy(), ngrams[: ends[-1]].copy(), ends
            parts.append(csr_array(cells, shape=(len(ends) - 1, len(self.ngrams))))
        return parts[0] if len(parts) == 1 else vstack(parts, format="csr")

    @classmethod
    def restore(cls, state: State) -> Self:
        ngrams = checked_array(state, "ngrams", np.int32, (None,), within=(0, (1 << HASH_BITS) - 1))
        rarity = checked_array(state, "rarity", np.float32, (len(ngrams) + 1,), within=(0, RAREST))
        return cls(checked(state, "place", int), ngrams, rarity)


@dataclass(frozen=True)
class Ngrams:
    lexicons: tuple[Lexicon, ...]

    @classmethod
    def fit(cls, features: Features, job: Job, most: int = MOST_NGRAMS) -> Self:
        each = min(most, MOST_NGRAMS) // len(features.texts)
        return cls(tuple(Lexicon.fit(features, place, each, job) for place in features.texts))

    @property
    def width(self) -> int:
        return sum(len(lexicon.ngrams) for lexicon in self.lexicons)

    def transform(self, features: Features, job: Job) -> Any:
        """A CSR array of float32, with indices in no order. No row is longer than 1."""
        from scipy.sparse import hstack

        if [lexicon.place for lexicon in self.lexicons] != list(features.texts):
            raise Damaged("lexicons")
        parts = [lexicon.transform(features, job) for lexicon in self.lexicons]
        if len(parts) == 1:
            return parts[0]
        rows = hstack(parts, format="csr")
        rows.data *= np.float32(len(parts) ** -0.5)
        return rows

    def state(self) -> State:
        return {
            "lexicons": [{"place": each.place, "ngrams": each.ngrams, "rarity": each.rarity} for each in self.lexicons]
        }

    @classmethod
    def restore(cls, state: State) -> Self:
        if not (lexicons := checked_items(state, "lexicons", dict)):
            raise Damaged("lexicons")
        return cls(tuple(map(Lexicon.restore, lexicons)))
