"""Numbers that know what they measure, so that a result need not hold formatted text."""


class Share(float):
    """A fraction of 1: a percentage on a page, and still a number in a workbook."""


class Fine(float):
    """Shown with four decimals, so that a column of them lines up."""


Cell = str | int | float | None


def share(value: float | None) -> Share | None:
    return None if value is None else Share(value)
