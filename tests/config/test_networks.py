"""Networks that users bring, from a file to a result."""

from itertools import combinations

import numpy as np
import pytest

import flitwise as fw

BRIEF = {"warmup": "1000 cycles", "measure": "1000 cycles", "limit": "2000 cycles"}


def uniform(topology, load, **network):
    job = {"kind": "synthetic", "load": load}
    return {"network": {"topology": topology, **network}, "jobs": {"main": job}, "run": BRIEF}


def test_machines_that_are_wired_to_each_other_forward_at_their_links_rates():
    """A DGX-1: two boards of four, each fully connected, and a link between counterparts."""
    boards = [pair for first in (0, 4) for pair in combinations(range(first, first + 4), 2)]
    links = [[f"gpu{a}", f"gpu{b}", "400 Gb/s"] for a, b in boards]
    links += [[f"gpu{a}", f"gpu{a + 4}", "200 Gb/s"] for a in range(4)]

    def send(source, destination):
        network = {"topology": {"kind": "graph", "links": links}, "links": {"rate": "400 Gb/s"}}
        network["switch"] = "output_queued"
        job = np.zeros((8, 8))
        job[source, destination] = 1_000_000
        job = fw.run({"network": network, "jobs": {"main": job}}).summary["jobs"]["main"]
        return job["switches_passed"], 8_000_000 / job["finish_time_ns"]

    assert send(0, 1) == (2, pytest.approx(400, rel=0.05))
    assert send(3, 4) == (3, pytest.approx(200, rel=0.05))


@pytest.mark.parametrize(
    "topology",
    [
        {"kind": "mesh", "shape": [2, 2], "parallel_links": 2},
        {"kind": "graph", "links": [[0, 1], [1, 3], [3, 2], [2, 0]] * 2, "endpoints_per_switch": 4},
    ],
)
def test_every_one_of_parallel_links_carries_its_part(topology):
    links = fw.run(uniform(topology, 0.2, max_packet="1 flit")).links.to_pylist()
    flits = [link["flits"] for link in links if link["kind"] == "local"]
    assert len(flits) == 16
    assert min(flits) > 0.5 * max(flits)


def test_an_overloaded_butterfly_is_a_result(cli_json):
    butterfly = '{ kind = "butterfly", arity = 2, stages = 4 }'
    sets = [f"--set=network.topology={butterfly}", "--set=jobs.main.load=1"]
    job = cli_json("run", "mesh", *sets)["jobs"]["main"]
    assert job["status"] == "saturated"
    assert 0.2 < job["accepted"] < 0.95
