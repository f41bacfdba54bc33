"""Format 1 to format 2."""

from surecut.runtime.state import State
from surecut.storage.migrations.format_1_schema import upgraded_schema


def model(state: State) -> State:
    policy = state["policy"]
    return state | {
        "schema": upgraded_schema(state["schema"]),
        "policy": policy | {"goal": _goal(policy), "switches": []},
        "terms": [policy["headline"], *policy["details"]],
    }


def project(state: State) -> State:
    runs = [_run(run) for run in state["runs"]]
    labels = {run["table"]: run["schema"]["label"] for run in state["runs"]}
    tables = [table | {"label": labels.get(place)} for place, table in enumerate(state["tables"])]
    return with_view(state) | {"runs": runs, "tables": tables, "links": list(map(_link, state["links"]))}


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
        "majority": {"class": state["majority_class"], "accuracy": state["majority_accuracy"]},
        "remarks": [{"code": "worded", "count": 0, "text": note} for note in state["notes"]],
        "findings": [finding | {"measures": [None] * len(finding["header"])} for finding in state["findings"]],
    }
