"""Grown trees as plain arrays. LightGBM only grows them: it never sees a saved file, and scoring does not import it."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.chances import log_chances
from surecut.kernels.forest import WALKERS, Nodes, add_leaf_values
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked_array
from surecut.runtime.threads import for_chunks
from surecut.table.features import Features

BLOCK_CELLS = 1 << 18
LARGEST_LEAF = 1e6

# The bits of LightGBM's decision_type.
IS_CATEGORY, BLANK_GOES_LEFT, SAW_BLANKS = 1, 2, 8


def output_count(class_count: int) -> int:
    """Two classes share one series of trees, which gives the log odds of the second."""
    return 1 if class_count <= 2 else class_count


@dataclass(frozen=True)
class Forest:
    nodes: Nodes
    columns: np.ndarray  # int64: the Features column behind each of the nodes' columns
    typical: np.ndarray  # each of those columns' usual value
    gains: np.ndarray  # how much of the training loss each of them removed
    class_count: int

    @classmethod
    def from_text(cls, model: str, columns: np.ndarray, typical: np.ndarray, class_count: int) -> "Forest":
        """From LightGBM's text format, for trees grown on `columns`."""
        blocks = model.partition("end of trees")[0].split("\nTree=")[1:]
        trees = [_read_tree(block, typical) for block in blocks]
        sizes = [len(tree["value"]) for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])
        joined = {name: np.concatenate([tree[name] for tree in trees]) for name in trees[0]}
        used, column = np.unique(joined["column"], return_inverse=True)
        nodes = Nodes(
            roots=roots.astype(np.int32),
            column=column.astype(np.int32),
            threshold=joined["threshold"],
            blank_side=joined["blank_side"].astype(np.int32),
            children=(joined["children"] + np.repeat(roots, sizes)[:, None]).astype(np.int32, order="C"),
            value=joined["value"],
            set_bounds=np.append(0, np.cumsum(joined["set_size"])).astype(np.int32),
            set_words=joined["set_words"],
        )
        return cls(
            nodes, columns[used].astype(np.int64), typical[used], np.bincount(column, joined["gain"]), class_count
        )

    def own_columns(self, features: Features) -> np.ndarray:
        """These rows, in the columns that the trees test. Ask for a few at a time: the result is dense."""
        if features.is_sparse:
            return features.values()[:, self.columns].toarray()
        return np.take(features.values(), self.columns, axis=1)

    def margins(self, rows: np.ndarray) -> np.ndarray:
        """A score for each class, from rows of `own_columns`."""
        sums = np.zeros((len(rows), output_count(self.class_count)))
        add_leaf_values(self.nodes, np.ascontiguousarray(rows, np.float64), np.empty(WALKERS, np.int32), sums)
        return np.column_stack([np.zeros(len(rows)), sums]) if self.class_count == 2 else sums

    def scores(self, features: Features, job: Job) -> np.ndarray:
        """The log of each class's chance."""
        scores = np.empty((len(features), self.class_count))
        block = max(WALKERS, BLOCK_CELLS // len(self.columns if features.is_sparse else features.levels))

        def score(start: int, stop: int) -> None:
            for first in range(start, stop, block):
                part = slice(first, min(stop, first + block))
                scores[part] = log_chances(self.margins(self.own_columns(features.take(part))))

        for_chunks(score, len(features), job, 4 * WALKERS)
        return scores

    def state(self) -> State:
        return {**self.nodes._asdict(), "columns": self.columns, "typical": self.typical, "gains": self.gains}

    @classmethod
    def restore(cls, state: State, width: int, class_count: int) -> "Forest":
        columns = checked_array(state, "columns", np.int64, (None,), within=(0, width - 1))
        value = checked_array(state, "value", np.float64, (None,), within=(-LARGEST_LEAF, LARGEST_LEAF))
        count = len(value)
        words = checked_array(state, "set_words", np.int64, (None,))
        nodes = Nodes(
            roots=checked_array(state, "roots", np.int32, (None,), within=(0, count - 1)),
            column=checked_array(state, "column", np.int32, (count,), within=(0, len(columns) - 1)),
            threshold=checked_array(state, "threshold", np.float64, (count,)),
            blank_side=checked_array(state, "blank_side", np.int32, (count,), within=(0, 1)),
            children=checked_array(state, "children", np.int32, (count, 2), within=(0, count - 1)),
            value=value,
            set_bounds=checked_array(state, "set_bounds", np.int32, (count + 1,), within=(0, len(words))),
            set_words=words,
        )
        _check_shape(nodes, output_count(class_count))
        if (np.diff(columns) <= 0).any():
            raise Damaged("columns")
        typical = checked_array(state, "typical", np.float64, columns.shape)
        return cls(nodes, columns, typical, checked_array(state, "gains", np.float64, columns.shape), class_count)


def _check_shape(nodes: Nodes, outputs: int) -> None:
    """Every walk must go forwards, stay in its own tree and end at a leaf."""
    ends = np.append(nodes.roots[1:], len(nodes.value))
    if not len(nodes.roots) or len(nodes.roots) % outputs or nodes.roots[0] or (ends <= nodes.roots).any():
        raise Damaged("roots")
    own = np.arange(len(nodes.value))[:, None]
    ahead = (nodes.children > own) & (nodes.children < np.repeat(ends, ends - nodes.roots)[:, None])
    if not (ahead.all(axis=1) | (nodes.children == own).all(axis=1)).all():
        raise Damaged("children")
    if (np.diff(nodes.set_bounds) < 0).any():
        raise Damaged("set_bounds")


def _read_tree(text: str, typical: np.ndarray) -> dict[str, np.ndarray]:
    """One tree's nodes: its splits, then its leaves."""
    lines = dict(line.partition("=")[::2] for line in text.splitlines())

    def numbers(name: str, dtype: type = np.int64) -> np.ndarray:
        return np.array(lines.get(name, "").split(), dtype)

    value, column, kind = numbers("leaf_value", np.float64), numbers("split_feature"), numbers("decision_type")
    threshold = np.nan_to_num(numbers("threshold", np.float64))
    splits = len(column)
    children = np.column_stack([numbers("left_child"), numbers("right_child")])
    leaves = np.arange(splits, splits + len(value))
    set_size = np.zeros(splits, np.int64)
    set_size[kind & IS_CATEGORY > 0] = np.diff(numbers("cat_boundaries"))
    # Where training saw no blank, LightGBM would take one for 0, which may be a wild value in that column.
    blank_side = np.where(kind & SAW_BLANKS, kind & BLANK_GOES_LEFT == 0, typical[column] > threshold)
    of_splits = {
        "column": column,
        "threshold": threshold,
        "blank_side": blank_side,
        "set_size": set_size,
        "gain": np.nan_to_num(numbers("split_gain", np.float64)),
    }
    return {
        **{name: np.append(array, np.zeros(len(value), array.dtype)) for name, array in of_splits.items()},
        "children": np.vstack([np.where(children < 0, splits + ~children, children), leaves[:, None].repeat(2, 1)]),
        "value": np.append(np.zeros(splits), value),
        "set_words": numbers("cat_threshold"),
    }
