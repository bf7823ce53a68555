"""Exit statuses."""

from enum import IntEnum


class ExitStatus(IntEnum):
    OK = 0
    INTERNAL_ERROR = 1
    REFUSED = 2
    BLOCKED = 3
    SIGNALLED = 128
    """Plus the signal's number."""
