"""Orange's headers, which declare types and roles: in two extra rows, or as prefixes such as `cD#iris`."""

import re
from collections.abc import Sequence

from surecut.io.names import unique_names

_TYPES = {"c": "number", "continuous": "number", "d": "category", "discrete": "category", "t": "date", "time": "date"}
_TYPES |= {"s": "text", "string": "text", "text": "text"}
_ROLES = {"c": "label", "class": "label", "m": "ignored", "meta": "ignored", "i": "ignored", "ignore": "ignored"}
_ROLES |= {"w": "ignored", "weight": "ignored"}
_PREFIX = re.compile(r"([cmi]?)([CDST]?)([cmi]?)#(.+)")

Header = tuple[tuple[str, ...], int, dict[str, str], dict[str, str]]  # names, first line of data, types, roles


def find_header(name: str, head: Sequence[tuple[int, list[str]]]) -> Header | None:
    line, cells = head[0]
    following = {number - line: [cell.strip() for cell in row] for number, row in head[1:3]}
    kinds, flags = following.get(1, []), [cell.split() for cell in following.get(2, [])]
    declares_types = any(kind in _TYPES for kind in kinds) and all(k in _TYPES or not k or " " in k for k in kinds)
    declares_roles = all(flag in _ROLES or "=" in flag for cell in flags for flag in cell)
    is_orange = ".tab" in name.lower() or any(kind in ("continuous", "discrete") for kind in kinds)
    if declares_types and declares_roles and (is_orange or ["class"] in flags):
        kinds = ["d" if " " in kind else kind for kind in kinds]  # a list of the values
        roles = [next((flag for flag in cell if flag in _ROLES), "") for cell in flags]
        return _header(cells, line + 3, kinds, roles)
    found = [_PREFIX.fullmatch(cell) for cell in cells]
    if any(match and match[2] for match in found) and (is_orange or all(found)):
        parts = [match.groups() if match else ("", "", "", cell) for match, cell in zip(found, cells, strict=True)]
        return _header([p[3] for p in parts], line + 1, [p[1].lower() for p in parts], [p[0] or p[2] for p in parts])
    return None


def _header(cells: Sequence[str], first_row: int, kinds: Sequence[str], flags: Sequence[str]) -> Header:
    names = unique_names(cells)
    types = {name: _TYPES[kind] for name, kind in zip(names, kinds, strict=False) if kind}
    roles = {name: _ROLES[flag] for name, flag in zip(names, flags, strict=False) if flag}
    for name in [name for name, role in roles.items() if role == "label"][1:]:
        roles[name] = "ignored"  # a second label must not become a feature
    return names, first_row, types, roles
