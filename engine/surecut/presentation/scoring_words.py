"""What a model says of itself, and of a whole scored file."""

from surecut.classifiers.catalog import find_algorithm
from surecut.model.file_tally import FileFindings
from surecut.model.pipeline import Pipeline
from surecut.presentation.row_reasons import Hold
from surecut.presentation.wording import named, percent, target_percent
from surecut.promise.answers import Tally
from surecut.promise.confirmation import Standing
from surecut.promise.goal import Goal
from surecut.promise.policy import Policy
from surecut.runtime.phrases import counted, listed, quoted

NO_THRESHOLD = "Not promised: this model has no target and no threshold, so it decides every ordinary row it answers."
_STANDINGS = {
    Standing.CONFIRMED: "The promise held",
    Standing.FAILED: "The promise did not hold",
    Standing.TOO_FEW: "There are too few labelled rows to tell whether the promise holds",
}
_IF_RELEASED = {
    Standing.CONFIRMED: "If the rows were released, their labels would meet the goal",
    Standing.FAILED: "If the rows were released, their labels would fail the goal",
    Standing.TOO_FEW: "There are too few labelled rows to tell whether releasing them is safe",
}
_RELEASED = {
    Standing.CONFIRMED: "Their labels meet the goal",
    Standing.FAILED: "Their labels fail the goal",
    Standing.TOO_FEW: "There are too few labelled rows to tell whether they meet the goal",
}


def hand_set_terms(threshold: float) -> str:
    return f"Not promised: the threshold of {threshold:.4g} was set by hand."


def what_it_predicts(pipeline: Pipeline) -> str:
    schema, title = pipeline.schema, find_algorithm(pipeline.algorithm).title
    columns = counted(len(set(schema.sources)), "column")
    encoder = pipeline.classifier.sentence_encoder
    needs = f" It needs the sentence encoder {encoder.name}." if encoder else ""
    return f"{title}: predicts {quoted(schema.label or 'the class')} from {columns}.{needs}"


def privacy_note(pipeline: Pipeline) -> str:
    """What whoever is given the file can read in it."""
    column = pipeline.row_names and pipeline.row_names.column
    text = " Of the text, it holds only hashes of what recurs." if pipeline.schema.texts else ""
    if not pipeline.classifier.holds_rows:
        names = "only the names of columns, categories and classes"
        return f"This model contains no training rows and no IDs, {names}.{text}"
    if column:
        held = f"your training rows, with their IDs from {quoted(column)}"
    else:
        held = "your training rows" if pipeline.row_names else "the training rows that vote, without their IDs"
    if pipeline.schema.texts:
        held += "; their text is held as numbers, from which its gist could be worked out"
    return f"This model contains {held}; ignored columns are left out. Share it only as you would share the data."


def on_workload(found: FileFindings, hold: Hold) -> str:
    if not found.rows:
        return "There were no rows to score."
    decided = 0 if hold is Hold.HELD else found.decided
    text = (
        f"Scored {counted(found.rows, 'row')}: {decided:,} ({percent(decided / found.rows)}) decided "
        f"automatically and {found.rows - decided:,} for review."
    )
    if odd := found.odd - found.late:
        columns = f" (see {named(found.odd_columns)})" if found.odd_columns else ""
        text += f" Of the latter, {odd:,} {_are(odd)} empty, unreadable or unlike the training rows{columns}."
    if found.late:
        text += f" {counted(found.late, 'row')} {_are(found.late)} dated after the last day that the promise covers."
    return text


def _are(count: int) -> str:
    return "is" if count == 1 else "are"


def on_shift(found: FileFindings, policy: Policy, hold: Hold) -> str:
    if not found.shift:
        return ""
    signs = [f"{named(found.moved)} {'has' if len(found.moved) == 1 else 'have'} moved"] if found.moved else []
    if found.shift.less_sure:
        signs.append("the confidences are lower")
    if found.shift.far:
        signs.append("many rows are unlike the class that they were given, as those of a new class would be")
    change = f"these rows clearly differ from those that were checked: {'; '.join(signs)}."
    advice = "Check the file, or train again on rows like these."
    decided = counted(found.decided, "row")
    if not found.decided:
        return f"No row was decided, and {change} {advice}"
    if hold is Hold.HELD:
        return f"The file is on hold, as {change} The {decided} that would have been decided went to review. {advice}"
    if hold is Hold.RELEASED:
        return f"Not promised, as {change} The {decided} that you released were decided all the same. {advice}"
    subject = "promise" if policy.promised else "estimated accuracy"
    return f"The {subject} may not apply, as {change} The {decided} above the threshold were still decided. {advice}"


def on_copies(found: FileFindings) -> str:
    if not found.copied:
        return ""
    whole = found.copied == found.rows
    which = "These are rows" if whole else f"About {counted(found.copied, 'row')} here {_are(found.copied)} among those"
    return f"{which} that the model learned from. Such rows get better answers than new ones, so they check nothing."


def on_labels(found: FileFindings, policy: Policy, hold: Hold) -> str:
    tally = found.labelled
    if not tally.rows:
        applies = policy.promised and policy.goal.has_conditions and not found.shift and not found.confirmation
        return _promised(policy.goal) if applies else ""
    if not found.can_be_checked:
        return "No label here is one of the model's classes, so the answers could not be checked."
    if not tally.decided_rows:
        return "No labelled row was decided, so there is no accuracy to check."
    rows = counted(tally.decided_rows, "held row" if hold is Hold.HELD else "decided row")
    covered = f"{percent(tally.decided)} of the labelled rows"
    text = f"{percent(tally.accuracy)} of the {rows} with a label ({covered}) were right"
    if confirmation := found.confirmation:
        lead = {Hold.HELD: _IF_RELEASED, Hold.RELEASED: _RELEASED}.get(hold, _STANDINGS)[confirmation.standing]
        text = f"{lead}: {text}{_against(policy.goal, tally)}"
        if confirmation.short_classes:
            text += f". Rows decided as {named([tally.classes[c] for c in confirmation.short_classes])} fell short"
        if confirmation.standing is Standing.FAILED:
            text += ". That is too far off to be chance"
        if confirmation.standing is Standing.TOO_FEW and confirmation.rows_a_family >= 1.5:
            text += ". Related rows count as one"
    if found.of_new_classes:
        text += f". A class that training never saw stands in {counted(found.of_new_classes, 'row')}"
    return f"{text}."


def _promised(goal: Goal) -> str:
    parts = [f"the decided rows are at least {target_percent(goal.target)} right"] if goal.target else []
    parts += [f"at most {target_percent(share)} of class {quoted(name)} is missed" for name, share in goal.max_miss]
    return f"It is promised that {listed(parts)}, if the rows come from the same source as the training table."


def _against(goal: Goal, tally: Tally) -> str:
    text, lines = "", {line.name: line for line in tally.by_class()}
    if goal.target:
        text = f", against a target of {target_percent(goal.target)}{' for each class' if goal.per_class else ''}"
    for name, share in goal.max_miss:
        missed = f"{lines[name].waved_through:,} of the {counted(lines[name].rows, 'row')} of class {quoted(name)}"
        text += f"; it missed {missed}, against a limit of {target_percent(share)}"
    return text
