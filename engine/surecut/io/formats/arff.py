"""Weka's ARFF, dense and sparse. SciPy's reader takes neither sparse rows nor strings, so this one is ours."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from surecut.io import limits
from surecut.io.cells import TextCells, columns_of, texts_of
from surecut.io.formats.arff_dates import date_cells, date_expression
from surecut.io.formats.base import FileToRead, Format
from surecut.io.formats.dialect import Dialect
from surecut.io.formats.plain_rows import read_plain_rows, varied_columns
from surecut.io.frames import sparse_block
from surecut.io.grid import Grid, Source
from surecut.io.names import label_rank, unique_names
from surecut.io.numbers import is_marker, parse_numbers
from surecut.io.streams import Lines
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, quoted

_BLOCK_CHARACTERS = 2**20
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_SEPARATOR = r"\s*,\s*| *\t\s*"
_VALUE = re.compile(rf"""\s*((?:\d+ +)?(?:{_QUOTED})|[^,'"\s][^,\t]*|)(?:({_SEPARATOR})|\s*$)""")
_BEFORE_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*")
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_WEIGHT = re.compile(r"[,\s]\s*\{[\d.]+\}$")
_TYPES = {"numeric": "number", "real": "number", "integer": "number", "date": "date", "string": "string"}
_WIDE = 100  # attributes, above which sparse rows stay sparse

Block = tuple[str, range]  # whole lines, and their numbers
Rows = list[tuple[int, str]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str  # number, category, date or string
    values: tuple[str, ...] = ()
    date_form: re.Pattern[str] | None = None  # None for ISO dates


def _is_arff(file: FileToRead) -> bool:
    first = next(
        (line for line in map(str.strip, file.first_text.splitlines()) if line and not line.startswith("%")), ""
    )
    return first.lower().startswith(("@relation", "@attribute"))


def _open(file: FileToRead) -> Source:
    lines = file.lines
    attributes = _read_header(lines)
    names = unique_names(attribute.name for attribute in attributes)
    attributes = [a if a.name == name else replace(a, name=name) for a, name in zip(attributes, names, strict=True)]
    blocks = _blocks(lines)
    first = next(blocks, ("", range(0)))
    keep = tuple(dict.fromkeys([*file.options.keep, *_declared_apart(attributes)]))
    blank = Grid(lines.name, names, (), np.empty(0), replace(file.options, encoding=lines.encoding, keep=keep), "line")
    # A string attribute may hold categories or free text, which its values will show.
    source = Source(iter(()), types={a.name: a.type for a in attributes if a.type != "string"})
    label = _label(attributes)
    if kept := _beside_sparse_block(attributes, label, first, lines.name):
        source.roles[label.name] = "label"
        source.chunks = (_sparse(blank, _rows(*block), attributes, kept, lines) for block in chain([first], blocks))
    else:
        limits.check_count(lines.name, len(names), limits.COLUMNS, "columns")
        source.chunks = _dense_chunks(blank, chain([first], blocks), attributes, lines)
    if "markers" in keep:
        source.chunks = (chunk.with_blanks_for("?") for chunk in source.chunks)
    return source


def _declared_apart(attributes: Sequence[_Attribute]) -> Iterator[str]:
    """The clean-ups that would merge values that the header lists, such as AA and Aa, or take them for missing."""
    if any(len({value.lower() for value in a.values}) < len(set(a.values)) for a in attributes):
        yield "spellings"
    if is_marker(texts_of(list({value for a in attributes for value in a.values} - {"?", ""}))).any():
        yield "markers"


def _beside_sparse_block(attributes: Sequence[_Attribute], label: _Attribute, first: Block, name: str) -> list[int]:
    """The attributes that are ordinary columns while the rest stay sparse. None if all are read as dense."""
    kept = [j for j, a in enumerate(attributes) if a is label or not (a.type == "number" or a.values == ("0", "1"))]
    others = [attributes[place] for place in kept if attributes[place] is not label]
    if len(attributes) - 2 <= _WIDE or len(others) > 2 or any(other.type != "string" for other in others):
        return []
    rows = _rows(*first)
    if not rows or not rows[0][1].startswith("{"):
        return []
    for line, text in rows:  # a sparse block cannot hold a missing value
        if "?" in text and any(
            value == "?" and place not in kept
            for place, value in _pairs(text, len(attributes), f"{name}, line {line}").items()
        ):
            return []
    return kept


def _label(attributes: Sequence[_Attribute]) -> _Attribute:
    nominal = [attribute for attribute in attributes if attribute.type == "category"] or attributes[-1:]
    return next((attribute for attribute in nominal if label_rank(attribute.name) == 0), nominal[-1])


def _read_header(lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    while line := lines.block(1):
        text, place = _without_comment(line), f"{lines.name}, line {lines.count}"
        if text.lower().startswith("@data") and attributes:
            return attributes
        if not text or text.lower().startswith(("@relation", "@input", "@output")):
            continue
        if not (found := _ATTRIBUTE.match(text)):
            raise SurecutError(f"{place}: expected @attribute with a name and a type, not {quoted(text, 40)}.")
        name, kind = _unquoted(found[1]), found[2]
        if kind.startswith("{"):
            if "}" not in kind:
                raise SurecutError(f"{place}: the list of values is not closed. One that holds a % must be in quotes.")
            values = _split(kind[1 : kind.rindex("}")].strip(), place)
            attributes.append(_Attribute(name, "category", tuple(map(_unquoted, values))))
        elif (word := re.split(r"\W", kind.lower())[0]) in _TYPES:
            pattern = _unquoted(kind[len(word) :].strip()) if word == "date" else ""
            date_form = date_expression(pattern, place) if pattern else None
            attributes.append(_Attribute(name, _TYPES[word], (), date_form))
        else:
            raise SurecutError(f"{place}: Surecut cannot read attributes of the type {quoted(kind, 40)}.")
        limits.check_count(lines.name, len(attributes), limits.SPARSE_COLUMNS, "columns")
    raise SurecutError(f"{lines.name} ends at line {lines.count}, before its @data line. The file may be cut off.")


def _blocks(lines: Lines) -> Iterator[Block]:
    while text := lines.block(_BLOCK_CHARACTERS):
        yield text, range(lines.count - text.count("\n") + 1, lines.count + 1)


def _without_comment(line: str) -> str:
    found = _BEFORE_COMMENT.match(line) if "%" in line else None
    return (found[0] if found else line).strip()


def _rows(block: str, numbers: range) -> Rows:
    numbered = zip(numbers, map(_without_comment, block.split("\n")), strict=False)
    return [(line, _WEIGHT.sub("", text) if text.endswith("}") else text) for line, text in numbered if text]


def _split(text: str, place: str) -> list[str]:
    """The values between the commas or tabs, with their quotes."""
    if "'" not in text and '"' not in text:
        return re.split(_SEPARATOR, text.strip()) if "\t" in text else [value.strip() for value in text.split(",")]
    values, position = [], 0
    while found := _VALUE.match(text, position):
        values.append(found[1].rstrip())
        if not found[2]:
            return values
        position = found.end()
    raise SurecutError(f"{place}: a quotation mark is not closed. The file may be cut off.")


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return value
    return re.sub(r"\\(.)", lambda found: {"n": "\n", "r": "\r", "t": "\t"}.get(found[1], found[1]), value[1:-1])


def _values(text: str, width: int, place: str) -> list[str]:
    values = _split(text.removesuffix(","), place)
    if len(values) != width:
        raise SurecutError(
            f"{place}: {counted(len(values), 'value')} where the header has {counted(width, 'attribute')}."
        )
    return list(map(_unquoted, values)) if "'" in text or '"' in text else values


def _pairs(text: str, width: int, place: str) -> dict[int, str]:
    """A row's values by attribute, without those that a sparse row leaves out."""
    if not text.startswith("{"):
        return dict(enumerate(_values(text, width, place)))
    try:
        inside = text[1 : text.rindex("}")]
        inside = re.sub(r"((?:^|,)\s*\d+)\t", r"\1 ", inside) if "\t" in inside else inside
        entries = [entry.split(None, 1) for entry in _split(inside.strip(), place) if entry]
        pairs = {int(index): _unquoted(value) for index, value in entries}
    except ValueError:
        raise SurecutError(f"{place}: a sparse row is {{index value, ...}}. The file may be cut off.") from None
    if pairs and not 0 <= min(pairs) <= max(pairs) < width:
        raise SurecutError(f"{place}: an index is outside the {counted(width, 'attribute')}.")
    return pairs


def _zero(attribute: _Attribute) -> str:
    """What a sparse row means by leaving the attribute out."""
    return attribute.values[0] if attribute.values else "0" if attribute.type == "number" else ""


def _dense_chunks(
    blank: Grid, blocks: Iterator[Block], attributes: Sequence[_Attribute], lines: Lines
) -> Iterator[Grid]:
    width, varied = len(attributes), set[int]()
    for place, (text, span) in enumerate(blocks):
        is_plain = width > 1 and not any(mark in text for mark in '{%"\\\t')
        plain = read_plain_rows(text, span, Dialect(",", "'"), width, width, varied) if is_plain else None
        cells, numbers = plain or _dense(blank, _rows(text, span), attributes)
        varied = varied if place else varied_columns(cells)
        typed = [date_cells(c, a.date_form) if a.date_form else c for c, a in zip(cells, attributes, strict=True)]
        yield replace(blank, cells=tuple(typed), lines=numbers, fraction=lines.stream.fraction)


def _dense(blank: Grid, rows: Rows, attributes: Sequence[_Attribute]) -> tuple[Sequence[TextCells], np.ndarray]:
    flat, zeros = list[str](), list(map(_zero, attributes))
    limits.check_memory(blank.name, 30 * len(rows) * len(zeros))
    for line, text in rows:
        place = f"{blank.name}, line {line}"
        if text.startswith("{"):
            pairs = _pairs(text, len(zeros), place)
            flat += [pairs.get(index, zero) for index, zero in enumerate(zeros)]
        else:
            flat += _values(text, len(zeros), place)
    return columns_of(texts_of(flat), len(zeros)), np.array([line for line, _ in rows], np.int64)


def _sparse(blank: Grid, rows: Rows, attributes: Sequence[_Attribute], kept: Sequence[int], lines: Lines) -> Grid:
    """The attributes listed in `kept` become ordinary columns, and the rest a sparse block."""
    from scipy.sparse import csr_array

    parsed = [_pairs(text, len(attributes), f"{blank.name}, line {line}") for line, text in rows]
    cells = [TextCells.of(texts_of([pairs.pop(j, _zero(attributes[j])) for pairs in parsed])) for j in kept]
    values = parse_numbers(texts_of([value for pairs in parsed for value in pairs.values()]), ".")[0]
    indices = np.fromiter(chain.from_iterable(parsed), np.int64)
    indices -= np.searchsorted(kept, indices)
    matrix = csr_array((values, indices, np.cumsum([0, *map(len, parsed)])), (len(rows), len(attributes) - len(kept)))
    numbers = np.array([line for line, _ in rows], np.int64)
    names = tuple(name for place, name in enumerate(blank.names) if place not in kept)
    return replace(
        blank,
        names=tuple(blank.names[place] for place in kept),
        cells=tuple(cells),
        lines=numbers,
        sparse=replace(sparse_block(blank.name, matrix, 1, numbers), names=names),
        fraction=lines.stream.fraction,
    )


FORMAT = Format(_is_arff, _open, is_text=True)
