"""How to read a file. Whatever is None is worked out from the file itself."""

from dataclasses import asdict, dataclass
from typing import Any

from surecut.runtime.errors import SurecutError

SPACES = "spaces"  # the separator that is any run of spaces and tabs
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "colon": ":", "spaces": SPACES}
DATE_ORDERS = {"day-first": True, "month-first": False}
DECIMALS = {"point": ".", "comma": ","}
ROLE_FLAGS = {"label": "--label", "ignored": "--ignore", "group": "--group", "feature": "--feature", "id": "--id"}

# What Surecut tidies unless told not to, and the words on the control that undoes it.
CLEAN_UPS = {
    "empty-rows": "Keep empty rows",
    "totals": "Keep totals rows and footnotes",
    "repeated-headers": "Keep rows that repeat the header",
    "headings": "Take the names from one row of the header, as they stand",
    "spellings": "Keep values apart that differ in case, spaces or a final full stop",
    "markers": "Keep NA, ? and the like as categories",
}


@dataclass(frozen=True)
class ReadOptions:
    separator: str | None = None
    header_row: int | None = None  # the line or sheet row that holds the names, from 1; 0 if there is none
    sheet: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    day_first: bool | None = None  # whether 01/02/2024 is in February
    keep: tuple[str, ...] = ()  # keys of CLEAN_UPS that are undone

    def __post_init__(self) -> None:
        object.__setattr__(self, "keep", tuple(self.keep))
        if self.separator not in (None, SPACES) and (len(str(self.separator)) != 1 or self.separator in tuple('"\r\n')):
            raise SurecutError(f"The separator must be one character, or one of: {', '.join(SEPARATORS)}.")
        if self.decimal not in (None, ".", ","):
            raise SurecutError("The decimal mark must be a point or a comma.")
        if self.header_row is not None and self.header_row < 0:
            raise SurecutError("The header row counts from 1; use 0 for a file without a header.")
        if unknown := set(self.keep) - set(CLEAN_UPS):
            raise SurecutError(f"There is no clean-up called '{min(unknown)}'. There are: {', '.join(CLEAN_UPS)}.")

    def to_json(self) -> dict[str, Any]:
        """`ReadOptions(**this)` gives the options back."""
        return asdict(self) | {"keep": list(self.keep)}
