import sys

import pytest

from surecut import SurecutError
from surecut_app import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems get every library from the wheels")


@pytest.fixture
def without_cursor_library(monkeypatch):
    monkeypatch.setattr(system_libraries, "_loads", lambda library: library != "libxcb-cursor.so.0")
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")


@pytest.mark.parametrize(
    ("tool", "command"),
    [("apt-get", "sudo apt-get install libxcb-cursor0"), ("dnf", "sudo dnf install 'libxcb-cursor.so.0()(64bit)'")],
)
def test_a_missing_library_is_named_with_the_command_that_installs_it(
    without_cursor_library, monkeypatch, tool, command
):
    monkeypatch.setattr(system_libraries.shutil, "which", lambda name: name == tool)
    with pytest.raises(SurecutError) as refusal:
        system_libraries.require_qt_libraries(display=True)
    assert str(refusal.value).endswith(command)


def test_drawing_off_screen_needs_no_x11_library(without_cursor_library, monkeypatch):
    assert not system_libraries.missing_libraries(display=False)
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    assert not system_libraries.missing_libraries(display=True)
