"""Counterparts of Figures 5, 7 and 8. The paper does not give their networks."""

from flitwise._papers.supersim.scenes import LOAD, flattened_butterfly, window
from flitwise.study import Study


def run(study: Study) -> None:
    config = flattened_butterfly(8 if study.quick else 16)

    pulse = {"kind": "pulse", "messages": 600, "load": 0.6, "start": "3 us"}
    settings = window(1000, 7000) | {
        LOAD: 0.3,
        "network.switch.sensor.per": "vc",
        "jobs.pulse": pulse | {"pattern": "bit_complement"},
    }
    runs = study.sweep("figure-5", config, set=settings)
    figure = runs.plot("timeline", y="packet", job="main")
    study.figure("figure-5", figure, "Like Figure 5: a steady job, disturbed by a pulse")

    # Counting flits in flight makes an idle link look congested.
    phantom = window(1000, 3000 if study.quick else 21000) | {
        "network.switch.sensor.counts": "output_and_downstream"
    }
    loads = (
        [0.02, 0.12, 0.4, 0.7] if study.quick else [0.02, 0.06, 0.12, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    )
    runs = study.sweep("figure-8", config, {LOAD: loads}, set=phantom)
    figure = runs.plot("percentile", where={LOAD: 0.12})
    study.figure("figure-7", figure, "Like Figure 7: percentiles of latency at a load of 0.12")
    caption = "Like Figure 8: phantom congestion sends packets on detours at low load"
    study.figure("figure-8", runs.plot("load-latency"), caption)
