"""Figure 5: end-to-end reliability under uniform traffic. The claims are those of section VI-A."""

from flitwise.study import Claim, Estimate, Study

_LOAD = "jobs.main.load"
_SATURATION = {"baseline": 0.90, "stash_100": 0.90, "stash_50": 0.90, "stash_25": 0.78}


def run(study: Study) -> None:
    loads = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 1.0]
    settings = {"run.warmup": "6 us", "run.measure": "6 us", "run.limit": "16 us"}
    if study.quick:
        loads = [0.1, 0.4, 0.6, 0.75, 0.85, 0.9, 1.0]
        settings = {"run.warmup": "4 us", "run.measure": "3 us", "run.limit": "10 us"}
    size = {"network.topology.groups": 12} if study.quick else {}
    vary = {"variant": _SATURATION.keys(), _LOAD: loads}
    runs = study.sweep("figure-5", "stashing", vary, set=settings | size)

    latency = runs.plot("load-latency", x="accepted", y="mean")
    study.figure("figure-5a", latency, "Figure 5a: latency against throughput, up to saturation")
    study.figure("figure-5b", runs.plot("throughput"), "Figure 5b: offered and accepted load")

    def ours(figure: str, variant: str, load: float) -> Estimate:
        return Estimate.of(runs, figure, {"variant": variant, _LOAD: load})

    # "Very high" loads, and "just before saturation": the last of ours below the paper's limit.
    for variant in ("stash_100", "stash_50"):
        ratio = ours("mean", variant, 0.85) / ours("mean", "baseline", 0.85)
        study.claim(Claim("Figure 5a", f"Latency at 0.85, {variant} / baseline", 1, ratio))
    last = ours("mean", "stash_25", 0.75)
    study.claim(Claim("Figure 5a", "Latency at 0.75, stash_25, ns", 800, last))

    for variant, paper in _SATURATION.items():
        accepted = ours("accepted", variant, 1.0)
        study.claim(Claim("Figure 5b", f"Saturation throughput, {variant}", paper, accepted))
    linear = ours("accepted", "stash_25", 0.75)
    study.claim(Claim("Figure 5b", "Linear: accepted at 0.75, stash_25", 0.75, linear))
    flat = ours("accepted", "stash_25", 1.0) / ours("accepted", "stash_25", 0.85)
    study.claim(Claim("Figure 5b", "Plateau: accepted at 1 / 0.85, stash_25", 1, flat))
