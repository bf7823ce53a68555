"""The Slingshot interconnect (De Sensi, Di Girolamo, McMahon, Roweth and Hoefler, SC 2020)"""

from flitwise._papers.slingshot import (
    bandwidth,
    bursts,
    classes,
    congestion,
    controls,
    latency,
    tails,
)
from flitwise.study import Study

QUICK = (
    "It has the same switches and links in networks of 128 nodes or fewer, with fewer victims, "
    "sizes and iterations."
)


def run(study: Study) -> None:
    for part in (latency, bandwidth, tails, congestion, bursts, classes, controls):
        part.run(study)
