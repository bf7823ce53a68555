"""Papers' figures and claims, reproduced. Each module or package in `_papers` is a study."""

from flitwise._studies.api import reproduce

__all__ = ["reproduce"]
