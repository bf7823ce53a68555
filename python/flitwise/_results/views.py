"""What results and sweeps can both be turned into."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from flitwise._results.result import Result
    from flitwise._sweep import Sweep

TITLE = "Flitwise report"


class Views:
    """Figures and the report."""

    # The folder that holds it, unless that is a temporary one.
    _stored_in: Path | None = None

    def plot(
        self,
        kind: str,
        *,
        x: str | None = None,
        y: str | Sequence[str] | None = None,
        by: str | Sequence[str] | None = None,
        job: str | None = None,
        where: Mapping[str, Any] | None = None,
        out: str | os.PathLike[str] | None = None,
        overwrite: bool = False,
    ) -> Figure:
        """Draws a figure. Seeds are averaged; other variables, and jobs, become curves.

        Args:
            kind: `load-latency`, `throughput`, `compare`, `pdf`, `cdf`, `percentile`, `timeline`,
                `stash`, `scatter`, `hops`, `split`, `ranks` or `map`.
            x: The variable along the x axis. `load-latency` also takes `accepted`.
            y: What to show: for `compare`, any numbers of the summary; for `load-latency`,
                statistics such as `mean` or `packet.p99`; elsewhere a latency, such as `message`.
            by: The variables that get a colour for each value. `seed` draws the seeds apart.
            job: The only job to show.
            where: By variable, the value or values to keep.
            out: A PNG, SVG or PDF file to save, or a folder for `KIND.png`.
            overwrite: Whether to replace a file that Flitwise did not draw.

        Raises:
            ConfigError: The figure cannot be drawn from these runs, or `out` is refused.
        """
        from flitwise._plot import describe, kind_named
        from flitwise._plot.draw import draw_to

        source = cast("Result | Sweep", self)
        chart = partial(describe, source, kind, x=x, y=y, by=by, job=job, where=where)
        return draw_to(chart, out, kind_named(kind), overwrite)

    def report(
        self,
        out: str | os.PathLike[str] | None = None,
        *,
        title: str = TITLE,
        job: str | None = None,
        where: Mapping[str, Any] | None = None,
        overwrite: bool = False,
    ) -> Path:
        """Writes one interactive HTML page that needs no network, and returns its path.

        `out` is an `.html` file, or a folder for `report.html`: by default the one in which this
        is stored, or else the working directory. `title` heads the page. The rest is as for `plot`.
        """
        from flitwise._files.output import Output, file_in
        from flitwise._report import page

        path = file_in(out or self._stored_in or ".", "report", ["html"])
        output = Output(path, overwrite, signed=True)
        output.write(page(cast("Result | Sweep", self), title, where, job).encode())
        return output.path
