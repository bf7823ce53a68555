"""Graphs, patterns, matrices and tables from Python, and the tutorials for them."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import flitwise as fw
import tutorial
from support import tiny, write_json
from sweep_support import digests

TOPOLOGY, PATTERN = "network.topology", "jobs.main.pattern"
SECTIONS = tutorial.sections("extending")


def digest(overrides):
    return fw.run(tiny(), set=overrides).summary["digest"]


@pytest.mark.parametrize("section", SECTIONS)
def test_tutorial(section, monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    tutorial.follow(SECTIONS[section])


def test_a_networkx_graph_means_what_its_files_do():
    graph = nx.MultiGraph([("a", "b"), ("a", "b"), ("x", "a"), ("y", "b"), ("z", "b")])
    graph.add_edge("b", "c", rate_gbps=20, weight=3, **{"Link delay (ns)": 35})
    graph.add_edge("a", "c", latency="7 ns")
    nx.set_node_attributes(graph, dict.fromkeys("xyz", "Host"), "type")
    graph.nodes["c"]["endpoints"] = 2
    nx.write_graphml(graph, "g.graphml")
    nx.write_edgelist(graph, "g.edges")
    roles = {"hosts": list("xyz"), "endpoints_per_switch": {"c": 2}}
    expected = digest({TOPOLOGY: graph})
    assert fw.check(tiny(), set={TOPOLOGY: graph})["endpoints"] == 5
    assert digest({TOPOLOGY: {"kind": "file", "path": "g.graphml"}}) == expected
    assert digest({TOPOLOGY: {"kind": "file", "path": "g.edges", **roles}}) == expected
    del graph.edges["a", "c", 0]["latency"]
    assert digest({TOPOLOGY: graph}) != expected


def test_graphs_of_any_make_can_be_swept():
    ring = nx.cycle_graph(4)
    square = [ring.to_directed(), ring.edges, np.array(ring.edges, float), nx.grid_2d_graph(2, 2)]
    sweep = fw.sweep(tiny(), {TOPOLOGY: [ring, *square]})
    assert [point.result.summary["network"]["switches"] for point in sweep.points][-1] == 4
    assert set(digests(sweep)[:-1]) == {digest({TOPOLOGY: ring})}


def test_a_graph_is_found_beside_its_config(cli_json):
    Path("study").mkdir()
    Path("study/net.txt").write_text("a b\nb c\n")
    config = tiny() | {"network": {"topology": {"kind": "file", "path": "net.txt"}}}
    assert cli_json("run", write_json("study/c.json", config))["network"]["switches"] == 3
    with pytest.raises(fw.ConfigError, match=f"there is no file {Path.cwd() / 'net.txt'}"):
        fw.check(write_json("c.json", config))


@pytest.mark.parametrize(
    ("file", "switches", "endpoints", "links"),
    [
        ("avakas-ports.txt", 25, 281, 569),
        ("plafrim-ports.txt", 9, 125, 201),
        ("plafrim2-ports.txt", 7, 96, 155),
        ("k-4-n-3-Full.topo", 80, 128, 384),
        ("topograph-ndr.out", 40, 542, 1074),
    ],
)
def test_real_fabrics_simulate(shared, file, switches, endpoints, links):
    topology = {"kind": "file", "path": shared / "inputs/ibnetdiscover" / file}
    result = fw.run(tiny(), set={TOPOLOGY: topology, "jobs.main.load": 0.02})
    summary, job = result.summary, result.summary["jobs"]["main"]
    assert summary["status"] == "completed"
    assert summary["network"].items() >= {"switches": switches, "endpoints": endpoints}.items()
    assert len(result.links) == 2 * links
    assert job["accepted"] == pytest.approx(0.02, rel=0.1)


def test_a_pattern_means_the_same_in_every_form():
    destinations = [(source + 4) % 9 for source in range(9)]
    forms = [np.array(destinations), np.eye(9)[destinations], lambda source, n: (source + 4) % n]
    assert {digest({PATTERN: form}) for form in forms} == {digest({PATTERN: destinations})}


def test_one_function_serves_jobs_of_two_sizes():
    job = {"kind": "synthetic", "load": 0.1, "pattern": lambda source, ranks: ranks - 1 - source}
    jobs = {"z": job | {"placement": {"ranks": 2}}, "a": job | {"placement": {"ranks": 4}}}
    jobs = fw.run(tiny() | {"jobs": jobs}).config["jobs"]
    assert jobs["z"]["pattern"]["destinations"] == [[1], [0]]
    assert jobs["a"]["pattern"]["destinations"] == [[3], [2], [1], [0]]


def test_a_table_means_the_same_in_every_form():
    pairs = [(at, to) for at in range(3) for to in range(3) if at != to]
    rows = [(at, to, (at + 1) % 3) for at, to in pairs]
    frame = pd.DataFrame(rows, columns=["switch", "destination", "next"])
    frame.to_csv("routes.csv")
    forms = [rows, {row[:2]: [row[2]] for row in rows}, frame[["next", "switch", "destination"]]]
    forms += [np.array(rows), {"kind": "table", "path": "routes.csv"}, "shortest_path"]
    *same, other = (digest({TOPOLOGY: nx.cycle_graph(3), "network.routing": it}) for it in forms)
    assert len(set(same)) == 1
    assert other not in same


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        (TOPOLOGY, nx.Graph([(0, 1), (2, 3)]), "no path between the endpoints `0/0` and `2/0`"),
        (TOPOLOGY, nx.Graph({0: [1], 2: []}), "no path between the endpoints `0/0` and `2/0`"),
        (TOPOLOGY, nx.Graph([(0, 1, {"latency": 5})]), "write it with its unit"),
        (TOPOLOGY, nx.Graph(), "no endpoint"),
        (PATTERN, lambda source: 9, "pattern.function: it returned 9 for rank 0"),
        (PATTERN, lambda source: source / 2, "it returned 0.0 for rank 0"),
        (PATTERN, lambda source: 1 // source, "(?s)in <lambda>.*ZeroDivisionError"),
        (PATTERN, lambda source: None, "no rank sends"),
        (PATTERN, np.ones((4, 4)), "4 entries for 9 ranks"),
        ("jobs.main", np.full((2, 2), np.nan), "nan does not fit here"),
        ("network.routing", {(0, 1): 1}, "have no entry"),
    ],
)
def test_refusals(key, value, words):
    with pytest.raises(fw.ConfigError, match=words):
        fw.check(tiny(), set={key: value})


def test_functions_of_one_name_stay_with_their_jobs_in_any_order_of_building():
    jobs = {}
    for name, shift, placement in [("a", 1, {"avoid": "b"}), ("b", 2, {"ranks": 3})]:
        Path(f"{name}.py").write_text(f"def pattern(at, n):\n    return (at + {shift}) % n\n")
        pattern = {"kind": "python", "path": f"{name}.py", "function": "pattern"}
        jobs[name] = {"kind": "synthetic", "load": 0.1, "pattern": pattern, "placement": placement}
    jobs = fw.run(tiny() | {"jobs": jobs}).config["jobs"]
    assert jobs["a"]["pattern"] == {"kind": "list", "destinations": [[1], [2], [3], [4], [5], [0]]}
    assert jobs["b"]["pattern"] == {"kind": "list", "destinations": [[2], [0], [1]]}


@pytest.mark.parametrize(
    "name",
    ["latencyNs", "latency in ns", "(Link-Delay, us)", "bwGbps", "rated", "speedup", "delayB"],
)
def test_an_attribute_of_a_graph_is_read_as_that_of_its_file(name):
    graph = nx.Graph([("a", "b", {name: 50}), ("x", "a"), ("y", "b")])
    nx.set_node_attributes(graph, dict.fromkeys("xy", "GPU"), "Role")
    nx.write_graphml(graph, "g.graphml")
    forms = [graph, {"kind": "file", "path": "g.graphml"}]
    ours, files = (fw.check(tiny(), set={TOPOLOGY: it})["zero_load_latency"] for it in forms)
    assert ours == files


def test_a_job_may_be_named_like_a_local_function():
    assert len(digests(fw.sweep(tiny('function = "<local>'), seeds=1))) == 1
