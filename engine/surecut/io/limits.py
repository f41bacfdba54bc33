"""How large a table may be. Scoring streams, so only the limits on columns and on a line apply to it."""

import psutil

from surecut.runtime.address_space import address_space_left, limit_is_too_low
from surecut.runtime.errors import SurecutError

ROWS = 100_000_000
COLUMNS = 100_000
SPARSE_COLUMNS = 5_000_000
CLASSES = 2_000
UNPACKED_BYTES = 50 * 2**30
WORKBOOK_BYTES = 2 * 2**30  # unpacked; a sheet is read whole
TEXT_BYTES = 1900 * 2**20  # in one column; Arrow's strings end at 2 GB
LINE_CHARACTERS = 64 * 2**20

_RESERVE = 200 * 2**20  # for the next chunk, and for showing the message


def size_text(count: float) -> str:
    return f"{count / 2**30:,.1f} GB" if count >= 2**30 else f"{count / 2**20:,.0f} MB"


def check_count(name: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise SurecutError(f"{name} has more than {limit:,} {things}, which is the most that Surecut opens.")


def check_unpacked(name: str, size: int, limit: int) -> None:
    if size > limit:
        raise SurecutError(f"{name} unpacks to more than {size_text(limit)}, which is the most that Surecut opens.")


def free_memory() -> int:
    return int(max(min(psutil.virtual_memory().available, address_space_left()), 0))


def too_large(name: str, detail: str = "") -> SurecutError:
    if address_space_left() < psutil.virtual_memory().available:
        return SurecutError(f"{limit_is_too_low()} {name} does not fit{detail}. Raise the limit.")
    return SurecutError(
        f"{name} does not fit in memory{detail}. Train on a sample of its rows; a file of any length can be scored."
    )


def check_memory(name: str, needed: float) -> None:
    if needed > 2**24 and needed + _RESERVE > (free := free_memory()):
        raise too_large(name, f": it needs about {size_text(needed + _RESERVE)} more, and {size_text(free)} is free")
