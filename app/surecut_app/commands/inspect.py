"""Show how a file is read: its rows, its label, each column's type and role, and the notes."""

import argparse
import json
from dataclasses import asdict

from surecut.runtime.phrases import counted
from surecut_app.commands import read_options

_MOST_COLUMNS = 200  # listed, besides those that are not plain features


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="the table")
    parser.add_argument("--json", action="store_true", help="print JSON")
    read_options.add_column_arguments(parser)
    read_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    table = read_options.open_table(args.data, args)
    notes = list(table.notes)
    if args.json:
        columns = [asdict(column) for column in table.columns]
        about = {"rows": table.row_count, "label": table.label, "notes": notes, "columns": columns}
        print(json.dumps(about | {"sheets": table.sheets, "options": table.grid.options.to_json()}, indent=2))
        return 0

    print(f"{table.name}: {counted(table.row_count, 'row')}, {counted(len(table.columns), 'column')}")
    print(f"Label: {table.label or 'none'}\n")
    shown = [c for place, c in enumerate(table.columns) if place < _MOST_COLUMNS or c.role != "feature"]
    width = max(len("Column"), *(len(column.name) for column in shown))
    print(f"{'Column':{width}}  Type      Role     Missing")
    for column in shown:
        print(f"{column.name:{width}}  {column.type:8}  {column.role:7}  {column.missing:7,}")
    if hidden := len(table.columns) - len(shown):
        print(f"and {counted(hidden, 'more feature')}")
    if notes:
        print("\nNotes:", *notes, sep="\n- ")
    return 0
