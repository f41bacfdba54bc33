"""What a model says of itself, and of a whole scored file."""

from surecut.classifiers.catalog import find_algorithm
from surecut.model.file_tally import FileFindings
from surecut.model.pipeline import Pipeline
from surecut.presentation.wording import named, percent, target_percent
from surecut.promise.confirmation import Standing
from surecut.promise.policy import Policy
from surecut.runtime.phrases import counted, quoted

NO_THRESHOLD = "Not promised: this model has no target and no threshold, so it decides every ordinary row it answers."
_LEARNED = (
    "These are the rows that the model learned from, so their answers and confidences are better than new rows will "
    "get. They cannot check its accuracy."
)
_STANDINGS = {
    Standing.CONFIRMED: "The promise held",
    Standing.FAILED: "The promise did not hold",
    Standing.TOO_FEW: "Too few to tell whether the promise holds",
}


def hand_set_terms(threshold: float) -> str:
    return f"Not promised: the threshold of {threshold:.4g} was set by hand."


def what_it_predicts(pipeline: Pipeline) -> str:
    schema, title = pipeline.schema, find_algorithm(pipeline.algorithm).title
    columns = counted(len(set(schema.sources)), "column")
    return f"{title}: predicts {quoted(schema.label or 'the class')} from {columns}."


def privacy_note(pipeline: Pipeline) -> str:
    """What whoever is given the file can read in it."""
    if pipeline.algorithm == "boosted":
        return ""
    column = pipeline.row_names and pipeline.row_names.column
    ids = f", with their IDs from {quoted(column)}" if column else ""
    advice = "Share it only as you would share the data."
    return f"This model contains your training rows{ids}; ignored columns are left out. {advice}"


def on_workload(found: FileFindings) -> str:
    if not found.rows:
        return "There were no rows to score."
    text = (
        f"Scored {counted(found.rows, 'row')}: {found.decided:,} ({percent(found.decided / found.rows)}) decided "
        f"automatically and {found.rows - found.decided:,} for review."
    )
    if found.odd:
        verb = "is" if found.odd == 1 else "are"
        text += f" Of the latter, {found.odd:,} {verb} empty, unreadable or unlike the training rows."
    return text


def on_labels(found: FileFindings, policy: Policy) -> str:
    tally, target = found.labelled, target_percent(policy.goal.target or 0)
    of_new_classes = tally.by_class()[-1].rows
    if found.learned:
        return _LEARNED
    if not tally.rows:
        source = "if they come from the same source as the training table"
        return f"The decided rows are promised to be at least {target} right, {source}." if policy.promised else ""
    if of_new_classes == tally.rows:
        return "No label here is one of the model's classes, so the answers could not be checked."
    if not tally.decided_rows:
        return "No labelled row was decided, so there is no accuracy to check."
    text = (
        f"{percent(tally.accuracy)} of the {counted(tally.decided_rows, 'decided row')} with a label "
        f"({percent(tally.decided)} of the labelled rows) were right"
    )
    if confirmation := found.confirmation:
        each = " for each class" if policy.goal.per_class else ""
        text = f"{_STANDINGS[confirmation.standing]}: {text}, against a target of {target}{each}"
        if confirmation.short_classes:
            text += f". Rows decided as {named([tally.classes[c] for c in confirmation.short_classes])} fell short"
        if confirmation.standing is Standing.FAILED:
            text += ". That is too far off to be chance"
    if of_new_classes:
        text += f". A class that training never saw stands in {counted(of_new_classes, 'row')}"
    return f"{text}."


def on_shift(found: FileFindings, policy: Policy) -> str:
    if not (gap := found.gap):
        return ""
    subject = "promise" if policy.promised else "estimated accuracy"
    return (
        f"The {subject} may not apply: the confidences have clearly shifted. {percent(gap.new, 0)} of these rows "
        f"reach {gap.confidence:.4g}, against {percent(gap.calibration, 0)} of the calibration rows. "
        "Check a sample of the decided rows, or train again on rows like these."
    )
