"""What outlives a launch: recent files, the theme and the layout."""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from surecut.runtime.atomic import atomic_path
from surecut.runtime.errors import SurecutError
from surecut.runtime.user_folder import user_folder
from surecut_app.state.events import Event

MOST_RECENT = 8


@dataclass
class Preferences:
    recent: list[str] = field(default_factory=list)
    theme: str = "system"
    folder: str = ""  # where file dialogs start
    open_review: str = ""  # the file of a review that was not closed
    layout: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.recent_changed = Event()

    @classmethod
    def load(cls) -> "Preferences":
        """A missing or damaged file gives the defaults."""
        preferences = cls()
        with suppress(OSError, ValueError, AttributeError):
            stored = json.loads((user_folder() / "preferences.json").read_bytes())
            for name in (each.name for each in fields(cls)):
                if isinstance(stored.get(name), type(getattr(preferences, name))):
                    setattr(preferences, name, stored[name])
        preferences.layout = {name: str(value) for name, value in preferences.layout.items()}
        return preferences

    def save(self) -> None:
        with suppress(OSError, SurecutError):  # a read-only home folder costs only the memory
            user_folder().mkdir(parents=True, exist_ok=True)
            with atomic_path(user_folder() / "preferences.json") as path:
                path.write_text(json.dumps(asdict(self), indent=1))

    def remember(self, path: Path) -> None:
        name = str(path.absolute())
        self.recent = [name, *(other for other in self.recent if other != name)][:MOST_RECENT]
        self.folder = str(path.absolute().parent)
        self.save()
        self.recent_changed.emit()

    def recent_files(self) -> list[Path]:
        return [path for path in map(Path, map(str, self.recent)) if os.path.isfile(path)]  # noqa: PTH113 (never raises)
