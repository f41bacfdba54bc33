import shutil

import numpy as np
import pytest

from surecut.encoders import installed
from surecut.encoders.installed import encoder_in_use, find_encoder, install_folder, installed_encoders, remove_encoder
from surecut.encoders.record import STANDARD, EncoderRecord
from surecut.runtime.errors import SurecutError
from tests.engine.encoders.toys import WORDS, tokenizer, write_encoder

MODEL = "onnx/model.onnx"


def test_new_runs_use_the_last_installed_and_a_record_finds_its_own(tmp_path):
    assert encoder_in_use() is None
    first, second = (install_folder(write_encoder(tmp_path / str(seed) / "toy", seed)) for seed in (0, 1))
    assert installed_encoders() == [second, first]
    assert find_encoder(EncoderRecord.restore(first.record.state())) == first
    install_folder(tmp_path / "0" / "toy")
    assert installed_encoders() == [first, second]
    remove_encoder(first)
    assert encoder_in_use() == second
    with pytest.raises(SurecutError, match=r"toy \(\w{12}\), which is not installed.*surecut encoder install FOLDER$"):
        find_encoder(first.record)
    with pytest.raises(SurecutError, match=r"run: surecut encoder install$"):
        find_encoder(STANDARD)


def test_an_encoder_is_known_by_its_content_and_outlasts_its_folder(tmp_path):
    first = install_folder(write_encoder(tmp_path / "toy"))
    vectors = first.encode(["late fee"])
    remove_encoder(first)
    install_folder((tmp_path / "toy").rename(tmp_path / "renamed [2]"))
    shutil.rmtree(tmp_path / "renamed [2]")
    assert np.array_equal(find_encoder(first.record).encode(["late fee"]), vectors)
    pooled = write_encoder(tmp_path / "toy", settings={"1_Pooling/config.json": {"pooling_mode": "cls"}})
    assert install_folder(pooled).record.digest != first.record.digest


def test_a_changed_file_stops_the_encoder_until_it_is_installed_again(tmp_path):
    encoder = install_folder(write_encoder(tmp_path / "toy"))
    shutil.copyfile(write_encoder(tmp_path / "other", seed=1) / MODEL, encoder.folder / MODEL)
    with pytest.raises(SurecutError, match=r"is damaged.*surecut encoder install"):
        encoder.encode(["card"])
    install_folder(tmp_path / "toy")
    assert len(encoder.encode(["card"])) == 1


def test_the_apps_own_encoder_serves_until_the_user_chooses_another(tmp_path, store, monkeypatch):
    record = install_folder(write_encoder(tmp_path / "toy")).record
    monkeypatch.setattr(installed, "INCLUDED", store.rename(tmp_path / "included"))
    assert encoder_in_use().record == record
    with pytest.raises(SurecutError, match="part of this app"):
        remove_encoder(encoder_in_use())
    other = install_folder(write_encoder(tmp_path / "other", seed=1))
    assert encoder_in_use() == other and len(find_encoder(record).encode(["card"])) == 1


@pytest.mark.parametrize(
    ("how", "spoil", "cause"),
    [
        ({}, shutil.rmtree, "no such folder"),
        ({}, lambda folder: (folder / MODEL).rename(folder / "pytorch_model.bin"), "no .onnx file"),
        ({}, lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer.json"),
        ({}, lambda folder: (folder / MODEL).write_text("version https://git-lfs"), "not an ONNX model"),
        ({}, lambda folder: (folder / "tokenizer.json").write_text("{"), "tokenizer.json cannot be read"),
        ({"settings": {"tokenizer.json": {"model": 1}}}, None, "not a tokenizer"),
        ({"settings": {"tokenizer.json": tokenizer([*WORDS, "extra"])}}, None, "fails on the tokens"),
        ({"settings": {"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}}, None, "weightedmean"),
        ({"inputs": ["pixel_values"]}, None, "wants 'pixel_values'"),
        ({"output": "logits"}, None, "not vectors"),
        ({"save_as_external_data": True, "location": "weights.bin", "size_threshold": 0}, None, "model.onnx_data"),
    ],
)
def test_a_folder_that_is_no_encoder_is_refused_by_name(how, spoil, cause, tmp_path, store, capfd):
    folder = write_encoder(tmp_path / "downloads", **how)
    if spoil:
        spoil(folder)
    with pytest.raises(SurecutError, match=f"downloads is not a sentence encoder.*{cause}"):
        install_folder(folder)
    assert not list(store.glob("*")) and capfd.readouterr() == ("", "")


def test_a_home_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "home").write_text("a file")
    with pytest.raises(SurecutError, match=r"encoders in .*home.* could not be changed"):
        install_folder(write_encoder(tmp_path / "toy"))
    assert encoder_in_use() is None
