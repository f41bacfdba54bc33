"""What a saved model knows of its encoder."""

from dataclasses import asdict, dataclass

from surecut.runtime.state import State, checked


@dataclass(frozen=True)
class EncoderRecord:
    name: str
    digest: str  # SHA-256 of all that decides the vectors; this, not the name, identifies the encoder
    width: int  # the length of a vector

    def __str__(self) -> str:
        return f"{self.name} ({self.short_digest})"

    @property
    def short_digest(self) -> str:
        return self.digest[:12]

    @property
    def install_command(self) -> str:
        return "surecut encoder install" if self.digest == STANDARD.digest else "surecut encoder install FOLDER"

    def state(self) -> State:
        return asdict(self)

    @classmethod
    def restore(cls, state: State) -> "EncoderRecord":
        return cls(checked(state, "name", str), checked(state, "digest", str), checked(state, "width", int))


# The encoder that `surecut encoder install` fetches, and that the packaged app includes.
STANDARD = EncoderRecord("all-MiniLM-L6-v2", "2d68d1c117331c24b5035853ee2020944c0ef42e909850a2d7c11a39a098d212", 384)
