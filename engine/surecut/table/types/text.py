"""Words that seldom repeat. If the user makes such a column a feature, each spelling is a category."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import TextCells, flags
from surecut.io.numbers import is_marker
from surecut.table.types.base import NO_ROWS, Gaps
from surecut.table.types.category import Category

_FEW_VALUES = 20  # so few are categories, however seldom they repeat
_NEW_SHARE = 0.5  # with more values than this share of the rows, most later rows would hold a new one
_SENTENCE_WORDS, _NEW_SENTENCE_SHARE = 6, 0.2  # sentences are text even though stock replies repeat
_UNIQUE_ROWS, _PHRASE_WORDS = 8, 4  # in a tiny table, what tells text from categories that have yet to repeat


class Text(Category):
    name = "text"
    summary = "Free text, which is left out"

    def fits(self) -> bool:
        cells = self.cells.coded()
        counts = cells.counts()[~is_marker(cells.texts)]
        distinct, present = np.count_nonzero(counts), counts.sum()
        words = flags(pc.count_substring(pc.utf8_trim_whitespace(self.content.glance.texts), " ")).mean() + 1
        if distinct > max(_FEW_VALUES, (_NEW_SENTENCE_SHARE if words >= _SENTENCE_WORDS else _NEW_SHARE) * present):
            return True
        return bool(distinct == present and (distinct >= _UNIQUE_ROWS or words >= _PHRASE_WORDS))

    @cached_property
    def gaps(self) -> Gaps:
        cells = self.cells
        blank = is_marker(cells.texts)[cells.codes] if isinstance(cells, TextCells) else cells.blank()
        return Gaps(int(blank.sum()), NO_ROWS)

    @cached_property
    def distinct(self) -> int:
        cells = self.cells.coded()
        return len(cells.texts) - int(cells.blank().any())

    def why_unusable(self) -> str | None:
        return super().why_unusable() or "free text"
