"""Fetches the standard encoder. This is Surecut's only use of the network."""

from surecut.encoders.encoder import Encoder
from surecut.encoders.installed import draft_folder, install_folder
from surecut.encoders.layout import TOKENIZER, read_layout
from surecut.encoders.record import STANDARD
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = (TOKENIZER, "onnx/model_quantized.onnx")


def install_standard(job: Job | None = None) -> Encoder:
    from huggingface_hub import hf_hub_download

    with draft_folder() as draft:
        try:
            for name in FILES:
                hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=draft, token=False)
        except Exception as error:
            raise SurecutError("The encoder could not be fetched from huggingface.co.") from error
        if read_layout(draft).digest() != STANDARD.digest:
            raise SurecutError("The files that arrived are not the encoder's. Nothing was installed.")
        return install_folder(draft, job)
