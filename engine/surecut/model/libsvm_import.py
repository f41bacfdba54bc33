"""A model file of LIBSVM's `svm-train`, as a model that scores files."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.svm.classifier import SupportVectorMachine
from surecut.classifiers.svm.libsvm import read_libsvm
from surecut.io.grid import Grid
from surecut.model.decisions import Decisions, Extras
from surecut.model.pipeline import Pipeline
from surecut.preprocessing.encoding import Encoder
from surecut.promise.odd.screen import Screen
from surecut.promise.policy import Policy
from surecut.runtime.jobs import Job
from surecut.search.svm.machine import Machine
from surecut.table.schema import Schema, SparseFields


def import_libsvm(path: Path) -> Pipeline:
    machine, labels, first_index = read_libsvm(path)
    schema, classifier = _widened(machine, tuple(map(str, labels)), machine.vectors.shape[1], first_index)
    policy = Policy.without_threshold(find_algorithm("svm").confidences[0].name, len(labels))
    return _Imported(schema, "svm", classifier, machine.vectors.shape[0], policy, Screen())


def _widened(
    machine: Machine, classes: tuple[str, ...], width: int, first_index: int
) -> tuple[Schema, SupportVectorMachine]:
    vectors = machine.vectors.copy()
    vectors.resize(vectors.shape[0], width)
    schema = Schema((), "label", classes, SparseFields(width, first_index, (), ()))
    classifier = SupportVectorMachine(find_algorithm("svm").settings({"scaling": "none"}))
    places = np.arange(len(classes)), np.arange(vectors.shape[0])
    classifier.adopt(Encoder.unscaled(width), replace(machine, vectors=vectors), *places, classes)
    return schema, classifier


class _Imported(Pipeline):
    def decide(self, grid: Grid, job: Job, extras: Extras, on_hold: bool = False) -> Decisions:
        """LIBSVM counts a row's features beyond the model's last in every distance, so they must not be cut off."""
        assert self.schema.sparse
        first_index = self.schema.sparse.first_index
        width = grid.sparse.matrix.shape[1] + grid.sparse.first_index - first_index if grid.sparse else 0
        if width <= len(self.schema.levels):
            return super().decide(grid, job, extras, on_hold)
        machine = Machine.restore(self.classifier.state()["machine"], len(self.schema.levels))
        schema, classifier = _widened(machine, self.classes, width, first_index)
        return replace(self, schema=schema, classifier=classifier).decide(grid, job, extras, on_hold)
