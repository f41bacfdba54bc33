"""How figures are put into words, so that the window, the command line and reports agree."""

from collections.abc import Sequence

from surecut.promise.answers import Tally
from surecut.runtime.phrases import counted, listed, quoted

NAMED_CLASSES = 3  # a sentence names this many at most


def percent_decimals(share: float, decimals: int) -> int:
    """At least so many, and enough that it is never rounded to 0% or 100% unless it is that."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100) and decimals < 9:
        decimals += 1
    return decimals


def percent(share: float | None, decimals: int = 1) -> str:
    return "–" if share is None else f"{100 * share:.{percent_decimals(share, decimals)}f}%"


def target_percent(target: float) -> str:
    return f"{100 * target:.10g}%"


def named(classes: Sequence[str]) -> str:
    return listed([quoted(name) for name in classes], NAMED_CLASSES)


def neglected_classes(tally: Tally, noun: str) -> str:
    """A high overall accuracy can hide a class that is not decided, or is more often missed than found.

    It never says "never": some new row may well be sure enough.
    """
    lines = [line for line in tally.by_class() if line.rows and (not line.right or line.waved_through > line.right)]
    if not lines or not tally.decided_rows:
        return ""
    lines.sort(key=lambda line: -line.waved_through)
    waved, rows = sum(line.waved_through for line in lines), sum(line.rows for line in lines)
    subject, verb, its = ("Class", "is", "its") if len(lines) == 1 else ("Classes", "are", "their")
    of_rows = f"of {its} {counted(rows, noun)}"
    missed = f"{waved:,} {of_rows} ({percent(waved / rows, 0)})" if waved else f"none {of_rows}"
    return (
        f"{subject} {named([line.name for line in lines])} {verb} seldom recognised automatically, and "
        f"{missed} {'was' if waved < 2 else 'were'} waved through as another class."
    )
