"""Constants and helpers that several tests use."""

import json
import sysconfig
from pathlib import Path

COMMAND = Path(sysconfig.get_path("scripts")) / "flitwise"
REPOSITORY = Path(__file__).parents[1]
TIMEOUT_SECONDS = 300
# Hours of work: only a signal ends it.
ENDLESS = {"run.warmup": "0 ns", "run.measure": "1000 ms"}
WITH_A_STASH = {
    "network.endpoint.acks": True,
    "network.switch": {
        "kind": "tiled",
        "rows": 1,
        "columns": 1,
        "stash": {"use": "retransmission", "share": {"endpoint": 0.5}},
    },
}


def sets(overrides):
    """Overrides of plain values and lists, as options."""
    return [f"--set={key}={json.dumps(value)}" for key, value in overrides.items()]


def tiny(job="main"):
    return {
        "network": {"topology": {"kind": "mesh", "shape": [3, 3]}},
        "jobs": {job: {"kind": "synthetic", "load": 0.1}},
    }


def write_json(name, data):
    Path(name).write_text(json.dumps(data))
    return name
