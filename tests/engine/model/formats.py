"""Small saved files of each format version, which every later release must still open.

When a release raises the format, `python -m tests.engine.model.formats` adds its folder. Old folders never change.
"""

import os
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd

from surecut.api.model import Model
from surecut.classifiers.catalog import ALGORITHMS
from surecut.project.project import Project, SavedRun, save_project
from surecut.storage.container import FORMAT
from surecut.table.reading import table_from_frame
from tests.engine.messages import tickets
from tests.engine.model.tables import accounts, accounts_table, finish, word_counts, word_table

FOLDER = Path(__file__).parent / "saved"


def _pack(path):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def write(folder):
    folder.mkdir(parents=True, exist_ok=True)
    # It is found beside the project, wherever that is.
    table = replace(accounts_table(folder / "accounts.csv", rows=160), path=Path("/accounts.csv"))
    words = word_table(folder / "words.svm")
    new = accounts(8, seed=1).assign(region=["west", *["north"] * 7])
    new.to_csv(folder / "new.csv", index=False)
    runs = {name: SavedRun(finish(table, name, repeats=1, target=0.8), table) for name in ALGORITHMS}
    runs["sparse"] = SavedRun(finish(words, repeats=1, target=0.8), words)
    messages = table_from_frame(tickets(120))
    runs["text"] = SavedRun(finish(messages, "auto", repeats=1, target=0.8), messages)
    runs["text-knn"] = SavedRun(finish(messages, "knn", repeats=1, target=0.8), messages)
    new_text = pd.concat([tickets(6, seed=1), pd.DataFrame({"message": ["Ｃａｒｄ’s 卡片 😀 بطاقة", "zxq vvk"]})])
    new_text.to_csv(folder / "new-text.csv", index=False)
    unusual = {"sparse": word_counts(8, seed=1)[0], "text": new_text, "text-knn": new_text}
    expected = {}
    for name, run in runs.items():
        model = Model.from_run(run.table, run.result)
        model.save(folder / f"{name}.surecut-model")
        scored = model.score(unusual.get(name, new))
        expected[name] = scored[["prediction", "confidence", "decision"]].reset_index(drop=True)
    pd.concat(expected, names=["model", "row"]).to_csv(folder / "expected.csv")
    save_project(folder / "accounts.surecut", Project(table, (runs["knn"], runs["sort-modal"]), {"threshold": 0.75}))
    (folder / "words.svm").unlink()
    for path in folder.glob("*.surecut*"):
        _pack(path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["SURECUT_HOME"]:  # so that no model needs an encoder
        write(FOLDER / str(FORMAT))
