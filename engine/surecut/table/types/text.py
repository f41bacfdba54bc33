"""Free text, and categories that are spelled in many ways, such as merchants and job titles."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import Cells, TextCells, flags
from surecut.io.numbers import is_marker
from surecut.io.options import ReadOptions
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.faults import Cause
from surecut.table.features import Features
from surecut.table.messages import UNSPACED, Messages
from surecut.table.types.base import NO_ROWS, Field, Gaps
from surecut.table.types.category import Category
from surecut.table.types.wordless import why_wordless

_FEW_VALUES = 20  # so few are categories, however seldom they repeat
_NEW_SHARE = 0.5  # with more values than this share of the rows, most later rows would hold a new one
_SENTENCE_WORDS, _NEW_SENTENCE_SHARE = 6, 0.2  # sentences are text even though stock replies repeat
_UNIQUE_ROWS, _PHRASE_WORDS = 8, 4  # in a tiny table, what tells text from categories that have yet to repeat
_MANY_VALUES, _DIRTY_WORDS = 100, 1.5  # a category with more, of so many words on average, is read as text
_RECURRING_ROWS, _RECURRING_SHARE, _MOST_RECURRING = 5, 0.3, 1000


class Text(Category):
    name = "text"
    summary = "Messages, descriptions or titles, whose words are read"

    @cached_property
    def words(self) -> float:
        """In an average text. Where there are no spaces, two characters count as one."""
        texts = pc.utf8_trim_whitespace(self.content.glance.texts)
        spaces, unspaced = pc.count_substring(texts, " "), pc.count_substring_regex(texts, UNSPACED + "{2}")
        return float(np.maximum(flags(spaces) + 1, flags(unspaced)).mean())

    def fits(self) -> bool:
        cells = self.cells.coded()
        counts = cells.counts()[~is_marker(cells.texts)]
        distinct, present = np.count_nonzero(counts), counts.sum()
        words = self.words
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

    def is_dirty_category(self) -> bool:
        """Whether a column of categories has so many, in words, that like spellings will mean like things."""
        return self.distinct > _MANY_VALUES and self.words >= _DIRTY_WORDS and not self.why_unusable()

    def why_unusable(self) -> str | None:
        return super().why_unusable() or why_wordless(self.content.name, self.content.glance.texts)

    def field(self) -> Field:
        return TextField(self.content.name, self.recurring)

    @cached_property
    def recurring(self) -> tuple[int, ...]:
        """The hashes of the commonest texts, if the column is a category of them. Prose has none."""
        if self.content.type is not Category and self.words >= _SENTENCE_WORDS:
            return ()
        messages = Messages.of(self.cells)
        keys = messages.wordings.keys[messages.codes]
        keys, counts = np.unique(keys[keys != 0], return_counts=True)
        if counts[counts >= _RECURRING_ROWS].sum() < _RECURRING_SHARE * counts.sum():
            return ()
        common = np.argsort(-counts, kind="stable")[: min(_MOST_RECURRING, np.sum(counts >= _RECURRING_ROWS))]
        return tuple(np.sort(keys[common]).tolist())

    @staticmethod
    def restore_field(state: State) -> Field:
        recurring = checked_items(state, "recurring", int)
        if list(recurring) != sorted(set(recurring)) or not all(0 < key < 2**63 for key in recurring):
            raise Damaged("recurring")
        return TextField(checked(state, "name", str), recurring)


@dataclass(frozen=True)
class TextField(Field):
    """Its feature is a category of the texts that recur, known by their hashes. Any other text is Features.UNSEEN."""

    recurring: tuple[int, ...] = ()  # rising

    type = Text.name

    @property
    def levels(self) -> int:
        return max(1, len(self.recurring))

    def messages(self, cells: Cells) -> Messages:
        return Messages.of(cells, bool(self.recurring))

    def codes(self, messages: Messages) -> np.ndarray:
        wordings = messages.wordings
        codes = np.where(wordings.sizes > 0, Features.UNSEEN, np.nan)
        if self.recurring:
            recurs = np.isin(wordings.keys, self.recurring)
            codes[recurs] = np.searchsorted(self.recurring, wordings.keys[recurs])
        return codes[messages.codes]

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        return self.codes(self.messages(cells)), {}

    def describe(self, value: float, feature: int = 0) -> str:
        return "(text)"

    def state(self) -> State:
        return {"recurring": list(self.recurring)}
