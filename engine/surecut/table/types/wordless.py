"""Text that says who or where, and not what. A model that read it would remember people, or judge them by origin."""

from surecut.io.cells import Texts, matches
from surecut.io.names import words
from surecut.table.messages import EMAIL, UNSPACED

_THINGS = {
    *("product", "item", "article", "merchant", "vendor", "supplier", "company", "business", "shop", "store", "payee"),
    *("job", "position", "occupation", "department", "division", "course", "project", "title", "description", "text"),
    *("message", "subject", "summary", "comment", "comments", "note", "notes", "review", "body", "headline", "query"),
}
_NAMES = {
    "name",
    "names",
    "fullname",
    "surname",
    "firstname",
    "lastname",
    "nom",
    "nombre",
    "nome",
    "naam",
    "姓名",
    "氏名",
}
_ADDRESSES = {"address", "addr", "street", "adresse", "anschrift", "dirección", "indirizzo", "adres", "地址", "住所"}
_CODES = {"id", "code", "no", "nr", "number", "#", "key", "ref", "url"}
_PARTICLE = r"(?:van|von|de|der|den|del|da|di|la|le|bin|al) "
_PERSON = rf"^\s*(?:(?:{_PARTICLE})*\p{{Lu}}[\p{{Ll}}'’.-]*(?:\p{{Lu}}\p{{Ll}}+)?,?(?:\s+|$)){{2,4}}$"
_STREET = (
    r"(?i)^\W*(?:(?:flat|apt|unit|suite)\.? \w+,? )?\d+\w?,? (?:\S+ ){0,4}"
    r"(?:st|street|rd|road|ave|avenue|lane|ln|drive|dr|way|blvd|close|court|ct|place|pl|rue|calle|via)\b"
    r"|^\W*(?:\S+ ){0,2}\S*(?:straße|strasse|str\.|weg|straat|gatan|vej) \d+"
)
_TWO_WORDS = rf"(?:^|\s)[^\s\d]*[\pL\pM]{{2}}[^\s\d]*\s+(?:\S+\s+)*[^\s\d]*[\pL\pM]{{2}}|{UNSPACED}{{2}}"
A_WORD = r"[\pL\pM]{4}"
_SENTENCE = rf"(?:\S+\s+){{12}}|{UNSPACED}{{30}}"
_MOSTLY, _SOME = 0.7, 0.2


def says_thing(name: str) -> bool:
    """`product_name` does; `customer_name` and `product_code` do not."""
    return not _THINGS.isdisjoint(words(name)) and _CODES.isdisjoint(words(name))


def why_wordless(name: str, texts: Texts) -> str | None:
    """Judged by the column's name and by some of its different texts."""

    def share(pattern: str) -> float:
        return float(matches(texts, pattern).sum() / max(matches(texts, r"\S").sum(), 1))

    if share(_SENTENCE) > _MOSTLY:
        return None
    if share(rf"^\s*(?:\S+\s+){{0,3}}<?{EMAIL}>?\s*$") > _MOSTLY:
        return "it holds e-mail addresses"
    if not _ADDRESSES.isdisjoint(words(name)) or share(_STREET) > _MOSTLY:
        return "it holds addresses"
    if not says_thing(name) and (not _NAMES.isdisjoint(words(name)) or share(_PERSON) > _MOSTLY):
        return "it seems to hold names"
    if share(_TWO_WORDS) > _SOME or (says_thing(name) and share(A_WORD) > _MOSTLY):
        return None
    return "it holds codes or single words that seldom repeat"
