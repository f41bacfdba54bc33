"""Where a review stands, and what it guarantees, in words."""

from surecut.presentation.wording import percent, target_percent
from surecut.promise.confirmation import Standing
from surecut.promise.goal import Goal
from surecut.review.learning import Comparison
from surecut.review.progress import Progress, Verdict
from surecut.runtime.phrases import counted, listed, quoted

TOO_FEW_AT_RANDOM = (
    "No promise: too few of its rows were drawn at random, and rows that a model picked cannot check it. "
    "Review each new file with it, and an audit will confirm the rows that it can decide."
)


def about(count: int) -> int:
    """An estimate shows two digits."""
    return int(float(f"{count:.2g}"))


def progress_line(progress: Progress) -> str:
    if progress.finished:
        return f"Finished: {counted(progress.auto, 'row')} decided automatically, and {progress.person:,} by a person."
    skipped = f" {counted(progress.skipped, 'row')} skipped." if progress.skipped else ""
    if progress.to_go == 0:
        return f"Only skipped rows are left.{skipped}"
    given = f"{counted(progress.answers, 'answer')} given"
    if progress.to_go is None:
        return f"{given}. After a few more, Surecut can tell how many it needs.{skipped}"
    to_go = min(about(progress.to_go), progress.rows - progress.person)
    if progress.cover == "promise" and not progress.open:
        return f"Every row has a class, under the model's promise. About {to_go:,} more would confirm it on this file."
    if progress.cover == "promise":
        return f"{given}. {progress.open:,} still need a person; with the audit, about {to_go:,} to go.{skipped}"
    return f"{given}, and about {to_go:,} to go.{skipped}"


def audit_line(progress: Progress, goal: Goal) -> str:
    if (verdict := progress.verdict) is None:
        return "" if progress.finished else "The audit begins once the model is good enough."
    checked = f"{counted(verdict.checked, 'row')} drawn at random"
    estimate = f"the model is right on about {percent(verdict.accuracy)} of the {verdict.rows:,} that it would decide"
    if verdict.standing is Standing.CONFIRMED:
        return f"Audit confirmed, on {checked}."
    if verdict.standing is Standing.FAILED:
        misses = ", or misses too many of a class" if goal.max_miss else ""
        after = "" if progress.finished else " None of them is automatic until a stricter or a new model is confirmed."
        return f"Audit failed: on {checked}, {estimate}{misses}.{after}"
    if not verdict.to_check:
        return "No row is left to audit."
    if progress.waits_for_colleague:
        return f"Audit: {checked} so far. It waits for rows that are with a colleague."
    so_far = f"{checked} so far, and " if verdict.checked else ""
    return f"Audit: {so_far}about {counted(about(verdict.to_check), 'more answer')} would confirm it."


def guarantee(progress: Progress, goal: Goal) -> str:
    rows = f"the {counted(progress.auto, 'automatic row')}"
    if progress.cover == "promise":
        return (
            f"The model's promise covers {rows}, if this file is from the same source as its training rows. "
            "The audit has not confirmed that yet."
        )
    if progress.cover is None:
        return "A person gave every class." if progress.finished else "No row is automatic until an audit confirms it."
    claims = [
        f"at most {target_percent(share)} of the file's rows of class {quoted(label)} were decided as another"
        for label, share in goal.max_miss
    ]
    if goal.target is not None:
        each = ", in each class that they were given" if goal.per_class else ""
        claims.insert(0, f"at least {target_percent(goal.target)} of {rows} are right{each}")
    return f"With 95% confidence, {listed(claims, len(claims))}. This was checked on the file itself."


def comparison_line(comparison: Comparison) -> str:
    new, old = percent(comparison.new_accuracy), percent(comparison.old_accuracy)
    ending = "The new one is better." if comparison.better else "That is no clear gain, so the old one stays."
    return (
        f"Judged on the same {counted(comparison.rows, 'answer')}, the new model is right on about {new} of all this "
        f"file's rows, and the old one on {old}. {ending}"
    )


def what_was_done(progress: Progress, first: Verdict | None, on_hold: bool) -> list[str]:
    lines = []
    if came_labelled := progress.person - progress.answers:
        lines.append(f"{counted(came_labelled, 'row')} came with a label, and count as a person's.")
    if on_hold:
        lines.append("The file was put on hold, as it differs from the rows that checked the model's promise.")
    if first and first.standing is Standing.FAILED and progress.verdict and progress.verdict.standing != first.standing:
        lines.append(
            f"The first audit failed: the model was right on about {percent(first.accuracy)} of the rows that it would "
            "decide. Those decisions were withdrawn, for a stricter threshold or a new model."
        )
    if progress.skipped:
        lines.append(f"{counted(progress.skipped, 'row')} skipped, and still open.")
    return lines


def what_it_rests_on(progress: Progress, goal: Goal) -> tuple[str, ...]:
    lines = ["'Right' means that a person in this review would have given the same class."]
    if progress.cover == "audit":
        lines.append(
            "The model's answers were fixed first, and rows were then drawn from them at random, unsure ones more "
            "often. Automatic rows that fall short of the goal pass at most one review in twenty, whenever it stops."
        )
    if goal.target is not None and not goal.per_class and not goal.max_miss:
        lines.append(
            "It speaks of the automatic rows as a whole. A rare class may fare worse, unless it has a miss limit."
        )
    return tuple(lines)
