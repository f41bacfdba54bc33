"""The sparse text format of SVMlight and LIBSVM: `label index:value index:value ...`."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from surecut.io import limits
from surecut.io.cells import Cells, NumberCells
from surecut.io.formats.base import FileToRead, Format
from surecut.io.frames import sparse_block
from surecut.io.grid import Grid, Source
from surecut.io.options import ReadOptions
from surecut.io.streams import Lines
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted

_BLOCK_CHARACTERS = 2**18  # the parser holds the interpreter's lock
_LINE = re.compile(r"\s*([-+]?[\d.]+(?:e[-+]?\d+)?(?=\s|$))?\s*(qid:\d+\s*)?(\d+:[-+\w.]+\s*)*")


def _is_svmlight(file: FileToRead) -> bool:
    head = "" if file.options.separator else file.first_text
    # The last line may be cut short, and a long one need not be matched to its end.
    lines = [text for line in head.splitlines()[:50] if (text := " ".join(line.partition("#")[0].split()[:20]))]
    return any(":" in line for line in lines) and sum(not _LINE.fullmatch(line) for line in lines) <= len(lines) // 5


def _open(file: FileToRead) -> Source:
    options = replace(file.options, encoding=file.lines.encoding)
    return Source(_chunks(file.lines, options), roles={"label": "label", "qid": "group"})


def _chunks(lines: Lines, options: ReadOptions) -> Iterator[Grid]:
    names: tuple[str, ...] = ()
    while block := lines.block(_BLOCK_CHARACTERS):
        numbered = enumerate(block.split("\n"), lines.count - block.count("\n") + 1)
        rows = {line: text for line, whole in numbered if (text := whole.partition("#")[0].strip())}
        if not rows:
            continue
        # Rows to be scored may come without a label.
        rows = {line: f"nan {text}" if ":" in text.split(None, 1)[0] else text for line, text in rows.items()}
        matrix, labels, subjects = _parse(lines.name, rows)
        limits.check_count(lines.name, matrix.shape[1] - 1, limits.SPARSE_COLUMNS, "columns")
        names = names or (("label", "qid") if len(subjects) else ("label",))
        if len(subjects) != len(rows) * (len(names) - 1):
            line = next(line for line, text in rows.items() if ("qid:" in text) != ("qid" in names))
            raise SurecutError(f"{lines.name}, line {line}: either every row has a qid, or none.")
        cells: tuple[Cells, ...] = (NumberCells(labels), NumberCells(subjects.astype(np.float64)))[: len(names)]
        numbers = np.array(list(rows))
        sparse = replace(sparse_block(lines.name, matrix, 0, numbers), is_numbered=True)
        yield Grid(lines.name, names, cells, numbers, options, "line", sparse, lines.stream.fraction)


def _parse(name: str, rows: dict[int, str]) -> Any:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO("\n".join(rows.values()).encode()), zero_based=True, query_id=True)
    except (ValueError, OverflowError) as error:
        items = list(rows.items())
        if len(items) > 1:  # the library does not say where, so halve the rows until one is left
            _parse(name, dict(items[: len(items) // 2]))
            _parse(name, dict(items[len(items) // 2 :]))
        line, text = items[0]
        if isinstance(error, OverflowError):
            limits.check_count(name, 2**31, limits.SPARSE_COLUMNS, "columns")
        raise SurecutError(
            f"{name}, line {line}: {quoted(text, 40)} is not a number and then index:value pairs in rising order."
        ) from None


FORMAT = Format(_is_svmlight, _open, is_text=True)
