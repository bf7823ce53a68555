"""Which runs a figure shows, and which of them belong on one curve."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, cast

from flitwise._errors import ConfigError
from flitwise._plot.chart import DASHES, HUES, Numbers, Series, Style
from flitwise._plot.labels import brief
from flitwise._plot.tables import Tables
from flitwise._text.names import choose
from flitwise._text.values import as_text
from flitwise._text.variables import choose_variable, short_name, terms_of, values_meant

if TYPE_CHECKING:
    from flitwise._results.result import Result
    from flitwise._sweep import Point, Sweep

SEED = "seed"
JOB = "job"
_MOST_CURVES = 3 * HUES


@dataclass(frozen=True, eq=False)
class Run:
    """A point of a sweep, or a lone result."""

    values: Mapping[str, str]
    status: str
    error: str | None
    read: Callable[[], Result | None]

    @cached_property
    def result(self) -> Result | None:
        return self.read()

    @staticmethod
    def of_point(point: Point) -> Run:
        values = {name: as_text(value) for name, value in point.values.items()}
        return Run(values, point.status, point.error, lambda: point.result)


@dataclass(frozen=True)
class Curve:
    """One job in runs that differ only by seed and along the x axis."""

    label: str
    style: Style
    job: str
    runs: Sequence[Run]

    @property
    def results(self) -> list[Result]:
        return results_of(self.runs, self.job)

    def line(self, x: Numbers, y: Numbers, mark: Literal["line", "steps"] = "line") -> Series:
        """Through many values. Its markers only tell curves apart, so a lone curve has none."""
        style = self.style if self.label else replace(self.style, marker=None)
        return Series(mark, self.label, style, x, y)


@dataclass(frozen=True)
class Selection:
    runs: Sequence[Run]
    variables: Sequence[str]
    job: str | None = None
    by: Sequence[str] = ()

    @staticmethod
    def of(source: Result | Sweep) -> Selection:
        if hasattr(source, "points"):
            sweep = cast("Sweep", source)
            return Selection(list(map(Run.of_point, sweep.points)), list(sweep.variables))
        return Selection([Run({}, source.summary["status"], None, lambda: source)], [])

    def narrowed(self, where: Mapping[str, Any] | None, job: str | None) -> Selection:
        values = {name: self.values(name) for name in self.variables}
        meant = values_meant(terms_of(where, "--where"), values, "--where").items()
        runs = [run for run in self.runs if all(run.values[name] in among for name, among in meant)]
        if not runs:
            problem = "no point has all these values together"
            raise ConfigError(None, "--where", problem, "give one of each set of paired variables")
        narrowed = replace(self, runs=runs)
        if job is None:
            return narrowed
        return replace(narrowed, job=choose(job, narrowed.jobs, "job", "--job"))

    def split_by(self, names: Sequence[str]) -> Selection:
        return replace(self, by=[self.variable(name, "--by", JOB) for name in names])

    def variable(self, name: str, option: str, *others: str) -> str:
        """The variable, or one of `others`, that `name` or the end of a dotted key stands for."""
        return choose_variable(name, [*self.variables, *others], option)

    def values(self, name: str) -> list[str]:
        return list(dict.fromkeys(run.values[name] for run in self.runs))

    def short(self, name: str) -> str:
        return short_name(name, self.variables)

    @cached_property
    def tables(self) -> Tables:
        return Tables()

    @cached_property
    def varying(self) -> list[str]:
        """The variables, but for the seed, that have several values here."""
        return [name for name in self.variables if name != SEED and len(self.values(name)) > 1]

    @cached_property
    def jobs(self) -> list[str]:
        if self.job is not None:
            return [self.job]
        results = results_of(self.runs)
        if not results:
            fix = "finish the sweep, or choose other points; `flitwise report` shows their errors"
            raise ConfigError(None, "", f"nothing was measured: {self._absent()}", fix)
        return list(dict.fromkeys(job for result in results for job in result.summary["jobs"]))

    def paired_with(self, name: str) -> list[str]:
        """The other variables whose values go one to one with this one's."""
        if name not in self.varying:
            return []
        count = len(self.values(name))
        alike = (key for key in self.varying if key != name and len(self.values(key)) == count)
        return [key for key in alike if len(group(self.runs, [name, key])) == count]

    def independent_of(self, names: Sequence[str]) -> list[str]:
        """The varying variables but `names` and those paired with them."""
        tied = {*names, *(key for name in names for key in self.paired_with(name))}
        return [name for name in self.varying if name not in tied]

    def pairing_notes(self, name: str) -> list[str]:
        """Owns up to what else changes along an axis."""
        paired = ", ".join(map(self.short, self.paired_with(name)))
        return [f"Also changes with {self.short(name)}: {paired}."] if paired else []

    def curves(self, along: str = "", *, per_job: bool = True) -> list[Curve]:
        """A curve for each job and each setting of the variables other than `along`."""
        if {along, *self.paired_with(along)} & set(self.by):
            fix = "give --by another variable, or leave it out"
            raise ConfigError(None, "--by", "this variable is already on the x axis", fix)
        names = [name for name in self.by if name != JOB]
        while free := self.independent_of([along, *names]):
            names.append(free[0])
        jobs = self.jobs if per_job else self.jobs[:1]
        members = [
            ({JOB: job, **dict(zip(names, values, strict=True))}, job, runs)
            for values, runs in group(self.runs, names).items()
            for job in jobs
            if results_of(runs, job if per_job else None)
        ]
        if len(jobs) > 1 or JOB in self.by:
            names.append(JOB)
        if len(members) > _MOST_CURVES:
            problem = f"{len(members):,} curves, by {', '.join(names)}, are too many to tell apart"
            fix = f"choose at most {_MOST_CURVES} with --where KEY=VALUE or --job NAME"
            raise ConfigError(None, "", problem, fix)
        styles = self._styles([key for key, _, _ in members], names)
        return [
            Curve(", ".join(self._label(name, key[name]) for name in names), style, job, runs)
            for (key, job, runs), style in zip(members, styles, strict=True)
        ]

    def _label(self, name: str, value: str) -> str:
        if name in self.variables:
            value = brief(value, self.values(name))
        speaks_for_itself = value[:1].isalpha() and value not in ("true", "false", "none", "null")
        return value if speaks_for_itself else f"{self.short(name)} = {value}"

    def _styles(self, keys: Sequence[Mapping[str, str]], names: Sequence[str]) -> list[Style]:
        """Colours for the values of `by`, and dashes for the rest, if there are enough of each."""
        leading = self.by or names[:1]
        hues = _ranks(tuple(key[name] for name in leading) for key in keys)
        dashes = _ranks(tuple(key[name] for name in names if name not in leading) for key in keys)
        if max(hues, default=0) < HUES and max(dashes, default=0) < len(DASHES):
            return list(map(Style.nth, hues, dashes))
        return list(map(Style.nth, range(len(keys))))

    def notes(self) -> list[str]:
        """Owns up to points that should have had a result."""
        absent = self._absent(but="skipped")
        return [f"Not shown: {absent}."] if absent else []

    def _absent(self, but: str = "") -> str:
        counts = Counter(run.status for run in self.runs if run.result is None)
        parts = (f"{count:,} {status}" for status, count in counts.items() if status != but)
        listed = ", ".join(parts)
        return listed and f"{listed} of {len(self.runs):,} points"


def group(runs: Iterable[Run], names: Sequence[str]) -> dict[tuple[str, ...], list[Run]]:
    groups: dict[tuple[str, ...], list[Run]] = {}
    for run in runs:
        groups.setdefault(tuple(run.values[name] for name in names), []).append(run)
    return groups


def results_of(runs: Iterable[Run], job: str | None = None) -> list[Result]:
    results = (run.result for run in runs if run.result is not None)
    return [result for result in results if job is None or job in result.summary["jobs"]]


def nothing_measured(what: str) -> ConfigError:
    fix = "run for longer (run.measure) or at a higher load, and see the summary's warnings"
    return ConfigError(None, "", f"no {what} was measured", fix)


def _ranks(keys: Iterable[tuple[str, ...]]) -> list[int]:
    seen: dict[tuple[str, ...], int] = {}
    return [seen.setdefault(key, len(seen)) for key in keys]
