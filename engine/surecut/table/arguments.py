"""The command-line options that open a table as it is now."""

from surecut.io.options import DATE_ORDERS, DECIMALS, ROLE_FLAGS, SEPARATORS
from surecut.table.table import Table


def table_words(table: Table) -> list[str]:
    options = table.options
    marks = {value: word for word, value in [*SEPARATORS.items(), *DECIMALS.items()]}
    dates = {value: word for word, value in DATE_ORDERS.items()}
    pairs = [
        ("--separator", options.separator and marks.get(options.separator, options.separator)),
        ("--header-row", options.header_row),
        ("--sheet", options.sheet),
        ("--decimal", options.decimal and marks[options.decimal]),
        ("--encoding", options.encoding),
        ("--dates", None if options.day_first is None else dates[options.day_first]),
        *(("--keep", clean_up) for clean_up in options.keep),
        ("--label", table.label),
        *((ROLE_FLAGS[role], name) for name, role in table.chosen_roles.items() if role != "label"),
        *(("--type", f"{name}={kind}") for name, kind in table.chosen_types.items()),
    ]
    given = [(flag, str(value)) for flag, value in pairs if value is not None]
    words = [word for flag, value in given for word in ([f"{flag}={value}"] if value[:1] == "-" else [flag, value])]
    return words if table.is_grouped else [*words, "--no-group"]
