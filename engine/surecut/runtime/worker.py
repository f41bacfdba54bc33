"""A process of its own, which Cancel kills, for work that a thread cannot interrupt or share: a LIBSVM fit, a compile.

`multiprocessing` will not do: it runs the user's script again, and refuses inside the workers of Dask or joblib. The
pickles here pass only over pipes between this program and its own child.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import IO, Any

from surecut.runtime.errors import SurecutError

FLAG = "--surecut-worker"
POLL_SECONDS = 0.03
_BOOT = f"import sys; sys.path[:] = sys.argv[3:]; from {__name__} import serve_if_asked; serve_if_asked()"


def in_process(function: Callable[[], Any], waiting: Callable[[], None]) -> Any:
    """The result of a picklable function. `waiting` is called meanwhile; if it raises, the process is killed."""
    command = [sys.executable, FLAG, str(os.getpid())]
    if not getattr(sys, "frozen", False):
        command = [sys.executable, "-c", _BOOT, *command[1:], *map(str, sys.path)]
    quiet = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    with tempfile.TemporaryFile() as log, ThreadPoolExecutor(1, "surecut-worker") as thread:
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, creationflags=quiet
        )
        requests, replies = child.stdin, child.stdout
        assert requests and replies

        def exchange() -> tuple[Any, BaseException | None]:
            pickle.dump(function, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            return pickle.load(replies)

        try:
            reply = thread.submit(exchange)
            while not wait([reply], POLL_SECONDS).done:
                waiting()
            if isinstance(reply.exception(), OSError | EOFError | pickle.UnpicklingError):
                raise SurecutError(f"The process that did the work stopped: {_last_words(log)}")
            result, error = reply.result()
        finally:
            child.kill()
            child.wait()
            for pipe in requests, replies:
                with suppress(OSError):
                    pipe.close()
    if error:
        raise error
    return result


def _last_words(log: IO[bytes]) -> str:
    log.seek(0)
    lines = log.read().decode(errors="replace").strip().splitlines()
    return lines[-1] if lines else "it was killed, perhaps for want of memory. Try fewer rows."


def serve_if_asked() -> None:
    """Be the child, if started as one. A frozen program must call this before anything else."""
    if sys.argv[1:2] != [FLAG]:
        return
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    with suppress(OSError):
        os.dup2(2, 1)  # nothing that a library prints may reach the reply
    function = pickle.load(requests)
    threading.Thread(target=_exit_with_parent, args=(int(sys.argv[2]), requests), daemon=True).start()
    try:
        reply: tuple[Any, Exception | None] = function(), None
    except Exception as error:
        reply = None, error
    pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
    replies.flush()
    os._exit(0)


def _exit_with_parent(parent: int, requests: IO[bytes]) -> None:
    """LIBSVM frees the GIL, so this runs during the fit, and works even if the parent was killed outright."""
    if os.name == "posix":  # the pipe would stay open in any fork of the parent
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
    else:
        requests.read()
    os._exit(1)
