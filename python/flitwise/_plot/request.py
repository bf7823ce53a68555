"""What is asked of a kind of plot."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Detail:
    """The most that a figure holds. The defaults are finer than print."""

    samples: int = 256
    """On one line."""
    dots: int = 20_000
    links: int = 20_000


@dataclass(frozen=True)
class Request:
    x: str | None = None
    y: Sequence[str] = ()
    detail: Detail = Detail()
