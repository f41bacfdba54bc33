"""Set Surecut up in .venv if that is needed, then run it. This takes nothing but Python 3.11 or newer.

python3 packaging/run.py [ARGUMENTS]    open the window, or pass ARGUMENTS to the surecut command
python3 packaging/run.py test [TESTS]   run the tests; they need no display
python3 packaging/run.py lint           check style, types and the layers
python3 packaging/run.py build          build the desktop app and its installers in dist/
"""

import hashlib
import json
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONSTRAINTS = Path("packaging", "constraints.txt")
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
RECORD = ENVIRONMENT / "installed.json"
EXTRAS = {"test": "test", "lint": "test", "build": "package"}
WITHOUT_QT = ("lint", "inspect", "evaluate", "score", "encoder", "--help", "-h", "--version")
WITHOUT_DISPLAY = ("test", "build", "self-test")


def call(*command: object, folder: "Path | None" = ROOT) -> None:
    status = subprocess.call([str(part) for part in command], cwd=folder)
    if status:
        sys.exit(status)


def provide_system_libraries(display: bool) -> None:
    """Root on a Debian-like system gets them installed. Anyone else is told the command."""
    needs = runpy.run_path(str(ROOT / "app" / "surecut_app" / "system_libraries.py"))
    missing = needs["missing_libraries"](display)
    if shutil.which("apt-get") and os.geteuid() == 0:
        packages = list(missing.values())
        if not any(Path("/usr/share/fonts").rglob("*.[ot]tf")):
            packages.append(needs["FONT_PACKAGE"])
        if packages:
            print("Installing the system packages", *packages, file=sys.stderr, flush=True)
            os.environ["DEBIAN_FRONTEND"] = "noninteractive"
            subprocess.call(["apt-get", "update", "-qq"])  # one unreachable source is no reason to stop
            call("apt-get", "install", "-qq", "--no-install-recommends", *packages)
    elif missing:
        sys.exit(needs["advice"](missing))


def provide_environment(extra: str) -> None:
    """Install again only when the checkout has moved or the requirements have changed."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + (ROOT / CONSTRAINTS).read_bytes()).hexdigest()
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    usable = record.get("folder") == str(ROOT) and (PROGRAMS / ("python.exe" if os.name == "nt" else "python")).exists()
    extras = record["extras"] if usable and record["requirements"] == digest else []
    if extra in extras:
        return
    print(f"Setting up {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr, flush=True)
    if not usable:
        call(sys.executable, "-m", "venv", "--clear", ENVIRONMENT)
    project = f".[{extra}]" if extra else "."
    call(PROGRAMS / "python", "-m", "pip", "install", "--quiet", "--constraint", CONSTRAINTS, "--editable", project)
    RECORD.write_text(json.dumps({"folder": str(ROOT), "requirements": digest, "extras": [*extras, "", extra]}))


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this script is what an older Python meets first
        sys.exit("Surecut needs Python 3.11 or newer.")
    task, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if task not in WITHOUT_QT:
        provide_system_libraries(display=task not in WITHOUT_DISPLAY)
    provide_environment(EXTRAS.get(task, ""))
    if task == "test":
        call(PROGRAMS / "python", "-m", "pytest", *(rest or ["-q", "-n", "auto", "--maxprocesses", "4"]))
    elif task == "lint":
        call(PROGRAMS / "ruff", "check", ".")
        call(PROGRAMS / "ruff", "format", "--check", ".")
        call(PROGRAMS / "mypy")
        call(PROGRAMS / "lint-imports")
    elif task == "build":
        call(PROGRAMS / "python", Path("packaging", "build_app.py"), *rest)
    else:
        call(PROGRAMS / "surecut", *arguments, folder=None)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
