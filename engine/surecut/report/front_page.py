"""The first page, for someone who will act on the result and has never heard of k-NN."""

import math
from collections.abc import Iterator, Sequence

from surecut.data.table import Table
from surecut.evaluation.answers import ClassLine, Tally
from surecut.evaluation.promise import Promise
from surecut.evaluation.result import RunResult
from surecut.evaluation.wording import BY_CLASS_HEADER, percent, target_percent
from surecut.report.charts import confidence_charts
from surecut.report.document import SERIES, Banner, Bar, Block, Grid, Heading, Paragraph, Points, Tiles, share

CLASSES_ON_FRONT = 5
REVIEW_COLOUR = "#b8c0cc"
STATUS_TITLES = {"promised": "The promise", "refused": "No promise", "hand-set": "An estimate, not a promise"}


def class_grid(lines: Sequence[ClassLine]) -> Grid:
    rows = tuple(
        (c.name, c.rows, c.right, c.waved_through, c.review, c.rejected, c.decided_as, share(c.accuracy)) for c in lines
    )
    return Grid(BY_CLASS_HEADER, rows)


def shown_tally(result: RunResult, promise: Promise | None) -> Tally:
    return promise.tally if promise else result.tally(-math.inf)


def _tiles(decided: float, accuracy: float | None, promise: Promise | None, guessing: float) -> Tiles:
    if promise and promise.promised and promise.target:
        accuracy_tile = target_percent(promise.target), "or more of those right, promised"
    else:
        accuracy_tile = percent(accuracy), "of those right, estimated" if decided else "no accuracy to report"
    return Tiles(
        (
            (percent(decided, 0), "of rows decided automatically"),
            accuracy_tile,
            (percent(1 - decided, 0), "of rows go to review"),
            (percent(guessing, 0), "right by always guessing"),
        )
    )


def _workload(decided: float, accuracy: float | None) -> Iterator[Block]:
    automatic = round(1000 * decided)
    wrong = round(1000 * decided * (1 - (accuracy or 0)))
    yield Heading("The workload: what to expect of 1,000 new rows")
    parts = (
        (automatic - wrong, "decided rightly", SERIES[0]),
        (wrong, "decided wrongly", SERIES[1]),
        (1000 - automatic, "for a person to review", REVIEW_COLOUR),
    )
    yield Bar(tuple((f"{rows:,} {fate}", rows / 1000, colour) for rows, fate, colour in parts))


def _curves(result: RunResult, promise: Promise | None, confidence: str) -> Iterator[Block]:
    curve = result.curve(confidence)
    if not len(curve):
        return
    title = next(entry.title for entry in result.spec.entry.confidences if entry.name == confidence)
    common = promise.threshold if promise and not promise.per_class else None
    yield confidence_charts(curve, title, common, promise.target if promise else None, result.majority_accuracy)
    reading = "Asking for more confidence leaves fewer rows to decide. The shaded band is a 95% interval."
    yield Paragraph(f"{reading} Both curves are measured on rows that the model had not learned from.", quiet=True)


def _errors_by_class(tally: Tally, promised: bool) -> Iterator[Block]:
    lines = tally.by_class()
    caption = (
        f"Counts of the {tally.rows:,} {'calibration' if promised else 'tested'} rows, by their true class. "
        "Rejected rows got no answer. The last two columns are the rows of any class that were decided as this one."
    )
    if len(lines) > CLASSES_ON_FRONT:
        yield Heading(f"Errors by class: the {CLASSES_ON_FRONT} of {len(lines):,} with the most")
        yield class_grid(sorted(lines, key=lambda line: (-line.waved_through, -line.rows))[:CLASSES_ON_FRONT])
    else:
        yield Heading("Errors by class")
        yield class_grid(lines)
    yield Paragraph(caption, quiet=True)


def front_page(table: Table, result: RunResult, promise: Promise | None, confidence: str) -> Iterator[Block]:
    if promise:
        yield Banner(STATUS_TITLES[promise.status], promise.headline, warns=not promise.promised)
        decided, accuracy, details = promise.decided, promise.accuracy, promise.details
    else:
        yield Banner(STATUS_TITLES["hand-set"], result.summary(), warns=True)
        decided, accuracy = result.answered, result.accuracy
        details = ("No target accuracy was set, so every answer counts, however unsure. Set one to get a promise.",)
    yield _tiles(decided, accuracy, promise, result.majority_accuracy)
    cautions = [str(note) for note in table.notes if note.is_warning]
    if len(cautions) > 2:
        cautions[2:] = [f"The data notes hold {len(cautions) - 2:,} more."]
    if result.cancelled:
        cautions.insert(0, f"The run was cancelled after {result.splits_done:,} of {result.splits_planned:,} splits.")
    if cautions:
        yield Banner("Before you rely on this", " ".join(cautions), warns=True)
    promised = bool(promise and promise.promised)
    yield Heading("What the promise rests on" if promised else "What to know")
    yield Points(details)
    yield from _workload(decided, accuracy)
    yield from _curves(result, promise, confidence)
    yield from _errors_by_class(shown_tally(result, promise), promised)
