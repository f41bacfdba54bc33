"""The options that every command which reads a table shares."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from surecut.api import table_options
from surecut.api.options import Options, as_flag
from surecut.io.options import CLEAN_UPS, DATE_ORDERS, SEPARATORS, ReadOptions
from surecut.runtime.jobs import Job

if TYPE_CHECKING:
    from surecut.table.table import Table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file", "Each is worked out from the file unless given.").add_argument
    add("--separator", metavar="SEP", help=f"{', '.join(SEPARATORS)}, or any one character")
    add("--header-row", type=int, metavar="N", help="the line that holds the column names, from 1; 0 for none")
    add("--sheet", metavar="NAME", help="the workbook's sheet, by name or number")
    add("--decimal", metavar="MARK", help="the decimal mark: point or comma")
    add("--encoding", metavar="NAME", help="such as utf-8 or windows-1252")
    add("--dates", choices=DATE_ORDERS, help="how to read dates such as 01/02/2024")
    add("--keep", action="append", choices=CLEAN_UPS, metavar="WHAT", help=f"undo a clean-up: {', '.join(CLEAN_UPS)}")


def add_column_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument
    add("--label", metavar="COL", help="the column to predict")
    add("--ignore", action="append", metavar="COL", help="leave this column out")
    add("--feature", action="append", metavar="COL", help="learn from this column, although it was left out")
    add("--id", action="append", metavar="COL", help="this column names the rows")
    add("--group", metavar="COL", help="keep the rows of each subject in this column together")
    add("--no-group", action="store_true", help="split related rows apart, and leave any subject column out")
    add("--type", action="append", metavar="COL=TYPE", help="number, category, date or text")


def given(args: argparse.Namespace) -> Options:
    return Options(vars(args), as_flag)


def read_options(args: argparse.Namespace) -> ReadOptions:
    return table_options.read_options(given(args))


def open_table(path: str | Path, args: argparse.Namespace, job: Job | None = None) -> "Table":
    """The file, read with the options of `add_arguments` and edited by those of `add_column_arguments`."""
    return table_options.open_table(path, given(args), job)
