"""A virtual screen, and a look at the windows on it. Needs Xvfb and xdotool."""

import os
import subprocess
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def virtual_display():
    number = next(number for number in count(73) if not Path(f"/tmp/.X{number}-lock").exists())
    command = ["Xvfb", f":{number}", "-screen", "0", "1366x768x24", "-noreset", "-displayfd", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            assert server.stdout.readline(), "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


def xdotool(display, *words):
    environment = os.environ | {"DISPLAY": display}
    return subprocess.run(["xdotool", *words], env=environment, capture_output=True, text=True).stdout.strip()


def wait_for_window(display, title, seconds=120):
    """The number of the first visible window whose title matches."""
    deadline = time.monotonic() + seconds
    while not (found := xdotool(display, "search", "--onlyvisible", "--name", title)):
        assert time.monotonic() < deadline, f"no window was titled {title}"
        time.sleep(0.01)
    return found.split()[0]
