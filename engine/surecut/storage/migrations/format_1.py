"""Format 1 to format 2."""

import numpy as np

from surecut.runtime.state import State
from surecut.storage.migrations.format_1_schema import upgraded_schema


def model(state: State) -> State:
    policy = state["policy"]
    return state | {
        "schema": upgraded_schema(state["schema"]),
        "policy": policy | {"goal": _goal(policy), "switches": []},
        "terms": [policy["headline"], *policy["details"]],
        "screen": _screen(state["screen"]),
        "baseline": state["baseline"] and _baseline(state["baseline"]),
        "known_rows": {"total": state["table_print"] or 0, "words": np.empty(0, np.uint64), "repeat_chance": 0.0},
        "keeps_evidence": False,
    }


def _screen(state: State | None) -> State | None:
    """Every column counted."""
    if state is None or "full" not in state:
        return state
    none = np.zeros(len(state["full"]), bool)
    return state | {"idle": none, "open": none, "usual": np.zeros(len(none))}


def _baseline(state: State) -> State:
    """It had only the calibration rows' confidences: how many lay below the first edge, and from each to the next."""
    edges, counts = state["edges"], state["counts"][1:]
    each, none, rows = np.ones(len(edges), np.int64), np.empty(0, np.int64), float(counts.sum())
    shares = np.cumsum(counts[::-1])[np.newaxis, ::-1] / max(rows, 1)
    ends = {"low": edges, "high": each * np.inf, "least_gap": each * 0.1}
    return state | {
        "watched": none,
        "measured": none,
        "prototypes": [],
        "bands": {"signal": 0 * each, "scope": -each, "side": 0 * each, **ends},
        "shares": shares,
        "of_scope": shares,
        "worth": rows * each[np.newaxis],
        "luck": np.zeros(len(edges)),
        "rows_a_family": state["rows_a_group"],
    }


def project(state: State) -> State:
    runs = [_run(run) for run in state["runs"]]
    labels = {run["table"]: run["schema"]["label"] for run in state["runs"]}
    tables = [table | {"label": labels.get(place)} for place, table in enumerate(state["tables"])]
    rows = {tables[run["table"]]["link"]: run["rows"] for run in runs}
    links = [_link(link) | {"rows": rows.get(place)} for place, link in enumerate(state["links"])]
    return with_view(state) | {"runs": runs, "tables": tables, "links": links}


def _link(state: State) -> State:
    """Its names came from one row of the header, and any further row of it may have counted as data."""
    return state | {"options": state["options"] | {"keep": [*state["options"]["keep"], "headings"]}}


def with_view(state: State) -> State:
    view = state["view"]
    if "target" in view:
        view = view | {"goal": _goal(view)}
    if isinstance(setup := view.get("setup"), dict) and setup.get("protocol") == "random":  # then the default
        view = view | {"setup": setup | {"protocol": "auto"}}
    return state | {"view": view}


def _goal(state: State) -> State:
    accuracy = {"target": state["target"], "per_class": bool(state["target"] and state.get("per_class"))}
    return accuracy | {"max_miss": {}, "costs": {}, "review_cost": None, "cost_unit": ""}


def _run(state: State) -> State:
    reading = {"schema": upgraded_schema(state["schema"]), "group": state["group"]}
    return state | {"reading": reading, "result": _result(state["result"])}


def _result(state: State) -> State:
    """It has no layout, which followed from the seed and the group column alone."""
    spec = state["spec"]
    return state | {
        "spec": spec | {"goal": _goal(spec), "calibration_share": spec["target"] and spec["calibration_share"]},
        "layout": None,
        "calibration": state["calibration"] and state["calibration"] | {"worth": 1.0},
        "final": state["final"] and state["final"] | {"screen": _screen(state["final"]["screen"])},
        "majority": {"class": state["majority_class"], "accuracy": state["majority_accuracy"]},
        "remarks": [{"code": "worded", "count": 0, "text": note} for note in state["notes"]],
        "findings": [finding | {"measures": [None] * len(finding["header"])} for finding in state["findings"]],
    }
