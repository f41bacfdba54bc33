"""A run's result as a State, and back with every array checked against its table."""

from dataclasses import replace
from typing import Any

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier
from surecut.evaluation.curves import Curve
from surecut.evaluation.result import FinalModel, RunResult
from surecut.evaluation.study import UNKNOWN_CLASS, Study, lay_out
from surecut.model.fitted import classifier_state, predicted_classes, restore_classifier
from surecut.promise.answers import Answers
from surecut.promise.screen import Screen
from surecut.runtime.records import record_state, restore_record
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.table.schema import Schema
from surecut.table.table import Table

SLOW_SPLIT_SECONDS = 0.5  # the models of quicker splits are fitted again when a row is explained, and not saved


def result_state(result: RunResult, table: Table) -> State:
    state, final = record_state(result, "final", "split_classifiers"), result.final
    state["final"] = final and {
        "classifier": classifier_state(final.classifier, len(final.rows)),
        "screen": final.screen.state(),
        "rows": final.rows,
    }
    kept = {split: one for split, one in result.split_classifiers.items() if not final or one is not final.classifier}
    state["split_classifiers"] = {}
    if kept and result.seconds > SLOW_SPLIT_SECONDS * result.splits_done:
        study = lay_out(table, result.spec)
        state["split_classifiers"] = {str(n): classifier_state(one, len(study.training(n))) for n, one in kept.items()}
    return state


def restore_result(state: State, table: Table, test_table: Table | None) -> RunResult:
    result = restore_record(RunResult, state, final=None, split_classifiers={})
    spec, schema = result.spec, table.schema()
    study = lay_out(table, spec)
    if not 0 < result.splits_done <= result.splits_planned <= study.splits.count or study.spec != spec:
        raise Damaged("splits")
    if (spec.protocol == "file") != (test_table is not None) or not 0 <= result.majority_accuracy <= 1:
        raise Damaged("run")
    classes = predicted_classes(spec.algorithm, spec.settings, schema.classes)[0]
    confidences = [confidence.name for confidence in spec.entry.confidences]
    if list(result.curves) != confidences or any(peak.confidence not in confidences for peak in result.peaks):
        raise Damaged("curves")
    for curve in (*result.curves.values(), *result.candidates.values()):
        _check_curve(curve)
    if any(len(row) != len(finding.header) for finding in result.findings for row in finding.rows):
        raise Damaged("findings")
    tested = result.tested
    tested_classes = (*classes, UNKNOWN_CLASS) if test_table and len(tested.classes) > len(classes) else classes
    _check_answers(tested, test_table or table, tested_classes, confidences)
    checked_array(vars(tested), "splits", np.int32, (len(tested),), within=(0, result.splits_done - 1))
    if result.calibration:
        _check_answers(result.calibration.planning, table, classes, confidences)
        _check_answers(result.calibration.answers, table, classes, confidences)
    final = None if state["final"] is None else _final(checked(state, "final", dict), study, table, schema)
    kept = {
        int(split): _classifier(part, study, schema, len(study.training(int(split))))
        for split, part in checked(state, "split_classifiers", dict).items()
    }
    return replace(result, final=final, split_classifiers=kept)


def _final(state: State, study: Study, table: Table, schema: Schema) -> FinalModel:
    rows = checked_array(state, "rows", np.int64, (None,), within=(0, table.row_count - 1))
    classifier = _classifier(checked(state, "classifier", dict), study, schema, len(rows))
    screen = Screen.restore(checked(state, "screen", dict), schema.levels, schema.sparse is not None)
    return FinalModel(classifier, screen, study.data.classes, rows)


def _classifier(state: State, study: Study, schema: Schema, rows: int) -> Classifier:
    if state["rows"] != rows or study.spec.entry.settings(state["settings"]) != study.spec.settings:
        raise Damaged("classifier")
    return restore_classifier(state, study.spec.algorithm, schema)[0]


def _check_curve(curve: Curve) -> None:
    parts: dict[str, Any] = vars(curve)
    shape = checked_array(parts, "confidence", np.float64, (None,)).shape
    rows = checked_array(parts, "rows", np.int64, shape, within=(1, curve.tested))
    errors = checked_array(parts, "errors", np.int64, shape, within=(0, curve.tested))
    in_order = (np.diff(curve.confidence) > 0).all() and (np.diff(rows) <= 0).all()
    if not in_order or (errors > rows).any() or not 0 < curve.distinct <= curve.tested < 2**62:
        raise Damaged("curves")


def _check_answers(answers: Answers, table: Table, classes: tuple[str, ...], confidences: list[str]) -> None:
    parts: dict[str, Any] = vars(answers)
    rows = checked_array(parts, "rows", np.int64, (None,), within=(0, table.row_count - 1))
    if answers.classes != classes or not len(rows) or (np.diff(rows) <= 0).any():
        raise Damaged("answers")
    checked_array(parts, "truth", np.int32, rows.shape, within=(0, len(classes) - 1))
    checked_array(parts, "labels", np.int32, rows.shape, within=(REJECTED, len(classes) - 1))
    for name in {*confidences, *answers.confidences}:
        checked_array(answers.confidences, name, np.float64, rows.shape)
    if answers.screened is not None:
        checked_array(parts, "screened", bool, rows.shape)
