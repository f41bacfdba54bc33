"""Messages that repeat one another, or were written from one template.

Letter case, punctuation and numbers do not count. Longer messages are also related if half their pairs of words are
the same, which MinHash (Broder, 1997) finds without comparing every two.
"""

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import TextCells, Texts, flags
from surecut.runtime.jobs import Job
from surecut.table.messages import PRIVATE, UNSPACED
from surecut.table.related.copies import mixed
from surecut.table.related.families import Links, merged, numbered, representatives

_MOST_CHARACTERS = 1000
_REPEATED_WORDS, _TEMPLATE_WORDS = 4, 10  # strangers write the same in fewer
_BANDS, _BAND_WIDTH, _LEAST_LIKENESS = 16, 3, 0.5
_LARGEST_SHARE, _ALWAYS_ALLOWED = 0.1, 10  # a template that more rows have is simply how such messages are written


def templated_rows(cells: TextCells, job: Job) -> np.ndarray:
    """A family for each row."""
    texts = pc.utf8_lower(pc.utf8_slice_codeunits(cells.texts, 0, _MOST_CHARACTERS))
    texts = pc.replace_substring_regex(texts, f"({UNSPACED})", r" \1 ")
    texts = pc.utf8_trim_whitespace(pc.replace_substring_regex(texts, rf"(?:{PRIVATE}|[^\pL\pM])+", " "))
    # In sorted order, so that the order of the rows has no say.
    wording = numbered(flags(pc.rank(texts, tiebreaker="dense")))
    words = pc.ascii_split_whitespace(texts.take(representatives(wording)))
    lengths, wording = flags(pc.list_value_length(words)), wording[cells.codes]
    long = np.flatnonzero(lengths >= _TEMPLATE_WORDS)
    first_row, rows = representatives(wording), np.arange(len(wording))
    repeats = Links(rows, first_row[wording], np.full(len(rows), 2.0)).take(lengths[wording] >= _REPEATED_WORDS)
    alike = _alike(_signatures(words.take(long), job), job)
    alike = Links(first_row[long[alike.first]], first_row[long[alike.second]], alike.strength)
    links = Links(*map(np.concatenate, zip(repeats, alike, strict=True)))
    return merged(rows, links, max(_LARGEST_SHARE * len(rows), _ALWAYS_ALLOWED))


def _signatures(words: Texts, job: Job) -> np.ndarray:
    """[hash, message]. Two messages agree in about the share of them that their pairs of words do."""
    signatures = np.empty((_BANDS * _BAND_WIDTH, len(words)), np.uint16)
    if not len(words):
        return signatures
    coded, lengths = TextCells.of(words.flatten()), flags(pc.list_value_length(words))
    ranks, ends = flags(pc.rank(coded.texts))[coded.codes], lengths.cumsum()
    following = np.roll(ranks, -1)
    following[ends - 1] = 0
    pairs = (mixed(mixed(np.ones(len(ranks), np.uint64), ranks), following) >> np.uint64(32)).astype(np.uint32)
    for place, factor in enumerate(np.random.default_rng(0).integers(2**32, size=len(signatures), dtype=np.uint32)):
        job.check()
        signatures[place] = np.minimum.reduceat(pairs * (factor | np.uint32(1)), ends - lengths) >> np.uint32(8)
    return signatures


def _alike(signatures: np.ndarray, job: Job) -> Links:
    """Each message is compared with the one before it among those that share a band of its signature."""
    found = []
    for band in np.split(signatures, _BANDS):
        job.check()
        keys = np.zeros(band.shape[1], np.uint64)
        for hashes in band:
            mixed(keys, hashes)
        order = np.argsort(keys, kind="stable")
        same = np.flatnonzero(keys[order[1:]] == keys[order[:-1]])
        first, second = order[same], order[same + 1]
        links = Links(first, second, (signatures[:, first] == signatures[:, second]).mean(axis=0))
        found.append(links.take(links.strength >= _LEAST_LIKENESS))
    return Links(*map(np.concatenate, zip(*found, strict=True)))
