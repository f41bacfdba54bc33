"""The packages on a minimal Debian system that has no Python. The tests share that system, and run in this order.

The screen is outside it, so that no library comes in with Xvfb that the package should have asked for.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from functools import partial

import pandas as pd
import psutil
import pypdf
import pytest

from surecut.classifiers.catalog import ALGORITHMS
from surecut.encoders.record import STANDARD
from surecut.runtime.worker import FLAG
from surecut.table.samples import SAMPLES
from tests.install.debian_root import HOME, USER, finish
from tests.install.display import wait_for_window, xdotool
from tests.install.tables import make_frame, write_every_format

TABLE = f"{HOME}/tables/données à trier.csv"
SMALL_JOB = ("evaluate", TABLE, "--algorithm", "knn", "--repeats", "2", "--json")
REPORTS = {".html": b"<!DOCTYPE html>", ".pdf": b"%PDF", ".xlsx": b"PK"}
PORTABLE = "/opt/Mes applications é"


@pytest.fixture(scope="module")
def system(debian, packages):
    for package in packages:
        shutil.copyfile(package, debian.outside("/srv") / package.name)
    debian.apt("update")
    debian.apt("install", "--no-install-recommends", f"/srv/{packages[0].name}")
    debian.formats = write_every_format(debian.outside(f"{HOME}/tables"))
    return debian


def kernel_files(system, cache=f"{HOME}/.cache/surecut"):
    return {path: path.stat().st_mtime_ns for path in system.outside(cache).glob("kernels/*/*/*")}


def cache_folders(files):
    return {path.parents[1] for path in files}


def assert_reports(folder, jobs):
    for suffix, start in REPORTS.items():
        reports = list(folder.glob(f"*{suffix}"))
        assert len(reports) == jobs
        assert all(report.read_bytes().startswith(start) for report in reports)
    for report in folder.glob("*.pdf"):
        first_page = "".join(pypdf.PdfReader(report).pages[0].extract_text().split())
        assert re.search("What(slips|wouldslip)through", first_page)


def test_the_download_and_the_install_are_within_their_sizes(system, packages):
    assert max(package.stat().st_size for package in packages) <= 260e6
    assert int(system.run("du", "--summarize", "--block-size=1", "/usr/lib/surecut").split()[0]) <= 750e6


def test_there_is_no_python_and_every_library_is_found(system):
    assert not list(system.outside("/usr/bin").glob("python*"))
    listing = "find /usr/lib/surecut -type f -name '*.so*' -exec ldd {} +"
    needs = system.run("sh", "-c", listing, LD_LIBRARY_PATH="/usr/lib/surecut/_internal")
    assert "libc.so" in needs
    assert not set(re.findall(r"(\S+) => not found", needs))


def test_the_notices_hold_qts_terms_and_the_samples_credits(system):
    notices = system.outside("/usr/share/doc/surecut/copyright").read_text(encoding="utf-8")
    qt = ("GNU LESSER GENERAL PUBLIC LICENSE", "qtbase-everywhere-src-", "pyside-setup-everywhere-src-", "ICU License")
    for words in (*qt, STANDARD.name, "\nnumba ", "\nonnxruntime ", *(sample.credit for sample in SAMPLES)):
        assert words in notices


def test_the_maintainer_has_a_name_and_an_address(system):
    assert re.fullmatch(r"[^<>,]+ <\S+@\S+>", system.run("dpkg-query", "--showformat=${Maintainer}", "-W", "surecut"))


def test_two_first_starts_at_once_fill_one_cache_that_serves_any_folder(system):
    copies = [system.start("surecut", *SMALL_JOB, cwd=folder) for folder in (HOME, "/tmp")]
    first, second = (json.loads(finish(copy)) for copy in copies)
    compiled = kernel_files(system)
    assert len(cache_folders(compiled)) == 1
    third = json.loads(system.run("surecut", *SMALL_JOB, cwd="/usr/share"))
    assert kernel_files(system) == compiled
    assert first["curve"] == second["curve"] == third["curve"]
    assert first["accuracy"] > 0.9


def test_another_cpu_gets_kernels_of_its_own(system):
    before = kernel_files(system)
    assert json.loads(system.run("surecut", *SMALL_JOB, NUMBA_CPU_NAME="generic"))["accuracy"] > 0.9
    assert before.items() < kernel_files(system).items()
    assert len(cache_folders(kernel_files(system))) == 2


def test_the_self_test_passes_without_a_screen(system):
    assert system.run("surecut", "self-test")


def test_the_five_actions_work_with_every_algorithm(system, display):
    system.run("surecut", "self-test", TABLE, "--algorithm=all", "--output=algorithms", "--on-screen", DISPLAY=display)
    assert_reports(system.outside(f"{HOME}/algorithms"), len(ALGORITHMS))


def test_the_five_actions_work_with_every_format(system, display):
    system.run("surecut", "self-test", "tables", "--algorithm=knn", "--output=formats", "--on-screen", DISPLAY=display)
    assert_reports(system.outside(f"{HOME}/formats"), len(system.formats))
    for name in ("windows.csv", "unicode.txt"):
        assert "café" in system.outside(f"{HOME}/formats/{name}-knn.html").read_text(encoding="utf-8")


def test_the_command_line_saves_a_model_and_scores_into_every_format(system):
    system.run("surecut", *SMALL_JOB, "--target=0.9", "--save=m.surecut-model", "--report=report.pdf")
    read_excel = partial(pd.read_excel, engine="openpyxl")
    for name, read in {"s.csv": pd.read_csv, "s.xlsx": read_excel, "s.parquet": pd.read_parquet}.items():
        system.run("surecut", "score", "m.surecut-model", TABLE, "--output", name)
        scored = read(system.outside(f"{HOME}/{name}"))
        assert (scored["prediction"] == scored["class"]).mean() > 0.9


def test_text_is_classified_with_the_included_encoder_and_no_network(system):
    sample = "/usr/lib/surecut/_internal/surecut_resources/samples/banking.csv.gz"
    offline = partial(system.run, "surecut", network=False)
    assert STANDARD.name in offline("encoder", "install")
    assert json.loads(offline("evaluate", sample, "--save=text.surecut-model", "--json"))["accuracy"] > 0.9
    assert STANDARD.name in offline("inspect", "text.surecut-model")
    offline("score", "text.surecut-model", sample, "--output=text.csv")
    scored = pd.read_csv(system.outside(f"{HOME}/text.csv"))
    assert (scored["prediction"] == scored["class"]).mean() > 0.9


def test_a_long_svm_fit_runs_in_a_process_of_its_own(system):
    make_frame(rows=8000, columns=20, apart=0.3).to_csv(system.outside(f"{HOME}/long.csv"), index=False)
    job = system.start("surecut", "evaluate", "long.csv", "--algorithm=svm", "--repeats=1", "--json")
    seen = False
    while not seen and job.poll() is None:
        with suppress(psutil.Error):
            seen = any(FLAG in child.cmdline() for child in psutil.Process(job.pid).children(recursive=True))
        time.sleep(0.05)
    assert json.loads(finish(job))["accuracy"] > 0.65
    assert seen


def test_the_window_works_with_a_read_only_home(system):
    system.outside("/home/locked").mkdir(mode=0o555)
    system.run("surecut", "self-test", TABLE, "--algorithm=knn", HOME="/home/locked", cwd="/")


def test_the_portable_app_runs_from_a_read_only_folder_and_never_with_stale_kernels(system, packages):
    system.outside(PORTABLE).mkdir()
    system.run("tar", "-xf", f"/srv/{packages[1].name}", user="root", cwd=PORTABLE)
    assert system.outside(f"{PORTABLE}/surecut/THIRD-PARTY-NOTICES.txt").exists()
    system.run(f"{PORTABLE}/surecut/surecut", *SMALL_JOB)
    before = kernel_files(system)
    system.run(f"{PORTABLE}/surecut/surecut", *SMALL_JOB, cwd="/tmp")
    assert kernel_files(system) == before
    with system.outside(f"{PORTABLE}/surecut/_internal/surecut/kernels/simd/lanes.py").open("a") as source:
        source.write("# as the next version has it\n")
    system.run(f"{PORTABLE}/surecut/surecut", *SMALL_JOB)
    assert cache_folders(kernel_files(system)) - cache_folders(before)
    shutil.rmtree(system.outside(PORTABLE))


def test_the_menu_lists_it_and_a_double_click_opens_a_project(system, display):
    system.apt("install", "--no-install-recommends", "appstream", "desktop-file-utils", "libglib2.0-bin")
    system.run("desktop-file-validate", "/usr/share/applications/surecut.desktop")
    system.run("appstreamcli", "validate", "--no-net", "/usr/share/metainfo/org.surecut.Surecut.metainfo.xml")
    assert system.outside("/usr/share/icons/hicolor/48x48/apps/surecut.png").exists()
    assert "application/x-surecut-model" in system.run("gio", "info", "m.surecut-model")
    project = next(system.outside(f"{HOME}/formats").glob("excel*.surecut"))
    with system.start("gio", "open", f"formats/{project.name}", DISPLAY=display):
        window = wait_for_window(display, project.stem)
        assert window in xdotool(display, "search", "--class", "^Surecut$").split()
        os.kill(int(xdotool(display, "getwindowpid", window)), signal.SIGKILL)


def test_removing_it_leaves_only_the_users_own_files(system):
    system.apt("purge", "surecut")
    folders = [system.outside(name) for name in ("/usr", "/etc", "/opt", "/var/lib/dpkg", "/tmp")]
    assert not subprocess.check_output(["find", *folders, "-iname", "*surecut*"])
    assert "surecut" not in system.outside("/usr/share/mime/globs2").read_text()
    assert system.run("stat", "--format=%U", "m.surecut-model").strip() == USER
