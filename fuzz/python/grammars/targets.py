"""The names of a summary's numbers, and a search's conditions on them."""

import flitwise
from flitwise._results.metrics import Metric, latency_named
from flitwise._search.target import Target
from grammars import accepted

SEEDS = [
    "accepted>=0.85",
    "jobs.main.packet.p99.9 <= 5us",
    "packet_latency_p99_ns<110%",
    "fairness.accepted.jain",
    "engine.wall_seconds",
    "message latency",
]

_RUN = flitwise.run("mesh", set={"network.topology.shape": [2, 2]}, threads=1)


def check(text: str) -> int:
    return accepted(lambda: _judge(text), lambda: _measure(text), lambda: latency_named([text]))


def _judge(text: str) -> object:
    return [(str(it), it.is_met(_RUN.summary)) for it in Target(text, _RUN).conditions(_RUN)]


def _measure(text: str) -> object:
    metric = Metric.named(text, [_RUN])
    return metric.label, metric.estimate([_RUN], "main"), metric.estimate([_RUN, _RUN], "main")
