"""The line between long work and whoever waits for it: progress goes one way, Cancel the other."""

from collections.abc import Callable

from surecut.runtime.errors import Cancelled

Listener = Callable[[str, float | None], None]


class Job:
    """Safe to share between threads. The listener is called on the working thread."""

    def __init__(self, listener: Listener | None = None) -> None:
        self._listener = listener
        self.cancelled = False
        self.finishing_early = False

    def cancel(self) -> None:
        self.cancelled = True

    def finish_early(self) -> None:
        """Ask a search for the best model to stop trying and keep its best so far."""
        self.finishing_early = True

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, status: str, fraction: float | None = None) -> None:
        """Say what is going on, and stop here if the job is cancelled."""
        self.check()
        if self._listener:
            self._listener(status, fraction)
