"""What Surecut tells the user about a table."""

from typing import Any


class Note(str):
    """A sentence, with what a view needs to offer its undo."""

    kind: str  # reading, label, id, group, leak, stray, unlabelled or left-out
    column: str | None
    undo: dict[str, Any] | None  # `{"keep": clean-up}`, `{"group": "on" or "off"}`, or `{"role": role}` for the column

    def __new__(
        cls, text: str, kind: str = "reading", column: str | None = None, undo: dict[str, Any] | None = None
    ) -> "Note":
        note = super().__new__(cls, text)
        note.kind, note.column, note.undo = kind, column, undo
        return note

    @property
    def is_warning(self) -> bool:
        """Whether it bears on how far the figures can be trusted."""
        return self.kind in ("group", "leak", "stray")
