from PySide6.QtWidgets import QPushButton

from surecut.encoders.installed import encoder_in_use
from surecut.table.samples import SAMPLES
from tests.engine.encoders.toys import toy_hub

MESSAGES = next(sample.path for sample in SAMPLES if sample.name == "banking")


def offers(user):
    buttons = user.bench.sidebar.table.findChildren(QPushButton)
    return [button for button in buttons if button.isVisible() and button.text() == "Install the encoder"]


def test_a_table_with_text_offers_the_encoder_until_it_is_installed(user, tmp_path, monkeypatch):
    with toy_hub(tmp_path / "served", monkeypatch) as hub:
        assert not offers(user)
        user.drop(MESSAGES)
        user.wait(lambda: offers(user))
        assert not hub.requests
        hub.status = 503
        offers(user)[0].click()
        user.wait()
        assert len(user.dialogs.problems) == 1 and "503" in user.dialogs.problems.pop()
        assert encoder_in_use() is None
        hub.status = 200
        offers(user)[0].click()
        user.wait()
    assert encoder_in_use() and not offers(user) and not user.dialogs.problems
