"""What the plots draw of the workspace, as plain numbers."""

import math
from dataclasses import dataclass, replace

import numpy as np

from surecut.evaluation.curves import Curve
from surecut.presentation.wording import percent
from surecut_app.state.runs import LiveRun, Run, run_name
from surecut_app.state.workspace import Workspace

STEADY_ROWS = 100
THIN_TAIL = 0.02  # points with less surviving than this swing wildly, and do not set the scale
FAR_BASELINE = 1.5  # a baseline that is this many times the curves' height below them would flatten them
SHOWN_CANDIDATES = 12


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    colour: int
    curve: Curve
    confidence: np.ndarray  # where each point is drawn: the curve's own, unless it is stretched to share an axis
    faint: bool = False

    @property
    def accuracy(self) -> np.ndarray:
        return self.curve.accuracy

    @property
    def surviving(self) -> np.ndarray:
        return self.curve.surviving

    @property
    def steady_points(self) -> int:
        """How many of the points have enough rows behind them to be more than noise."""
        enough = min(THIN_TAIL, STEADY_ROWS / self.curve.distinct)
        return max(1, int(np.count_nonzero(self.surviving >= enough)))

    def read_out(self, point: int) -> str:
        return (
            f"{self.name}\nConfidence ≥ {self.curve.confidence[point]:.4g}: "
            f"{percent(self.surviving[point])} decided, {percent(self.accuracy[point])} right"
        )


@dataclass(frozen=True)
class Cut:
    """The threshold, as a point on the curves. A figure that it does not have is NaN."""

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

    def accuracy_range(self) -> tuple[float, float]:
        lows = [t.accuracy[t.surviving >= min(THIN_TAIL, t.surviving[0])].min() for t in self.traces]
        lows += [self.main.curve.low[0]] if self.main else []
        low = min([*lows, self.target or 1, 0.99 if lows else 0.5])
        if self.baseline is not None and low - self.baseline < FAR_BASELINE * (1 - low):
            low = min(low, self.baseline)
        return max(0, low - (1 - low) * 0.06), 1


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
        best_first = sorted(shown.snapshot.candidates.items(), key=lambda item: item[1].aurc or 0)
        colours = {tried: colour + step for step, tried in enumerate(shown.snapshot.candidates, 1)}
        for place, (tried, curve) in enumerate(best_first[:SHOWN_CANDIDATES]):
            others.append(Trace(tried, colours[tried], curve, curve.confidence, bool(main or place)))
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
        return min(workspace.outcome.thresholds)
    curve, target = workspace.curve, workspace.live and workspace.goal_for(workspace.live).target
    estimate = curve.loosest_at(target) if curve and target else None
    return estimate.threshold if estimate else -math.inf


def differs_by_class(workspace: Workspace) -> bool:
    return bool(workspace.outcome and len(set(workspace.outcome.thresholds)) > 1)


def cut_of(workspace: Workspace) -> Cut | None:
    if not (curve := workspace.curve):
        return None
    reading = curve.at(threshold_of(workspace))
    place = float(np.clip(reading.threshold, curve.confidence[0], curve.confidence[-1]))
    accuracy = math.nan if reading.accuracy is None or differs_by_class(workspace) else reading.accuracy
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
