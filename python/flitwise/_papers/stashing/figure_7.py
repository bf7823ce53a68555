"""Figure 7: a victim's latency as a dozen hotspots set in. The claims are those of section VI-B."""

from flitwise._papers._common import Course, result_of
from flitwise._papers.stashing.scenes import Transient
from flitwise._plot.chart import Axis, Chart, Panel
from flitwise._plot.draw import draw
from flitwise.study import AtLeast, Claim, Estimate, Study

_VARIANTS = ("baseline", "stash_100", "stash_50", "undisturbed")


def run(study: Study) -> None:
    times = Transient.of(study)
    runs = study.sweep("figure-7", "hotspots", {"variant": _VARIANTS}, set=times.settings(study))
    means = {
        variant: Course.of(result_of(runs, variant), "victim", "network_latency_ns")
        for variant in _VARIANTS
    }

    lines = [mean.line(variant, nth) for nth, (variant, mean) in enumerate(means.items())]
    latency = Panel(Axis("Victim's mean network latency (ns)", "linear"), lines)
    figure = draw(Chart(Axis("Time (µs)", "linear"), [latency]))
    study.figure("figure-7a", figure, f"Figure 7a: hotspots set in at {times.onset} µs")
    tail = runs.plot("percentile", job="victim")
    study.figure("figure-7b", tail, "Figure 7b: the distribution of the victim's latency")

    def rise(variant: str) -> float:
        during = times.onset, times.recovered
        return means[variant].mean(*during) - means["undisturbed"].mean(*during)

    def ours(figure: str, variant: str) -> Estimate:
        return Estimate.of(runs, figure, {"variant": variant}, "victim")

    late = [means[name].mean(times.recovered, times.end) for name in ("baseline", "undisturbed")]
    left = Estimate(late[0] - late[1]) / rise("baseline")
    removed = Estimate(rise("baseline") - rise("stash_100")) / rise("baseline")
    cut = ours("p9999", "baseline") / ours("p9999", "stash_100")
    worst = ours("max", "stash_100") / ours("max", "undisturbed")
    claims: list[tuple[str, str, AtLeast | float, Estimate]] = [
        ("7a", "Rise of the baseline's mean, ns", AtLeast(1), Estimate(rise("baseline"))),
        ("7a", "Part of it that is gone after the transient", 1, Estimate(1, 0) - left),
        ("7a", "Part of it that stash_100 removes", AtLeast(0.75), removed),
        ("7b", "p99.99, baseline / stash_100", AtLeast(3), cut),
        ("7b", "Maximum, stash_100 / undisturbed", 3, worst),
    ]
    for panel, what, paper, value in claims:
        study.claim(Claim(f"Figure {panel}", what, paper, value))
