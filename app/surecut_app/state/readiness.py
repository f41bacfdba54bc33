"""Whether the open table can be learnt from, and what the window says of it before any run."""

from surecut.presentation.wording import target_percent
from surecut.promise.goal import Goal
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import counted, quoted
from surecut.table.table import Table


def obstacle_to_running(table: Table | None) -> tuple[str, str] | None:
    """In brief, and in full."""
    if table is None or table.label is None:
        return "Choose the column to predict.", "It holds the known answer for each row."
    try:
        table.labels()
    except SurecutError as error:
        return f"{quoted(table.label)} cannot be predicted.", str(error)
    try:
        if not any(column.role == "feature" for column in table.columns):
            table.features()  # slow if there are any; without, it names the cause at once
    except SurecutError as error:
        return "There is nothing to learn from.", f"{error} The notes under Data say why; a role can be changed there."
    return None


def invitation_to_run(table: Table, goal: Goal) -> tuple[str, str]:
    labelled, name = int((table.labels()[0] >= 0).sum()), quoted(table.label or "")
    rows = counted(labelled, "row")
    if labelled < table.row_count:
        rows = f"the {counted(labelled, 'labelled row')} of {table.row_count:,}"
    if table.label_is_guess:
        advice = f"That is only a guess. Confirm it, or choose another under Predict. Run then learns it from {rows}."
        return f"Is {name} the column to predict?", advice
    news = "how well that goes"
    if goal.max_miss or goal.has_costs:
        news = "how many rows can be decided under your goal"
    elif goal.target:
        news = f"how many rows can be decided at {target_percent(goal.target)} accuracy"
    return f"Ready to learn {name} from {rows}.", f"Press Run to see {news}."
