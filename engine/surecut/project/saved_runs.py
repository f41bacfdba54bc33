"""A run's result as a State, and back with every part checked.

The keys written here are the file format. They are spelled out, so that renaming a field in the code changes no file.
"""

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier, Finding, Work
from surecut.evaluation.curves import Curve, Peak
from surecut.evaluation.layout import Layout
from surecut.evaluation.remarks import Code, Remark
from surecut.evaluation.result import FinalModel, RunResult
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import UNKNOWN_CLASS, Study, study_of
from surecut.model.fitted import classifier_state, restore_classifier
from surecut.project.format_1_layout import format_1_layout
from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.goal import Goal
from surecut.promise.odd.reliance import Reliance
from surecut.promise.odd.screen import Screen
from surecut.promise.promise import Promise, make_promise
from surecut.runtime.figures import Cell, Fine, Share
from surecut.runtime.state import Damaged, State, checked, checked_array, checked_items, optional, optional_array
from surecut.table.schema import Schema
from surecut.table.table import Table

SLOW_SPLIT_SECONDS = 0.5  # the models of quicker splits are fitted again when a row is explained, and not saved
_MEASURES = {"share": Share, "fine": Fine}


def result_state(result: RunResult, table: Table) -> State:
    final, calibration = result.final, result.calibration
    return {
        "spec": _spec_state(result.spec),
        "layout": result.layout.state(),
        "curves": {name: _curve_state(curve) for name, curve in result.curves.items()},
        "candidates": {name: _curve_state(curve) for name, curve in result.candidates.items()},
        "tested": _answers_state(result.tested),
        "peaks": [_peak_state(peak) for peak in result.peaks],
        "majority": {"class": result.majority_class, "accuracy": result.majority_accuracy},
        "splits_done": result.splits_done,
        "splits_planned": result.splits_planned,
        "work": {"distances": result.work.distances, "naive": result.work.naive},
        "seconds": result.seconds,
        "description": result.description,
        "findings": [_finding_state(finding) for finding in result.findings],
        "remarks": [{"code": each.code.value, "count": each.count, "text": each.text} for each in result.remarks],
        "cancelled": result.cancelled,
        "date_column": result.date_column,
        "calibration": calibration and _calibration_state(calibration),
        "reliance": result.reliance and result.reliance.state(),
        "final": final and _final_state(final),
        "split_classifiers": _split_classifiers_state(result, table),
    }


def restore_result(state: State, table: Table, test_table: Table | None) -> RunResult:
    """`table` must read as it did for the run."""
    spec, schema = _spec(checked(state, "spec", dict)), table.schema()
    if (spec.protocol == "file") != (test_table is not None):
        raise Damaged("run")
    saved_layout = optional(state, "layout", dict)
    layout = Layout.restore(saved_layout, table.row_count) if saved_layout else format_1_layout(table, spec)
    study = study_of(table, spec, layout)
    done, planned = checked(state, "splits_done", int), checked(state, "splits_planned", int)
    majority, work = checked(state, "majority", dict), checked(state, "work", dict)
    if not 0 < done <= planned <= study.splits.count or not 0 <= checked(majority, "accuracy", float) <= 1:
        raise Damaged("splits")
    curves = {name: _curve(curve) for name, curve in checked(state, "curves", dict).items()}
    peaks = tuple(map(_peak, checked_items(state, "peaks", dict)))
    if not curves or any(peak.confidence not in curves for peak in peaks):
        raise Damaged("curves")
    classes, tested = study.data.classes, checked(state, "tested", dict)
    has_new_class = test_table is not None and len(tested["classes"]) > len(classes)
    tested_classes = (*classes, UNKNOWN_CLASS) if has_new_class else classes
    checked_array(tested, "splits", np.int32, (None,), within=(0, done - 1))
    calibration, final = optional(state, "calibration", dict), optional(state, "final", dict)
    reliance = optional(state, "reliance", dict)
    return RunResult(
        spec=spec,
        layout=layout,
        curves=curves,
        tested=_answers(tested, (test_table or table).row_count, tested_classes, list(curves)),
        peaks=peaks,
        majority_class=checked(majority, "class", str),
        majority_accuracy=majority["accuracy"],
        splits_done=done,
        splits_planned=planned,
        work=Work(checked(work, "distances", int), checked(work, "naive", int)),
        seconds=checked(state, "seconds", float),
        description=checked(state, "description", str),
        findings=tuple(map(_finding, checked_items(state, "findings", dict))),
        remarks=tuple(map(_remark, checked_items(state, "remarks", dict))),
        candidates={name: _curve(curve) for name, curve in checked(state, "candidates", dict).items()},
        cancelled=checked(state, "cancelled", bool),
        date_column=optional(state, "date_column", str),
        reliance=None if reliance is None else Reliance.restore(reliance, schema, len(classes)),
        final=None if final is None else _final(final, study, table, schema),
        calibration=None if calibration is None else _calibration(calibration, table.row_count, classes, list(curves)),
        split_classifiers={
            int(split): _classifier(part, study, schema, len(study.training(int(split))))
            for split, part in checked(state, "split_classifiers", dict).items()
        },
    )


def restore_figures(state: State, row_count: int) -> tuple[RunSpec, Curve, Promise | None]:
    """What needs no table: the first confidence's curve, and the promise for the goal that the run had."""
    spec, curves = _spec(checked(state, "spec", dict)), checked(state, "curves", dict)
    confidence, promise = next(iter(curves)), None
    if spec.goal and (saved := optional(state, "calibration", dict)):
        calibration = _calibration(saved, row_count, checked_items(saved["answers"], "classes", str), list(curves))
        promise = make_promise(
            calibration, spec.goal, confidence, calibration.answers, optional(state, "date_column", str)
        )
    return spec, _curve(curves[confidence]), promise


def saved_classifiers(state: State) -> list[State]:
    final, of_splits = optional(state, "final", dict), checked(state, "split_classifiers", dict).values()
    return [final["classifier"], *of_splits] if final else list(of_splits)


def _spec_state(spec: RunSpec) -> State:
    return {
        "algorithm": spec.algorithm,
        "settings": spec.settings,
        "protocol": spec.protocol,
        "repeats": spec.repeats,
        "test_share": spec.test_share,
        "folds": spec.folds,
        "order_by": spec.order_by,
        "seed": spec.seed,
        "goal": spec.goal.state(),
        "calibration_share": spec.calibration_share,
    }


def _spec(state: State) -> RunSpec:
    return RunSpec(
        algorithm=checked(state, "algorithm", str),
        settings=checked(state, "settings", dict),
        protocol=checked(state, "protocol", str),
        repeats=checked(state, "repeats", int),
        test_share=state["test_share"],
        folds=state["folds"],
        order_by=optional(state, "order_by", str),
        seed=state["seed"],
        goal=Goal.restore(checked(state, "goal", dict)),
        calibration_share=state["calibration_share"],
    )


def _curve_state(curve: Curve) -> State:
    counts = {"rows": curve.rows, "errors": curve.errors, "tested": curve.tested, "distinct": curve.distinct}
    return {"confidence": curve.confidence, **counts}


def _curve(state: State) -> Curve:
    tested, distinct = checked(state, "tested", int), checked(state, "distinct", int)
    confidence = checked_array(state, "confidence", np.float64, (None,))
    rows = checked_array(state, "rows", np.int64, confidence.shape, within=(1, tested))
    errors = checked_array(state, "errors", np.int64, confidence.shape, within=(0, tested))
    in_order = (np.diff(confidence) > 0).all() and (np.diff(rows) <= 0).all()
    if not in_order or (errors > rows).any() or not 0 < distinct <= tested < 2**62:
        raise Damaged("curves")
    return Curve(confidence, rows, errors, tested, distinct)


def _peak_state(peak: Peak) -> State:
    figures = {"threshold": peak.threshold, "accuracy": peak.accuracy, "surviving": peak.surviving}
    return {"confidence": peak.confidence, "distinct_rows": peak.distinct_rows, **figures}


def _peak(state: State) -> Peak:
    threshold, accuracy, surviving = (checked(state, key, float) for key in ("threshold", "accuracy", "surviving"))
    return Peak(checked(state, "confidence", str), threshold, accuracy, surviving, checked(state, "distinct_rows", int))


def _remark(state: State) -> Remark:
    return Remark(Code(state["code"]), checked(state, "count", int), checked(state, "text", str))


def _finding_state(finding: Finding) -> State:
    """JSON has one kind of number, so each column says what its numbers measure."""
    measures = [
        next((name for name, kind in _MEASURES.items() if any(type(row[place]) is kind for row in finding.rows)), None)
        for place in range(len(finding.header))
    ]
    return {"title": finding.title, "header": finding.header, "rows": finding.rows, "measures": measures}


def _finding(state: State) -> Finding:
    def cell(value: object, measure: str | None) -> Cell:
        if not isinstance(value, str | int | float | None):
            raise Damaged("findings")
        return _MEASURES[measure](value) if measure and isinstance(value, float) else value

    header, rows = checked_items(state, "header", str), checked_items(state, "rows", list)
    if any(len(row) != len(header) for row in (state["measures"], *rows)):
        raise Damaged("findings")
    return Finding(
        checked(state, "title", str), header, tuple(tuple(map(cell, row, state["measures"])) for row in rows)
    )


def _answers_state(answers: Answers) -> State:
    return {
        "classes": answers.classes,
        "rows": answers.rows,
        "truth": answers.truth,
        "labels": answers.labels,
        "confidences": answers.confidences,
        "splits": answers.splits,
        "screened": answers.screened,
        "groups": answers.groups,
        "times": answers.times,
    }


def _answers(state: State, row_count: int, classes: tuple[str, ...], confidences: list[str]) -> Answers:
    rows = checked_array(state, "rows", np.int64, (None,), within=(0, row_count - 1))
    if checked_items(state, "classes", str) != classes or not len(rows) or (np.diff(rows) <= 0).any():
        raise Damaged("answers")
    saved = checked(state, "confidences", dict)
    return Answers(
        classes,
        rows,
        truth=checked_array(state, "truth", np.int32, rows.shape, within=(0, len(classes) - 1)),
        labels=checked_array(state, "labels", np.int32, rows.shape, within=(REJECTED, len(classes) - 1)),
        confidences={name: checked_array(saved, name, np.float64, rows.shape) for name in confidences},
        splits=optional_array(state, "splits", np.int32, rows.shape),
        screened=optional_array(state, "screened", bool, rows.shape),
        groups=optional_array(state, "groups", np.int32, rows.shape, within=(0, row_count)),
        times=optional_array(state, "times", np.float64, rows.shape, within=(-1e100, 1e100)),
    )


def _calibration_state(calibration: Calibration) -> State:
    parts = {"answers": calibration.answers, "plain": calibration.plain, "planning": calibration.planning}
    return {key: None if part is None else _answers_state(part) for key, part in parts.items()} | {
        "worth": calibration.worth
    }


def _calibration(state: State, row_count: int, classes: tuple[str, ...], confidences: list[str]) -> Calibration:
    def answers(key: str) -> Answers:
        return _answers(checked(state, key, dict), row_count, classes, confidences)

    plain, planning = (None if state.get(key) is None else answers(key) for key in ("plain", "planning"))
    if not 0 < (worth := checked(state, "worth", float)) <= 1:
        raise Damaged("worth")
    return Calibration(answers("answers"), plain, planning, worth)


def _final_state(final: FinalModel) -> State:
    classifier = classifier_state(final.classifier, len(final.rows))
    return {"classifier": classifier, "screen": final.screen.state(), "rows": final.rows}


def _final(state: State, study: Study, table: Table, schema: Schema) -> FinalModel:
    rows = checked_array(state, "rows", np.int64, (None,), within=(0, table.row_count - 1))
    classifier = _classifier(checked(state, "classifier", dict), study, schema, len(rows))
    screen = Screen.restore(checked(state, "screen", dict), schema.levels, schema.sparse is not None)
    return FinalModel(classifier, screen, study.data.classes, rows)


def _split_classifiers_state(result: RunResult, table: Table) -> State:
    final = result.final and result.final.classifier
    kept = {split: classifier for split, classifier in result.split_classifiers.items() if classifier is not final}
    if not kept or result.seconds <= SLOW_SPLIT_SECONDS * result.splits_done:
        return {}
    study = study_of(table, result.spec, result.layout)
    return {str(split): classifier_state(classifier, len(study.training(split))) for split, classifier in kept.items()}


def _classifier(state: State, study: Study, schema: Schema, rows: int) -> Classifier:
    if state["rows"] != rows or study.spec.entry.settings(state["settings"]) != study.spec.settings:
        raise Damaged("classifier")
    return restore_classifier(state, study.spec.algorithm, schema)[0]
