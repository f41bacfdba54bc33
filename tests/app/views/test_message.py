from PySide6.QtGui import QFont

from tests.app.driving import click_cell, run, show_tab
from tests.engine.messages import ENGLISH, tickets


def bold_runs(block):
    text = block.text().encode("utf-16-le")
    bold = [run for run in block.textFormats() if run.format.fontWeight() == QFont.Weight.Bold]
    return [text[2 * run.start : 2 * (run.start + run.length)].decode("utf-16-le") for run in bold]


def test_a_message_is_shown_as_text_with_its_deciding_words_marked(new_user, tmp_path):
    frame = tickets(120)
    frame["message"] = "<b>😀</b> <img src=x> &amp; " + frame.message
    frame.to_csv(path := tmp_path / "tickets.csv", index=False)
    user = new_user(path)
    run(user, "auto")
    click_cell(show_tab(user, "rows").view, 2, 0)
    user.wait()
    panel = user.bench.why
    why, shown = panel.explanation, panel.message.document().findBlockByNumber(1)
    assert panel.message.isVisible() and panel.profile.isHidden()
    assert shown.text() == frame.message[why.row]
    assert set(bold_runs(shown)) & set(ENGLISH[why.prediction].split())
    assert all(similar.text in panel.message.toPlainText() for similar in why.similar) and len(why.similar) == 5
