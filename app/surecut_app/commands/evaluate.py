"""surecut evaluate: the window's run, from the command line."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from surecut.api.run_options import run_spec
from surecut.evaluation.remarks import Code, Remark
from surecut.evaluation.spec import RunSpec
from surecut.runtime.atomic import check_writable, refuse_to_overwrite
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted
from surecut_app.commands import read_options, run_options
from surecut_app.commands.terminal import say, terminal_job, warn

if TYPE_CHECKING:
    from surecut.evaluation.result import RunResult
    from surecut.presentation.shown import ShownRun
    from surecut.table.table import Table

OUTPUTS = {
    "save": ("MODEL", "Save the final model, for `surecut score`."),
    "report": ("FILE", "Write a report: .html, .pdf or .xlsx."),
    "predictions": ("FILE", "Write each tested row's answer as CSV."),
    "curves": ("FILE", "Write the curves as CSV."),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a table with a label column")
    read_options.add_column_arguments(parser)
    run_options.add_arguments(parser)
    group = parser.add_argument_group("output")
    for name, (metavar, help_text) in OUTPUTS.items():
        group.add_argument(f"--{name}", type=Path, metavar=metavar, help=help_text)
    group.add_argument(
        "--keep-evidence", action="store_true", help="With --save, keep the training rows and IDs for `--neighbours`."
    )
    group.add_argument(
        "--class-name",
        action="append",
        default=[],
        metavar="CLASS=NAME",
        help="Show a class by another name, such as 1=defaults. Data files keep it as typed.",
    )
    group.add_argument("--compare-methods", action="store_true", help="Also time and check each k-NN search method.")
    group.add_argument("--json", action="store_true", help="Print the result as JSON.")
    read_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options = read_options.given(args)
    spec = run_spec(options, "knn") if args.compare_methods else run_spec(options)
    _check_before_the_wait(args, spec)
    from surecut.api.class_spellings import with_classes_of
    from surecut.api.training import promise_of
    from surecut.presentation.shown import ShownRun
    from surecut_app.commands.run_output import print_json, print_text

    confidence = spec.confidence(args.confidence)
    with terminal_job() as job:
        table = read_options.open_table(args.data, args, job)
        spec = with_classes_of(table, spec)
        names = _class_names(args.class_name, table, spec)
        test_table, result = _evaluate(args, spec, table, job)
    shown = ShownRun(result, promise_of(result, options), confidence, names)
    try:  # files first, so that a closed pipe cannot cost them; but a file that fails must not cost the figures
        with terminal_job() as job:
            shown = shown.with_options(job)
            written = [] if result.cancelled else _write_outputs(args, table, test_table, shown, job)
    finally:
        (print_json if args.json else print_text)(table, shown)
    if written:
        warn("\n".join(written)) if args.json else say("\n".join(["", *written]))
    if result.cancelled:
        raise Cancelled
    return 0


def _check_before_the_wait(args: argparse.Namespace, spec: RunSpec) -> None:
    if args.compare_methods and spec.algorithm != "knn":
        raise SurecutError(f"--compare-methods compares the search methods of knn, not of {spec.algorithm}.")
    if args.keep_evidence and not args.save:
        raise SurecutError("--keep-evidence is about the saved model, so it needs --save.")
    paths = [path for name in OUTPUTS if (path := getattr(args, name))]
    for place, path in enumerate(paths):
        refuse_to_overwrite(path, *filter(None, (args.data, args.test)))
        check_writable(path)
        if path.resolve() in [other.resolve() for other in paths[:place]]:
            raise SurecutError(f"Two outputs are both named {path}. Give each its own file.")
    if args.report:
        from surecut_app.export import check_report_path

        check_report_path(args.report)


def _class_names(given: list[str], table: "Table", spec: RunSpec) -> dict[str, str]:
    """A class may itself hold an equals sign, as `<=50K` does, so each is matched against the table's classes."""
    from surecut.api.class_spellings import class_named, classes_of
    from surecut.presentation.shown import checked_names

    if not given:
        return {}
    classes, names = classes_of(table, spec), {}
    for text in given:
        starts = [text[:place] for place, letter in enumerate(text) if letter == "="]
        typed = next((start for start in reversed(starts) if class_named(start, classes, table) in classes), None)
        if typed is None:
            known = listed([quoted(name) for name in classes], 10)
            raise SurecutError(f"--class-name takes CLASS=NAME, and was given {quoted(text)}. The classes are {known}.")
        names[class_named(typed, classes, table)] = text.removeprefix(f"{typed}=")
    return checked_names(names, classes)


def _evaluate(args: argparse.Namespace, spec: RunSpec, table: "Table", job: Job) -> tuple["Table | None", "RunResult"]:
    from surecut.evaluation.run import run_to_end
    from surecut.table.reading import read_table

    test_table = read_table(args.test, read_options.read_options(args), job) if args.test else None
    comparisons = []
    if args.compare_methods:
        from surecut.evaluation.compare_methods import compare_methods

        comparisons.append(compare_methods(table, spec, job))
    result = run_to_end(table, spec, job, test_table, final_model=bool(args.save))
    remarks = result.remarks
    if args.scaling and "scaling" not in spec.settings:
        remarks += (Remark(Code.SCALING_UNUSED, text=spec.algorithm),)
    return test_table, replace(result, findings=(*result.findings, *comparisons), remarks=remarks)


def _write_outputs(
    args: argparse.Namespace,
    table: "Table",
    test_table: "Table | None",
    shown: "ShownRun",
    job: Job,
) -> list[str]:
    """Returns what to tell the user."""
    result, promise, said = shown.typed_result, shown.typed_promise, []
    if args.save:
        from surecut.api.training import model_of

        model = model_of(table, result, promise, read_options.given(args))
        model.save(args.save, job)
        said.append(f"Saved the model to {args.save}. {model.privacy_note}".strip())
    if args.report:
        from surecut.presentation.report.sections import build_report
        from surecut_app.export import export_report

        export_report(args.report, build_report(table, shown, test_table=test_table), job)
        said.append(f"Wrote the report to {args.report}.")
    if args.predictions:
        from surecut.presentation.exports import write_predictions

        policy = promise.policy if promise else None
        write_predictions(args.predictions, test_table or table, result, job, policy=policy, confidence=args.confidence)
        said.append(f"Wrote the predictions to {args.predictions}.")
    if args.curves:
        from surecut.presentation.exports import write_curves

        write_curves(args.curves, result, job)
        said.append(f"Wrote the curves to {args.curves}.")
    return said
