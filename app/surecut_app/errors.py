"""Telling bad input, which gets a plain message, from a fault in the app."""

from surecut.runtime.address_space import LARGEST_RESERVATION, address_limit, address_space_left, limit_is_too_low
from surecut.runtime.errors import SurecutError


def cause_of(error: BaseException) -> str | None:
    """Words for an error that is no fault of the app's."""
    if isinstance(error, SurecutError):
        return str(error)
    # With no address space left, libraries fail in many ways: to load, to start a thread, to allocate.
    if address_limit() and (isinstance(error, MemoryError) or address_space_left() < LARGEST_RESERVATION):
        return f"{limit_is_too_low()} Raise it, or use fewer rows or columns."
    if isinstance(error, MemoryError):
        return "There is not enough free memory for this. Close other programs, or use fewer rows or columns."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return None


def cause_or_raise(error: BaseException) -> str:
    if cause := cause_of(error):
        return cause
    raise error
