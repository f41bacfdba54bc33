"""surecut self-test: the five actions, in the real window."""

import argparse
import os
import sys
import time
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from surecut.classifiers.catalog import ALGORITHMS, DEFAULT_ALGORITHM
from surecut.runtime.errors import SurecutError
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX
from surecut.table.samples import SAMPLES
from surecut_app.commands.terminal import say

if TYPE_CHECKING:
    from surecut_app.scripted import User

# What each command writes, and how such a file begins.
OUTPUTS = {
    "html": (".html", b"<!doctype html"),
    "pdf": (".pdf", b"%pdf"),
    "xlsx": (".xlsx", b"pk"),
    "predictions": ("-predictions.csv", b""),
    "plots": (".png", b"\x89png"),
    "save_model": (MODEL_SUFFIX, b"pk"),
    "save_as": (PROJECT_SUFFIX, b"pk"),
}


class _Failure(Exception):
    pass


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="FILE", help="tables, or folders of them; a sample by default")
    add("--algorithm", action="append", choices=[*ALGORITHMS, "all"], metavar="NAME", help="a name, or all; repeatable")
    add("--output", type=Path, metavar="DIR", help="keep the reports, scored rows, models and projects here")
    add("--on-screen", action="store_true", help="show the window")


def run(args: argparse.Namespace) -> int:
    files = [file for path in args.files for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    if args.files and not files:
        raise SurecutError(f"{args.files[0]} holds no files.")
    algorithms = list(ALGORITHMS) if "all" in (args.algorithm or ()) else args.algorithm or [DEFAULT_ALGORITHM]
    if not args.on_screen:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")  # it remarks on what it cannot show
        if sys.platform == "win32":  # where it would find no fonts
            os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"]) / "Fonts"))
    with TemporaryDirectory(prefix="surecut-") as scratch:
        os.environ["SURECUT_HOME"] = scratch  # the user's own recent files and unsaved work stay as they are
        folder = (args.output or Path(scratch)).absolute()
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SurecutError(f"The folder {folder} could not be made: {error.strerror}.") from None
        failures = _test_each(list(product(files or [SAMPLES[0].path], algorithms)), folder)
    say(f"The self-test failed {failures} time(s)." if failures else "The self-test passed.")
    return int(failures > 0)


def _test_each(jobs: list[tuple[Path, str]], folder: Path) -> int:
    from surecut_app.launch import application

    application()
    from surecut_app.crash import ErrorHandler
    from surecut_app.scripted import User

    user, failures = User(), 0
    sys.excepthook = ErrorHandler(user.dialogs)
    try:
        user.start()
        for file, algorithm in jobs:
            began = time.perf_counter()
            user.dialogs.problems.clear()
            try:
                news = _five_actions(user, file.absolute(), algorithm, folder / f"{file.name}-{algorithm}")
            except _Failure as failure:
                news, failures = f"FAILED: {failure}", failures + 1
            say(f"{file.name}, {algorithm} ({time.perf_counter() - began:.1f} s): {news}")
    finally:
        sys.excepthook = sys.__excepthook__
        user.quit()
    return failures


def _five_actions(user: "User", file: Path, algorithm: str, stem: Path) -> str:
    def expect(holds: object, what: str) -> None:
        if user.dialogs.problems or not holds:
            raise _Failure(user.dialogs.problems[0] if user.dialogs.problems else what)

    def written(command: str, ending: str, start: bytes, *sources: Path) -> None:
        path = stem.with_name(stem.name + ending)
        path.unlink(missing_ok=True)
        user.choose(command, *sources, path)
        expect(path.is_file() and (data := path.read_bytes()) and data.lower().startswith(start), f"no {path.name}")

    user.choose("close")
    user.drop(file)
    table = user.workspace.table
    expect(table, "it did not open as a table")
    if table and table.grid.sparse and not ALGORITHMS[algorithm].takes_sparse:
        return "skipped, as the algorithm takes no sparse table"
    expect(not user.workspace.obstacle, user.bench.headline.text())
    user.set_target(90)
    user.run(algorithm)
    expect(user.workspace.outcome, "the run gave no result")
    expect(user.curve_pixels() or len(user.workspace.curve or ()) < 2, "no curve was drawn")
    written("score", "-scored.csv", b"", file)
    for command, (ending, start) in OUTPUTS.items():
        written(command, ending, start)
    return f"ok. {user.bench.headline.lines[0].text()}"
