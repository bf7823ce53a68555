"""Figures of results and sweeps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._plot.chart import Chart, Map
from flitwise._plot.kinds import KINDS
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection
from flitwise._text.names import job_named_in, split_names

if TYPE_CHECKING:
    from flitwise._results.result import Result
    from flitwise._sweep import Sweep


def kind_named(name: str) -> str:
    kind = name.strip().lower().replace("_", "-")
    if kind not in KINDS:
        raise ConfigError(None, "", f"there is no plot `{name}`", suggest(kind, list(KINDS)))
    return kind


def describe(
    source: Result | Sweep,
    kind: str,
    *,
    x: str | None = None,
    y: str | Sequence[str] | None = None,
    by: str | Sequence[str] | None = None,
    job: str | None = None,
    where: Mapping[str, Any] | None = None,
) -> Chart | Map:
    """A figure as plain data. The arguments are those of `Views.plot`."""
    chosen = KINDS[kind_named(kind)]
    for option, value in {"x": x, "y": y, "by": by, "job": job}.items():
        if value and option not in chosen.options:
            raise ConfigError(None, f"--{option}", f"`{kind}` has no use for this", "leave it out")
    selection = Selection.of(source).narrowed(where, job).split_by(split_names(by))
    shown = split_names(y)
    # `compare` can show figures of several jobs side by side.
    if shown and kind_named(kind) != "compare":
        named, shown = job_named_in(shown, selection.jobs)
        selection = selection if named is None else replace(selection, job=named)
    return chosen.describe(selection, Request(x, shown))
