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
# These two are beginnings of words.
_BIRTHS = ("birth", "born", "dob", "bday", "geburt", "geboorte", "naissance", "nacimiento", "nascita", "nascimento")
_AFTERWARDS = (
    *("clos", "resol", "complet", "finish", "end", "due", "deadline", "expir", "ship", "deliver", "paid", "cancel"),
    *("updat", "modif", "last", "next", "export", "discharg"),
)
_EVENTS = {
    *("date", "datum", "fecha", "time", "timestamp", "datetime", "day", "month", "quarter", "period", "at", "on", "of"),
    *("event", "created", "opened", "order", "transaction", "incident", "reported", "received", "submitted", "issued"),
}
_OUTCOMES = {
    *("label", "class", "target", "outcome", "status", "result", "decision", "verdict", "response", "disposition"),
    *("resolution", "diagnosis", "classification", "churn", "churned", "attrition", "fraud", "fraudulent", "spam"),
    *("default", "defaulted", "approved", "accepted", "rejected", "cancelled", "canceled", "converted", "purchased"),
    *("returned", "refunded", "escalated", "readmitted", "survived", "died", "won", "success", "failure", "failed"),
}
# What a row is known by beforehand.
_ATTRIBUTES = {
    *("gender", "sex", "male", "female", "marital", "married", "race", "ethnicity", "religion", "education", "age"),
    *("country", "state", "region", "city", "county", "zip", "year", "quarter", "month", "day", "weekday", "hour"),
    *("currency", "employment", "source", "count", "number", "num"),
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


def says_outcome(name: str) -> bool:
    """`loan_status` does; `marital_status` does not."""
    return not _OUTCOMES.isdisjoint(words(name)) and not says_attribute(name)


def says_attribute(name: str) -> bool:
    return not _ATTRIBUTES.isdisjoint(words(name))


def says_birth(name: str) -> bool:
    return any(word.startswith(_BIRTHS) for word in words(name))


def says_event(name: str) -> bool:
    """`date` and `order_date` do; `date_first_hired` does not."""
    return all(word in _EVENTS for word in words(name))


def says_afterwards(name: str) -> bool:
    """Whether a date of this name was set after the row arose, or lies ahead of it."""
    return any(word.startswith(_AFTERWARDS) for word in words(name))
