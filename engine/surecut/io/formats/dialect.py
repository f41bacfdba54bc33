"""How a text file separates and quotes its values."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from surecut.io import limits
from surecut.io.options import SPACES

_SEPARATORS, _RARE_SEPARATORS = ",;\t|", "~^\x01\x1f"
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 20, 4000

csv.field_size_limit(limits.LINE_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None

    def split(self, lines: Iterator[str], strict: bool = False) -> Iterator[list[str]]:
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        separator = " " if self.separator == SPACES else self.separator
        return csv.reader(
            lines,
            delimiter=separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def find_dialect(head: str, separator: str | None) -> Dialect:
    if declared := re.match(r'"?sep=(.)"?\s*\n', head):
        separator = separator or declared[1]
    lines = [line for line in head.split("\n", 100)[:100] if line.strip(' \t,;"`+-=') and not line.startswith("#")]
    # Titles are at the top, and long lines and padding only slow and mislead the detector.
    lines = lines[-max(3, min(_SAMPLE_LINES, _SAMPLE_CHARACTERS // max(map(len, lines), default=1))) :]
    padding = re.compile(rf" *([{_SEPARATORS}]) *| +")
    sample = "\n".join(padding.sub(lambda gap: gap[1] or " ", line.strip(" ")[:_SAMPLE_CHARACTERS]) for line in lines)
    candidates = [" " if separator == SPACES else separator] if separator else _candidates(head, sample)
    quotes_singly = re.search(rf"(?m)(^|[{_SEPARATORS} ])'[^'\n]*'([{_SEPARATORS} ]|$)", sample)
    separator, quote = candidates[0], '"'
    if len(candidates) > 1 or quotes_singly:
        from clevercsv import Detector  # takes longer to import than a small file takes to read

        if found := Detector().detect(sample, delimiters=candidates):
            separator = found.delimiter or separator
            quote = "'" if quotes_singly and found.quotechar == "'" else quote
    if separator in "\t|" and _has_loose_quotes(head, separator):
        return Dialect(separator, None)
    if separator == "\t" and _only_lined_up(lines):
        separator = " "
    plain = Dialect(SPACES if separator == " " else separator, quote)
    if "\\" not in head:
        return plain
    # A backslash is a character like any other, unless the lines make rows only when it escapes the next one.
    return min(plain, replace(plain, escape="\\"), key=lambda dialect: _misfits(head, dialect))


def _misfits(head: str, dialect: Dialect) -> int:
    """How many of the first rows are badly quoted, or have another length than most."""
    rows, lengths = dialect.split(io.StringIO(head), strict=True), Counter[int]()
    faults = 0
    while True:
        try:
            lengths[len(next(rows))] += 1
        except csv.Error:
            faults += 1
        except StopIteration:
            return faults + lengths.total() - max(lengths.values(), default=0)


def _candidates(head: str, sample: str) -> list[str]:
    """The marks that most lines hold outside quotes. A space counts only where no other mark does."""
    lines = re.sub(r'"[^"\n]*"', "q", sample).split("\n")
    marks = [mark for mark in _SEPARATORS if sum(mark in line for line in lines) > len(lines) / 2]
    spaced = sum(" " in line for line in lines) > len(lines) / 2 and not _are_sentences(lines)
    if "," in marks and not any(re.search(r"(?<!\d),|,(?!\d)", line) for line in lines):
        # Every comma is between digits. They are decimal or thousands marks if the header does without them.
        others = [mark for mark in marks if mark != ","] or [" "] * spaced
        top = head.lstrip().partition("\n")[0]
        if others and (others != [" "] or "," not in top or re.fullmatch(r"([-\d]+(,\d+)?\s+){2,}\S+", top)):
            return others
    if not marks and '"' in sample:  # cells of several lines hide the separator
        marks = [mark for mark in _SEPARATORS if mark in sample]
    marks = marks or [mark for mark in _RARE_SEPARATORS if all(mark in line for line in lines)]
    return marks or [" " if spaced else ","]


def _are_sentences(lines: list[str]) -> bool:
    """A single column of messages has spaces too, but its lines differ in length and are mostly words."""
    words = [word for line in lines for word in line.split()]
    alike = max(Counter(len(line.split()) for line in lines).values())
    spelled = sum(len(word) > 1 and not re.search(r"\d", word) for word in words)
    return alike <= 0.8 * len(lines) and spelled > 0.6 * len(words)


def _has_loose_quotes(head: str, separator: str) -> bool:
    """Databases write text as it is. Then each line is a whole row, although some open a quote and never close it."""
    lines = [line for line in head.split("\n") if line]
    return len({line.count(separator) for line in lines}) == 1 and any(line.count('"') % 2 for line in lines)


def _only_lined_up(lines: list[str]) -> bool:
    """Whether the number of tabs varies from line to line while the number of values does not."""
    return len({line.count("\t") for line in lines}) > 1 == len({len(line.split()) for line in lines})
