"""Which of the installed distributions Surecut needs. The rest stay out of the app, whoever imports them."""

import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OWN_PACKAGES = ("surecut", "surecut_app", "surecut_resources")
FOR_FETCHING = ("httpx2", "huggingface-hub")  # the app includes its encoder, and so needs no way to reach the network


def needed_distributions() -> dict[str, metadata.Distribution]:
    needed = {}
    waiting = list(PROJECT["dependencies"])
    while waiting:
        requirement = Requirement(waiting.pop())
        if canonicalize_name(requirement.name) in FOR_FETCHING:
            continue
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            if distribution.name not in needed:
                needed[distribution.name] = distribution
                waiting += distribution.requires or []
    return needed


def unneeded_modules() -> list[str]:
    wanted = {PROJECT["name"], *needed_distributions()}
    return [module for module, owners in metadata.packages_distributions().items() if wanted.isdisjoint(owners)]
