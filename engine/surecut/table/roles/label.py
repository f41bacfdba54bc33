"""Whether a column can be the label."""

import numpy as np

from surecut.io import limits
from surecut.table.content import ColumnContent
from surecut.table.types import Category, ColumnType, Date, Number

_MOST_GRADES = 12  # a scale with fractions, such as 0.5 to 5 stars, has no more steps
_FEW_CLASSES, _SOME_CLASSES, _MANY_CLASSES = 10, 20, 50  # the more whole numbers, the more it takes to be classes
_ROWS_A_CLASS = 3  # at least, on average
_CLASS_NUMBER_SPAN = 1.05  # class numbers leave few out, while prices and counts have a long, thin tail


def is_continuous(content: ColumnContent) -> bool:
    if content.type is not Number:
        return False
    numbers, rows = content.read_as(Number).some_numbers, content.present
    count = len(numbers)
    if not content.is_whole:
        return count > _MOST_GRADES or count > max(2, rows / _ROWS_A_CLASS)
    if count <= _SOME_CLASSES:
        return count > max(_FEW_CLASSES, rows / 2)
    is_gappy = count > _MANY_CLASSES and numbers[-1] - numbers[0] + 1 > _CLASS_NUMBER_SPAN * count
    return count > rows / _ROWS_A_CLASS or count > limits.CLASSES or is_gappy


def is_suitable(content: ColumnContent) -> bool:
    if content.type is Number:
        return not is_continuous(content) and len(content.read_as(Number).some_numbers) >= 2
    return content.type is Category and 2 <= content.distinct <= limits.CLASSES


def class_problem(content: ColumnContent, chosen_type: type[ColumnType] | None) -> str | None:
    """Why the column cannot be predicted, if it cannot."""
    name = f"'{content.name}'"
    if (chosen_type or content.declared_type) is not Category and (content.type is Date or is_continuous(content)):
        return (
            f"the label {name} is continuous, so this is a regression problem, and Surecut predicts classes. "
            "Choose another label, sort its values into bands, or set its type to category"
        )
    classes = content.categories.names
    if len(classes) == 0:
        return f"the label {name} is empty in every row. Choose another label"
    if len(classes) == 1:
        blanks = ". If the empty cells mean another class, fill them in" * (content.present < len(content.cells))
        return f"the label {name} has only one class, '{classes[0]}', and it takes at least two{blanks}"
    if len(classes) > limits.CLASSES:
        return f"the label {name} has {len(classes):,} classes, and Surecut takes at most {limits.CLASSES:,}"
    if len(classes) > _FEW_CLASSES and len(classes) == np.count_nonzero(content.categories.codes >= 0):
        return f"the label {name} is different in every row, so there are no classes to learn. Choose another label"
    return None
