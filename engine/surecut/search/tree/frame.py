"""Choose the frame in which the tree filters. A poor choice costs time, never exactness."""

import math

import numpy as np

from surecut.kernels.arrays import aligned
from surecut.kernels.simd.lanes import LANES
from surecut.kernels.tree.frame import ROUNDING, ROWS_AT_ONCE, Frame, project
from surecut.runtime.blas import one_blas_thread
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.duplicates import least_rows, refuse_unusable

MOST_FULL_AXES = 160
PARTIAL_AXES = 128
# A partial frame filters well only if its axes carry this much of the spread.
LEAST_SHARE_KEPT = 0.8
# Where a scan of the non-zero axes alone is quicker, and its margin still small.
FEWEST_FOR_PRODUCTS, MOST_FOR_PRODUCTS, MOST_FILLED = 32, 50_000, 0.3


def _sample(rows: np.ndarray, picks: np.ndarray, size: int) -> np.ndarray:
    return rows[picks[:: max(1, len(picks) // size)]]


def _middle(values: np.ndarray) -> np.ndarray:
    return np.sort(values, axis=0)[len(values) // 2]


def _mostly_zero(centred: np.ndarray) -> bool:
    fitting = FEWEST_FOR_PRODUCTS < centred.shape[1] < MOST_FOR_PRODUCTS
    return fitting and bool(np.count_nonzero(centred) < MOST_FILLED * centred.size)


def scanned_axes(rows: np.ndarray, picks: np.ndarray) -> float:
    """What the flat scan costs for each pair of rows, counted in axes."""
    sample = _sample(rows, picks, 32)
    centred = sample - _middle(sample)
    return 1.5 * np.count_nonzero(centred) / len(sample) if _mostly_zero(centred) else rows.shape[1]


def _principal_axes(sample: np.ndarray) -> np.ndarray | None:
    """Orthonormal columns, by falling variance; None where a few axes cannot stand for many columns."""
    if sample.shape[1] <= MOST_FULL_AXES:
        return np.linalg.eigh(sample.T @ sample)[1][:, ::-1]
    if len(sample) < 4 * PARTIAL_AXES:
        return None
    held_out, sample = sample[: LANES * 4], sample[LANES * 4 :].astype(np.float32)
    basis = sample.T @ (sample @ sample[:PARTIAL_AXES].T)
    basis = np.linalg.qr((sample.T @ (sample @ np.linalg.qr(basis)[0])).astype(np.float64))[0]
    if np.square(held_out @ basis).sum() < LEAST_SHARE_KEPT * np.square(held_out).sum():
        return None
    reduced = sample @ basis
    return basis @ np.linalg.eigh(reduced.T @ reduced)[1][:, ::-1]


def choose_frame(rows: np.ndarray, picks: np.ndarray, bounded: bool, counting: bool = False) -> Frame:
    """Bounds want principal axes. Counting needs upper bounds too, which a partial frame does not give."""
    columns = rows.shape[1]
    rotate = bounded and not (counting and columns > MOST_FULL_AXES)
    middle = _middle(_sample(rows, picks, 32))
    sample = _sample(rows, picks, min(1500, 256 + 4 * columns) if rotate else 32) - middle
    lengths = np.sqrt(np.einsum("ij,ij->i", sample, sample))
    typical = float(_middle(lengths)) or float(lengths.max()) or 1.0
    # Within this range, a square that underflows in float64 is far inside the frame's absolute margin.
    scale = 2.0 ** -max(-400, math.frexp(typical)[1])
    directions = None
    if rotate and columns > 1:
        sample *= (1 / np.maximum(lengths, 3 * typical))[:, None]  # so that no outlier claims an axis
        sample -= sample.mean(axis=0)
        # BLAS threads spin after their work is done, and would take a core from the search that follows.
        with one_blas_thread():
            directions = _principal_axes(sample)
    turned = 0 if directions is None else directions.shape[1]
    padded = np.zeros((columns, -(-turned // LANES) * LANES))
    if directions is not None:
        padded[:, :turned] = directions
    rotation = aligned((padded.shape[1] // LANES, columns, LANES), np.float64)
    rotation[:] = padded.reshape(columns, -1 if turned else 0, LANES).transpose(1, 0, 2)
    centre = np.zeros(-(-columns // LANES) * LANES)
    centre[:columns] = middle
    partial = 0 < turned < columns
    mostly_zero = not bounded and _mostly_zero(sample)
    axes = turned + partial if turned else columns + mostly_zero
    # The left-out length comes from a difference of squares, which loses half of float64's digits.
    error = ROUNDING + (math.sqrt(columns * turned * 2.0**-50) if partial else 0)
    stretch = 1 + 4 * error + (8 if mostly_zero else 2) * (axes + 8) * ROUNDING
    return Frame(centre, scale, rotation, axes, bounded, partial, mostly_zero, error, np.float32(stretch))


def project_into(frame: Frame, rows: np.ndarray, picks: np.ndarray, points: np.ndarray, slacks: np.ndarray) -> None:
    scratch = np.zeros(ROWS_AT_ONCE * (len(frame.centre) + 1))
    if not project(frame, rows, picks, points, slacks, scratch, np.empty(len(frame.centre) + LANES, np.int32)):
        refuse_unusable(rows[picks[np.isinf(slacks)]])


def rows_for_a_thread(frame: Frame) -> int:
    return least_rows(len(frame.centre) * (2 + len(frame.rotation)))


def project_rows(frame: Frame, rows: np.ndarray, picks: np.ndarray, job: Job) -> np.ndarray:
    points, slacks = np.empty((len(picks), frame.axes), np.float32), np.empty(len(picks), np.float32)

    def work(start: int, stop: int) -> None:
        project_into(frame, rows, picks[start:stop], points[start:stop], slacks[start:stop])

    for_chunks(work, len(picks), job, rows_for_a_thread(frame))
    return points
