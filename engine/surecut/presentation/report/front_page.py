"""The first page, for someone who will act on the result and has never heard of k-NN.

It answers one question after another, each in a function of its own: how much work is saved, what slips through,
and what it costs.
"""

from collections.abc import Iterator
from dataclasses import replace

from surecut.presentation.cells import RoundShare, rounded_share
from surecut.presentation.document import Block, Bullets, Callout, Heading, Paragraph, StackedBar, Tiles
from surecut.presentation.goal_tables import cost_of, costs_table
from surecut.presentation.promise_words import COSTED_ROWS, SURENESS
from surecut.presentation.shown import ShownRun
from surecut.presentation.tables import FATE_COLOURS, by_class
from surecut.presentation.wording import percent
from surecut.runtime.figures import Cell, share
from surecut.runtime.phrases import counted, quoted
from surecut.table.table import Table

CLASSES_ON_FRONT = 5
CAUTIONS_ON_FRONT = 2
WORKLOAD_ROWS = 1000
STATUS_TITLES = {"promised": "The promise", "refused": "No promise", "hand-set": "An estimate, not a promise"}
COSTS_ONLY_TITLE = "The cheapest policy, not a promise"
NO_TARGET = "No goal was set, so every answer counts, however unsure. Set one to get a promise."
PLAIN_TERMS = (
    f"Calibration rows check the promise; no answer to one came from a model that had learned from it. {SURENESS} "
    "confidence means that a model which falls short of the goal would pass this check at most one time in twenty."
)


def _tiles(shown: ShownRun) -> Tiles:
    result, promise = shown.result, shown.promise
    decided, accuracy = (promise.decided, promise.accuracy) if promise else (result.answered, result.accuracy)
    second: tuple[Cell, str] = share(accuracy), "of those right, estimated" if decided else "no accuracy to report"
    if shown.target:
        second = (
            RoundShare(shown.target),
            "or more of those right, promised" if shown.promised else "asked for, and not proved",
        )
    elif len(limits := shown.goal.max_miss) == 1:
        fate = "promised" if shown.promised else "not proved"
        second = RoundShare(limits[0][1]), f"or less of {quoted(limits[0][0], 20)} missed, {fate}"
    last: tuple[Cell, str] = rounded_share(result.majority_accuracy), "right by always guessing"
    if promise and promise.costs:
        last = cost_of(promise), f"{shown.goal.cost_unit or 'the cost'} for {COSTED_ROWS:,} rows"
    automatic = rounded_share(decided)
    return Tiles(
        (
            (automatic, "of rows decided automatically"),
            second,
            (RoundShare(round(1 - automatic, 12)), "of rows go to review"),
            last,
        )
    )


def _cautions(table: Table, shown: ShownRun) -> Iterator[Block]:
    cautions, result = [str(note) for note in table.notes if note.is_warning], shown.result
    if len(cautions) > CAUTIONS_ON_FRONT:
        cautions[CAUTIONS_ON_FRONT:] = [f"The data notes hold {len(cautions) - CAUTIONS_ON_FRONT:,} more."]
    if result.cancelled:
        cautions.insert(0, f"The run was cancelled after {result.splits_done:,} of {result.splits_planned:,} splits.")
    if cautions:
        yield Callout("Before you rely on this", " ".join(cautions), warns=True)


def _work_saved(shown: ShownRun) -> Iterator[Block]:
    decided, accuracy = shown.tally.decided, shown.tally.accuracy or 0
    automatic, wrong = round(WORKLOAD_ROWS * decided), round(WORKLOAD_ROWS * decided * (1 - accuracy))
    expect = f"about {automatic:,} of every {WORKLOAD_ROWS:,} new rows"
    if decided in (0, 1):
        expect = "all ordinary new rows" if decided else "no new rows"
    yield Heading("How much work is saved")
    if shown.in_force:
        yield Paragraph(f"Expect {expect} to be decided without a person.")
    elif shown.promise:
        yield Paragraph(f"None, until there is a promise. Accepting every answer anyway would decide {expect}.")
    else:
        yield Paragraph(f"Accepting every answer decides {expect}.")
    counts = automatic - wrong, wrong, WORKLOAD_ROWS - automatic
    fates = "decided right", "decided wrong", "for a person to review"
    yield StackedBar(tuple(zip(counts, fates, FATE_COLOURS, strict=True)))


def _slips_through(shown: ShownRun) -> Iterator[Block]:
    missed = [line for line in shown.tally.by_class() if line.waved_through]
    yield Heading("What slips through" if shown.in_force else "What would slip through if every answer were accepted")
    if missed:
        wrong, worst = sum(line.waved_through for line in missed), max(missed, key=lambda c: c.waved_through / c.rows)
        yield Paragraph(
            f"Wrong: {wrong:,} of {counted(shown.tally.decided_rows, 'automatic decision')}. "
            f"Class {quoted(worst.name)} fares worst: {worst.waved_through:,} of its {counted(worst.rows, 'row')} "
            f"({percent(worst.waved_through / worst.rows)}) slipped through as another class."
        )
    else:
        yield Paragraph("No row was decided wrongly.")
    table = by_class(shown, CLASSES_ON_FRONT)
    yield table if len(shown.tally.classes) > CLASSES_ON_FRONT else replace(table, title="")


def _what_it_costs(shown: ShownRun) -> Iterator[Block]:
    if shown.promise and shown.promise.costs:
        yield Heading("What it costs")
        yield costs_table(shown.promise.costs, shown.goal)


def front_page(table: Table, shown: ShownRun) -> Iterator[Block]:
    title = STATUS_TITLES[shown.promise.policy.status if shown.promise else "hand-set"]
    is_guaranteed = shown.promised and shown.goal.has_conditions
    if shown.promised and not is_guaranteed:
        title = COSTS_ONLY_TITLE
    yield Callout(title, shown.statement.headline, warns=not shown.promised)
    yield _tiles(shown)
    yield from _cautions(table, shown)
    yield from _work_saved(shown)
    yield from _slips_through(shown)
    yield from _what_it_costs(shown)
    yield Heading("What the promise rests on" if is_guaranteed else "What to know")
    yield Bullets(shown.statement.details if shown.promise else (NO_TARGET,))
    if is_guaranteed:
        yield Paragraph(PLAIN_TERMS, quiet=True)
