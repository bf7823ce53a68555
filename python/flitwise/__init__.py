"""Flitwise: a flit-accurate simulator of interconnection networks."""

from flitwise._api import check, open, run
from flitwise._errors import ConfigError
from flitwise._native import __version__
from flitwise._result import Result

__all__ = ["ConfigError", "Result", "__version__", "check", "open", "run"]
