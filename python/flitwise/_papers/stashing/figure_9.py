"""Figure 9: a victim's tail latency beside ever longer messages at full rate (section VI-B)."""

from flitwise._papers.stashing.scenes import GROUP_ENDPOINTS, groups, window
from flitwise.study import AtMost, Claim, Estimate, Study

_MESSAGE = "jobs.aggressor.message"


def run(study: Study) -> None:
    sizes = [1, 16, 128] if study.quick else [2**power for power in range(10)]
    variants = ["baseline", "stash_100", *([] if study.quick else ["stash_50"])]
    settings = {
        "network.topology.groups": groups(study),
        "jobs.aggressor.placement.ranks": groups(study) * GROUP_ENDPOINTS // 2,
        "jobs.aggressor": {"pattern": "uniform", "arrivals": "periodic", "start": "0 us"},
    } | (window(8, 12) if study.quick else window(20, 30))
    vary = {"variant": variants, _MESSAGE: [f"{size} packets" for size in sizes]}
    runs = study.sweep("figure-9", "hotspots", vary, set=settings)

    figure = runs.plot("compare", x=_MESSAGE, y="p90,accepted", job="victim")
    figure.axes[0].set_ylabel("Victim's p90 (ns)")
    figure.axes[1].set_ylabel("Victim's accepted load")
    study.figure("figure-9", figure, "Figure 9: the victim beside an aggressor's bursts")

    def ours(figure: str, variant: str) -> dict[int, float]:
        points = {size: {"variant": variant, _MESSAGE: f"{size} packets"} for size in sizes}
        return {
            size: Estimate.of(runs, figure, at, "victim").value or 0 for size, at in points.items()
        }

    for variant in ("baseline", "stash_100"):
        least = Estimate(min(ours("accepted", variant).values()))
        study.claim(Claim("Figure 9", f"Victim's least accepted load, {variant}", 0.4, least))
    baseline, stash = ours("p90", "baseline"), ours("p90", "stash_100")
    for first in (1, 4):
        worst = Estimate(max(stash[size] / baseline[size] for size in sizes if size >= first))
        what = f"Worst p90, stash_100 / baseline, from size {first}"
        study.claim(Claim("Figure 9", what, AtMost(1), worst))
    peak = Estimate(max(sizes, key=baseline.__getitem__))
    study.claim(Claim("Figure 9", "Size at which the baseline's p90 peaks", 256, peak))
