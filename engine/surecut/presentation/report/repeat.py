"""All that is needed to repeat a run."""

import os
import shlex
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from surecut.io.streams import shown_name
from surecut.presentation.cells import Plain, rounded_threshold
from surecut.presentation.document import Block, Facts, Paragraph, ShellCommand
from surecut.presentation.shown import ShownRun
from surecut.presentation.tables import switched_answers
from surecut.runtime.figures import Cell
from surecut.table.arguments import table_words
from surecut.table.table import Table
from surecut.version import __version__

COMMAND_WIDTH = 90


def _as_typed(words: list[str]) -> str:
    """In lines that fit a page, continued so that they can still be pasted into a terminal."""
    quote, continuation = (subprocess.list2cmdline, " ^\n  ") if os.name == "nt" else (shlex.join, " \\\n  ")
    starts = [0, *(place for place, word in enumerate(words) if word.startswith("--")), len(words)]
    first, *options = (quote(words[start:end]) for start, end in pairwise(starts))
    lines = [first]
    for option in options:
        if len(lines[-1]) + len(option) > COMMAND_WIDTH:
            lines.append(option)
        else:
            lines[-1] += f" {option}"
    return continuation.join(lines)


def _file_word(table: Table) -> str:
    """The bare name, as a report travels and the folders of its writer should not."""
    name = shown_name(table.path) if table.path else "DATA.csv"
    return f"./{name}" if name.startswith("-") else name


def _command_words(table: Table, shown: ShownRun, test_table: Table | None) -> list[str]:
    result, promise, confidence = shown.typed_result, shown.typed_promise, shown.confidence
    spec = result.spec
    if promise and promise.policy.goal and result.calibration:
        spec = replace(spec, goal=promise.policy.goal)
    words = ["surecut", "evaluate", _file_word(table), *table_words(table), *spec.command_words()]
    if test_table:
        words += ["--test", _file_word(test_table)]
    if confidence != result.default_confidence:
        words += ["--confidence", confidence]
    if promise and promise.policy.status == "hand-set":
        words.append(f"--threshold={promise.policy.thresholds[0]!r}")
    return words + [f"--class-name={typed}={name}" for typed, name in shown.class_names.items()]


def how_to_repeat(table: Table, shown: ShownRun, test_table: Table | None) -> Iterator[Block]:
    result, promise = shown.result, shown.promise
    facts: list[tuple[str, Cell]] = []
    for title, source in (("Data", table), ("Test data", test_table)):
        if source:
            size = (f"{title} rows", source.row_count), (f"{title} columns", len(source.columns))
            facts += [(title, source.name), *size]
            facts.append((f"{title} SHA-256", source.sha256 or "none, as it was not read from a file"))
    spec = result.spec
    facts += [
        ("Label", str(table.label)),
        ("Algorithm", f"{spec.entry.title} ({spec.algorithm})"),
        ("Settings", ", ".join(f"{name}={value}" for name, value in spec.settings.items() if value != "") or "none"),
        ("Confidence", shown.confidence),
    ]
    if promise and promise.policy.threshold is not None:
        pairs = zip(result.classes, promise.policy.thresholds, strict=False)
        each = ", ".join(f"{name}: {threshold:.6g}" for name, threshold in pairs if np.isfinite(threshold))
        facts.append(
            ("Threshold", each if promise.policy.differs_by_class else rounded_threshold(promise.policy.threshold))
        )
    if switches := switched_answers(shown):
        facts.append(("Unsure answers", "; ".join(f"{name}: {instead}" for name, instead in switches.items())))
    yield Facts((*facts, ("Seed", Plain(spec.seed)), ("Version", f"Surecut {__version__}")))
    where = "In the folder of the data" if table.path else "Once the table is saved as DATA.csv"
    whole = not result.cancelled and result.splits_done == result.splits_planned
    yield Paragraph(f"{where}, this command {'gives the same figures' if whole else 'runs it to the end'}:")
    yield ShellCommand(_as_typed(_command_words(table, shown, test_table)))
