"""What a saved model or project holds, on standard output, for people or as JSON."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from surecut.api.loading import load_model
from surecut.io.streams import shown_name
from surecut.presentation.document import FigureTable
from surecut.presentation.tables import run_name
from surecut.project.contents import RunContents, project_contents
from surecut.runtime.figures import Cell, Share, share
from surecut.runtime.phrases import counted, listed, quoted
from surecut.storage.container import format_of
from surecut.table.schema import Schema
from surecut_app.commands.run_output import policy_json, promise_json
from surecut_app.commands.terminal import say, say_table, terminal_job

MOST_NAMED = 40  # columns or classes; the JSON has them all


def _columns(schema: Schema) -> list[str]:
    return list(dict.fromkeys(schema.sources))


def _say_schema(schema: Schema) -> None:
    say(f"Classes: {listed([quoted(name) for name in schema.classes], MOST_NAMED)}.")
    say(f"Columns: {listed([quoted(name) for name in _columns(schema)], MOST_NAMED)}.")


def print_model(path: Path, as_json: bool) -> None:
    with terminal_job() as job:
        model = load_model(path, job)
    pipeline, policy, version = model.pipeline, model.policy, format_of(path)
    if as_json:
        described = {
            "kind": "model",
            "format": version,
            "algorithm": pipeline.algorithm,
            "settings": pipeline.classifier.settings,
            "label": pipeline.schema.label,
            "classes": model.classes,
            "columns": _columns(pipeline.schema),
            "training_rows": pipeline.training_rows,
            "holds_training_rows": pipeline.classifier.holds_rows,
            "encoder": encoder.state() if (encoder := pipeline.classifier.sentence_encoder) else None,
            "status": policy.status,
            "promise": policy_json(policy, model.classes) if policy.promised else None,
            "headline": model.terms[0],
            "details": model.terms[1:],
        }
        print(json.dumps(described, indent=2))
        return
    what, *terms = model.description
    say(f"{shown_name(path)}: " + (f"a Surecut model, in format {version}." if version else "a LIBSVM model."))
    say(what)
    _say_schema(pipeline.schema)
    say("\n" + "\n  ".join(terms))
    say("\n" + (model.privacy_note if pipeline.classifier.holds_rows else "It holds no training rows."))


def _run_json(run: RunContents) -> dict[str, Any]:
    everything = run.curve.at(-math.inf)
    return {
        "algorithm": run.spec.algorithm,
        "settings": run.spec.settings,
        "data": run.data.name,
        "label": run.schema.label,
        "classes": run.schema.classes,
        "columns": _columns(run.schema),
        "goal": run.spec.goal.state(),
        "promise": promise_json(run.promise) if run.promise and run.promise.promised else None,
        "accuracy": everything.accuracy,
        "answered": everything.surviving,
        "holds_training_rows": run.holds_rows,
    }


def _runs_table(runs: tuple[RunContents, ...]) -> FigureTable:
    readings = [run.curve.at(-math.inf) for run in runs]
    columns: dict[str, list[Cell]] = {
        "Run": [run_name(number, run.spec) for number, run in enumerate(runs, 1)],
        "Predicts": [run.schema.label for run in runs],
        "Columns": [len(_columns(run.schema)) for run in runs],
        "Goal": [" ".join(run.spec.goal.command_words()) or "none" for run in runs],
        "Promised": [Share(run.promise.decided) if run.promise and run.promise.promised else None for run in runs],
        "Raw accuracy": [share(reading.accuracy) for reading in readings],
        "Answered": [share(reading.surviving) for reading in readings],
    }
    return FigureTable.of_columns("Runs", columns, note="Promised is the share of rows decided under the run's goal.")


def print_project(path: Path, as_json: bool) -> None:
    with terminal_job() as job:
        project = project_contents(path, job)
    if as_json:
        described = {
            "kind": "project",
            "format": format_of(path),
            "label": project.label,
            "holds_training_rows": project.holds_rows,
            "data_files": [asdict(file) for file in project.data_files],
            "runs": [_run_json(run) for run in project.runs],
        }
        print(json.dumps(described, indent=2))
        return
    say(
        f"{shown_name(path)}: a Surecut project, in format {format_of(path)}, with {counted(len(project.runs), 'run')}."
    )
    if project.runs:
        say(f"Its latest run predicts {quoted(str(project.runs[-1].schema.label))}.")
        _say_schema(project.runs[-1].schema)
    say(
        "It holds training rows. Share it only as you would share the data."
        if project.holds_rows
        else "It holds no training rows."
    )
    files = tuple((file.name, file.status, file.path or "") for file in project.data_files)
    say_table(FigureTable("Data files", ("File", "Status", "Place"), files), len(files))
    if project.runs:
        say_table(_runs_table(project.runs), len(project.runs))
