"""Installs the standard encoder. Fetching it is Surecut's only use of the network."""

from pathlib import Path

from surecut.encoders.encoder import SentenceEncoder
from surecut.encoders.files import TOKENIZER, read_files
from surecut.encoders.installed import draft_folder, install_folder, installed_encoders, use_encoder
from surecut.encoders.record import STANDARD
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = (TOKENIZER, "onnx/model_quantized.onnx")
BYTES = 23_684_031
PATIENCE_SECONDS = 20  # with a silent server


class NotFetched(SurecutError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"The encoder could not be fetched from huggingface.co: {cause}. Nothing was installed.")


def install_standard(job: Job | None = None) -> SentenceEncoder:
    """Use it for new runs. It is fetched unless a sound copy is here already."""
    job = job or Job()
    for encoder in installed_encoders():
        if encoder.record == STANDARD and (encoder.is_included or encoder.is_intact()):
            use_encoder(encoder)
            return encoder
    with draft_folder() as draft:
        _fetch(draft, job)
        return install_folder(draft, job)


def _fetch(folder: Path, job: Job) -> None:
    """By the hub's own session, as `hf_hub_download` hears Cancel only every 10 MB, and reports on the computer."""
    import httpx2
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.errors import OfflineModeIsEnabled

    received = 0
    job.report("Fetching the encoder", 0)
    try:
        for name in FILES:
            address = hf_hub_url(REPOSITORY, name, revision=REVISION)
            with (
                get_session().stream("GET", address, timeout=PATIENCE_SECONDS) as response,
                (folder / Path(name).name).open("wb") as file,
            ):
                if not response.is_success:
                    raise NotFetched(f"the server answered {response.status_code} {response.reason_phrase}")
                for piece in response.iter_bytes():
                    received += file.write(piece)
                    if received > BYTES:
                        raise NotFetched("what arrived is not the encoder")
                    job.report("Fetching the encoder", received / BYTES)
    except OfflineModeIsEnabled as error:
        raise NotFetched("HF_HUB_OFFLINE forbids it") from error
    except (httpx2.HTTPError, httpx2.InvalidURL, ImportError) as error:  # the last, for a SOCKS proxy
        raise NotFetched(f"the connection failed ({error})") from error
    if received != BYTES or read_files(folder).digest() != STANDARD.digest:
        raise NotFetched("what arrived is not the encoder")
