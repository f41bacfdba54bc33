"""What Surecut tells the user about a table."""

from collections.abc import Sequence
from typing import Any


class Note(str):
    """A sentence, with what a view needs to offer its undo."""

    kind: str  # reading, label, id, group, leak, duplicates, stray, unlabelled or left-out
    column: str | None
    undo: dict[str, Any] | None  # `{"keep": clean-up}` or `{"role": role}` for the column

    def __new__(
        cls, text: str, kind: str = "reading", column: str | None = None, undo: dict[str, Any] | None = None
    ) -> "Note":
        note = super().__new__(cls, text)
        note.kind, note.column, note.undo = kind, column, undo
        return note

    @property
    def is_warning(self) -> bool:
        """Whether it bears on how far the figures can be trusted."""
        return self.kind in ("group", "leak", "stray")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(text: str, longest: int = 60) -> str:
    text = " ".join(text.splitlines())
    return f"'{text if len(text) <= longest else text[: longest - 1] + '…'}'"


def listed(items: Sequence[object], most: int = 5, total: int | None = None) -> str:
    """`a, b and c`, or `a, b and 7 more`. `total` is for items that are only the first of many."""
    words = [str(item) for item in items[:most]]
    if more := (total or len(items)) - len(words):
        words.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
