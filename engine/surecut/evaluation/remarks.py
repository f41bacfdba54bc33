"""What a run has to tell about its rows, as codes with counts. Projects save the codes' values."""

from dataclasses import dataclass
from enum import StrEnum


class Code(StrEnum):
    UNLABELLED = "unlabelled"
    TEST_UNLABELLED = "test-unlabelled"
    TEST_NEW_CLASS = "test-new-class"
    TEST_UNREADABLE = "test-unreadable"
    OVERSAMPLED = "oversampled"
    STOPPED_EARLY = "stopped-early"
    CANCELLED = "cancelled"
    NOT_REFITTED = "not-refitted"
    SCALING_UNUSED = "scaling-unused"
    WORDS_UNREAD = "words-unread"
    WORDED = "worded"  # only `text` is known


@dataclass(frozen=True)
class Remark:
    code: Code
    count: int = 0
    text: str = ""  # the name of a file, or of an algorithm
