import pytest

from surecut.encoders.download import REVISION, install_standard
from surecut.encoders.installed import encoder_in_use, install_folder
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from tests.engine.encoders.toys import toy_hub, write_encoder

MODEL = "model_quantized.onnx"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with toy_hub(tmp_path / "served", monkeypatch) as server:
        yield server


def test_only_the_pinned_files_are_asked_for_and_only_once(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "the-users-own")
    fractions = []
    standard = install_standard(Job(lambda _, fraction: fractions.append(fraction)))
    assert encoder_in_use() == standard and len(standard.encode(["card"])) == 1 and 1 in fractions
    install_folder(write_encoder(tmp_path / "other", seed=1))
    assert install_standard() == standard == encoder_in_use()
    assert [REVISION in request.path for request in hub.requests] == [True, False, True, False]
    assert not any("Authorization" in request.headers for request in hub.requests)


def test_a_damaged_copy_is_fetched_again(hub):
    (install_standard().folder / MODEL).write_bytes(b"")
    assert install_standard().is_intact()


def hang_up(hub):
    hub.shutdown()
    hub.server_close()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (hang_up, "the connection failed"),
        (lambda hub: setattr(hub, "withheld_bytes", 1), "the connection failed"),
        (lambda hub: setattr(hub, "status", 503), "the server answered 503"),
        (lambda hub: hub.files.update({MODEL: hub.files[MODEL][::-1]}), "is not the encoder"),
        (lambda hub: hub.files.update({MODEL: hub.files[MODEL] * 2}), "is not the encoder"),
        (lambda hub: hub.files.update({"tokenizer.json": b"<p>Please sign in"}), "is not the encoder"),
    ],
)
def test_a_failed_fetch_leaves_nothing_and_says_why(spoil, cause, hub, store):
    spoil(hub)
    with pytest.raises(SurecutError, match=rf"huggingface\.co: .*{cause}.*Nothing was installed"):
        install_standard()
    assert not list(store.iterdir())


@pytest.mark.parametrize("stage", ["Fetching", "Checking", "Copying"])
def test_cancel_leaves_nothing(stage, hub, store):
    job = Job(lambda status, fraction: job.cancel() if status.startswith(stage) and fraction != 0 else None)
    with pytest.raises(Cancelled):
        install_standard(job)
    assert not list(store.iterdir())
