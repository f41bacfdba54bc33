"""The names under which a file's own columns stand beside those that Surecut adds."""

from typing import Any

from surecut.table.roles.outputs import GIVEN_WAY


def names_beside(typed: list[Any], added: list[str]) -> list[Any]:
    """The input's column names. The added columns keep their own, so one that clashes, say `decision`, gives way."""
    taken, names = {*typed, *added}, []
    for name in typed:
        if name in added:
            while name in taken:
                name += GIVEN_WAY
            taken.add(name)
        names.append(name)
    return names
