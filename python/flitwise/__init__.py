"""Flitwise: a flit-accurate simulator of interconnection networks."""

from importlib import import_module
from typing import TYPE_CHECKING

# First, since it chooses the engine that the others import.
from flitwise import _plugin  # noqa: F401
from flitwise._api import check, open, run
from flitwise._errors import ConfigError, PointError
from flitwise._native import __version__
from flitwise._results.result import Result

__all__ = [
    "ConfigError",
    "Delivery",
    "Impact",
    "Network",
    "Point",
    "PointError",
    "Rank",
    "Reproduction",
    "Request",
    "Result",
    "Search",
    "Sweep",
    "__version__",
    "check",
    "config",
    "impact",
    "open",
    "query",
    "reproduce",
    "run",
    "saturate",
    "search",
    "study",
    "sweep",
]

if TYPE_CHECKING:
    from flitwise import config, study
    from flitwise._config.rank import Rank, Request
    from flitwise._impact import Impact, impact
    from flitwise._network import Delivery, Network
    from flitwise._query import query
    from flitwise._search import Search, saturate, search
    from flitwise._studies import reproduce
    from flitwise._studies.outcome import Reproduction
    from flitwise._sweep import Point, Sweep, sweep
else:
    # Imported on first use, so that a small run does not wait for them.
    _HOMES = {
        "Delivery": "_network",
        "Impact": "_impact",
        "Network": "_network",
        "Point": "_sweep",
        "Rank": "_config.rank",
        "Reproduction": "_studies.outcome",
        "Request": "_config.rank",
        "Search": "_search",
        "Sweep": "_sweep",
        "impact": "_impact",
        "query": "_query",
        "reproduce": "_studies",
        "saturate": "_search",
        "search": "_search",
        "sweep": "_sweep",
    }

    def __getattr__(name: str) -> object:
        if name in ("config", "study"):
            return import_module(f"flitwise.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'flitwise' has no attribute {name!r}")
        return getattr(import_module(f"flitwise.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
