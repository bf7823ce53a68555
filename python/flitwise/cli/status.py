"""Exit statuses."""

from collections.abc import Collection
from enum import IntEnum


class ExitStatus(IntEnum):
    OK = 0
    INTERNAL_ERROR = 1
    REFUSED = 2
    BLOCKED = 3
    SIGNALLED = 128
    """Plus the signal's number."""

    @staticmethod
    def of(statuses: Collection[str]) -> "ExitStatus":
        """For runs or points that ended with these statuses."""
        if "failed" in statuses:
            return ExitStatus.INTERNAL_ERROR
        blocked = "deadlock" in statuses or "stuck" in statuses
        return ExitStatus.BLOCKED if blocked else ExitStatus.OK
