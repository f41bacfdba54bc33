"""The version and the credits."""

from PySide6.QtCore import qVersion

from surecut.table.samples import SAMPLES
from surecut.version import __version__

PITCH = "Name the accuracy you need. Surecut decides every row that it can, and sends the rest to review."


def about_text() -> tuple[str, str]:
    samples = "\n".join(f"{sample.title}: {sample.credit} ({sample.terms})." for sample in SAMPLES)
    qt = f"The window uses Qt {qVersion()} and PySide6, under the GNU LGPL version 3."
    return f"Surecut {__version__}", f"{PITCH} Your data never leaves this computer.\n\n{qt}\n\nSamples\n{samples}"
