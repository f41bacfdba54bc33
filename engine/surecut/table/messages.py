"""The words of a text column, which travel beside the matrix of features."""

from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Cells, Texts, flags, texts_of
from surecut.io.numbers import is_marker

MOST_CHARACTERS = 10_000  # of one cell are read
EMAIL = r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
# What names one person or one case. It can only be remembered, so all such things read alike.
PRIVATE = rf"{EMAIL}|\d{{5,}}"
# Scripts that put no spaces between words.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"


def masked(texts: Texts) -> Texts:
    return pc.replace_substring_regex(texts, PRIVATE, "#")


class Wordings:
    """A column's different texts, and last the empty one. What follows from each alone is worked out once."""

    def __init__(self, texts: Texts) -> None:
        texts = pc.utf8_trim_whitespace(pc.utf8_slice_codeunits(texts, 0, MOST_CHARACTERS).cast(pa.large_string()))
        texts = pc.if_else(is_marker(texts), pa.scalar("", texts.type), texts)
        self.typed = pa.concat_arrays([texts, texts_of([""]).cast(texts.type)])
        self.encoded: dict[Any, Any] = {}  # their sentence vectors, by encoder

    def __len__(self) -> int:
        return len(self.typed)

    @cached_property
    def plain(self) -> Texts:
        """Masked, and in one letter case and one Unicode form."""
        return masked(pc.utf8_lower(pc.utf8_normalize(self.typed, "NFKD")))

    @cached_property
    def sizes(self) -> np.ndarray:
        """In bytes."""
        return flags(pc.binary_length(self.typed))

    @cached_property
    def keys(self) -> np.ndarray:
        """A hash of each, whatever its letter case and spacing; 0 for the empty text. JSON holds it exactly."""
        lowered = pc.utf8_lower(self.typed).cast(pa.large_binary()).to_pylist()
        digests = (blake2b(b" ".join(text.split()), digest_size=6) for text in lowered)
        keys = np.fromiter((int.from_bytes(digest.digest()) for digest in digests), np.int64, len(self))
        return np.where(self.sizes > 0, keys, 0)


@dataclass(frozen=True)
class Messages:
    wordings: Wordings
    codes: np.ndarray  # for each row of the matrix, its place among the wordings
    is_category: bool = False  # its values recur, like job titles, and a new one is ordinary

    @classmethod
    def of(cls, cells: Cells, is_category: bool = False) -> Self:
        coded = cells.coded()
        return cls(Wordings(coded.texts), coded.codes.astype(np.int32), is_category)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])

    def blanked(self) -> Self:
        return replace(self, codes=np.full_like(self.codes, len(self.wordings) - 1))
