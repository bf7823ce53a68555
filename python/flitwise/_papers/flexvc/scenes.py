"""The network of Table V, its traffic, and the ways to organise its buffers."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

from flitwise._papers._common import measured
from flitwise.study import Study

Settings = dict[str, Any]

LOAD = "jobs.main.load"

# A burst has five packets on average, one in each cycle.
_BURSTS = {"kind": "on_off", "turn_off": 0.2, "rate_on": 1.0, "one_destination": True}
TRAFFIC: dict[str, Settings] = {
    "UN": {},
    "BURSTY-UN": {"jobs.main.arrivals": _BURSTS},
    "ADV": {"jobs.main.pattern": "next_group"},
}
# One of the three injection buffers is for requests.
_REPLIES: Settings = {
    "jobs.main.kind": "request_reply",
    "jobs.main.reply": "1 packet",
    "network.endpoint.reply_queue": 1,
}


window = partial(measured, unit="cycles")


class Scale(NamedTuple):
    """The largest dragonfly with `h` nodes and global links on each router, and its window."""

    h: int
    start: int
    end: int

    @staticmethod
    def of_claims(study: Study) -> "Scale":
        return Scale.of_curves(study) if study.quick else Scale(8, 10_000, 15_000)

    @staticmethod
    def of_curves(study: Study) -> "Scale":
        return Scale(2, 4000, 6000) if study.quick else Scale(4, 7000, 10_000)

    def __str__(self) -> str:
        return f"{2 * self.h**2 * (2 * self.h**2 + 1):,} nodes"

    def settings(self) -> Settings:
        sizes = {
            "endpoints_per_switch": self.h,
            "switches_per_group": 2 * self.h,
            "global_links_per_switch": self.h,
        }
        return {"network.topology": sizes} | window(self.start, self.end)


class Pair(NamedTuple):
    """VCs or phits, of a local port and of a global one."""

    local: int
    remote: int

    def __str__(self) -> str:
        return f"{self.local}/{self.remote}"

    def by_link(self) -> dict[str, int]:
        return {"local": self.local, "global": self.remote}


MIN_VCS = Pair(2, 1)
VAL_VCS = Pair(4, 2)
_PHITS_PER_VC = Pair(32, 256)


@dataclass(frozen=True)
class Setup:
    """A routing, and the VCs and buffers on which it runs."""

    kind: Literal["Baseline", "DAMQ", "FlexVC"]
    requests: Pair
    replies: Pair | None = None
    routing: Literal["minimal", "valiant", "piggyback"] = "minimal"
    sensing: Literal["port", "vc"] = "port"
    only_minimal: bool = False

    def __str__(self) -> str:
        name = f"{self.kind} {self.requests}" + (f"+{self.replies}" if self.replies else "")
        if self.routing != "piggyback":
            return f"VAL {name}" if self.routing == "valiant" else name
        scope = "per-VC" if self.sensing == "vc" else "per-port"
        return f"PB {name} {'minCred ' if self.only_minimal else ''}{scope}"

    @property
    def vcs(self) -> Pair:
        return Pair(*map(sum, zip(self.requests, self.replies or (0, 0), strict=True)))

    def settings(self) -> Settings:
        phits = Pair(*(vcs * each for vcs, each in zip(self.vcs, _PHITS_PER_VC, strict=True)))
        settings = port_buffers(phits) | {
            "network.routing": self.routing,
            "network.vcs": self.vcs.by_link(),
            "network.vc_policy": "flexvc" if self.kind == "FlexVC" else "fixed_order",
        }
        if self.kind == "DAMQ":
            settings["network.switch.damq.private"] = {"local": 0.75, "global": 0.75}
        if self.replies:
            settings |= _REPLIES | {"network.reply_vcs": {"endpoint": 2} | self.replies.by_link()}
        if self.routing == "piggyback":
            settings["network.routing"] = {"kind": "piggyback", "threshold": "3 packets"}
            sensor = {"per": self.sensing, "only_minimal": self.only_minimal}
            settings["network.switch.sensor"] = sensor
        return settings


def port_buffers(phits: Pair) -> Settings:
    sizes = {kind: f"{size} flits" for kind, size in phits.by_link().items()}
    return {"network.switch.input_buffer": sizes}
