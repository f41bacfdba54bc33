"""The built app beside the source install: size, time to the window, and engine speed. Build it first."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.common import geometric_mean, print_header, print_row, table_path
from tests.install.display import virtual_display, wait_for_window
from tests.install.places import DIST

APP = DIST / "surecut"
INSTALLS = {"Source": [sys.executable, "-m", "surecut_app"], "Frozen": [APP / "surecut"]}
JOBS = (("credit_default", "knn", 60), ("letter", "knn", 120), ("credit_default", "sort-supervised", 900))
ROUNDS = 5


def sizes():
    print_header("File", "MB")
    for package in sorted(path for path in DIST.iterdir() if path.is_file()):
        print_row(package.name, f"{package.stat().st_size / 1e6:.0f}")
    print_row("Installed", f"{sum(path.lstat().st_size for path in APP.rglob('*')) / 1e6:.0f}")


def seconds_to_window(command, display):
    """From starting the program until the X server shows its window, for a user who has no settings yet."""
    with tempfile.TemporaryDirectory() as home:
        folders = {f"XDG_{kind}_HOME": home for kind in ("CONFIG", "DATA", "STATE")}
        environment = os.environ | folders | {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        start = time.perf_counter()
        with subprocess.Popen(command, env=environment) as app:
            try:
                wait_for_window(display, "Surecut")
                return time.perf_counter() - start
            finally:
                app.kill()


def start_up():
    print_header("Install", "Window shows, median of 5 (s)")
    for name, command in INSTALLS.items():
        with virtual_display() as display:
            print_row(name, f"{statistics.median(seconds_to_window(command, display) for _ in range(5)):.2f}")


def seconds_of_run(command, table, algorithm, repeats):
    words = ["evaluate", table_path(table), "--algorithm", algorithm, "--repeats", str(repeats)]
    return float(re.search(r"Took ([\d.]+) s", subprocess.check_output([*command, *words], text=True))[1])


def engine():
    print_header("Run", f"Source, best of {ROUNDS} (s)", "Frozen (s)", "Frozen / source")
    ratios = []
    for job in JOBS:
        rounds = [[seconds_of_run(command, *job) for command in INSTALLS.values()] for _ in range(ROUNDS)]
        source, frozen = map(min, zip(*rounds, strict=True))
        ratios.append(frozen / source)
        print_row("{}, {}, {} splits".format(*job), f"{source:.2f}", f"{frozen:.2f}", f"{ratios[-1]:.2f}")
    print_row("Geometric mean", "", "", f"{geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    for part in (sizes, start_up, engine):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
            print()
