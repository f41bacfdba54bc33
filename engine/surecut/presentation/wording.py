"""How figures are put into words, so that the window, the command line and reports agree."""

from collections.abc import Sequence

from surecut.promise.answers import ClassLine, Tally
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
    """A high overall accuracy can hide a class that is never decided, or is more often missed than found."""
    if not tally.decided_rows:
        return ""
    lines = sorted((line for line in tally.by_class() if line.rows), key=lambda line: -line.waved_through)
    never = [line for line in lines if not line.decided_as]
    seldom = [line for line in lines if line.decided_as and line.waved_through > line.right]

    def sentence(lines: list[ClassLine], how_often: str) -> str:
        waved, rows = sum(line.waved_through for line in lines), sum(line.rows for line in lines)
        subject, verb, its = ("Class", "is", "its") if len(lines) == 1 else ("Classes", "are", "their")
        share = f" ({percent(waved / rows, 0)})" if waved else ""
        return (
            f"{subject} {named([line.name for line in lines])} {verb} {how_often} decided automatically, and "
            f"{waved or 'none':{',' if waved else ''}} of {its} {counted(rows, noun)}{share} "
            f"{'was' if waved < 2 else 'were'} waved through as another class."
        )

    return " ".join(sentence(lines, word) for lines, word in ((never, "never"), (seldom, "seldom")) if lines)
