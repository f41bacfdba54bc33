"""surecut inspect: how a table is read, or what a saved model or project holds."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from surecut.runtime.phrases import counted
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from surecut_app.commands import read_options
from surecut_app.commands.terminal import say, say_notes, say_table

_MOST_COLUMNS = 200  # listed, besides those that are not plain features


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="FILE", help="a table, a model or a project")
    parser.add_argument("--json", action="store_true", help="print JSON")
    read_options.add_column_arguments(parser)
    read_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    path = Path(args.data)
    if kind := _saved_kind(path):
        from surecut_app.commands.saved_files import print_model, print_project

        (print_project if kind == "project" else print_model)(path, args.json)
    else:
        _print_table(args)
    return 0


def _saved_kind(path: Path) -> str | None:
    """By its content; and by its name, so that a damaged one is called that."""
    from surecut.classifiers.svm.libsvm import is_libsvm_model
    from surecut.storage.container import kind_of

    by_name = {MODEL_SUFFIX: "model", PROJECT_SUFFIX: "project"}.get(path.suffix.lower())
    if not path.is_file():  # a pipe must not be read twice
        return by_name
    return kind_of(path) or ("model" if is_libsvm_model(path) else by_name)


def _print_table(args: argparse.Namespace) -> None:
    table = read_options.open_table(args.data, args)
    notes = list(table.notes)
    if args.json:
        columns = [asdict(column) for column in table.columns]
        about = {"kind": "table", "rows": table.row_count, "label": table.label, "notes": notes, "columns": columns}
        print(json.dumps(about | {"sheets": table.sheets, "options": table.grid.options.to_json()}, indent=2))
        return
    from surecut.presentation.tables import table_columns

    say(f"{table.name}: {counted(table.row_count, 'row')}, {counted(len(table.columns), 'column')}")
    say(f"Label: {table.label or 'none'}")
    shown = [c for place, c in enumerate(table.columns) if place < _MOST_COLUMNS or c.role != "feature"]
    say_table(table_columns(shown), len(shown))
    if hidden := len(table.columns) - len(shown):
        say(f"  and {counted(hidden, 'more feature')}")
    say_notes(notes)
