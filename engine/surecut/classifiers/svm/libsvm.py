"""Read the text file that LIBSVM's `svm-train` writes."""

import io
import math
from pathlib import Path

import numpy as np

from surecut.runtime.errors import SurecutError
from surecut.search.sparse.rows import canonical
from surecut.search.svm.machine import Machine

MOST_FEATURES = 10_000_000
Header = dict[str, list[str]]


def is_libsvm_model(path: Path | str) -> bool:
    try:
        with Path(path).open("rb") as stream:
            return stream.read(64).decode("utf-8-sig", "replace").split()[:1] == ["svm_type"]
    except OSError:
        return False


def refuse_other_kernels(kernel: object) -> None:
    if kernel != "rbf":
        name = getattr(kernel, "__name__", kernel)
        raise SurecutError(f"Surecut predicts only with the RBF kernel, and this SVM has the kernel '{name}'.")


def read_libsvm(path: Path | str) -> tuple[Machine, np.ndarray, int]:
    """The machine, its classes' labels in its own order, and the feature in column 0: 1, unless there is a 0."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            if not is_libsvm_model(path):
                raise SurecutError("It does not begin with 'svm_type'.")
            return _parse(stream.read())
    except OSError as error:
        raise SurecutError(f"{path.name} cannot be read: {error.strerror}.") from error
    except SurecutError as error:
        raise SurecutError(f"{path.name} cannot be used as a LIBSVM model. {error}") from error


def _parse(text: str) -> tuple[Machine, np.ndarray, int]:
    lines = enumerate(text.splitlines(), 1)
    header: Header = {}
    for _, line in lines:
        name, *words = line.split() or [""]
        if name == "SV":
            break
        header[name] = words
    if (kind := " ".join(header["svm_type"])) not in ("c_svc", "nu_svc"):
        raise SurecutError(f"It is of type '{kind}', which is not a classifier of two or more classes.")
    refuse_other_kernels(" ".join(header.get("kernel_type", ["unnamed"])))
    classes = int(_numbers(header, "nr_class", 1, np.int32, least=2)[0])
    labels, counts = _numbers(header, "label", classes, np.int64), _numbers(header, "nr_sv", classes, np.int32, least=0)
    if len(set(labels)) < classes:
        raise SurecutError("Its line 'label' repeats a class.")
    offsets = -_numbers(header, "rho", classes * (classes - 1) // 2, np.float64)
    gamma = float(_numbers(header, "gamma", 1, np.float64, least=0)[0])
    vector_lines = [(number, line) for number, line in lines if line.strip()]
    if len(vector_lines) != counts.sum() or not vector_lines:
        raise SurecutError(f"It announces {counts.sum():,} support vectors, but holds {len(vector_lines):,}.")
    if not text[-1].isspace():  # LIBSVM ends every entry with a space
        raise SurecutError(f"It is cut short in line {vector_lines[-1][0]:,}.")
    weights, vectors, first_index = _support_vectors(vector_lines, classes - 1)
    return Machine(vectors, counts.astype(np.int64), weights, offsets, gamma), labels, first_index


def _numbers(header: Header, name: str, count: int, kind: type, least: float = -math.inf) -> np.ndarray:
    try:
        values: np.ndarray = np.array(header[name], kind)
    except (KeyError, ValueError, OverflowError):
        values = np.empty(0)
    if len(values) != count or not np.isfinite(values).all() or values.min() < least:
        raise SurecutError(f"Its line '{name}' is missing or damaged.")
    return values


def _support_vectors(lines: list[tuple[int, str]], rivals: int) -> tuple[np.ndarray, object, int]:
    """Each line is a weight against each rival class, then a row in svmlight's form."""
    from sklearn.datasets import load_svmlight_file

    weights, rows = [], []
    for number, line in lines:
        words = line.split(None, rivals)
        try:
            weights.append([float(words[rival]) for rival in range(rivals)])
        except (ValueError, IndexError):
            raise SurecutError(f"Line {number:,} does not begin with its {rivals} weight(s).") from None
        rows.append(" ".join(["0", *words[rivals:]]))
    try:
        vectors = load_svmlight_file(io.BytesIO("\n".join(rows).encode()), zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        raise SurecutError(f"Its support vectors must be index:value pairs in rising order ({error}).") from None
    if vectors.shape[1] > MOST_FEATURES:
        raise SurecutError(f"It has {vectors.shape[1]:,} features, and the limit is {MOST_FEATURES:,}.")
    if not np.isfinite(vectors.data).all():
        raise SurecutError("A support vector holds a value that is not a finite number.")
    first_index = int(vectors.nnz > 0 and vectors.indices.all())
    return np.ascontiguousarray(np.transpose(weights)), canonical(vectors[:, first_index:]), first_index
