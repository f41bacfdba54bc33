"""Which classes the desk offers for a row, in what order, and the key that gives each."""

from collections.abc import Sequence
from dataclasses import dataclass

DIGITS, LETTERS = "123456789", "abcdefghi"


@dataclass(frozen=True)
class Choice:
    name: str
    key: str = ""
    rank: int | None = None  # among the likeliest, from 0


def choices_for(classes: Sequence[str], likeliest: Sequence[str], typed: str = "") -> list[Choice]:
    """A few classes keep their places and keys from row to row. Of many, the likeliest come first."""
    ranks = {name: rank for rank, name in enumerate(likeliest)}
    by_likelihood = sorted(classes, key=lambda name: ranks.get(name, len(ranks)))
    if words := typed.casefold().split():
        found = [name for name in by_likelihood if all(word in name.casefold() for word in words)]
        whole = " ".join(words)
        found.sort(key=lambda name: (name.casefold() != whole, not name.casefold().startswith(whole)))
        return [Choice(name, "", ranks.get(name)) for name in found]
    names = classes if len(classes) <= len(DIGITS) else by_likelihood
    keys = _keys(names)
    return [Choice(name, keys[place] if place < len(keys) else "", ranks.get(name)) for place, name in enumerate(names)]


def _keys(names: Sequence[str]) -> Sequence[str]:
    """No key may begin another class's name: 1 must never mean the class 0, nor answer while 140 is being typed."""
    initials = [name[:1].casefold() for name in names]
    if all(len(name) == 1 for name in names) and len(set(initials)) == len(names):
        return initials
    for keys in (DIGITS, LETTERS):
        if not set(initials) & set(keys[: len(names)]):
            return keys
    return ""
