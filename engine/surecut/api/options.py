"""The options of `surecut evaluate`, as typed on a command line or given by keyword. Light to import: no NumPy."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from surecut.runtime.errors import SurecutError


def as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def share_of(value: Any) -> float:
    """From 0.95, "0.95" or "95%"."""
    text = str(value).strip()
    return float(f"{text[:-1]}e-2" if text.endswith("%") else text)


@dataclass(frozen=True)
class Options:
    """Each method gives one option in its proper type. None stands for one that was not given."""

    given: Mapping[str, Any]
    spelled: Callable[[str], str] = str  # an option's name, as its user wrote it

    def __getitem__(self, name: str) -> Any:
        return self.given.get(name)

    def refuse(self, name: str, wanted: str, value: Any) -> SurecutError:
        return SurecutError(f"{self.spelled(name)} takes {wanted}, not {value!r}.")

    def switch(self, name: str) -> bool:
        if str(self[name]) not in ("None", "True", "False", "0", "1"):
            raise self.refuse(name, "True or False", self[name])
        return bool(self[name])

    def word(self, name: str) -> str | None:
        if isinstance(self[name], Iterable) and not isinstance(self[name], str):
            raise SurecutError(f"{self.spelled(name)} takes one name, not a {type(self[name]).__name__}.")
        return None if self[name] is None else str(self[name])

    def words(self, name: str) -> list[str]:
        if isinstance(self[name], str) or not isinstance(self[name], Iterable):
            return [] if self[name] is None else [str(self[name])]
        return [str(word) for word in self[name]]

    def choice(self, name: str, choices: Iterable[str]) -> str | None:
        if (word := self.word(name)) is not None and word not in choices:
            raise self.refuse(name, f"one of {', '.join(choices)}", word)
        return word

    def number(self, name: str, read: Callable[[Any], Any] = float, wanted: str = "a number") -> Any:
        try:
            return None if self[name] is None else read(str(self[name]))
        except ValueError:
            raise self.refuse(name, wanted, self[name]) from None

    def share(self, name: str) -> float | None:
        return self.number(name, share_of, "a share such as 0.95 or 95%")

    def pairs(self, name: str, read: Callable[[str], Any], wanted: str, last_equals: bool = True) -> dict[str, Any]:
        """From a dict, or from texts such as `a=1`. The last equals sign parts them, as a class may be `<=50K`."""
        if hasattr(self[name], "items"):
            parts = [(str(key), "=", str(value)) for key, value in self[name].items()]
        else:
            parts = [text.rpartition("=") if last_equals else text.partition("=") for text in self.words(name)]
        pairs = {}
        for key, equals, value in parts:
            if not equals:
                raise self.refuse(name, wanted, key + value)
            try:
                pairs[key.strip()] = read(value.strip())
            except ValueError:
                raise self.refuse(name, wanted, f"{key}={value}") from None
        return pairs
