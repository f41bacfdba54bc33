"""Telling bad input, which gets a plain message, from a fault in the app."""

from surecut.runtime.errors import SurecutError


def cause_of(error: BaseException) -> str | None:
    """Words for an error that is no fault of the app's."""
    if isinstance(error, SurecutError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough free memory for this. Close other programs, or use fewer rows or columns."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return None


def cause_or_raise(error: BaseException) -> str:
    if cause := cause_of(error):
        return cause
    raise error
