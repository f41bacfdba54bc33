"""From options to a table: how its file is read, and what its columns are for."""

import os
from typing import TYPE_CHECKING, Any

from surecut.api.options import Options
from surecut.io.options import DATE_ORDERS, DECIMALS, ROLE_FLAGS, SEPARATORS, ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

if TYPE_CHECKING:
    from surecut.table.table import Table

ROLE_OPTIONS = {role: flag.removeprefix("--") for role, flag in ROLE_FLAGS.items()}
READING_OPTIONS = ("separator", "header_row", "sheet", "decimal", "encoding", "dates", "keep")
TABLE_OPTIONS = (*ROLE_OPTIONS.values(), "no_group", "type", *READING_OPTIONS)


def read_options(options: Options) -> ReadOptions:
    separator, decimal = options.word("separator"), options.word("decimal")
    return ReadOptions(
        separator=(SEPARATORS | {r"\t": "\t", " ": SEPARATORS["spaces"]}).get(separator or "", separator),
        header_row=options.number("header_row", int, "a whole number"),
        sheet=options.word("sheet"),
        decimal=DECIMALS.get(decimal or "", decimal),
        encoding=options.word("encoding"),
        day_first=DATE_ORDERS.get(options.choice("dates", DATE_ORDERS) or ""),
        keep=tuple(options.words("keep")),
    )


def read_source(source: Any, options: Options, job: Job | None = None) -> "Table":
    """A path, a frame or a table, with the roles that its columns suggest."""
    from surecut.table.reading import read_table, table_from_frame
    from surecut.table.table import Table

    if isinstance(source, str | os.PathLike):
        return read_table(os.fspath(source), read_options(options), job)
    return source if isinstance(source, Table) else table_from_frame(source)


def open_table(source: Any, options: Options, job: Job | None = None) -> "Table":
    types = options.pairs("type", str, "COL=TYPE, such as region=category")
    splits = {"group": "off"} if options.switch("no_group") else {}
    table = read_source(source, options, job)
    roles: dict[str, str] = {}
    for role, option in ROLE_OPTIONS.items():
        if role in ("label", "group") and len(options.words(option)) > 1:
            raise SurecutError(f"{options.spelled(option)} takes the name of one column.")
        for typed in options.words(option):
            name = table.column(typed).name
            if roles.setdefault(name, role) != role:
                both = f"{options.spelled(ROLE_OPTIONS[roles[name]])} and {options.spelled(option)}"
                raise SurecutError(f"'{name}' is given with both {both}.")
    if roles or types or splits:
        table = table.with_choices({"roles": roles, "types": types, "splits": splits}, job)
    return table
