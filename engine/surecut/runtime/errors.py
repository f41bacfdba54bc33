"""Errors whose message a user can act on."""


class SurecutError(ValueError):
    """Bad input. The message is shown as it is, so it names the file, the place and the cause."""


class Cancelled(Exception):
    """The user stopped the job."""
