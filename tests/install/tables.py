"""One small table in every format that Surecut reads."""

import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.datasets import dump_svmlight_file

from tests.shared_data import SHARED


def make_frame(rows=400, columns=5, apart=1.6):
    random = np.random.default_rng(0)
    classes = random.integers(0, 2, rows)
    values = (random.normal(size=(rows, columns)) + apart * classes[:, None]).round(2)
    frame = pd.DataFrame(values, columns=[f"x{i + 1}" for i in range(columns)])
    frame["class"] = np.array(["thé", "café"])[classes]
    return frame


def write_every_format(folder):
    folder.mkdir()
    frame = make_frame()
    values, classes = frame.iloc[:, :-1].to_numpy(), (frame["class"] == "thé").to_numpy(int)
    for name in ("données à trier.csv", "gzip.csv.gz", "bzip.csv.bz2", "xz.csv.xz", "zip.csv.zip"):
        frame.to_csv(folder / name, index=False)
    with pa.CompressedOutputStream(str(folder / "zstd.csv.zst"), "zstd") as stream:
        stream.write(frame.to_csv(index=False).encode())
    frame.to_csv(folder / "windows.csv", index=False, sep=";", decimal=",", encoding="cp1252")
    frame.to_csv(folder / "unicode.txt", index=False, sep="\t", encoding="utf-16")
    frame.to_excel(folder / "excel.xlsx", index=False)
    frame.to_excel(folder / "calc.ods", index=False)
    frame.to_parquet(folder / "columns.parquet")
    np.savez(folder / "arrays.npz", X=values, y=classes)
    dump_svmlight_file(values, classes, str(folder / "sparse.svm"), zero_based=False)
    names, rows = frame.columns[:-1], frame.to_csv(index=False, header=False)
    attributes = "".join(f"@attribute {name} numeric\n" for name in names)
    (folder / "weka.arff").write_text(f"@relation t\n{attributes}@attribute class {{thé,café}}\n@data\n{rows}", "utf-8")
    heading = [",".join(frame.columns), "c," * len(names) + "d", "," * len(names) + "class", rows]
    (folder / "orange.tab").write_text("\n".join(heading).replace(",", "\t"), "utf-8")
    if (old_excel := SHARED / "files" / "titanic3.xls").exists():  # no library here writes this format
        shutil.copyfile(old_excel, folder / old_excel.name)
    return sorted(path.name for path in folder.iterdir())
