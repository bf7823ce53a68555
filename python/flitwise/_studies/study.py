"""What a study's module works with."""

import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure

from flitwise._config.load import Config
from flitwise._errors import ConfigError, PointError
from flitwise._files.output import Output
from flitwise._impact import Impact, impact
from flitwise._impact.experiment import AGGRESSORS, VICTIMS
from flitwise._impact.workloads import Workloads
from flitwise._plot.draw import FORMATS, encode
from flitwise._studies.claims import Claim, finite
from flitwise._sweep import Sweep, sweep
from flitwise._sweep.machine import Machine

QUICK_LABEL = "Quick run: scaled down from the paper"

Cell = str | float | None


class Drawn(NamedTuple):
    name: str
    caption: str
    png: bytes


class Study:
    """Runs a study's sweeps, and keeps its figures, tables and claims, all in one folder.

    Attributes:
        quick: Whether the study should scale itself down.
        inputs: A folder of files that it may use and cannot bring along, if one was given.
    """

    __module__ = "flitwise.study"

    def __init__(
        self, folder: Path, quick: bool, inputs: Path | None, threads: int | None, machine: Machine
    ) -> None:
        self.quick = quick
        self.inputs = inputs
        self._folder = folder
        self._where: dict[str, Any] = {"threads": threads, **machine._asdict()}
        self._names = {("table", "claims")}
        self._sweeps: dict[str, Sweep] = {}
        self._figures: list[Drawn] = []
        self._tables: list[dict[str, Any]] = []
        self._claims: list[Claim] = []

    def sweep(
        self,
        name: str,
        config: Config,
        vary: Mapping[Any, Iterable[Any]] | None = None,
        **options: Any,
    ) -> Sweep:
        """As `flitwise.sweep`, into the folder `name`, with a report. Without `vary`, one run."""
        out = self._place(name, "sweep")
        if not vary:
            # A sweep must vary something.
            options.setdefault("seeds", 1)
        runs = sweep(config, vary, out=out, **self._where, **options)
        if failed := [point for point in runs.points if point.status == "failed"]:
            raise PointError(f"{out}: the point {failed[0].values} failed: {failed[0].error}")
        runs.report(out / "report.html", title=f"{name}. {QUICK_LABEL}" if self.quick else name)
        self._sweeps[name] = runs
        return runs

    def impact(
        self,
        name: str,
        config: Config,
        victims: Workloads = VICTIMS,
        aggressors: Workloads = AGGRESSORS,
        **options: Any,
    ) -> Impact:
        """As `flitwise.impact`, into the folder `name`."""
        out = self._place(name, "sweep")
        return impact(config, victims, aggressors, out=out, **self._where, **options)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """Saves any matplotlib figure as `name`, in PNG, SVG and PDF."""
        stem = self._place(name, "figure")
        if self.quick:
            axes = figure.axes[0]
            axes.set_title(f"{QUICK_LABEL}\n{axes.get_title()}".strip(), size=7, color="#b3261e")
        contents = {format: encode(figure, format) for format in FORMATS}
        for format, content in contents.items():
            Output(Path(f"{stem}.{format}"), overwrite=False, signed=True).write(content)
        self._figures.append(Drawn(name, caption, contents["png"]))

    def table(
        self, name: str, header: Sequence[str], rows: Iterable[Iterable[Cell]], caption: str
    ) -> None:
        """Shows rows of text and numbers beside the claims, and saves them as `name`, in CSV."""
        file = f"{self._place(name, 'table').name}.csv"
        cells = [[_plain(cell) for cell in row] for row in rows]
        if not header or any(len(row) != len(header) for row in cells):
            problem = f"the rows of the table `{name}` do not fit its {len(header)} headings"
            raise ConfigError(None, "", problem, "give each row one cell for each heading")
        headings = [str(heading) for heading in header]
        self._tables.append({"file": file, "caption": caption, "header": headings, "rows": cells})

    def claim(self, claim: Claim) -> None:
        """Adds a row to the table of claims."""
        self._claims.append(claim)

    def _place(self, name: str, what: str) -> Path:
        if not re.fullmatch(r"\w[\w.-]*", name) or (what, name.casefold()) in self._names:
            fix = "give each its own name, of letters, digits and dashes"
            raise ConfigError(None, "", f"a {what} cannot be called `{name}`", fix)
        self._names.add((what, name.casefold()))
        return self._folder / name


def _plain(cell: Cell) -> Cell:
    """JSON has neither numpy's numbers nor NaN."""
    if cell is None or isinstance(cell, str):
        return cell
    return int(cell) if isinstance(cell, Integral) else finite(cell)
