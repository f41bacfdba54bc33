"""What the plots draw of the workspace, as plain numbers."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surecut.evaluation.curves import Curve
from surecut.presentation.charts import accuracy_floor
from surecut.presentation.tables import run_name
from surecut.presentation.wording import percent
from surecut_app.state.runs import LiveRun, Run
from surecut_app.state.workspace import Workspace

SHOWN_CANDIDATES = 5  # the best; more could not be told apart


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    colour: int
    curve: Curve
    confidence: np.ndarray  # where each point is drawn: the curve's own, unless it is stretched to share an axis
    faint: bool = False
    dash: int = 0  # which pattern; 0 is a solid line

    @property
    def accuracy(self) -> np.ndarray:
        return self.curve.accuracy

    @property
    def surviving(self) -> np.ndarray:
        return self.curve.surviving

    def read_out(self, point: int) -> str:
        return (
            f"{self.name}\nConfidence ≥ {self.curve.confidence[point]:.4g}: "
            f"{percent(self.surviving[point])} decided, {percent(self.accuracy[point])} right"
        )


@dataclass(frozen=True)
class Cut:
    """The threshold, as a point on the curves. A figure that it does not have is NaN.

    Thresholds that differ by class have no one confidence, and their point need not lie on a curve.
    """

    confidence: float
    surviving: float
    accuracy: float


@dataclass(frozen=True)
class Picture:
    traces: tuple[Trace, ...] = ()
    main: Trace | None = None  # the one with the band and the threshold
    target: float | None = None
    baseline: float | None = None
    confidence_title: str = "Confidence"

    def confidence_range(self) -> tuple[float, float]:
        if not self.traces:
            return 0, 1
        low, high = min(t.confidence[0] for t in self.traces), max(t.confidence[-1] for t in self.traces)
        return (low, high) if low < high else (low - 0.5, high + 0.5)

    @cached_property
    def accuracy_floor(self) -> float:
        return accuracy_floor([trace.curve for trace in self.traces], self.target, self.baseline)


def _curves_of(run: Run | LiveRun) -> dict[str, Curve]:
    return run.result.curves if isinstance(run, Run) else run.snapshot.curves if run.snapshot else {}


def _trace(name: str, colour: int, curve: Curve) -> Trace:
    return Trace(name, colour, curve, curve.confidence)


def _on_axis_of(main: Trace, other: Trace) -> Trace:
    """Confidences from 0 to 1 share an axis as they are. Any other is stretched to fit, and says so."""
    if all(trace.confidence[0] >= 0 and trace.confidence[-1] <= 1 for trace in (main, other)):
        return other
    stretched = np.interp(other.confidence, other.confidence[[0, -1]], main.confidence[[0, -1]])
    return replace(other, confidence=stretched)


def _candidates(tried: dict[str, Curve], colour: int, faint: bool) -> list[Trace]:
    """The best first. Each has a colour and a dash of its own, by the order in which they were tried."""
    best = sorted((name for name in tried if len(tried[name])), key=lambda name: tried[name].aurc or 0)[
        :SHOWN_CANDIDATES
    ]
    places = {name: place for place, name in enumerate((name for name in tried if name in best), 1)}
    return [
        Trace(name, colour + places[name], tried[name], tried[name].confidence, faint, places[name]) for name in best
    ]


def picture_of(workspace: Workspace) -> Picture:
    shown = workspace.shown
    if shown is None:
        return Picture(target=workspace.goal.target)
    confidence, curves = workspace.confidence_of(shown), _curves_of(shown)
    titles = {each.name: each.title for each in shown.confidences}
    name, colour = run_name(shown.number, shown.spec), shown.number - 1
    main = _trace(name, colour, curves[confidence]) if curves.get(confidence) else None
    others = []
    if workspace.all_confidences and len(titles) > 1:
        main = main and replace(main, name=f"{shown.number}. By {titles[confidence].lower()}")
        for step, key in enumerate((key for key in curves if key != confidence), 1):
            others.append(_trace(f"{shown.number}. By {titles[key].lower()}", colour + step, curves[key]))
    for run in workspace.runs:
        if run.overlaid and run is not shown:
            curve = run.result.curve(workspace.confidence_of(run))
            others.append(_trace(run_name(run.number, run.spec), run.number - 1, curve))
    facts = shown.result if isinstance(shown, Run) else shown.snapshot
    if isinstance(shown, LiveRun) and shown.snapshot:
        others += _candidates(shown.snapshot.candidates, colour, faint=bool(main))
    traces = [trace for trace in (main, *others) if trace and len(trace.curve)]
    traces[1:] = [_on_axis_of(traces[0], trace) for trace in traces[1:]]
    title = "Confidence" if titles[confidence] == "Confidence" else f"Confidence ({titles[confidence].lower()})"
    if any(trace.confidence is not trace.curve.confidence for trace in traces):
        title += "; the others are stretched to fit"
    return Picture(
        tuple(traces), main, workspace.goal_for(shown).target, facts.majority_accuracy if facts else None, title
    )


def threshold_of(workspace: Workspace) -> float:
    """The loosest one in force. While a run is live it is where hindsight would put it."""
    if workspace.hand_set is not None:
        return workspace.hand_set
    if workspace.outcome:
        return min(workspace.outcome.policy.thresholds)
    curve, target = workspace.curve, workspace.live and workspace.goal_for(workspace.live).target
    estimate = curve.loosest_at(target) if curve and target else None
    return estimate.threshold if estimate else -math.inf


def differs_by_class(workspace: Workspace) -> bool:
    return bool(workspace.outcome and workspace.outcome.policy.differs_by_class)


def cut_of(workspace: Workspace) -> Cut | None:
    if not (curve := workspace.curve):
        return None
    if workspace.outcome and differs_by_class(workspace):
        tally = workspace.outcome.shown.tally
        return Cut(math.nan, tally.decided, math.nan if tally.accuracy is None else tally.accuracy)
    reading = curve.at(threshold_of(workspace))
    place = float(np.clip(reading.threshold, curve.confidence[0], curve.confidence[-1]))
    accuracy = math.nan if reading.accuracy is None else reading.accuracy
    return Cut(place, reading.surviving, accuracy)


def snapped(curve: Curve, axis: str, value: float) -> float:
    """The curve's own confidence that is nearest to a place on either axis."""
    return float(curve.confidence[np.abs(getattr(curve, axis) - value).argmin()])


def stepped(curve: Curve, threshold: float, steps: int) -> float:
    """A step is about one percent of the rows, and at least one point."""
    now = min(int(np.searchsorted(curve.confidence, threshold)), len(curve) - 1)
    wanted = int(np.abs(curve.surviving - (curve.surviving[now] - steps / 100)).argmin())
    wanted = max(wanted, now + 1) if steps > 0 else min(wanted, now - 1)
    return float(curve.confidence[np.clip(wanted, 0, len(curve) - 1)])
