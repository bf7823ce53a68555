"""Exit statuses."""

from collections.abc import Collection
from enum import IntEnum

from flitwise._results.summary import BLOCKED


class ExitStatus(IntEnum):
    OK = 0
    FAILED = 1
    REFUSED = 2
    BLOCKED = 3
    SIGNALLED = 128
    """Plus the signal's number."""

    @staticmethod
    def of(statuses: Collection[str]) -> "ExitStatus":
        """For runs or points that ended with these statuses."""
        if "failed" in statuses:
            return ExitStatus.FAILED
        blocked = any(status in statuses for status in BLOCKED)
        return ExitStatus.BLOCKED if blocked else ExitStatus.OK
