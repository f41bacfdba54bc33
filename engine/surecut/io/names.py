"""Column names: making them unique, matching them, and knowing a label's name when looking for the header."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence

# The earlier the line, the surer that the column is the label.
_LABELS = (
    ("label", "class", "target", "class label", "target class", "true label", "ground truth"),
    ("labels", "classes", "y", "outcome", "diagnosis", "survived", "species", "churn", "churned", "klasse", "classe"),
    ("fraud", "is fraud", "spam", "is spam", "attrition", "exited", "approved", "defaulted", "classification"),
    ("status", "result", "response", "decision", "default", "variety"),
)


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def key(name: str) -> str:
    """Names with one key are the same name, written differently."""
    return re.sub(r"[\s_.\ufeff]+|(?<=\w)-(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def positional(index: int) -> str:
    return f"column_{index + 1}"


def is_positional(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+", name))


def is_numbered(names: Sequence[str]) -> bool:
    """Whether the columns have only their places for names, as a file without a header or an array gives them."""
    styles: list[Callable[[int], str]] = [positional, str, lambda place: f"x{place + 1}"]
    return any(all(name == style(place) for place, name in enumerate(names)) for style in styles)


def unique_names(header: Iterable[str]) -> tuple[str, ...]:
    typed = [" ".join(cell.replace("\ufeff", "").split()) or positional(j) for j, cell in enumerate(header)]
    taken, copies, names = set(typed), dict.fromkeys(typed, 0), []
    for name in typed:
        copies[name] += 1
        if copies[name] > 1:
            while f"{name} ({copies[name]})" in taken:
                copies[name] += 1
            name = f"{name} ({copies[name]})"
        names.append(name)
    return tuple(names)


def label_rank(name: str) -> int | None:
    """0 for the names that surely mark a label, more for those that often do, and None for the rest."""
    text = " ".join(words(name))
    return next((rank for rank, names in enumerate(_LABELS) if text in names), None)
