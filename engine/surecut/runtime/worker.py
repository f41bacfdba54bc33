"""A process of its own, which Cancel kills, for work that a thread cannot interrupt or share: a LIBSVM fit, a compile.

`multiprocessing` will not do: it runs the user's script again, and refuses inside the workers of Dask or joblib. The
request and the reply are pickles in nameless temporary files. Pipes would need a thread blocked on each, and on Windows
a read that waits on standard input deadlocks the import of SciPy (NumPy issue 24290).
"""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any

from surecut.runtime.errors import SurecutError

FLAG = "--surecut-worker"
POLL_SECONDS = 0.03
START_SECONDS = 120  # to import its libraries, on a slow disk and past a virus scanner
_STARTED = b"."  # the first byte of the reply
_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve_if_asked; serve_if_asked()"


def in_process(function: Callable[[], Any], waiting: Callable[[], None]) -> Any:
    """The result of a picklable function. `waiting` is called meanwhile; if it raises, the process is killed."""
    try:
        with TemporaryFile() as request, TemporaryFile() as reply, TemporaryFile() as log:
            pickle.dump(function, request, pickle.HIGHEST_PROTOCOL)
            request.seek(0)
            if _run_child(request, reply, log, waiting) != 0:
                raise SurecutError(f"The process that did the work stopped: {_last_words(log)}")
            reply.seek(len(_STARTED))
            result, error = pickle.load(reply)
    except OSError as cause:
        raise SurecutError(f"The work needs a second process and temporary files: {cause}.") from cause
    if error:
        raise error
    return result


def _run_child(request: IO[bytes], reply: IO[bytes], log: IO[bytes], waiting: Callable[[], None]) -> int:
    command = [sys.executable, FLAG, str(os.getpid())]
    if not getattr(sys, "frozen", False):
        command = [sys.executable, "-c", _BOOT, *command[1:], *map(str, sys.path)]
    quiet, deadline = getattr(subprocess, "CREATE_NO_WINDOW", 0), time.monotonic() + START_SECONDS
    with subprocess.Popen(command, stdin=request, stdout=reply, stderr=log, creationflags=quiet) as child:
        try:
            while child.poll() is None:
                waiting()
                if time.monotonic() > deadline and not os.fstat(reply.fileno()).st_size:
                    raise SurecutError(f"The process for the work did not start within {START_SECONDS} seconds.")
                time.sleep(POLL_SECONDS)
        finally:
            child.kill()
    return child.returncode


def _last_words(log: IO[bytes]) -> str:
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else "it was killed, perhaps for want of memory. Try fewer rows."


def serve_if_asked() -> None:
    """Be the child, if started as one. A frozen program must call this before anything else."""
    if sys.argv[1:2] != [FLAG]:
        return
    request, reply = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    with suppress(OSError):
        os.dup2(2, 1)  # nothing that a library prints may reach the reply
    threading.Thread(target=_exit_with_parent, args=(int(sys.argv[2]),), daemon=True).start()
    function = pickle.load(request)
    reply.seek(0)  # over anything that was printed as Python started
    reply.write(_STARTED)
    reply.flush()
    try:
        outcome: tuple[Any, Exception | None] = function(), None
    except Exception as error:
        outcome = None, error
    pickle.dump(outcome, reply, pickle.HIGHEST_PROTOCOL)
    reply.flush()
    os._exit(0)


def _exit_with_parent(parent_id: int) -> None:
    """LIBSVM frees the GIL, so this runs during the fit, and works even if the parent was killed outright."""
    import psutil

    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(parent_id)
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(10 * POLL_SECONDS)
    os._exit(1)
