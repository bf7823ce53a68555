"""The experiment on congestion impact."""

import json
import random
from pathlib import Path
from statistics import fmean

import pytest

import flitwise as fw
from flitwise._impact.allocation import Allocation
from flitwise._impact.timing import Timing
from support import tiny, write_json

CONTROL = "network.endpoint.congestion_control"
SHORT = {"iterations": 6, "max_iterations": 6}


def test_an_incast_hurts_only_without_congestion_control(cli):
    options = ["--victims=barrier", "--aggressors=incast", "--placement=interleaved"]
    options += ["--iterations=6", "--max-iterations=6", f"--vary={CONTROL}=none,slingshot"]
    text = cli("impact", "slingshot", *options, "--out=out").stdout
    assert "congestion_control=none, incast 64/64" in text
    assert Path("out/impact.png").read_bytes().startswith(b"\x89PNG")
    off, on = json.loads(cli("impact", "slingshot", *options, "--out=out", "--json").stdout)[
        "cells"
    ]
    assert off["impact"] > 5
    assert 1 <= on["impact"] < 1.1


def test_it_is_the_ratio_of_two_plain_runs_on_any_network():
    found = fw.impact(
        tiny(), "all_reduce:1KiB", "all_to_all:2KiB", placement="interleaved", **SHORT
    )
    victim = {"kind": "collective", "operation": "all_reduce", "size": "1 KiB", "iterations": 6}
    noise = {"kind": "skeleton", "of": {"kind": "gpcnet", "test": "all_to_all", "message": "2 KiB"}}

    def time(jobs):
        rows = fw.run({"network": tiny()["network"], "jobs": jobs}).iterations.to_pylist()
        return fmean(row["max_ns"] for row in rows if row["job"] == "victim")

    places = Allocation.of(range(9), 0.5, "interleaved", 1)
    victim["placement"] = places.victim
    noise |= {"placement": places.aggressor, "until": "victim"}
    beside = time({"victim": victim | {"start": "50 us"}, "aggressor": noise})
    (cell,) = found.table.to_pylist()
    assert cell["impact"] == pytest.approx(beside / time({"victim": victim}))
    assert cell["impact"] > 1


def test_a_noisy_victim_gets_iterations_until_its_median_is_precise():
    service = {"kind": "skeleton", "of": {"kind": "client_server", "variation": 0.3}}
    config = tiny() | {"jobs": {"service": service}}
    arguments = (config, "service,barrier", {"idle": "ping_pong"})
    noisy, steady = fw.impact(*arguments, iterations=8, max_iterations=2000).summary["cells"]
    assert (steady["iterations"], steady["precise"]) == (8, True)
    assert noisy["precise"]
    assert 100 < noisy["iterations"] < 2000
    cut = fw.impact(*arguments, iterations=8, max_iterations=16)
    assert [cell["precise"] for cell in cut.summary["cells"]] == [False, True]
    assert [text.get_text()[-1] == "*" for text in cut.plot().axes[0].texts] == [True, False]


@pytest.mark.parametrize("count", [6, 20, 200])
def test_the_interval_holds_the_true_median_95_times_in_100(count):
    draw, held = random.Random(1), 0
    for _ in range(1000):
        times = sorted(draw.lognormvariate(0, 1) for _ in range(count))
        middle = fmean(times[count // 2 - 1 : count // 2 + 1])
        held += abs(middle - 1) <= Timing(times).uncertainty * middle
    assert 945 <= held < 1000


@pytest.mark.parametrize(
    ("placement", "split", "aggressor"),
    [("linear", 0.25, [6, 7]), ("interleaved", 0.25, [3, 7]), ("interleaved", 4, [1, 3, 5, 7])],
)
def test_placements(placement, split, aggressor):
    places = Allocation.of(range(8), split, placement, 1)
    assert places == ([node for node in range(8) if node not in aggressor], aggressor)


def test_copies_of_the_aggressor_share_its_nodes_and_a_pair_takes_the_victims_ends():
    found = fw.impact(tiny(), "ping_pong", "incast:1KiB", per_node=2, nodes=range(1, 9), **SHORT)
    jobs = found.sweep.points[-1].result.config["jobs"]
    places = {name: job["placement"] for name, job in jobs.items()}
    assert places == {"victim": [1, 4], "aggressor": [5, 6, 7, 8], "aggressor_2": [5, 6, 7, 8]}


def test_a_variable_may_change_a_named_job():
    config = tiny() | {
        "jobs": {"app": {"kind": "collective", "operation": "broadcast", "size": "8 B"}}
    }
    found = fw.impact(config, "app", "barrier", vary={"jobs.app.size": ["8 B", "8 KiB"]}, **SHORT)
    small, large = found.table["isolated_ns"].to_pylist()
    assert large > 10 * small


def test_a_stuck_victim_has_no_impact(cli):
    config = tiny()
    config["network"]["failures"] = [{"switch": 0, "at": "10 us"}]
    options = ["--victims=barrier", "--aggressors=ping_pong", "--iterations=6", "--out=out"]
    assert "stuck" in cli("impact", write_json("cut.json", config), *options, status=3).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"victims": "al_reduce"}, "all_reduce"),
        ({"victims": "main"}, "`main` is not a program"),
        ({"victims": "hpcg:8B"}, "no one size"),
        ({"victims": "barrier,all_reduce:lots"}, "victims: .*lots"),
        ({"warmup": "5"}, "warmup: .*unit"),
        ({"victims": []}, "there is none"),
        ({"aggressors": {"none": "incast"}}, "another name"),
        ({"split": 90}, "90 of 9 nodes"),
        ({"split": 0.01}, "0 of 9 nodes"),
        ({"split": "half"}, "not a split"),
        ({"placement": "interleave"}, "interleaved"),
        ({"nodes": 10}, "from 4 to 9"),
        ({"nodes": [0, 1, 2, 2]}, "distinct"),
        ({"per_node": 0}, "--per-node: .*\n.*from 1 to 255"),
        ({"memory": "1 MB"}, "--memory: the point"),
        ({"iterations": 2}, "from 6"),
        ({"max_iterations": 100}, "from 200"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(fw.ConfigError, match=message):
        fw.impact(tiny(), **arguments)


@pytest.mark.parametrize(("nodes", "used"), [(None, [1, 2, 3, 4, 5, 6, 7, 8]), (4, [1, 2, 3, 4])])
def test_nodes_that_have_failed_before_the_run_are_skipped(nodes, used):
    failures = {"network.failures": [{"switch": 0}, {"switch": 8, "at": "1 s"}]}
    found = fw.impact(tiny(), "barrier", "barrier", nodes=nodes, set=failures, cores=1, **SHORT)
    jobs = found.sweep.points[-1].result.config["jobs"]
    assert jobs["victim"]["placement"] + jobs["aggressor"]["placement"] == used
