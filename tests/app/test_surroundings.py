"""The command under limits and faults of the system around it. Each needs a process of its own."""

import os
import subprocess
import sys

import pytest

from tests.engine.model.tables import accounts

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v and /dev/full")

MAIN = "import sys; from surecut_app.cli import main; sys.exit(main())"


@pytest.fixture
def shell(tmp_path):
    accounts().to_csv(tmp_path / "a.csv", index=False)

    def run(line, program=MAIN, **environment):
        script = f'surecut() {{ "$PYTHON" -c "$PROGRAM" "$@"; }}; {line}'
        environment = os.environ | environment | {"PYTHON": sys.executable, "PROGRAM": program}
        done = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=240
        )
        return done.returncode, done.stderr

    return run


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_standard_output_on_a_full_disk(shell, unbuffered):
    message = "surecut: Standard output could not be written: the disk is full.\n"
    assert shell("surecut inspect a.csv > /dev/full", PYTHONUNBUFFERED=unbuffered) == (2, message)


def test_a_bad_number_of_threads(shell):
    status, errors = shell("surecut inspect a.csv", SURECUT_THREADS="lots")
    assert status == 2 and errors.startswith("surecut: SURECUT_THREADS cannot be 'lots'.")


def test_an_output_that_is_a_loop_of_links(shell):
    status, errors = shell("ln -s r.html r.html; surecut evaluate a.csv --save m.surecut-model --report r.html")
    assert status == 2 and errors.count("\n") == 1 and "links form a loop" in errors


def test_auto_works_in_little_address_space(shell):
    status, errors = shell("ulimit -v 1200000; surecut evaluate a.csv --repeats 1")
    assert status == 0, errors


def test_too_little_address_space_is_named_before_any_work(shell):
    status, errors = shell("ulimit -v 500000; surecut evaluate a.csv")
    assert status == 2 and errors.count("\n") == 1 and "(ulimit -v 500000) is too low" in errors


@pytest.mark.parametrize("spare", [10, 100])
def test_running_out_of_address_space_later_is_named_too(shell, spare):
    """As when a large table has taken the room that a library needs to load."""
    program = f"""
import mmap, sys
from surecut.runtime.address_space import address_space_left, keep_within_limit
keep_within_limit()
taken = mmap.mmap(-1, address_space_left() - {spare} * 2**20)
{MAIN}"""
    status, errors = shell("ulimit -v 1200000; surecut evaluate a.csv --repeats 1", program)
    assert status == 2 and errors.count("\n") == 1 and "(ulimit -v 1200000) is too low" in errors
