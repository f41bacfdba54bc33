import os
import subprocess
import sys
import time
from functools import partial

import pytest

from surecut.runtime import worker
from surecut.runtime.errors import SurecutError
from surecut.runtime.worker import in_process


class NeverLoads:
    def __reduce__(self):
        return time.sleep, (600,)


def test_a_process_that_never_starts_is_given_up(monkeypatch):
    monkeypatch.setattr(worker, "START_SECONDS", 0.2)
    with pytest.raises(SurecutError, match="did not start"):
        in_process(NeverLoads(), lambda: None)


def test_errors_and_deaths_of_the_process_are_reported():
    with pytest.raises(ValueError, match="invalid literal"):
        in_process(partial(int, "x"), lambda: None)
    with pytest.raises(SurecutError, match="want of memory"):
        in_process(partial(os._exit, 9), lambda: None)
    assert in_process(partial(print, "noise", flush=True), lambda: None) is None


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "plain.py"
    script.write_text(
        "import os\nfrom surecut.runtime.worker import in_process\nprint('top', flush=True)\n"
        "print(in_process(os.getpid, lambda: None) != os.getpid())\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, timeout=60).split() == ["top", "True"]


def test_the_process_ends_when_its_parent_is_killed(tmp_path):
    beats = tmp_path / "beats"
    work = f"import time\nfor _ in range(3000):\n    open({str(beats)!r}, 'ab', 0).write(b'.')\n    time.sleep(0.01)"
    script = (
        "from functools import partial\nfrom surecut.runtime.worker import in_process\n"
        f"in_process(partial(exec, {work!r}), lambda: None)"
    )
    with subprocess.Popen([sys.executable, "-c", script]) as parent:
        while not beats.exists():
            assert parent.poll() is None
            time.sleep(0.02)
        parent.kill()
    size = -1
    while size != (size := beats.stat().st_size):
        time.sleep(0.5)
    assert size < 1000
