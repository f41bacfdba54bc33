"""Which column is the label, and whether a column can be one."""

from collections.abc import Sequence

import numpy as np

from surecut.io import limits
from surecut.io.names import key, label_rank, says_id
from surecut.table.content import Content


def is_continuous(content: Content) -> bool:
    if content.type != "number":
        return False
    count, rows = len(content.some_numbers), content.present
    if not content.is_whole:
        return count > 12 or count > max(2, rows / 3)
    # Class numbers have few gaps, and each has several rows. Prices and counts have a long, thin tail.
    if count <= 20:
        return count > max(10, rows / 2)
    span = content.some_numbers[-1] - content.some_numbers[0] + 1
    return count > rows / 3 or count > limits.CLASSES or (count > 50 and span > 1.05 * count)


def is_suitable(content: Content) -> bool:
    if content.type == "number":
        return len(content.some_numbers) >= 2 and not is_continuous(content)
    return content.type == "category" and 2 <= content.distinct <= limits.CLASSES


def guess_label(contents: Sequence[Content]) -> Content | None:
    """By a common name, and failing that the last suitable column."""
    has_x = any(key(content.name) == "x" for content in contents)
    named = []
    for place, content in enumerate(contents):
        rank = label_rank(content.name)
        if rank is None or (has_x and key(content.name) == "y" and content is not contents[-1]):
            continue
        # Refusing a column that is plainly meant as the label is better than predicting something else.
        if is_suitable(content) or rank == 0 or (rank < 3 and content is contents[-1]):
            named.append((rank, not is_suitable(content), -place, content))
    if named:
        return min(named, key=lambda entry: entry[:3])[3]
    filled = [content for content in contents if content.present]
    suitable = (content for content in reversed(filled) if is_suitable(content) and not says_id(content.name))
    unlikely = []
    for content in suitable:
        # Remarks and flags that few rows have are seldom labels, nor are ages and counts in the middle of the table.
        is_count = content.type == "number" and len(content.some_numbers) > 20 and content is not filled[-1]
        if content.present > len(content.cells) / 2 and not is_count:
            return content
        unlikely.append(content)
    if unlikely:
        return unlikely[0]
    return filled[-1] if filled else None


def class_problem(content: Content, chosen_type: str | None) -> str | None:
    """Why the column cannot be predicted, if it cannot."""
    name = f"'{content.name}'"
    if (chosen_type or content.declared_type) != "category" and (content.type == "date" or is_continuous(content)):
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
    if len(classes) > 10 and len(classes) == np.count_nonzero(content.categories.codes >= 0):
        return f"the label {name} is different in every row, so there are no classes to learn. Choose another label"
    return None
