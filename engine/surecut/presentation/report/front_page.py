"""The first page, for someone who will act on the result and has never heard of k-NN."""

import math
from collections.abc import Iterator

from surecut.evaluation.result import RunResult
from surecut.presentation.charts import confidence_charts
from surecut.presentation.class_table import FATE_COLOURS, class_grid
from surecut.presentation.document import Banner, Bar, Block, Heading, Paragraph, Points, Tiles
from surecut.presentation.promise_words import SURENESS, statement
from surecut.presentation.wording import percent, target_percent
from surecut.promise.answers import Tally
from surecut.promise.promise import Promise
from surecut.table.table import Table

CLASSES_ON_FRONT = 5
CAUTIONS_ON_FRONT = 2
STATUS_TITLES = {"promised": "The promise", "refused": "No promise", "hand-set": "An estimate, not a promise"}
NO_TARGET = "No target accuracy was set, so every answer counts, however unsure. Set one to get a promise."
PLAIN_TERMS = (
    f"Calibration rows were locked away from the start. {SURENESS} confidence means that a model which "
    "falls short of the target would pass this check at most one time in twenty."
)


def shown_tally(result: RunResult, promise: Promise | None) -> tuple[Tally, str]:
    """The rows to count errors on, and what they are. A refusal decides nothing, which would leave only zeros."""
    if promise is None or promise.policy.status == "refused":
        return result.tally(-math.inf), "tested rows, with every answer accepted"
    return promise.tally, "calibration rows" if promise.promised else "tested rows, at the threshold"


def _tiles(result: RunResult, promise: Promise | None) -> Tiles:
    decided, accuracy = (promise.decided, promise.accuracy) if promise else (result.answered, result.accuracy)
    if promise and promise.promised and promise.policy.goal.target:
        second = target_percent(promise.policy.goal.target), "or more of those right, promised"
    elif promise and promise.policy.goal.target:
        second = target_percent(promise.policy.goal.target), "asked for, and not proved"
    else:
        second = percent(accuracy), "of those right, estimated" if decided else "no accuracy to report"
    automatic = percent(decided, 0)
    review = f"{100 - float(automatic[:-1]):.10g}%"  # so that the two add up
    guessing = percent(result.majority_accuracy, 0), "right by always guessing"
    return Tiles(((automatic, "of rows decided automatically"), second, (review, "of rows go to review"), guessing))


def _cautions(table: Table, result: RunResult) -> Iterator[Block]:
    cautions = [str(note) for note in table.notes if note.is_warning]
    if len(cautions) > CAUTIONS_ON_FRONT:
        cautions[CAUTIONS_ON_FRONT:] = [f"The data notes hold {len(cautions) - CAUTIONS_ON_FRONT:,} more."]
    if result.cancelled:
        cautions.insert(0, f"The run was cancelled after {result.splits_done:,} of {result.splits_planned:,} splits.")
    if cautions:
        yield Banner("Before you rely on this", " ".join(cautions), warns=True)


def _workload(result: RunResult, promise: Promise | None) -> Iterator[Block]:
    if promise and promise.policy.status != "refused":
        decided, accuracy = promise.decided, promise.accuracy
        yield Heading("The workload: what to expect of 1,000 new rows")
    else:
        decided, accuracy = result.answered, result.accuracy
        yield Heading("If every answer were accepted: an estimate for 1,000 new rows")
    automatic, wrong = round(1000 * decided), round(1000 * decided * (1 - (accuracy or 0)))
    fates = {"decided right": automatic - wrong, "decided wrong": wrong, "for a person to review": 1000 - automatic}
    captions = tuple(f"{rows:,} {fate}" for fate, rows in fates.items())
    yield Bar(captions, tuple(zip((rows / 1000 for rows in fates.values()), FATE_COLOURS, strict=True)))


def _curves(result: RunResult, promise: Promise | None, confidence: str) -> Iterator[Block]:
    curve = result.curve(confidence)
    if not len(curve):
        return
    title = next(entry.title for entry in result.confidences if entry.name == confidence)
    common = promise.policy.threshold if promise and not promise.policy.differs_by_class else None
    yield confidence_charts(
        curve, title, common, promise.policy.goal.target if promise else None, result.majority_accuracy
    )
    reading = "Asking for more confidence leaves fewer rows to decide. The true accuracy is likely to lie in the band."
    if promise and promise.promised and promise.policy.differs_by_class:
        reading += " Each class has a threshold of its own."
    screened = result.calibration.answers.screened if result.calibration else None
    if promise and promise.promised and screened is not None and screened.mean() >= 0.01:
        odd = percent(float(screened.mean()), 0)
        reading += f" The curves do not show that {odd} of rows are so unusual that they go to review, however sure."
    yield Paragraph(reading, quiet=True)


def _errors_by_class(tally: Tally, counted_on: str) -> Iterator[Block]:
    lines, rejections = tally.by_class(), bool(tally.rejected.any())
    if len(lines) > CLASSES_ON_FRONT:
        yield Heading(f"Errors by class: the {CLASSES_ON_FRONT} of {len(lines):,} with the most")
        lines = tuple(sorted(lines, key=lambda line: (-line.waved_through, -line.rows))[:CLASSES_ON_FRONT])
    else:
        yield Heading("Errors by class")
    yield class_grid(lines, rejections)
    rejected = " Rejected rows got no answer: they are not errors, and go to review too." * rejections
    yield Paragraph(f"Counted on the {tally.rows:,} {counted_on}.{rejected}", quiet=True)


def front_page(table: Table, result: RunResult, promise: Promise | None, confidence: str) -> Iterator[Block]:
    promised = bool(promise and promise.promised)
    title = STATUS_TITLES[promise.policy.status if promise else "hand-set"]
    yield Banner(title, statement(result, promise).headline, warns=not promised)
    yield _tiles(result, promise)
    yield from _cautions(table, result)
    yield Heading("What the promise rests on" if promised else "What to know")
    yield Points(statement(result, promise).details if promise else (NO_TARGET,))
    if promised:
        yield Paragraph(PLAIN_TERMS, quiet=True)
    yield from _workload(result, promise)
    yield from _curves(result, promise, confidence)
    yield from _errors_by_class(*shown_tally(result, promise))
