"""Tables I to IV: what `check` finds that each arrangement of VCs allows (section III)."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import flitwise
from flitwise._papers.flexvc.scenes import Settings
from flitwise.study import AtMost, Claim, Estimate, Study

_WORDS = {"safe": "safe", "opportunistic": "opport.", "impossible": "X"}
_ROUTINGS: dict[str, Settings] = {
    "MIN": {"kind": "minimal"},
    "VAL": {"kind": "valiant"},
    "PAR": {"kind": "par", "local_detours": False},
}
_SLIM_FLY = {"kind": "slim_fly", "q": 5, "endpoints_per_switch": 1}
_DRAGONFLY = {
    "kind": "dragonfly",
    "endpoints_per_switch": 2,
    "switches_per_group": 4,
    "global_links_per_switch": 2,
}


class Table(NamedTuple):
    network: str
    topology: Settings
    arrangements: Sequence[str]
    """VCs on every link, or local/global, of requests and after a plus of replies."""
    paper: Sequence[str]
    """The rows VAL and PAR, only to count where ours differ. MIN is safe throughout."""


_TABLES = {
    "I": Table(
        "a network of diameter 2",
        _SLIM_FLY,
        ["2", "3", "4", "5"],
        ["X, opport., safe, safe", "X, opport., opport., safe"],
    ),
    "II": Table(
        "a network of diameter 2, requests + replies",
        _SLIM_FLY,
        ["2+2", "3+2", "3+3", "4+4", "5+5"],
        ["X, opport., opport., safe, safe", "X, opport., opport., opport., safe"],
    ),
    "III": Table(
        "a dragonfly",
        _DRAGONFLY,
        ["2/1", "3/1", "2/2", "3/2", "4/2", "5/2"],
        ["X, X, X, opport., safe, safe", "X, X, X, opport., opport., safe"],
    ),
    "IV": Table(
        "a dragonfly, requests + replies",
        _DRAGONFLY,
        ["2/1+2/1", "3/2+2/1", "4/2+4/2", "5/2+5/2"],
        ["X / opport., opport., safe, safe", "X / opport., opport., opport., safe"],
    ),
}


def run(study: Study) -> None:
    for number, (numeral, table) in enumerate(_TABLES.items(), 1):
        ours = [
            [_cell(table.topology, routing, vcs) for vcs in table.arrangements]
            for routing in _ROUTINGS.values()
        ]
        rows = [[name, *cells] for name, cells in zip(_ROUTINGS, ours, strict=True)]
        caption = f"Table {numeral}: paths under FlexVC in {table.network}"
        study.table(f"table-{number}", ["VCs", *table.arrangements], rows, caption)

        paper = [["safe"] * len(table.arrangements), *(row.split(", ") for row in table.paper)]
        # Table II gives only the verdict for requests where Table IV gives both.
        cells = zip(chain(*ours), chain(*paper), strict=True)
        differ = sum(not mine.startswith(theirs) for mine, theirs in cells)
        what = f"Cells of Table {numeral} that differ"
        study.claim(Claim("Tables", what, AtMost(0), Estimate(differ), any_size=True))


def _cell(topology: Settings, routing: Settings, arrangement: str) -> str:
    """One word for the less safe class, or one for each if only replies are possible."""
    classes = [_by_link(each) for each in arrangement.split("+")]
    network = {
        "topology": topology,
        "routing": routing,
        "vc_policy": "flexvc",
        "vcs": {kind: sum(each[kind] for each in classes) for kind in classes[0]},
        **({"reply_vcs": classes[1]} if classes[1:] else {}),
    }
    job = {"kind": "request_reply" if classes[1:] else "synthetic", "load": 0.01}
    try:
        paths = flitwise.check({"network": network, "jobs": {"main": job}})["paths"]
        verdicts = [it for it in (paths["requests"], paths["replies"]) if it]
    except flitwise.ConfigError as refusal:
        verdicts = re.findall("|".join(_WORDS), refusal.problem)
        if not verdicts:
            raise
    if "impossible" in verdicts:
        return " / ".join(dict.fromkeys(_WORDS[it] for it in verdicts))
    return _WORDS[max(verdicts, key=list(_WORDS).index)]


def _by_link(vcs: str) -> dict[str, int]:
    local, _, remote = vcs.partition("/")
    return {"local": int(local), "global": int(remote or local)}
