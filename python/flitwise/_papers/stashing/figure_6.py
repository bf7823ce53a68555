"""Figure 6: the run time of applications with retransmission from the stash (section VI-A)."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from flitwise._errors import ConfigError
from flitwise._papers._common import result_of
from flitwise._papers.stashing.scenes import groups
from flitwise._plot.chart import Axis, Chart, Panel, grouped_columns
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

_VARIANTS = ("baseline", "stash_100", "stash_50", "stash_25")
# The paper's "at most 2%". Its "significantly worse" is taken as beyond our usual tolerance.
_SLIGHT, _CLEAR = 1.02, 1.05
# The paper leaves out computation. It names SST/macro's settings for Edison, which have this limit.
_HOSTS = {"compute_scale": 0, "eager_limit": "16 KiB"}
_QUICK_SCALE = 1 / 8


class _Application(NamedTuple):
    """A row of the paper's Table II. `volume` cuts its skeleton down to a few GB."""

    name: str
    ranks: int
    skeleton: dict[str, Any]
    quick: dict[str, Any]
    volume: dict[str, Any]
    share: str
    is_heavy: bool = False


_SMALL = {"grid": [5, 5, 5]}
_APPLICATIONS = (
    _Application(
        "BIGFFT",
        1024,
        {"kind": "bigfft"},
        {"grid": [12, 12], "points": 375},
        {"scale": 1 / 16},
        "each message at 1/16 of its size",
        is_heavy=True,
    ),
    _Application(
        "FillBoundary",
        1000,
        {"kind": "fill_boundary"},
        _SMALL,
        {"iterations": 3},
        "3 of its 125 iterations",
        is_heavy=True,
    ),
    _Application("AMR", 1728, {"kind": "amr"}, _SMALL, {}, "whole"),
    _Application(
        "MiniFE", 1152, {"kind": "minife"}, _SMALL, {"iterations": 2}, "2 of its 200 iterations"
    ),
    _Application("MultiGrid", 1000, {"kind": "multigrid", "flattened": False}, _SMALL, {}, "whole"),
    _Application("AMG", 1728, {"kind": "amg"}, _SMALL, {}, "whole"),
)


def traces_in(folder: Path | None) -> dict[str, Path]:
    """By application, the DUMPI trace that has its name in its path and Table II's ranks."""
    found: dict[str, Path] = {}
    for meta in sorted(folder.rglob("*.meta")) if folder else []:
        name = re.sub("[^a-z]", "", str(meta.relative_to(folder or "")).lower())
        ranks = re.findall(r"numprocs\s*=\s*(\d+)", meta.read_text("utf-8", errors="replace"))
        for it in _APPLICATIONS:
            if it.name.lower() in name and ranks == [str(it.ranks)]:
                found.setdefault(it.name, meta)
    if folder and not found:
        wanted = ", ".join(f"{it.name} of {it.ranks} ranks" for it in _APPLICATIONS)
        fix = f"unpack the traces there, each with its application's name in its path: {wanted}"
        raise ConfigError(str(folder), "--inputs", "it holds no DesignForward trace", fix)
    return found


def _settings(study: Study, it: _Application, trace: Path | None) -> tuple[dict[str, Any], str]:
    """With what the workload is, in words."""
    job: dict[str, Any]
    if trace:
        job, count, words = {"kind": "trace", "path": trace}, 56, "trace, whole"
    else:
        skeleton = it.skeleton | (it.quick if study.quick else {})
        job, count = {"kind": "skeleton", "of": skeleton, **it.volume}, groups(study)
        words = f"skeleton, {it.share}"
    if study.quick:
        job["scale"] = job.get("scale", 1) * _QUICK_SCALE
        words += f", and 1/{1 / _QUICK_SCALE:.0f} of that"
    cleared = {"run.warmup": None, "run.measure": None}
    return {"network.topology.groups": count, "jobs.main": job | _HOSTS, **cleared}, words


def run(study: Study) -> None:
    traces, rows, names = traces_in(study.inputs), [], []
    ratios: dict[str, list[float]] = {variant: [] for variant in _VARIANTS}
    for it in _APPLICATIONS:
        settings, words = _settings(study, it, traces.get(it.name))
        runs = study.sweep(f"figure-6-{it.name}", "stashing", {"variant": _VARIANTS}, set=settings)
        summaries = [result_of(runs, variant).summary for variant in _VARIANTS]
        if stuck := next((each["stuck"] for each in summaries if each["stuck"]), None):
            raise ConfigError(str(traces.get(it.name)), "", stuck["explanation"], "leave it out")
        base, *others = (summary["jobs"]["main"] for summary in summaries)
        for variant, job in zip(_VARIANTS, [base, *others], strict=True):
            ratios[variant].append(job["finish_time_ns"] / base["finish_time_ns"])
        figures = (base["bytes"] / 1e9, base["finish_time_ns"] / 1e3, base["accepted"])
        slowdowns = (ratios[variant][-1] for variant in _VARIANTS[1:])
        rows.append([it.name, words, *(round(each, 3) for each in (*figures, *slowdowns))])
        names.append(it.name if it.name in traces else f"{it.name}*")

        what = f"Run time of {it.name}{'' if it.name in traces else ' (skeleton)'}"
        worse = Estimate(max(ratios["stash_100"][-1], ratios["stash_50"][-1]))
        study.claim(Claim("Figure 6", f"{what}, stash_100 or 50", AtMost(_SLIGHT), worse))
        bound = AtLeast(_CLEAR) if it.is_heavy else AtMost(_SLIGHT)
        study.claim(Claim("Figure 6", f"{what}, stash_25", bound, Estimate(ratios["stash_25"][-1])))

    notes = ["* A skeleton, not the trace."] if len(traces) < len(names) else []
    panel = Panel(Axis("Run time over the baseline's"), grouped_columns(ratios))
    figure = draw(Chart(Axis.of_categories("", names), [panel], notes))
    study.figure("figure-6", figure, "Figure 6: applications' run times, without computation")
    header = ["Application", "Workload", "GB", "Baseline, us", "Load", *_VARIANTS[1:]]
    study.table("figure-6", header, rows, "Figure 6: the workloads, and their run times")
