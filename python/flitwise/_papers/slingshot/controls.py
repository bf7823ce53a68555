"""Beyond the paper: Slingshot without its congestion control, and that control beside others."""

from flitwise._papers._common import Course, result_of
from flitwise._papers.slingshot.scenes import System, sized, skeleton
from flitwise._papers.stashing.scenes import groups, hotspots, window
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Study

_CONTROL = "network.endpoint.congestion_control"
_STASH = "network.switch.stash.use"
_WHERE = "Not in the paper"
# The tiled switch's buffers and latency.
_ROSETTA = {
    "network.switching": "packet",
    "network.switch": {"kind": "rosetta", "latency": "4 ns", "input_buffer": "20 KB"},
    "network.endpoint.acks": False,
}
_SCHEMES = {
    "ECN": {_STASH: "none"},
    "ECN with stashing": {_STASH: "congestion"},
    "Last-hop reservation": {_CONTROL: "none", _STASH: "lhrp"},
    "Slingshot": _ROSETTA | {_CONTROL: "slingshot"},
}


def run(study: Study) -> None:
    _switched_off(study)
    _hotspots(study)


def _switched_off(study: Study) -> None:
    system = System.slingshot(study, "shandy")
    nodes, split, iterations = sized(study, (512, 459, 20), (128, 115, 6))
    settings = ["none", "slingshot"]
    options = {"iterations": iterations, "max_iterations": iterations, "vary": {_CONTROL: settings}}
    found = system.impact(
        study, "control", "all_reduce:8B", "incast", nodes=nodes, split=split, **options
    )
    off, on = (Estimate(cell["impact"]) for cell in found.summary["cells"])
    study.claim(Claim(_WHERE, "Impact of the incast without the control", AtLeast(10), off))
    study.claim(Claim(_WHERE, "With it", AtMost(1.3), on))

    incast = skeleton("gpcnet", test="put_incast", message="128 KiB")
    incast |= {
        "iterations": sized(study, 4, 1),
        "placement": {"first": nodes - split, "ranks": split},
    }
    runs = system.sweep(
        study, "goodput", {it: {"jobs.main": incast, _CONTROL: it} for it in settings}
    )
    off, on = (Estimate(runs[it].summary["jobs"]["main"]["goodput_gbps"]) for it in settings)
    what = "The incast's goodput, with / without"
    study.claim(Claim(_WHERE, what, AtLeast(0.9), on / off, any_size=True))


def _hotspots(study: Study) -> None:
    onset, end = sized(study, (10, 60), (4, 10))
    settings = hotspots(groups(study, in_paper=False), onset) | window(onset - 2, end)
    config = {"include": "hotspots", "variants": _SCHEMES}
    runs = study.sweep("hotspots", config, {"variant": _SCHEMES.keys()}, set=settings)
    results = {name: result_of(runs, name) for name in _SCHEMES}

    def panel(label: str, job: str, column: str) -> Panel:
        courses = (Course.of(result, job, column) for result in results.values())
        lines = [
            it.line(name, nth) for nth, (name, it) in enumerate(zip(results, courses, strict=True))
        ]
        return Panel(Axis(label, "linear"), lines)

    panels = [
        panel("Victim's mean latency (ns)", "victim", "network_latency_ns"),
        panel("Load of a hot sender", "aggressor", "injected"),
    ]
    caption = f"{_WHERE}: 4:1 hotspots set in at {onset} µs, in the stashing paper's network"
    study.figure("hotspots", draw(Chart(Axis("Time (µs)", "linear"), panels)), caption)
    rows = []
    for name, result in results.items():
        victim, aggressor = (result.summary["jobs"][job] for job in ("victim", "aggressor"))
        latency = victim["network_latency_ns"]
        figures = [round(latency[key]) for key in ("mean", "p999")]
        rows.append([name, *figures, round(aggressor["accepted"], 3)])
    header = ["Scheme", "Victim's mean, ns", "p99.9", "Hot sender's load"]
    study.table("hotspots", header, rows, f"{_WHERE}: four schemes against the same hotspots")
