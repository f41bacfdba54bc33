"""`surecut.train`: from a labelled table to a model, as `surecut evaluate --save` does it."""

import logging
from difflib import get_close_matches
from typing import Any

from surecut.api.class_spellings import with_classes_of
from surecut.api.model import Model
from surecut.api.options import Options
from surecut.api.run_options import RUN_OPTIONS, run_spec
from surecut.api.table_options import TABLE_OPTIONS, open_table, read_source
from surecut.evaluation.result import RunResult
from surecut.evaluation.run import run_to_end
from surecut.presentation.promise_words import statement
from surecut.promise.options import nearest_option
from surecut.promise.promise import Promise
from surecut.runtime.errors import SurecutError
from surecut.table.table import Table

KEYWORDS = (*TABLE_OPTIONS, *RUN_OPTIONS, "keep_evidence")
PLURALS = {"settings": "set", "types": "type", "costs": "cost"}

_log = logging.getLogger(__name__)


def train(frame: Any, label: Any = None, **options: Any) -> Model:
    """Learn to predict the column `label` of a DataFrame, or of the file at a path.

    The keywords are the options of `surecut evaluate`, such as `target=0.95`, `max_miss={"fraud": 0.05}`,
    `cost={"fraud": 20}`, `review_cost=1`, `ignore=["notes"]`, `algorithm="knn"` and `settings={"k": 15}`.
    If the goal cannot be promised, the model sends every row to review, and its `description` says why.
    """
    given = checked_keywords(options | {"label": label}, KEYWORDS, "surecut.train")
    given.switch("keep_evidence")  # a bad value is refused before the wait
    spec, table = run_spec(given), open_table(frame, given)
    test_table = None if given["test"] is None else read_source(given["test"], given)
    result = run_to_end(table, with_classes_of(table, spec), test_table=test_table)
    promise = promise_of(result, given)
    for note in table.notes:
        _log.log(logging.WARNING if note.is_warning else logging.INFO, "%s", note)
    if promise and promise.refusal:
        nearest = nearest_option(promise, lambda goal: result.promise(goal, promise.policy.confidence))
        _log.warning("%s", statement(result, promise, nearest).headline)
    return model_of(table, result, promise, given)


def promise_of(result: RunResult, options: Options) -> Promise | None:
    confidence = options.word("confidence")
    if (threshold := options.number("threshold")) is not None:
        return result.hand_set(threshold, confidence)
    return result.promise(confidence=confidence) if result.spec.goal else None


def model_of(table: Table, result: RunResult, promise: Promise | None, options: Options) -> Model:
    confidence, keep_evidence = options.word("confidence"), options.switch("keep_evidence")
    return Model.from_run(table, result, promise, confidence=confidence, keep_evidence=keep_evidence)


def checked_keywords(keywords: dict[str, Any], known: tuple[str, ...], function: str) -> Options:
    given: dict[str, Any] = {}
    spellings: dict[str, str] = {}
    for keyword, value in keywords.items():
        if (name := PLURALS.get(keyword, keyword)) not in known:
            close = get_close_matches(keyword, [*known, *(plural for plural in PLURALS if PLURALS[plural] in known)], 1)
            hint = f"Did you mean {close[0]}?" if close else f"It has {', '.join(known)}."
            raise SurecutError(f"{function} has no option '{keyword}'. {hint}")
        if name in given:
            raise SurecutError(f"{spellings[name]} and {keyword} are the same option. Give one of them.")
        given[name], spellings[name] = value, keyword
    return Options(given, lambda name: spellings.get(name, name))
