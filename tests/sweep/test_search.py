"""`saturate` and `search`."""

import json
import os
import pty
import select
import signal
import subprocess
from pathlib import Path

import pytest

import flitwise as fw
from flitwise._config.load import load
from flitwise._search import values
from flitwise._search.target import Target
from flitwise._simulate import blank_run
from flitwise._sweep.driver import Driver
from flitwise._sweep.local import LocalPool
from flitwise.cli import main
from support import COMMAND, ENDLESS, TIMEOUT_SECONDS, sets, tiny, write_json

BUFFER = "network.switch.input_buffer"
# The four endpoints of a group share one global link, so they saturate at a load of 1/4.
SHARED_LINK = {
    "network": {
        "topology": {
            "kind": "dragonfly",
            "endpoints_per_switch": 2,
            "switches_per_group": 2,
            "global_links_per_switch": 1,
        },
        "max_packet": "8 flits",
        # So that the link is the limit, and not the crossbars.
        "vcs": 4,
        "switch": {"speedup": 2},
    },
    "jobs": {"main": {"kind": "synthetic", "pattern": "next_group", "load": 0.1}},
    "run": {"measure": "50 us"},
}
# Two endpoints, between which the buffer has to cover a long link's round trip.
LONG_LINK = {
    "network": {
        "topology": {"kind": "mesh", "shape": [2]},
        "max_packet": "8 flits",
        "links": {"latency": "20 ns"},
    },
    "jobs": {"main": {"kind": "synthetic", "load": 0.7}},
}


def accepted(config, **overrides):
    return fw.run(config, set=overrides).summary["jobs"]["main"]["accepted"]


def test_saturation_is_at_the_shared_links_rate(cli_json):
    arguments = ["saturate", write_json("a.json", SHARED_LINK), "--tolerance=0.04", "--out=out"]
    found = cli_json(*arguments)
    assert (found["status"], found["load"], found["bracket"]) == ("found", 0.24, [0.24, 0.28])
    assert found["accepted"] == pytest.approx(0.25, abs=0.01)
    assert all((run["status"] == "saturated") == (run["value"] > 0.25) for run in found["runs"])
    assert json.loads(Path("out/answer.json").read_text()) == found

    points = {point.values["jobs.main.load"]: point for point in fw.open("out").points}
    assert list(points) == sorted(run["value"] for run in found["runs"])
    beyond = fw.run(SHARED_LINK, set={"jobs.main.load": 0.28}).summary
    assert points[0.28].result.summary["digest"] == beyond["digest"]
    assert found["diagnosis"] == beyond["diagnosis"]

    stored = {file: file.stat().st_mtime_ns for file in Path("out").glob("points/*/summary.json")}
    assert cli_json(*arguments) == found
    assert stored == {file: file.stat().st_mtime_ns for file in stored}


def test_several_jobs_are_scaled_together_or_one_alone():
    # A quarter of the other's load, as a rate, under a name that no dotted key reaches.
    light = {"kind": "synthetic", "pattern": "next_group", "load": "25.6 Gb/s"}
    config = SHARED_LINK | {"jobs": {"a.b": light, "main": light | {"load": 0.4}}}
    together = fw.saturate(config, tolerance=0.06)
    assert together.summary["jobs"] == {"a.b": 0.25, "main": 1.0}
    assert together.summary["bracket"] == [0.18, 0.24]
    assert together.result.summary["jobs"]["a.b"]["offered"] == 0.06

    alone = fw.saturate(config, job="a.b", set={"jobs.main.load": 0.1}, tolerance=0.1)
    assert (alone.value, alone.result.summary["jobs"]["main"]["offered"]) == (0.1, 0.1)


def test_the_ends_of_the_loads_are_told_apart():
    assert fw.saturate(SHARED_LINK, tolerance=0.5).summary["status"] == "lowest"
    bursts = {"jobs.main.arrivals": {"kind": "on_off", "turn_on": 0.01, "turn_off": 0.04}}
    refused = fw.saturate(
        LONG_LINK, set=bursts | {"jobs.main": {"load": 0.1, "message": "1 flit"}}, tolerance=0.15
    )
    assert (refused.summary["status"], refused.summary["bracket"]) == ("unsaturated", [0.15, None])
    assert "refuses 0.3" in refused.summary["explanation"]
    ideal = {"network.switch": "tiled", "network.switch.speedup": 2, "jobs.main.message": "1 flit"}
    assert fw.saturate(LONG_LINK, set=ideal, tolerance=0.5).summary["bracket"] == [1.0, None]


def test_a_deadlock_is_not_called_saturation(cli_json):
    ring = {"network.topology.shape": [8], "network.routing.datelines": False, "network.vcs": 1}
    ring |= {BUFFER: "2 flits"}
    found = cli_json("saturate", "torus", *sets(ring), "--tolerance=0.5", status=3)
    assert found["status"] == "deadlock"


def test_a_search_agrees_with_trying_every_value():
    loads = {size: accepted(LONG_LINK, **{BUFFER: f"{size} flits"}) for size in range(8, 65, 8)}
    smallest = min(size for size, load in loads.items() if load >= 0.9 * loads[64])
    assert 8 < smallest < 64
    answer = fw.search(LONG_LINK, {BUFFER: "8:64:8 flits"}, ["accepted >= 90%", "P99<1 ms"])
    assert (answer.value, answer.summary["status"]) == (f"{smallest} flits", "found")
    assert answer.summary["below"]["value"] == f"{smallest - 8} flits"
    assert answer.result.summary["jobs"]["main"]["accepted"] == loads[smallest]
    assert len(answer.summary["runs"]) == len(answer.sweep.points) == 4


def test_a_search_says_when_no_value_or_every_value_will_do(cli):
    search = ["search", write_json("a.json", LONG_LINK), f"--vary={BUFFER}=64 flits,8 flits"]

    def said(target):
        return " ".join(cli(*search, "--target", target).stdout.split())

    assert "even the highest, 64 flits, misses" in said("accepted>2")
    assert f"Already the lowest {BUFFER}, 8 flits" in said("accepted>0.01")
    found = said("unsaturated")
    assert "meets the targets is 64 flits" in found
    assert "Every value above one that meets" in found


def test_figures_head_their_columns_if_their_names_fit():
    def shown(*targets):
        return fw.search(LONG_LINK, {BUFFER: ["8 flits"]}, targets)._repr_html_()

    assert "[1]" not in shown("accepted>0")
    assert shown("accepted>0").count("jobs.main.accepted") == 2
    assert shown("accepted>0", "p99<1ms").count("[2]") == 2


def test_refused_values_do_not_meet_and_do_not_hide_those_below():
    small = fw.search(LONG_LINK, {"network.vcs": "0:3"}, "accepted>0").summary
    assert (small["value"], small["below"]["reason"][:7]) == (1, "refused")
    # The radix is 9, so of 1 to 9 only 1, 3 and 9 are taken.
    tiled = {"network.topology.shape": [3, 3, 3, 3], "network.switch": "tiled"}
    tiled |= {"run": {"warmup": "0 ns", "measure": "300 ns"}}
    rows = fw.search(tiny(), {"network.switch.rows": "1:9"}, "accepted>0", set=tiled)
    assert [run["value"] for run in rows.summary["runs"]] == [9, 3, 1]


@pytest.mark.parametrize(
    ("given", "is_count", "expected"),
    [
        ("0:1", False, (101, 0, 0.01, 1)),
        ("0:1000", True, (1001, 0, 1, 1000)),
        ("1 KB:20 KB", False, (191, "1 KB", "1.1 KB", "20 KB")),
        ("10B:20B", False, (11, "10 B", "11 B", "20 B")),
        ("4:8 flits", False, (5, "4 flits", "5 flits", "8 flits")),
        ("500 ns:2 us:1 us", False, (3, "500 ns", "1500 ns", "2000 ns")),
        ("1 MB, 2 KB, 30 KB, 2 KB", False, (3, "2 KB", "30 KB", "1 MB")),
        (["stash_25", "stash_50", "stash_100"], False, (3, "stash_25", "stash_50", "stash_100")),
    ],
)
def test_values_rise_in_natural_steps(given, is_count, expected):
    read = values.read("key", given, accepts=lambda _: not is_count)
    assert (len(read), read[0], read[1], read[-1]) == expected


def test_targets_take_any_figure_with_its_units():
    config = tiny("a") | {"jobs": dict.fromkeys(("a", "b"), tiny()["jobs"]["main"])}
    top, sample = fw.run(config), blank_run(load(config, [], None))

    def conditions(text):
        return [str(each) for each in Target(text, sample).conditions(top)]

    assert conditions("accepted\u22650.5") == [f"jobs.{job}.accepted \u2265 0.5" for job in "ab"]
    assert conditions("jobs.b.packet.p99.9 < 2\u00b5s") == ["jobs.b.packet_latency_ns.p999 < 2,000"]
    assert conditions("jobs.a.message_latency_ns.max<=90") == [
        "jobs.a.message_latency_ns.max <= 90"
    ]
    assert conditions("jobs.a.goodput_gbps>1 GB/s") == ["jobs.a.goodput_gbps > 8"]
    assert conditions("jobs.a.packet_latency_p99_ns<=90") == ["jobs.a.packet_latency_ns.p99 <= 90"]
    assert conditions("network.switches>=200%") == ["network.switches >= 18"]

    def figures(table, at):
        for key, value in table.items():
            if isinstance(value, dict):
                yield from figures(value, f"{at}{key}.")
            elif isinstance(value, int | float):
                yield at + key

    for figure in figures(top.summary, ""):
        [condition] = Target(f"{figure}>=100%", sample).conditions(top)
        assert condition.is_met(top.summary)
    with pytest.raises(fw.ConfigError, match=r"did you mean `latency_split_ns\.wire`"):
        conditions("latency_split_ns.wier<5")


@pytest.mark.parametrize(
    ("vary", "target", "words"),
    [
        ("network.vcs=1:4", "accepted", "not a target"),
        ("network.vcs=1:4", "acepted>0.5", "did you mean `accepted`"),
        ("network.vcs=1:4", "p99<2000", "give it in ns"),
        ("network.vcs=1:4", "accepted>1 us", "plain number"),
        ("network.vcs=1:4", "accepted>nan", "not a number"),
        ("network.vc=1:4", "accepted>0", "did you mean `vcs`"),
        ("jobs.main.load=0.1,nan", "accepted>0", "mesh: jobs.main.load: `nan`"),
        ("network.vcs=4:1", "accepted>0", "does not rise"),
        ("network.vcs=1:4:0", "accepted>0", "does not rise"),
        ("network.vcs=1:1e30", "accepted>0", "larger step"),
        (f"{BUFFER}=1:64", "accepted>0", "has no unit"),
        (f"{BUFFER}=1 flit:1 KB", "accepted>0", "do not go together"),
        ("network.vcs", "accepted>0", "KEY=FROM:TO"),
    ],
)
def test_a_bad_search_is_refused_before_any_run(cli, vary, target, words):
    done = cli("search", "mesh", *sets(ENDLESS), "--vary", vary, "--target", target, status=2)
    assert words in done.stderr


@pytest.mark.parametrize(
    ("vary", "target"),
    [({"seed": [1]}, 0.5), ({"seed": [1]}, []), ({("a", "b"): [1]}, "accepted>0"), ({}, "p99<1us")],
)
def test_arguments_of_the_wrong_shape_are_refused(vary, target):
    with pytest.raises(fw.ConfigError):
        fw.search("mesh", vary, target)


def test_a_bad_saturation_is_refused_before_any_run():
    Path("m.tsv").write_text("0\t1\n1\t0")
    Path("out").mkdir()
    Path("out/answer.json").write_text("mine")
    for options, words in [
        ({"job": "mian"}, "did you mean `main`"),
        ({"tolerance": 0}, "out of range"),
        ({"tolerance": float("nan")}, "out of range"),
        ({"set": {"jobs.main": {"kind": "matrix", "path": "m.tsv"}}}, "no job has a load"),
        ({"out": "out"}, "another program's"),
    ]:
        with pytest.raises(fw.ConfigError, match=words):
            fw.saturate("mesh", **options)
    assert [file.read_text() for file in Path("out").iterdir()] == ["mine"]


def test_a_signal_keeps_what_is_known():
    # The first run ends at once; the second would take hours.
    config = tiny() | {"variants": {"slow": ENDLESS, "fast": {}}}
    search = ["search", write_json("a.json", config), "--vary=variant=slow,fast"]
    screen, terminal = pty.openpty()
    command = [COMMAND, *search, "--target=accepted>0", "--out=out", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal) as process:
        try:
            shown = b""
            os.close(terminal)
            while b"run 1, at fast: completed" not in shown:
                assert select.select([screen], [], [], TIMEOUT_SECONDS)[0], shown
                shown += os.read(screen, 4096)
        finally:
            process.send_signal(signal.SIGINT)
        found = json.loads(process.communicate(timeout=TIMEOUT_SECONDS)[0])
    os.close(screen)
    assert (process.returncode, found["status"], found["value"]) == (130, "interrupted", "fast")
    assert [point.status for point in fw.open("out").points] == ["pending", "completed"]


def test_ctrl_c_in_python_carries_the_answer_so_far(monkeypatch):
    run = Driver.run

    def interrupt_the_second(driver, design, stop):
        if len(design.tasks) == 2:
            raise KeyboardInterrupt
        return run(driver, design, stop)

    monkeypatch.setattr(Driver, "run", interrupt_the_second)
    with pytest.raises(KeyboardInterrupt) as caught:
        fw.saturate(SHARED_LINK)
    so_far = caught.value.result
    assert (so_far.summary["status"], so_far.summary["bracket"]) == ("interrupted", [0, 0.5])
    assert so_far.result.summary["status"] == "saturated"


def test_a_failed_run_is_not_an_internal_error(monkeypatch, capsys):
    monkeypatch.setattr(LocalPool, "submit", lambda pool, tasks, desk: keys.extend(tasks))
    monkeypatch.setattr(LocalPool, "wait", lambda pool, seconds: [(keys.pop().key, "no memory")])
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    keys = []
    with pytest.raises(fw.PointError, match="failed: no memory"):
        fw.saturate(tiny())
    assert main(["saturate", "mesh"]) == 1
    assert capsys.readouterr().err.startswith("error: the run with")
