"""What a run did and found, in sentences."""

from surecut.classifiers.base import Finding
from surecut.evaluation.remarks import Code, Remark
from surecut.evaluation.result import RunResult
from surecut.presentation.wording import percent
from surecut.runtime.figures import Fine, Share
from surecut.runtime.phrases import counted, quoted

PEAKS_TITLE = "Peak accuracy, picked with hindsight (not a promise)"
PEAKS_HEADER = ("Confidence", "Peak accuracy", "Surviving", "Distinct rows", "Threshold")
_REMARKS = {
    Code.UNLABELLED: "Left out {rows} of {text} for want of a label.",
    Code.TEST_UNLABELLED: "{text} has {rows} left out for want of a label.",
    Code.TEST_NEW_CLASS: "{text} has {rows} of a class that training lacks, which no answer can get right.",
    Code.TEST_UNREADABLE: "{text} has {rows} with an unseen or unreadable value, tested all the same.",
    Code.OVERSAMPLED: "Left out {rows} that only repeat others, as some classes seem to have been oversampled.",
    Code.STOPPED_EARLY: "Stopped early, after {splits}.",
    Code.CANCELLED: "Cancelled after {splits}.",
    Code.NOT_REFITTED: "With so many rows, the final model is the split's, from {count:,} of them.",
    Code.SCALING_UNUSED: "--scaling had no effect: {text} does not take a scaling from outside.",
    Code.WORDS_UNREAD: "The algorithm {text} needs a few columns, not thousands of words, so it saw only whether each "
    "message is blank. To read the messages, use auto, knn or svm.",
    Code.WORDED: "{text}",
}


def _remark(remark: Remark) -> str:
    count = remark.count
    parts = {"count": count, "rows": counted(count, "row"), "splits": counted(count, "split"), "text": remark.text}
    return _REMARKS[remark.code].format_map(parts)


def run_notes(result: RunResult) -> tuple[str, ...]:
    return tuple(map(_remark, result.remarks))


def raw_accuracy_text(result: RunResult) -> str:
    if result.accuracy is None:
        return "Every tested row was rejected."
    if result.answered == 1:
        return f"Raw accuracy {percent(result.accuracy)}, with every row answered."
    share = f"{percent(result.answered)} of rows that were answered; the rest were rejected"
    return f"Raw accuracy {percent(result.accuracy)} on the {share}."


def guessing_text(result: RunResult) -> str:
    return f"Always guessing '{result.majority_class}' scores {percent(result.majority_accuracy)}."


def summary_text(result: RunResult) -> str:
    return f"{raw_accuracy_text(result)} {guessing_text(result)}"


def work_text(result: RunResult) -> str:
    distances, naive = result.work.distances, result.work.naive
    text = f"Took {result.seconds:.2f} s."
    if not naive:
        return text
    saving = f" ({naive / distances:,.1f} times fewer)" if 0 < distances <= naive / 1.05 else ""
    return f"{text} Computed {distances:,} distances, where comparing every pair takes {naive:,}{saving}."


def protocol_text(result: RunResult) -> str:
    """How the rows were split."""
    spec, layout, done = result.spec, result.layout, result.splits_done
    rows, shares = counted(len(layout.rows), "row"), f"{100 * (1 - spec.test_share):g}/{100 * spec.test_share:g}"
    if spec.protocol == "random":
        text = f"{counted(done, f'random {shares} split')} of {rows}"
    elif spec.protocol == "kfold":
        text = f"Stratified {spec.folds}-fold test of {rows}"
        if spec.repeats != 1:
            text += f", {spec.repeats} times"
        if done < result.splits_planned:
            text += f", stopped after {counted(done, 'fold')}"
    elif spec.protocol == "ordered":
        order = quoted(spec.order_by) if spec.order_by else "row order"
        windows = "the latest rows" if done == 1 else f"each of the {done} latest periods"
        text = f"Tested on {windows} by {order}, about {percent(spec.test_share, 0)} of {rows} at a time"
        text += ", after learning from the earlier ones"
    else:
        text = f"A separate test file, after learning from {rows}"
    if layout.groups is not None and spec.protocol != "file":
        text += ", keeping related rows on one side"
        if layout.copies is not None:
            text += " and counting copies once"
    if spec.pools:
        text += "; the pooled answers calibrate, and the final model learned from every row"
    elif spec.goal:
        text += f"; another {percent(spec.calibration_share, 0)} were locked away to calibrate"
    return text + "."


def peak_table(result: RunResult) -> Finding:
    titles = {confidence.name: confidence.title for confidence in result.confidences}
    rows = tuple(
        (titles[peak.confidence], Share(peak.accuracy), Share(peak.surviving), peak.distinct_rows, Fine(peak.threshold))
        for peak in result.peaks
    )
    return Finding(PEAKS_TITLE, PEAKS_HEADER, rows)
