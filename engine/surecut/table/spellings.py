"""Categories and classes: which spellings are one value, and which mean that there is none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import Cells, TextCells, Texts, flags, matches, texts_of
from surecut.io.numbers import INVISIBLE, MARKERS, plain_numbers

BLANK, UNKNOWN = -1, -2
_MARKERS = texts_of(MARKERS)
_TRUTHS = texts_of(["false", "true", "falsch", "wahr", "faux", "vrai", "falso", "verdadero"])
_FLAGS = texts_of(["0", "1"] * (len(_TRUTHS) // 2))
_MOST_MERGED = 100
_CASED_LETTERS = 5  # fewer letters in both cases are slips, such as y beside Y


@dataclass(frozen=True)
class Categories:
    codes: np.ndarray  # int32 for each row, or BLANK
    names: Texts  # in order
    merged: list[tuple[str, str]]  # some spellings, each with the name that it was taken for
    markers: list[str]  # the spellings that were taken as missing


def _keys(texts: Texts) -> Texts:
    """What is left of a spelling without its case, spacing, final full stop and a number's idle signs and zeros."""
    keys = pc.utf8_lower(pc.utf8_normalize(texts, "NFKC"))
    if not matches(keys, r"[^a-z0-9_-]").any():
        return keys
    for pattern, replacement in (
        (INVISIBLE, ""),
        (r"[\s\pZ]+", " "),
        (r"([^. ]) ?\.$", r"\1"),
        (r"^(?:\+|(-))?(\d+)[.,]0+$|^\+(\d+)$", r"\1\2\3"),
        (r"^(-?\d+),(\d+)$", r"\1.\2"),
    ):
        keys = pc.replace_substring_regex(keys, pattern, replacement)
    return keys


def as_flags(keys: Texts) -> Texts:
    """With 1 for true and 0 for false, as a spreadsheet writes them in its commonest languages."""
    return pc.coalesce(_FLAGS.take(pc.index_in(keys, _TRUTHS)), keys)


def _are_flags(keys: Texts) -> bool:
    return len(keys) <= len(_TRUTHS) and bool(matches(as_flags(keys), "^[01]$").all())


def _unpadded(keys: Texts) -> Texts:
    """A spreadsheet drops the zeros that a code begins with."""
    return pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")


def _is_marker(texts: Texts) -> np.ndarray:
    return flags(pc.is_in(pc.utf8_lower(texts), _MARKERS))


def _missing(texts: Texts) -> np.ndarray:
    """NA among EU and APAC is a region, Na among K and Mg is an element, and - beside + is a sign."""
    missing = _is_marker(texts)
    if missing.any():
        others = texts.filter(~missing)
        codes = matches(others, "^[A-Z]{2,5}$") & ~matches(others, "^(YES|NO|TRUE|FALSE|MALE|OK|HIGH|LOW|PASS|FAIL)$")
        if codes.any() and matches(others, "^[A-Z]{2,5}$").mean() >= 0.5:
            missing = missing & ~matches(texts, "^NA$")
        if matches(others, r"^\++$").any():
            missing = missing & ~matches(texts, "^-+$")
        missing = missing & ~matches(texts, "^(Na|Nan|Nat)$")
    return missing


def read_categories(cells: Cells, keep: Collection[str] = ()) -> Categories:
    coded = cells.coded()
    texts = pc.utf8_trim_whitespace(coded.texts)
    empty = flags(pc.equal(texts, ""))
    missing = empty if "markers" in keep else _missing(texts)
    present = np.flatnonzero(~missing)
    spellings = texts.take(present)
    # Where many letters come in both cases, as in an alphabet, the case is meant.
    letters = set(spellings.filter(pc.equal(pc.utf8_length(spellings), 1)).to_pylist())
    exact = (
        "spellings" in keep
        or sum(letter.islower() and letter.upper() in letters for letter in letters) > _CASED_LETTERS
    )
    keys = spellings if exact else _keys(spellings)
    value = TextCells.of(as_flags(keys) if not exact and _are_flags(keys) else keys).codes

    # Each value is named by its commonest spelling.
    ranks = flags(pc.rank(spellings, tiebreaker="first"))
    order = np.lexsort((ranks, -coded.counts()[present], value))
    names = spellings.take(order[np.unique(value[order], return_index=True)[1]])
    numbers = plain_numbers(names)
    sorting = flags(pc.sort_indices(names)) if numbers is None else np.argsort(numbers, kind="stable")
    codes = np.full(len(texts), BLANK, np.int32)
    codes[present] = np.argsort(sorting)[value]

    taken_for = names.take(value)
    differs = pc.not_equal(spellings, taken_for)
    shown = flags(pc.sort_indices(spellings.filter(differs))[:_MOST_MERGED])
    merged = zip(*(each.filter(differs).take(shown).to_pylist() for each in (spellings, taken_for)), strict=True)
    markers = pc.unique(texts.filter(missing & ~empty)).to_pylist()
    return Categories(codes.take(coded.codes), names.take(sorting), sorted(set(merged)), markers)


class Vocabulary:
    """Finds cells among the names that training saw."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = texts_of(names)
        self._keys = _keys(self._names)

    def codes(self, cells: Cells, keep: Collection[str] = ()) -> np.ndarray:
        """Each row's place among the names, BLANK or UNKNOWN."""
        coded = cells.coded()
        texts = pc.utf8_trim_whitespace(coded.texts)
        places = pc.index_in(texts, self._names)
        if places.null_count and "spellings" not in keep:
            keys = _keys(texts)
            unpadded = pc.index_in(_unpadded(keys), _unpadded(self._keys))
            places = pc.coalesce(places, pc.index_in(keys, self._keys), unpadded)
            if _are_flags(self._keys):
                places = pc.coalesce(places, pc.index_in(as_flags(keys), as_flags(self._keys)))
        codes = flags(places.fill_null(UNKNOWN)).astype(np.int32)
        codes[(codes == UNKNOWN) & (flags(pc.equal(texts, "")) if "markers" in keep else _is_marker(texts))] = BLANK
        return codes.take(coded.codes)
