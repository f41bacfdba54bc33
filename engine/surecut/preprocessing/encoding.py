"""From a table's feature columns to finite, scaled numbers, learning only from the rows that `fit` is given.

A blank number takes its column's mean, or its median under robust and rank scaling. A category becomes one 0-or-1
column for each of its commonest values, a blank being a value; any other value is 0 in all of them. Sparse rows are
never centred, which would fill them in and would change no distance. An encoder that reads words puts their
n-grams after the other columns, in sparse rows.
"""

from dataclasses import dataclass, replace

import numpy as np

from surecut.kernels import encode
from surecut.preprocessing import scaling as learn
from surecut.preprocessing.ngrams import Ngrams
from surecut.preprocessing.normalisation import digit_factors, factors_of_means
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked_array, optional
from surecut.search.cosine import directions
from surecut.table.features import Features, Matrix

SPARSE_SCALINGS = ("none", "standard")
FEWEST_LEVELS, MOST_LEVELS = 2, 64  # encoded columns for one category; fewer than the most only to stay within...
MOST_CATEGORY_CELLS = 1 << 27  # ...this many cells for all of them, which is 1 GB
NUMBER = -1


@dataclass(frozen=True)
class Encoder:
    """Each array but the knots and ranks has an entry for each encoded column: (value or fill - centre) * factor."""

    sources: np.ndarray  # its column in the Features
    codes: np.ndarray  # the category code that it marks, or NUMBER; a blank has the code after the last level
    fills: np.ndarray
    centres: np.ndarray
    factors: np.ndarray
    knots: np.ndarray  # under rank scaling, a row for each number column; otherwise none
    ranks: np.ndarray
    ngrams: Ngrams | None = None

    @classmethod
    def fit(
        cls,
        features: Features,
        scaling: str,
        labels: np.ndarray | None = None,
        job: Job | None = None,
        ends: learn.Ends | None = None,
    ) -> "Encoder":
        """Only digit scaling needs the labels."""
        if features.is_sparse and scaling not in SPARSE_SCALINGS:
            raise SurecutError(f"Sparse data cannot take {scaling} scaling. Use {' or '.join(SPARSE_SCALINGS)}.")
        sources, codes = _lay_out(features, job)
        numbers = codes == NUMBER
        columns = sources[numbers]
        fills = features.levels[sources].astype(np.float64)
        centres, factors = np.zeros(len(sources)), np.ones(len(sources))
        knots = ranks = np.empty((0, encode.KNOTS))
        if scaling == "rank":
            fills[numbers], knots, ranks = learn.rank_knots(features, columns, job)
        elif scaling == "robust":
            fills[numbers], spreads = learn.medians_and_spreads(features, columns, job)
        else:
            means, deviations = learn.moments(features, job, ends)
            fills[numbers], spreads = means[columns], deviations[columns]
        if scaling in ("standard", "robust"):
            factors[numbers] = learn.reciprocals(spreads)
            centres[numbers] = 0.0 if features.is_sparse else fills[numbers]
        elif scaling == "mean":
            factors = factors_of_means(np.where(numbers, fills, 0.0), np.where(numbers, deviations[sources], 0.0))
        if features.is_sparse:
            # A new file loses the columns beyond the table's last. Rows held back from this table must fare the same.
            factors[np.flatnonzero((means != 0) | (deviations != 0)).max(initial=0) + 1 :] = 0
        encoder = cls(sources, codes, fills, centres, factors, knots, ranks)
        if scaling == "digits":
            assert labels is not None
            return replace(encoder, factors=digit_factors(encoder.transform(features, job), labels, job))
        return encoder

    @classmethod
    def unscaled(cls, columns: int) -> "Encoder":
        """For number columns that are used as they are."""
        zeros, knots = np.zeros(columns), np.empty((0, encode.KNOTS))
        return cls(np.arange(columns), np.full(columns, NUMBER), zeros, zeros, np.ones(columns), knots, knots)

    def reading_words(self, features: Features, job: Job) -> "Encoder":
        """Having learned the n-grams of these rows too, if they have text."""
        return replace(self, ngrams=Ngrams.fit(features, job)) if features.texts else self

    @property
    def width(self) -> int:
        return len(self.sources) + (self.ngrams.width + 1 if self.ngrams else 0)

    def transform(self, features: Features, job: Job | None = None) -> Matrix:
        """A new matrix, which the caller may change."""
        if features.is_sparse:
            return self._transform_sparse(features.values())
        encoded = self._transform_dense(features, job)
        return _with_words(encoded, self.ngrams, features, job or Job()) if self.ngrams else encoded

    def _transform_dense(self, features: Features, job: Job | None) -> np.ndarray:
        encoded = np.empty((len(features), len(self.sources)))
        numbers = np.flatnonzero(self.codes == NUMBER)
        scale = self.fills, self.centres, self.factors

        def work(start: int, stop: int) -> None:
            rows, out = np.ascontiguousarray(features.rows[start:stop]), encoded[start:stop]
            if len(numbers) == len(self.codes):
                encode.encode_numbers(features.matrix, rows, *scale, out)
            else:
                encode.encode_mixed(features.matrix, rows, self.sources, self.codes, *scale, out)
            if len(self.knots):
                encode.to_ranks(numbers, self.knots, self.ranks, out)

        learn.over_rows(work, *encoded.shape, job)
        return encoded

    def _transform_sparse(self, rows: Matrix) -> Matrix:
        blank = np.isnan(rows.data)
        rows.data[blank] = self.fills[rows.indices[blank]]
        with np.errstate(over="ignore"):
            rows.data = np.clip(rows.data * self.factors[rows.indices], -encode.LARGEST, encode.LARGEST)
        rows.eliminate_zeros()
        return rows

    def state(self) -> State:
        arrays = {name: value for name, value in vars(self).items() if name != "ngrams"}
        return arrays | ({"ngrams": self.ngrams.state()} if self.ngrams else {})

    @classmethod
    def restore(cls, state: State, levels: np.ndarray) -> "Encoder":
        sources = checked_array(state, "sources", np.int64, (None,), within=(0, len(levels) - 1))
        codes = checked_array(state, "codes", np.int64, sources.shape, within=(NUMBER, np.inf))
        numbers = codes == NUMBER
        widths = np.bincount(sources, minlength=len(levels))
        if (np.diff(sources) < 0).any() or not widths.all() or (widths > np.where(levels, MOST_LEVELS, 1)).any():
            raise Damaged("sources")
        if (numbers != (levels[sources] == 0)).any() or (codes > levels[sources]).any():
            raise Damaged("codes")
        fills, centres, factors = (
            checked_array(state, name, np.float64, sources.shape) for name in ("fills", "centres", "factors")
        )
        bounds = (-encode.LARGEST, encode.LARGEST)
        knots = checked_array(state, "knots", np.float64, (None, encode.KNOTS), within=bounds)
        if len(knots) not in (0, numbers.sum()) or (np.diff(knots) < 0).any():
            raise Damaged("knots")
        ranks = checked_array(state, "ranks", np.float64, knots.shape, within=bounds)
        ngrams = optional(state, "ngrams", dict)
        return cls(
            sources, codes, fills, centres, factors, knots, ranks, None if ngrams is None else Ngrams.restore(ngrams)
        )


def _with_words(encoded: np.ndarray, ngrams: Ngrams, features: Features, job: Job) -> Matrix:
    """The words weigh about as much in a distance as all the other columns together."""
    from scipy.sparse import csr_array, hstack

    weight = max(1, len(features.levels) - len(features.texts)) ** 0.5
    return hstack([csr_array(encoded), weight * directions(ngrams.transform(features, job))], format="csr")


def _lay_out(features: Features, job: Job | None) -> tuple[np.ndarray, np.ndarray]:
    """The source and the code of each encoded column, in the order of the sources."""
    levels = features.levels
    categories = np.flatnonzero(levels)
    most = np.clip(MOST_CATEGORY_CELLS // max(len(features) * len(categories), 1), FEWEST_LEVELS, MOST_LEVELS)
    kept = []
    for column in categories:
        if job:
            job.check()
        values = np.fmin(features.matrix[:, column][features.rows], levels[column])
        counts = np.bincount(values[values != Features.UNSEEN].astype(np.int64), minlength=1)
        kept.append(np.sort(np.argsort(-counts, kind="stable")[: np.clip(np.count_nonzero(counts), 1, most)]))
    widths = np.ones(len(levels), np.int64)
    widths[categories] = [len(codes) for codes in kept]
    sources = np.repeat(np.arange(len(levels)), widths)
    codes = np.full(len(sources), NUMBER)
    if kept:
        codes[levels[sources] > 0] = np.concatenate(kept)
    return sources, codes
