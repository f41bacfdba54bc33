"""Orange's headers, which declare types and roles: in one or two extra rows, or as prefixes such as `cD#iris`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from surecut.io.names import unique_names
from surecut.runtime.errors import SurecutError

MISSING = "~"  # beside the markers that any file may use
_TYPES = {"c": "number", "continuous": "number", "d": "category", "discrete": "category", "t": "date", "time": "date"}
_TYPES |= {"n": "number", "numeric": "number", "categorical": "category", "s": "text", "string": "text", "text": "text"}
_ROLES = {"c": "label", "class": "label", "m": "ignored", "meta": "ignored", "i": "ignored", "ignore": "ignored"}
_ROLES |= {"w": "ignored", "weight": "ignored"}
_LETTERS = r"(?P<before>[cmiw]?)(?P<type>[CDSTN]?)(?P<after>[cmiw]?)"
_PREFIXED = re.compile(rf"(?!#){_LETTERS}#(?P<name>.+)")


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    rows: int
    types: dict[str, str]
    roles: dict[str, str]


def find_header(name: str, head: Sequence[tuple[int, list[str]]], only_plain: bool) -> Header | None:
    """With `only_plain`, a header counts only if it declares a type and leaves no doubt that it is Orange's."""
    line, cells = head[0]
    following = {number - line: [cell.strip() for cell in row] for number, row in head[1:3]}
    kinds = following.get(1, [])
    flags = [[flag for flag in re.split(r"(?<!\\) ", cell) if flag] for cell in following.get(2, [])]
    is_orange = ".tab" in name.lower() or any(kind in ("continuous", "discrete") for kind in kinds)
    if is_orange and "basket" in kinds:
        raise SurecutError(f"{name} has a column of Orange's type 'basket', which Surecut cannot read.")

    has_types = any(kind in _TYPES for kind in kinds) or (["class"] in flags and is_orange and not only_plain)
    are_types = all(kind in _TYPES or not kind or " " in kind for kind in kinds)
    are_flags = all(flag in _ROLES or "=" in flag for cell in flags for flag in cell)
    if has_types and are_types and are_flags and (is_orange or ["class"] in flags):
        kinds = ["d" if " " in kind else kind for kind in kinds]  # a list of the values
        return _header(cells, 3, kinds, [next((flag for flag in cell if flag in _ROLES), "") for cell in flags])

    found = [_PREFIXED.fullmatch(cell) for cell in cells]
    prefixed = [match for match in found if match]
    if only_plain:
        is_declared = any(match["type"] for match in prefixed) and (is_orange or all(found))
    else:  # one column may well be called C#dev, and several C#4, D#4 and so on
        worded = [match for match in prefixed if match["name"][0].isalpha()]
        is_declared = bool(prefixed) and (is_orange or all(found) or len(worded) > 1 or any(map(_role, worded)))
    if is_declared:
        return _lettered([match["name"] if match else cell for match, cell in zip(found, cells, strict=True)], 1, found)

    found = [re.fullmatch(_LETTERS, kind) for kind in kinds]
    if is_orange and not only_plain and all(found) and any(match and match["type"] and _role(match) for match in found):
        return _lettered(cells, 2, found)
    return None


def _role(letters: re.Match[str]) -> str:
    return letters["before"] or letters["after"]


def _lettered(cells: Sequence[str], rows: int, letters: Sequence[re.Match[str] | None]) -> Header:
    kinds = [match["type"].lower() if match else "" for match in letters]
    return _header(cells, rows, kinds, [_role(match) if match else "" for match in letters])


def _header(cells: Sequence[str], rows: int, kinds: Sequence[str], flags: Sequence[str]) -> Header:
    names = unique_names(cells)
    types = {name: _TYPES[kind] for name, kind in zip(names, kinds, strict=False) if kind}
    roles = {name: _ROLES[flag] for name, flag in zip(names, flags, strict=False) if flag}
    for name in [name for name, role in roles.items() if role == "label"][1:]:
        roles[name] = "ignored"  # a second label must not become a feature
    return Header(names, rows, types, roles)
