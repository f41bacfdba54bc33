"""One page on a review: what was done, and what is guaranteed."""

from collections.abc import Iterator
from datetime import date

import numpy as np

from surecut.presentation.cells import rounded_share
from surecut.presentation.document import (
    SERIES,
    Block,
    Bullets,
    Callout,
    FigureTable,
    Heading,
    Report,
    Section,
    StackedBar,
    Tiles,
)
from surecut.presentation.review_words import audit_line, guarantee, what_it_rests_on, what_was_done
from surecut.presentation.tables import FATE_COLOURS
from surecut.review.progress import Progress
from surecut.review.session import DECISIONS, Session
from surecut.runtime.phrases import counted, quoted

CLASSES_ON_PAGE = 8


def review_report(session: Session) -> Report:
    progress = session.progress()
    return Report(
        title=f"{quoted(session.source.label)} for {session.table.name}",
        subtitle=f"Surecut review · {counted(progress.rows, 'row')} · {date.today().isoformat()}",
        sections=(Section("Summary", tuple(_blocks(session, progress))),),
        inputs=session.inputs,
    )


def _blocks(session: Session, progress: Progress) -> Iterator[Block]:
    title = "The file is finished" if progress.finished else "The review is not finished"
    if progress.can_audit_further:
        title = "Complete, under the model's promise"
    warns = not (progress.finished or progress.can_audit_further)
    yield Callout(title, guarantee(progress, session.goal), warns)
    yield Tiles(
        (
            (rounded_share(progress.auto / progress.rows), "of rows decided automatically"),
            (progress.answers, "answers given in this review"),
            (progress.verdict.checked if progress.verdict else 0, "of them drawn for the audit"),
            (progress.open, "rows still open"),
        )
    )
    yield Heading("What was done")
    counts, fates = (progress.auto, progress.person, progress.open), ("automatic", "by a person", "still open")
    yield StackedBar(tuple(zip(counts, fates, (SERIES[0], SERIES[2], FATE_COLOURS[2]), strict=True)))
    done = what_was_done(progress, session.first_verdict(), session.on_hold)
    yield Bullets(tuple(filter(None, (*done, audit_line(progress, session.goal)))))
    yield _by_class(session)
    if progress.auto:
        yield Heading("What the guarantee rests on")
        yield Bullets(what_it_rests_on(progress, session.goal))


def _by_class(session: Session) -> FigureTable:
    outcome = session.outcome()
    auto, person = (
        np.bincount(outcome.labels[outcome.decisions == DECISIONS.index(who)], minlength=len(session.classes))
        for who in ("auto", "person")
    )
    order = np.argsort(-(auto + person), kind="stable")
    columns = {
        "Class": [session.classes[place] for place in order],
        "Rows": (auto + person)[order].tolist(),
        "Automatic": auto[order].tolist(),
        "By a person": person[order].tolist(),
    }
    return FigureTable.of_columns("By class", columns, on_paper=CLASSES_ON_PAGE)
