"""Column names: making them unique, matching them, and what they say about a column's role."""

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
_KEYS = {"id", "uuid", "guid", "key", "no", "nr", "nbr", "number", "num", "#", "code", "name", "ref", "identifier"}
_ROW_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed", "serial", "email", "url", "filename", "reference"}
_DATES = {"date", "datum", "fecha", "timestamp", "dob", "birthday", "birthdate", "born", "joined", "created", "opened"}
_PEOPLE = {"patient", "subject", "subj", "participant", "person", "user", "speaker", "respondent", "writer", "donor"}
_SUBJECTS = {
    *_PEOPLE,
    *("customer", "client", "account", "session", "household", "family", "student", "employee", "member", "pid"),
    *("individual", "animal", "author", "device", "machine", "group", "case", "specimen", "sample", "player", "driver"),
}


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


def says_date(name: str) -> bool:
    parts = words(name)
    return not _DATES.isdisjoint(parts) or (len(parts) > 1 and parts[-1] in ("at", "on"))


def says_id(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (parts[-1] in ("id", "uuid", "guid", "identifier") or parts[0] == "id")


def may_be_id(name: str) -> bool:
    parts = words(name)
    return bool(parts) and (parts[-1] in _KEYS or parts[0] in _ROW_NAMES or says_subject(name))


def says_subject(name: str) -> bool:
    """`patient` and `PatientID` do; `patient_age` does not."""
    return _is_one_of(name, _SUBJECTS)


def says_person(name: str) -> bool:
    """The subjects that a study may have only a few of."""
    return _is_one_of(name, _PEOPLE) or key(name) == "id"


def _is_one_of(name: str, nouns: set[str]) -> bool:
    text = "".join(words(name))
    return any(text.removesuffix(ending) in nouns for ending in ("", *_KEYS)) or text.removeprefix("id") in nouns


def is_akin(name: str, other: str) -> bool:
    """`species` and `species_code` are."""
    first, second = set(words(name)), set(words(other))
    return bool(first and second) and (first <= second or second <= first)
