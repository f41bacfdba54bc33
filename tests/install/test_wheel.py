"""A wheel and a git URL, installed outside the checkout by pip and by uv, with the newest dependencies.

SURECUT_PYTHONS names more interpreters to try, separated as in PATH. The git URL installs the last commit.
"""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from tests.install.places import ROOT
from tests.install.tables import make_frame

PYTHONS = [sys.executable, *filter(None, os.environ.get("SURECUT_PYTHONS", "").split(os.pathsep))]
PROGRAMS = "Scripts" if os.name == "nt" else "bin"


def call(*command, folder, **variables):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | variables
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{command}:\n{done.stdout}\n{done.stderr}"
    return done.stdout


def pip_install(python, requirement, folder):
    call(python, "-m", "venv", "venv", folder=folder)
    call(folder / "venv" / PROGRAMS / "python", "-m", "pip", "install", "--no-compile", requirement, folder=folder)
    return folder / "venv" / PROGRAMS


@pytest.fixture(scope="module")
def uv(tmp_path_factory):
    return pip_install(sys.executable, "uv", tmp_path_factory.mktemp("uv")) / "uv"


@pytest.fixture(scope="module")
def sources(uv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(uv, "build", "--system-certs", "--python", sys.executable, "--out-dir", folder, ROOT, folder=folder)
    return {"wheel": next(folder.glob("*.whl")), "git": f"git+{ROOT.as_uri()}"}


@pytest.mark.parametrize("source", ["wheel", "git"])
@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("python", PYTHONS)
def test_an_install_does_the_main_job(python, installer, source, sources, uv, tmp_path):
    if installer == "pip":
        programs = pip_install(python, sources[source], tmp_path)
    else:
        programs = tmp_path / "programs"
        places = {"UV_TOOL_DIR": str(tmp_path / "venv"), "UV_TOOL_BIN_DIR": str(programs)}
        call(uv, "tool", "install", "--system-certs", "--python", python, sources[source], folder=tmp_path, **places)

    def surecut(*words):
        return call(programs / "surecut", *words, folder=tmp_path, SURECUT_CACHE=str(tmp_path.parent / "cache"))

    make_frame().to_csv(tmp_path / "table.csv", index=False)
    outputs = "--save=m.surecut-model", "--report=report.html", "--json"
    assert json.loads(surecut("evaluate", "table.csv", "--target=0.85", *outputs))["promise"]["decided"] > 0.5
    assert "The promise" in (tmp_path / "report.html").read_text(encoding="utf-8")
    surecut("score", "m.surecut-model", "table.csv", "--output=scored.csv")
    scored = pd.read_csv(tmp_path / "scored.csv")
    assert (scored["prediction"] == scored["class"]).mean() > 0.9
    surecut("self-test")
    assert shutil.which("surecut-gui", path=programs)
    shutil.rmtree(tmp_path / "venv")  # most of a gigabyte
