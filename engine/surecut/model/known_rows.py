"""How a model recognises the rows of its own table, in any format and any order, without holding them.

A Bloom filter has two bytes for each row. It also claims one in 200 of all other rows, so trying out possible rows
turns up far more false ones than real ones.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.runtime.batches import CACHED_CELLS, batch_rows, batches
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.table.features import Features

MODULUS = 2**64
ROWS_A_WORD, BITS_A_ROW = 4, 6
FALSE_SHARE = 0.005
COMMON = 10  # times that a row must recur before it can be one that new files have too
SAMPLE_ROWS, SPARSE_BATCH_ROWS = 5000, 4096
_ODD = np.uint64(0x9E3779B97F4A7C15)


def stirred(bits: np.ndarray) -> np.ndarray:
    bits = bits * _ODD
    return (bits ^ (bits >> np.uint64(29))) * _ODD


def row_hashes(features: Features, rounded: bool) -> np.ndarray:
    """An empty row's is 0. Rounding to seven digits lets a row pass through a spreadsheet or another parser."""
    weights = stirred(np.arange(1, len(features.levels) + 1, dtype=np.uint64)) | np.uint64(1)
    hashes = np.empty(len(features), np.uint64)
    for rows in batches(
        len(features), SPARSE_BATCH_ROWS if features.is_sparse else batch_rows(len(weights), CACHED_CELLS)
    ):
        values = features.take(rows).values()
        cells = values.data if features.is_sparse else values
        cells[np.isnan(cells)] = 0
        bits = cells.view(np.uint64)
        if rounded:
            bits += np.uint64(2**28)
            bits &= ~np.uint64(2**29 - 1)
        bits ^= bits >> np.uint64(32)
        if features.is_sparse:
            running = np.append(np.uint64(0), stirred(bits * weights[values.indices]).cumsum())
            hashes[rows] = np.diff(running[values.indptr])
        else:
            hashes[rows] = stirred(bits @ weights)
    for place, messages in features.texts.items():
        keys = messages.wordings.keys[messages.codes[features.rows]]
        hashes += stirred(keys.astype(np.uint64) * weights[place])
    return hashes


@dataclass(frozen=True)
class KnownRows:
    total: int  # of the hashes of the whole table, modulo MODULUS
    words: np.ndarray  # uint64: the filter, of the labelled rows; format 1 has none, and did not round
    repeat_chance: float  # that two rows of the table are equal

    @classmethod
    def of(cls, features: Features, labelled: np.ndarray) -> Self:
        hashes = row_hashes(features, rounded=True)
        distinct, counts = np.unique(hashes[labelled], return_counts=True)
        repeat_chance = float(counts @ (counts - 1.0)) / max(counts.sum() * (counts.sum() - 1.0), 1)
        if len(common := distinct[counts >= COMMON]) and not features.is_sparse and not features.prose:
            distinct = np.setdiff1d(distinct, _repeating_by_nature(features, hashes, common), assume_unique=True)
        words = np.zeros(len(distinct) // ROWS_A_WORD + 1, np.uint64)
        np.bitwise_or.at(words, *_places(distinct, len(words)))
        return cls(int(hashes.sum()), words, repeat_chance)

    def hashes(self, features: Features) -> np.ndarray:
        return row_hashes(features, rounded=len(self.words) > 0)

    def claims(self, hashes: np.ndarray) -> np.ndarray:
        if not len(self.words):
            return np.zeros(len(hashes), bool)
        words, bits = _places(hashes, len(self.words))
        return self.words[words] & bits == bits

    @staticmethod
    def could_be_false(claimed: int, rows: int) -> bool:
        return claimed <= FALSE_SHARE * rows + 4 * (FALSE_SHARE * rows) ** 0.5

    def state(self) -> State:
        return {"total": self.total, "words": self.words, "repeat_chance": self.repeat_chance}

    @classmethod
    def restore(cls, state: State) -> Self:
        if not 0 <= checked(state, "repeat_chance", float) <= 1:
            raise Damaged("repeat_chance")
        return cls(
            checked(state, "total", int), checked_array(state, "words", np.uint64, (None,)), state["repeat_chance"]
        )


def _places(hashes: np.ndarray, words: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row has a few bits, all in one word."""
    mixed, bits = stirred(hashes ^ (hashes >> np.uint64(32))), np.zeros(len(hashes), np.uint64)
    for place in range(BITS_A_ROW):
        bits |= np.uint64(1) << ((mixed >> np.uint64(58 - 6 * place)) & np.uint64(63))
    return (((hashes >> np.uint64(32)) * np.uint64(words)) >> np.uint64(32)).astype(np.intp), bits


def _repeating_by_nature(features: Features, hashes: np.ndarray, common: np.ndarray) -> np.ndarray:
    """Those of the common rows that chance would put in the table, as in one of a few yes/no columns."""
    rows = np.flatnonzero(np.isin(hashes, common))
    common, first = np.unique(hashes[rows], return_index=True)
    chosen = np.random.default_rng(0).choice(len(features), min(len(features), SAMPLE_ROWS), replace=False)
    sample, log_chances = np.sort(features.take(chosen).values(), axis=0), np.zeros(len(common))
    for known, values in zip(sample.T, features.take(rows[first]).values().T, strict=True):
        equal = np.searchsorted(known, values, side="right") - np.searchsorted(known, values)
        log_chances += np.log(np.maximum(equal, 1) / len(known))
    return common[log_chances + np.log(len(features)) >= 0]
