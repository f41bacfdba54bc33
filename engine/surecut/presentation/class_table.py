"""What became of each class's rows."""

from collections.abc import Sequence

from surecut.presentation.document import SERIES, Grid, Strip
from surecut.promise.answers import ClassLine
from surecut.runtime.figures import Cell, share

FATE_COLOURS = (SERIES[0], SERIES[1], "#b8c0cc")  # right, wrong, and left to a person


def _strip(line: ClassLine) -> Strip:
    fates = line.right, line.waved_through, line.review + line.rejected
    return tuple((rows / max(line.rows, 1), colour) for rows, colour in zip(fates, FATE_COLOURS, strict=True))


def class_grid(lines: Sequence[ClassLine], rejections: bool) -> Grid:
    columns: dict[str, list[Cell]] = {
        "True class": [line.name for line in lines],
        "Rows": [line.rows for line in lines],
        "Decided right": [line.right for line in lines],
        "Decided wrong": [line.waved_through for line in lines],
        "To review": [line.review for line in lines],
        "Rejected": [line.rejected for line in lines],
        "All rows decided as this class": [line.decided_as for line in lines],
        "Of those, right": [share(line.accuracy) for line in lines],
    }
    if not rejections:
        del columns["Rejected"]
    return Grid(tuple(columns), tuple(zip(*columns.values(), strict=True)), strips=tuple(map(_strip, lines)))
