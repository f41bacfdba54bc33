"""A minimal Debian system in a folder, made from the source that this machine's apt uses."""

import platform
import shutil
import subprocess
from pathlib import Path

USER = "analyst"
HOME = "/home/Zoë Núñez"
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# The mounts live in a namespace of the one command, so nothing stays mounted if a test is killed.
ENTER = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$@"'


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def bootstrap(folder: Path):
    """Made once and kept, as it takes minutes."""
    if folder.exists():
        return
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    sources = output_of(
        "apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", f"Codename: {release}"
    ).split()
    assert sources, "apt knows no Debian source: run this on Debian, after apt-get update"
    unfinished = folder.with_suffix(".unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    output_of("unshare", "--mount", "debootstrap", "--variant=minbase", release, unfinished, sources[0])
    unfinished.rename(folder)


class DebianRoot:
    """A fresh copy of the bootstrapped system, with one ordinary user."""

    def __init__(self, base: Path, folder: Path):
        self.folder = folder
        output_of("cp", "--archive", "--reflink=auto", base, folder)
        for name in ("/etc/hosts", "/etc/resolv.conf"):
            shutil.copyfile(name, self.outside(name))
        network = ("Acquire::http", "Acquire::https", "Acquire::Check-Date", "Acquire::Check-Valid-Until")
        self.outside("/etc/apt/apt.conf.d/00host").write_text(output_of("apt-config", "dump", *network))
        self.run("useradd", "--create-home", "--home-dir", HOME, USER, user="root", cwd="/")

    def outside(self, path) -> Path:
        return self.folder / str(path).lstrip("/")

    def start(self, *command, user=USER, cwd=HOME, network=True, **variables):
        home = "/root" if user == "root" else HOME
        variables = {"HOME": home, "PATH": PATH, "LANG": "C.UTF-8", "DEBIAN_FRONTEND": "noninteractive"} | variables
        inside = ["env", "-i", "-C", cwd, *(f"{name}={value}" for name, value in variables.items()), *command]
        apart = ["--mount"] if network else ["--mount", "--net"]
        enter = ["unshare", *apart, "sh", "-c", ENTER, self.folder, f"--userspec={user}:{user}", self.folder]
        return subprocess.Popen(
            [*enter, *inside], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )

    def run(self, *command, **how):
        return finish(self.start(*command, **how))

    def apt(self, *words):
        return self.run("apt-get", "-qq", "-o", "Dpkg::Options::=--force-unsafe-io", *words, user="root", cwd="/")


def finish(process, seconds=900):
    """What the process printed. It must succeed."""
    try:
        printed, complaints = process.communicate(timeout=seconds)
    finally:
        process.kill()
    assert process.returncode == 0, f"{process.args[-8:]} ended with {process.returncode}:\n{printed}\n{complaints}"
    return printed
