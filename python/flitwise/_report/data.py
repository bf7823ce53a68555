"""All that the page shows, as data. The page only chooses among it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from flitwise._display.summary import describe_summary
from flitwise._errors import ConfigError
from flitwise._plot.kinds import KINDS
from flitwise._plot.kinds.load import load_variable
from flitwise._plot.kinds.ranks import has_programs
from flitwise._plot.kinds.stash import has_stash
from flitwise._plot.request import Detail, Request
from flitwise._plot.selection import SEED, Run, Selection, group
from flitwise._report.pool import Pool

_POINT_KINDS = ("split", "timeline", "map", "percentile", "pdf", "cdf", "hops", "scatter")
_MOST_POINTS = 20_000
# Once the data are this long, further points go without figures of their own.
_MOST_CHARACTERS = 20_000_000


def page_data(selection: Selection) -> dict[str, Any]:
    runs, pool = selection.runs, Pool()
    if len(runs) > _MOST_POINTS:
        problem = f"a page holds at most {_MOST_POINTS:,} points, and here are {len(runs):,}"
        raise ConfigError(None, "", problem, "choose some with --where KEY=VALUE")
    values = {name: selection.values(name) for name in selection.variables}
    points: dict[Run, dict[str, Any]] = {run: _facts(run, pool) | {"across": []} for run in runs}
    load = load_variable(selection)
    # The load comes last, since its curves are there whichever variable is compared.
    compared = sorted(selection.varying, key=lambda name: name == load)
    for name in compared:
        for members, figures in _across(selection, name, load):
            shared = pool.add(figures)
            for run in members:
                points[run]["across"].append(shared)

    measured = [run for run in runs if run.result is not None]
    detail, drawn = _detail(len(measured)), 0
    for run in _spread(measured):
        if pool.characters > _MOST_CHARACTERS:
            break
        alone = replace(selection, runs=[run])
        further = {"stash": has_stash(alone), "ranks": has_programs(alone)}
        kinds = [*_POINT_KINDS, *(kind for kind, applies in further.items() if applies)]
        figures = [_figure(kind, alone, Request(detail=detail)) for kind in kinds]
        points[run]["figures"] = pool.add(figures)
        drawn += 1

    return {
        "variables": [{"name": name, "values": each} for name, each in values.items()],
        "compared": compared,
        "counts": list(Counter(run.status for run in runs).items()),
        "notes": list(_notes(detail, drawn, len(measured))),
        "points": [
            {"values": [run.values[name] for name in values], **point}
            for run, point in points.items()
        ],
        "parts": pool.parts,
    }


def _facts(run: Run, pool: Pool) -> dict[str, Any]:
    facts = {"status": run.status, "error": pool.add(run.error)}
    if result := run.result:
        sections = [section._asdict() for section in describe_summary(result.summary)]
        facts["sections"] = pool.add(sections)
        facts["has_packets"] = any(job["packets"] for job in result.summary["jobs"].values())
        facts["config"] = pool.add(result._config_toml.split("\n\n"))
    return facts


def _across(
    selection: Selection, name: str, load: str | None
) -> Iterator[tuple[Sequence[Run], list[dict[str, Any]]]]:
    """For each set of runs that differ only in `name` and seed, the figures that compare them."""
    curves: dict[Run, list[dict[str, Any]]] = {}
    if load is not None:
        for runs in group(selection.runs, selection.independent_of([name, load])).values():
            part = replace(selection, runs=runs)
            figures = [_figure(kind, part, Request()) for kind in ("load-latency", "throughput")]
            curves |= dict.fromkeys(runs, figures)
    for runs in group(selection.runs, selection.independent_of([name])).values():
        comparison = _figure("compare", replace(selection, runs=runs), Request(x=name))
        yield runs, [*curves.get(runs[0], []), comparison]


def _figure(kind: str, selection: Selection, request: Request) -> dict[str, Any]:
    figure: dict[str, Any] = {"kind": kind, "title": KINDS[kind].title}
    try:
        return figure | {"drawing": KINDS[kind].describe(selection, request)}
    except ConfigError as error:
        return figure | {"problem": error.problem, "fix": error.fix}


def _detail(points: int) -> Detail:
    """Less for each point as there are more of them."""

    def share(total: int, least: int, most: int) -> int:
        return min(max(total // max(points, 1), least), most)

    return Detail(
        samples=share(40_000, 24, Detail.samples),
        dots=share(200_000, 100, 4_000),
        links=share(1_000_000, 200, 10_000),
    )


def _spread(runs: Sequence[Run]) -> list[Run]:
    """In an order of which any beginning covers the whole sweep, first seeds first."""
    golden_ratio = 0.6180339887
    places = {run: index * golden_ratio % 1 for index, run in enumerate(runs)}
    return sorted(
        runs, key=lambda run: (run.values.get(SEED) != runs[0].values.get(SEED), places[run])
    )


def _notes(detail: Detail, drawn: int, measured: int) -> Iterator[str]:
    if detail.samples < Detail.samples:
        yield (
            f"To keep this page small, a point's lines are thinned to {detail.samples} values. "
            "For all of them, use flitwise plot, or flitwise report --where KEY=VALUE."
        )
    if drawn < measured:
        yield f"Only {drawn:,} of {measured:,} points have figures of their own."
