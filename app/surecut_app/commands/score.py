"""surecut score: decide the rows of a new file with a saved model."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from surecut.runtime.atomic import refuse_to_overwrite
from surecut_app.commands import read_options
from surecut_app.commands.terminal import say, terminal_job


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a saved model, or a LIBSVM model")
    add("data", type=Path, metavar="DATA", help="a table with the columns that the model was trained on")
    add("--output", type=Path, required=True, metavar="FILE", help="the scored rows: .csv, .tsv, .xlsx or .parquet")
    add("--neighbours", type=int, default=0, metavar="N", help="also name the first N training rows that voted")
    add("--reasons", type=int, default=0, metavar="N", help="also give the N cells that weigh most for each answer")
    add("--no-hold", action="store_true", help="decide rows even if the file has changed; they are not promised")
    add("--threshold", type=float, metavar="X", help="use this threshold instead of the model's; nothing is promised")
    add("--json", action="store_true", help="print the summary as JSON")
    read_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    refuse_to_overwrite(args.output, args.data, args.model)
    options = read_options.read_options(args)
    from surecut.api.loading import load_model
    from surecut.api.scoring import score_file

    with terminal_job() as job:
        model = load_model(args.model, job)
        if args.threshold is not None:
            model = model.with_threshold(args.threshold)
        choices = {"neighbours": args.neighbours, "reasons": args.reasons, "hold": not args.no_hold}
        summary = score_file(model, args.data, args.output, job, options=options, **choices)
    if args.json:
        print(json.dumps(asdict(summary) | {"review": summary.review}))
    else:
        release = " To release its rows without a promise, add --no-hold." if summary.on_hold else ""
        say(f"{summary}\nWrote {args.output}.{release}")
    return 0
