"""Counts, names and lists as they stand in any message."""

from collections.abc import Sequence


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
