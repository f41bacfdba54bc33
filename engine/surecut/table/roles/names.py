"""What a column's name hints about its role."""

from surecut.io.names import key, words

_KEYS = {"id", "uuid", "guid", "key", "no", "nr", "nbr", "number", "num", "#", "code", "name", "ref", "identifier"}
_ROW_NAMES = {"index", "idx", "row", "rowid", "rownames", "unnamed", "serial", "email", "url", "filename", "reference"}
_PEOPLE = {"patient", "subject", "subj", "participant", "person", "user", "speaker", "respondent", "writer", "donor"}
_SUBJECTS = {
    *_PEOPLE,
    *("customer", "client", "account", "session", "household", "family", "student", "employee", "member", "pid"),
    *("individual", "animal", "author", "device", "machine", "group", "case", "specimen", "sample", "player", "driver"),
}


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
