"""Fetching the sentence encoder when asked. It takes turns with runs, whose splits must all read text alike."""

from collections.abc import Callable

from surecut.encoders.download import install_standard
from surecut.encoders.encoder import SentenceEncoder
from surecut_app.actions.context import ActionContext
from surecut_app.tasks import Task, Tasks

TITLE = "Installing the encoder"


def installs_among(tasks: Tasks) -> list[Task]:
    return [task for task in tasks.shown() if task.title == TITLE]


class Installing:
    def __init__(self, context: ActionContext, installed: Callable[[], object]) -> None:
        self._context, self._installed = context, installed

    def install_encoder(self) -> None:
        tasks = self._context.tasks
        if not installs_among(tasks):
            failure = "The sentence encoder was not installed."
            self._context.attempt(TITLE, install_standard, self._announce, failure, after=tasks.shown())

    def _announce(self, encoder: SentenceEncoder) -> None:
        self._context.say(f"{encoder.record.name} is installed, and the next run will use it.")
        self._installed()
