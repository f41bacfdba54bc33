"""Fetching the sentence encoder, when the user asks for it."""

from collections.abc import Callable

from surecut.encoders.download import install_standard
from surecut.encoders.encoder import SentenceEncoder
from surecut_app.actions.context import ActionContext
from surecut_app.tasks import Task


class Installing:
    def __init__(self, context: ActionContext, installed: Callable[[], object]) -> None:
        self._context, self._installed = context, installed
        self._task: Task | None = None

    def install_encoder(self) -> None:
        if not (self._task and self._task.active):
            failure = "The sentence encoder was not installed."
            self._task = self._context.attempt("Installing the encoder", install_standard, self._announce, failure)

    def _announce(self, encoder: SentenceEncoder) -> None:
        self._context.say(f"{encoder.record.name} is installed, and the next run will use it.")
        self._installed()
