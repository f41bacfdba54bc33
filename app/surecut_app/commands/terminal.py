"""What every command shares: printing, a progress line, and Ctrl+C as Cancel."""

import re
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from surecut.runtime.jobs import Job

if TYPE_CHECKING:
    from surecut.presentation.document import FigureTable

REDRAW_SECONDS = 0.1
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _plain(text: str) -> str:
    """Text from a file must not drive the terminal."""
    return _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)


def say(text: str = "") -> None:
    print(_plain(text))


def warn(text: str) -> None:
    print(_plain(text), file=sys.stderr)


def say_notes(notes: Sequence[str]) -> None:
    if notes:
        say("\n  - ".join(["\nNotes", *notes]))


def say_table(table: "FigureTable", most_rows: int) -> None:
    """Under its title, in aligned columns, figures to the right."""
    lines = [table.header, *replace(table, on_paper=most_rows).texts()]
    columns: list[list[str]] = []
    for cells, is_figures in zip(zip(*lines, strict=True), table.figure_columns, strict=True):
        texts = [_plain(cell.replace("\n", " ")) for cell in cells]
        align, width = str.rjust if is_figures else str.ljust, max(map(len, texts))
        columns.append([align(text, width) for text in texts])
    say(f"\n{table.title}")
    for line in zip(*columns, strict=True) if table.rows else ():
        print("  " + "  ".join(line).rstrip())
    if footnote := table.footnote(most_rows, elsewhere="--json"):
        say(f"  {footnote}")


class _ProgressLine:
    def __init__(self) -> None:
        self._width, self._drawn, self._status = 0, 0.0, ""

    def show(self, status: str, fraction: float | None) -> None:
        now = time.monotonic()
        if status != self._status or now - self._drawn >= REDRAW_SECONDS:
            self._drawn, self._status = now, status
            self.draw(status if fraction is None else f"{fraction:4.0%} {status}")

    def draw(self, text: str) -> None:
        line = _plain(text.replace("\n", " "))[: shutil.get_terminal_size().columns - 1]
        print(f"\r{line:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)


@contextmanager
def terminal_job() -> Iterator[Job]:
    """Progress shows on standard error if that is a terminal. Ctrl+C cancels the job, and a second one gives up."""
    line = _ProgressLine() if sys.stderr and sys.stderr.isatty() else None
    job = Job(line.show if line else None)

    def interrupt(*_: object) -> None:
        if job.cancelled:
            raise KeyboardInterrupt
        job.cancel()

    in_charge = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGINT, interrupt) if in_charge else None
    try:
        yield job
    finally:
        if in_charge:
            signal.signal(signal.SIGINT, before)
        if line:
            line.draw("")
