"""surecut encoder: install, list and remove sentence encoders."""

import argparse
import json
from dataclasses import asdict

from surecut.encoders.download import install_standard
from surecut.encoders.installed import encoder_in_use, install_folder, installed_encoders, remove_encoder
from surecut.encoders.record import STANDARD
from surecut.runtime.errors import SurecutError
from surecut_app.commands.terminal import say, terminal_job

NONE_INSTALLED = f"No sentence encoder is installed. To fetch {STANDARD.name}, run: {STANDARD.install_command}"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    tasks = parser.add_subparsers(metavar="install|list|remove", required=True)
    install = tasks.add_parser("install", help=f"fetch {STANDARD.name} from huggingface.co, or copy one from a folder")
    install.add_argument("folder", nargs="?", metavar="FOLDER", help="holds an ONNX model and its tokenizer.json")
    install.set_defaults(task=_install)
    listing = tasks.add_parser("list", help="show those that are installed")
    listing.add_argument("--json", action="store_true", help="print JSON")
    listing.set_defaults(task=_list)
    remove = tasks.add_parser("remove", help="remove one")
    remove.add_argument("name", nargs="?", metavar="NAME", help="its name or hash; needed if there are several")
    remove.set_defaults(task=_remove)


def run(args: argparse.Namespace) -> int:
    args.task(args)
    return 0


def _install(args: argparse.Namespace) -> None:
    with terminal_job() as job:
        encoder = install_standard(job) if args.folder is None else install_folder(args.folder, job)
    say(f"{encoder.record} is installed, and new runs will use it.")


def _list(args: argparse.Namespace) -> None:
    encoders = installed_encoders()
    if args.json:
        entries = [
            asdict(each.record) | {"folder": str(each.folder), "in_use": each is encoders[0]} for each in encoders
        ]
        print(json.dumps(entries, indent=2))
    elif not encoders:
        say(NONE_INSTALLED)
    else:
        for encoder in encoders:
            use = "in use" if encoder is encoders[0] else "for models that were trained with it"
            say(f"{encoder.record}: {use}; {'part of this app' if encoder.is_included else encoder.folder}")


def _remove(args: argparse.Namespace) -> None:
    encoders = installed_encoders()
    if not encoders:
        raise SurecutError("No sentence encoder is installed.")
    meant = [each for each in encoders if args.name in (None, each.record.name, each.record.short_digest)]
    if len(meant) != 1:
        choices = ", ".join(str(each.record) for each in meant or encoders)
        raise SurecutError(f"Give the name or the hash of one encoder to remove: {choices}.")
    remove_encoder(meant[0])
    say(f"{meant[0].record} is removed. Models that were trained with it cannot score until it is installed again.")
    if successor := encoder_in_use():
        say(f"New runs will use {successor.record}.")
