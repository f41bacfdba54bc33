"""The goal panel, the table of other goals, and what the window makes of a goal."""

from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from surecut.promise.goal import Goal
from tests.app.driving import LEFT, cells, click_cell, read_rows, run, set_repeats, show_tab, write_table


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)


def test_limits_and_costs_apply_at_once_and_are_saved(user, new_user, tmp_path):
    first, panel = run(user), user.bench.sidebar.goal
    panel.wanted.setChecked(False)
    panel.limited.setChecked(True)
    panel.misses.lines[0].choice.setCurrentText("yes")
    type_into(panel.misses.lines[0].field, "7,5")
    panel.costed.setChecked(True)
    panel.costs.lines[0].choice.setCurrentText("no")
    type_into(panel.costs.lines[0].field, "1,500")
    type_into(panel.review, "0,5")
    panel.unit.setEditText("€")
    user.wait()
    goal = Goal(None, False, {"yes": 0.075}, {"no": 1500}, 0.5, "€")
    assert user.workspace.runs == [first] and user.workspace.outcome.policy == first.result.promise(goal).policy
    assert (
        "missing at most 7.5% of 'yes'" in user.bench.headline.text() and "cost about €" in user.bench.headline.text()
    )
    user.choose("save", path := tmp_path / "goal.surecut-project")
    again = new_user(next(tmp_path.glob(f"{path.stem}*")))
    shown = again.bench.sidebar.goal
    assert again.workspace.goal == goal and again.bench.headline.text() == user.bench.headline.text()
    assert (shown.misses.amounts(), shown.costs.amounts(), shown.review.value()) == (goal.max_miss, goal.costs, 0.5)
    panel.limited.setChecked(False)
    assert not user.workspace.goal.max_miss
    panel.limited.setChecked(True)
    assert user.workspace.goal == goal
    panel.misses.lines[0].remove.click()
    user.wait()
    assert not panel.limited.isChecked() and "Nothing is guaranteed" in user.bench.headline.lines[0].text()


def test_hundreds_of_classes_fit_the_sidebar_and_none_is_listed_twice(new_user, tmp_path):
    classes = [f"a rather long name for class {n}" for n in range(300)]
    user = new_user(write_table(tmp_path / "many.csv", 3000, classes=classes))
    sidebar, panel, size = user.bench.sidebar, user.bench.sidebar.goal, user.window.size()
    width = sidebar.width()
    panel.limited.setChecked(True)
    panel.costed.setChecked(True)
    for _ in range(29):
        panel.misses.add.click()
    panel.misses.lines[0].choice.setCurrentIndex(panel.misses.lines[1].choice.currentIndex())
    QTest.qWait(50)
    assert len(user.workspace.goal.max_miss) == len({line.choice.currentText() for line in panel.misses.lines}) == 30
    assert (user.window.size(), sidebar.width()) == (size, width) and panel.widget().width() <= panel.viewport().width()
    assert sidebar.run.visibleRegion().boundingRect() == sidebar.run.rect()


def test_amounts_stay_with_their_label_and_runs_take_the_classes_that_they_have(new_user, tmp_path):
    path = write_table(tmp_path / "three.csv", classes=("a", "b", "c"))
    lines = path.read_text().splitlines()
    path.write_text("\n".join(f"{'ab'[n % 2] if n else 'side'},{line}" for n, line in enumerate(lines)))
    user = new_user(path)
    workspace, panel = user.workspace, user.bench.sidebar.goal
    workspace.setup.settings["knn"] = {"positive": "a"}
    old = run(user)
    workspace.set_goal(goal := Goal(0.7, False, {"a": 0.3, "b": 0.2}))
    user.wait()
    assert old.result.classes == ("not a", "a") and workspace.outcome.policy.goal == Goal(0.7, False, {"a": 0.3})
    assert "This run has no class 'b'" in user.bench.headline.text()
    workspace.edit_table(workspace.table.with_label("side"))
    assert workspace.goal == Goal(0.7) and not panel.limited.isChecked()
    workspace.set_goal(Goal(0.7, False, {"a": 0.01}))
    user.wait()
    assert workspace.outcome.policy.goal == Goal(0.7, False, {"a": 0.3})
    workspace.edit_table(workspace.table.with_label("class"))
    assert workspace.goal == goal and panel.misses.amounts() == goal.max_miss
    user.drop(write_table(tmp_path / "other.csv"))
    assert workspace.goal == Goal(0.7) and not user.dialogs.problems


def test_the_table_of_goals_gives_what_each_would_promise_and_a_click_adopts_it(user):
    user.workspace.set_goal(Goal(0.9, costs={"yes": 4}))
    result, page = run(user).result, show_tab(user, "goals")
    rows = cells(page.table)
    assert "looks lucky" in page.caption.text() and [rows[0]["Target"], rows[-1]["Decided"]] == ["none", "no promise"]
    place = [row["Target"] for row in rows].index("85%")
    promise = result.promise(Goal(0.85, costs={"yes": 4}))
    assert rows[place]["Decided"] == f"{promise.decided:.1%}"
    assert rows[place]["Cost of 1,000 rows"] == f"{1000 * promise.costs.policy.mean:,.0f}"
    click_cell(page.table, place, 1)
    user.wait()
    assert user.workspace.outcome.policy == promise.policy and user.bench.sidebar.goal.percent.text() == "85%"
    QTest.mouseClick(page.chart, LEFT, pos=QPoint(3, 30))
    user.wait()
    assert user.workspace.goal == Goal(costs={"yes": 4}) and not user.bench.sidebar.goal.wanted.isChecked()


def test_a_refusal_is_one_click_from_the_nearest_promise(user):
    user.set_target(99.9)
    run(user)
    headline = user.bench.headline
    assert "The nearest goal that can be promised is at least" in headline.lines[1].text()
    headline.details.click()
    assert "looks lucky" in headline.lines[2].text()
    offered = user.workspace.outcome.nearest
    headline.nearest.click()
    user.wait()
    headline.details.click()
    assert headline.sizeHint().height() < sum(line.height() for line in headline.lines[:2]) + 35
    promise = user.workspace.outcome.promise
    assert promise.promised and promise.decided == offered.decided and headline.nearest.isHidden()


def test_run_all_shows_the_cheapest_run(user, monkeypatch):
    setup = user.workspace.setup
    quick = ("sort-supervised", "knn", "delta-supervised")
    set_repeats(user, 1)
    monkeypatch.setattr(setup, "specs_for_all", lambda _, goal: [type(setup).spec(setup, goal, name) for name in quick])
    user.workspace.set_goal(Goal(costs={"yes": 6}, review_cost=0.3))
    user.choose("run_all")
    costs = [float(row["Cost of 1,000 rows"]) for row in cells(user.bench.tabs.runs)]
    assert len(set(costs)) == 3 and user.workspace.current is user.workspace.runs[costs.index(min(costs))]


def test_thresholds_that_differ_by_class_are_marked_only_where_one_point_is_true(user):
    user.workspace.set_goal(Goal(max_miss={"yes": 0.05}))
    run(user)
    curves, tally = user.bench.curves, user.workspace.outcome.shown.tally
    assert user.workspace.outcome.policy.differs_by_class
    assert not any(plot.line.isVisible() for plot in curves.board.plots)
    curves.show_trade_off()
    assert (curves.board.plots[0].line.value(), curves.board.cut.accuracy) == (tally.decided, tally.accuracy)


def test_every_list_of_rows_agrees_with_the_promise_under_switched_answers(user, tmp_path):
    user.workspace.set_goal(Goal(costs={"yes": 8}, review_cost=0.6))
    run(user, repeats="automatic")
    outcome, page = user.workspace.outcome, show_tab(user, "rows")
    assert outcome.policy.switches and outcome.run.result.calibration.is_pooled
    user.choose("predictions", path := tmp_path / "predictions.csv")
    listed = [(row["True class"], row["Predicted"]) for row in cells(page.view) if row["Decision"] == "auto"]
    assert listed == [(row["actual"], row["prediction"]) for row in read_rows(path) if row["decision"] == "auto"]
    classes = outcome.run.result.classes
    assert [[listed.count((a, b)) for b in classes] for a in classes] == outcome.promise.tally.confusion.tolist()


def test_a_row_in_review_shows_its_likeliest_classes(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "three.csv", 400, classes=("a", "b", "c")))
    user.set_target(80)
    run(user)
    view = show_tab(user, "rows").view
    user.wait(lambda: all(row["Likeliest"] != "…" for row in cells(view)))
    rows = cells(view)
    assert {row["Decision"] for row in rows} == {"auto", "review"}
    assert all(row["Likeliest"][:1] == (row["Predicted"] if row["Decision"] == "review" else "") for row in rows)
    place = next(place for place, row in enumerate(rows) if "|" in row["Likeliest"])
    view.setCurrentIndex(view.model().index(place, 0))
    user.wait()
    assert user.bench.why.verdict.text().endswith(f"Likeliest: {rows[place]['Likeliest']}")
