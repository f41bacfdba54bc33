"""The `surecut` command. It only dispatches, and imports nothing that the chosen command does not need."""

import argparse
import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from surecut.runtime.address_space import keep_within_limit
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.threads import thread_count
from surecut.version import __version__
from surecut_app.commands.terminal import warn
from surecut_app.errors import cause_or_raise

BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

# Each is a module of `commands`, with add_arguments(parser) and run(args) -> int.
COMMANDS = {
    "inspect": "Show how a table is read, or what a saved model or project holds.",
    "evaluate": "Test an algorithm on a labelled table; promise an accuracy, save a model, write a report.",
    "score": "Decide the rows of a new file with a saved model.",
    "encoder": "Install, list or remove a sentence encoder, which helps Surecut read text.",
    "self-test": "Run a sample through the real window, off screen. Exits with 0 if it works.",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SurecutError(f"{message}. See {self.prog} --help.")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        try:
            return _dispatch(list(sys.argv[1:] if arguments is None else arguments))
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except (Cancelled, KeyboardInterrupt):
        warn("surecut: Cancelled.")
        return INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return PIPE_CLOSED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM and not error.filename:  # files have their own message
            _discard_output()
            warn("surecut: Standard output could not be written: the disk is full.")
        else:
            warn(f"surecut: {cause_or_raise(error)}")
        return BAD_INPUT


def _discard_output() -> None:
    """Or Python tries to write it again as it exits, and complains."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _check_environment() -> None:
    thread_count()  # refuses a bad SURECUT_THREADS before any work
    keep_within_limit()


def _dispatch(arguments: list[str]) -> int:
    if not arguments or arguments[0] not in COMMANDS:
        return _open_window(arguments)
    _check_environment()
    # Searching the libraries' objects for cycles, as they load and again at exit, would take a quarter of a short job.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    name, *rest = arguments
    parser = _Parser(prog=f"surecut {name}", description=COMMANDS[name], allow_abbrev=False)
    command = import_module(f"surecut_app.commands.{name.replace('-', '_')}")
    command.add_arguments(parser)
    return command.run(parser.parse_args(rest))


def _open_window(arguments: list[str]) -> int:
    commands = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = _Parser(
        prog="surecut",
        usage="surecut [FILE]\n       surecut COMMAND ...",
        description="Decide every row you can at the accuracy you need, and send the rest to review.\n"
        "Without a command, the window opens.",
        epilog=f"commands:\n{commands}\n\nEach command has its own --help.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", metavar="FILE", help="a table, project or model to open")
    parser.add_argument("--version", action="version", version=f"Surecut {__version__}")
    first = arguments[0] if arguments else ""
    if not Path(first).suffix and (close := get_close_matches(first, COMMANDS, 1)) and not os.path.lexists(first):
        raise SurecutError(f"There is no command or file '{first}'. Did you mean {close[0]}?")
    file = parser.parse_args(arguments).file
    _check_environment()
    return import_module("surecut_app.launch").open_window(file)
