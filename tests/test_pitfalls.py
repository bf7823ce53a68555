"""What users of other simulators have run into, each as a small case."""

import json
from pathlib import Path

import pytest

import curves
import flitwise as fw
from support import sets, write_json

MESH_4 = {"kind": "mesh", "shape": [4, 4]}
DRAGONFLY = {
    "kind": "dragonfly",
    "endpoints_per_switch": 2,
    "switches_per_group": 4,
    "global_links_per_switch": 2,
}


def synthetic(network, load, **job):
    return {"network": network, "jobs": {"main": {"kind": "synthetic", "load": load, **job}}}


def listed(network, *rows):
    lines = ["time_ns,source,destination,bytes", *(",".join(map(str, row)) for row in rows)]
    Path("list.csv").write_text("\n".join(lines))
    return {"network": network, "jobs": {"main": {"kind": "trace", "path": "list.csv"}}}


def main(result):
    return result.summary["jobs"]["main"]


def between_switches(result):
    return result.links.to_pandas().query("kind != 'endpoint'")


@pytest.mark.parametrize("window", ["100 cycles", "1000 cycles"])
def test_overload_is_foretold_and_saturates_whatever_the_window(window):
    network = {
        "topology": {"kind": "torus", "shape": [10, 10]},
        "switching": "flit",
        "vcs": 3,
        "switch": {"input_buffer": "24 flits"},
    }
    config = synthetic(network, 1.0, message="5 flits") | {"run": {"measure": window}}
    found = fw.check(config)
    # Without traffic to itself, an endpoint sends a little more across the bisection.
    assert found["throughput_bound"]["main"]["load"] == pytest.approx(0.8 * 99 / 100)
    assert any("offers" in warning for warning in found["warnings"])
    summary = fw.run(config).summary
    assert (summary["status"], summary["deadlock"]) == ("saturated", None)
    assert summary["engine"]["simulated_ns"] < 50_000


def test_saturation_is_a_result(cli_json):
    fly = synthetic({"topology": {"kind": "butterfly", "arity": 2, "stages": 4}}, 1.0)
    summary = cli_json("run", write_json("fly.json", fly), status=0)
    assert summary["status"] == "saturated"
    assert 0.3 < summary["jobs"]["main"]["accepted"] < 0.9


def test_a_graph_is_found_beside_its_config(cli, cli_json):
    Path("study").mkdir()
    config = synthetic({"topology": {"kind": "file", "path": "net.edges"}}, 0.1)
    write_json("study/run.json", config)
    Path("net.edges").write_text("a b\n")
    assert str(Path("study/net.edges").absolute()) in cli("run", "study/run.json", status=2).stderr
    Path("study/net.edges").write_text("a b\nb c\n")
    assert cli_json("run", "study/run.json")["network"]["switches"] == 3


def test_a_lone_packets_latency_is_the_sum_of_its_parts():
    job = main(fw.run(listed({"topology": MESH_4}, (0, 0, 15, 8 * 32))))
    parts = job["latency_split_ns"]
    assert (parts["source_wait"], parts["queueing"], parts["serialisation"]) == (0, 0, 7)
    # Injection, eight links and seven switches of four cycles.
    assert sum(parts.values()) == job["network_latency_ns"]["mean"] == 1 + 8 + 7 * 4 + 7
    assert job["packet_latency_ns"] == job["network_latency_ns"]


def test_in_overload_the_two_latencies_differ_by_the_wait_at_the_source():
    job = main(fw.run(synthetic({"topology": MESH_4}, 1.0, message="8 flits")))
    packet, network = (job[f"{of}_latency_ns"]["mean"] for of in ("packet", "network"))
    assert packet > 5 * network
    assert job["latency_split_ns"]["source_wait"] == pytest.approx(packet - network)
    assert sum(job["latency_split_ns"].values()) == pytest.approx(packet)


def test_each_listed_message_has_its_time_of_completion():
    config = listed({"topology": MESH_4}, (0, 0, 1, 32), (100, 2, 3, 64), (250, 0, 3, 32))
    result = fw.run(config, set={"run.records": True})
    rows = fw.query(result, of="message", rows=True, columns=["created_ns", "arrived_ns"])
    assert [tuple(row.values()) for row in rows.to_pylist()] == [(0, 12), (100, 113), (250, 272)]


def test_only_what_is_issued_is_outstanding():
    job = {"kind": "request_reply", "load": 0.01, "reply": "1 flit", "outstanding": 4}
    config = {"network": {"topology": MESH_4}, "jobs": {"main": job | {"stop": "50 us"}}}
    result = fw.run(config, set={"run.records": True})
    is_reply = result.packets.to_pandas()["message"] >= 2**31
    assert is_reply.sum() == (~is_reply).sum() > 300
    assert main(result)["outstanding"] == 0


def test_a_tiny_message_uses_its_path_and_nothing_else():
    network = {"topology": DRAGONFLY, "flit": "10 B", "links": {"rate": "200 Gb/s"}}
    result = fw.run(listed(network, (0, 0, 71, 100)), set={"run.paths": True})
    used = result.links.to_pandas().query("flits > 0")
    assert len(used) == result.paths.num_rows + 1
    assert set(used["flits"]) == {10}
    # A finite job's window is its own duration, so this is 0.4% of a microsecond.
    busy_ns = used["utilisation"] * result.summary["window"]["end_ns"]
    assert list(busy_ns) == pytest.approx([4] * len(used))


@pytest.mark.parametrize("network", curves.NETWORKS)
def test_a_router_a_torus_and_a_dragonfly_all_agree_with_booksim(network):
    theirs = curves.recorded()[network]
    gaps = curves.gaps(curves.curve(network, theirs["loads"]), theirs)
    assert gaps == pytest.approx([0] * 7, abs=0.05)


def test_a_tapered_tree_has_one_root_and_says_so(cli, cli_json):
    tree = {"kind": "fat_tree", "radix": 48, "taper": 3, "endpoints": 108}
    config = write_json("tree.json", synthetic({"topology": tree}, 0.1))
    shown = " ".join(cli("check", config).stdout.split())
    for words in ("4 switches", "Radix 48", "by level 3, 1", "Taper 3:1", "Parallel links 12"):
        assert words in shown


@pytest.mark.parametrize("hosts", [7, 17])
def test_a_tree_of_any_size_joins_all_pairs(hosts):
    network = {"topology": {"kind": "fat_tree", "radix": 4, "endpoints": hosts}}
    job = main(fw.run({"network": network, "jobs": {"main": {"kind": "all_to_all"}}}))
    assert (job["status"], job["messages"]) == ("completed", hosts * (hosts - 1))
    assert (
        fw.run(synthetic(network, 0.1, pattern="bit_complement")).summary["status"] == "completed"
    )
    with pytest.raises(fw.ConfigError, match="power of two"):
        fw.check(synthetic(network, 0.1, pattern="bit_reverse"))


@pytest.mark.parametrize(("destination", "gbps"), [(1, 100), (2, 50)])
def test_a_flow_gets_the_rate_of_its_slowest_link(destination, gbps):
    links = {
        "rate": {"endpoint": "100 Gb/s", "local": "400 Gb/s"},
        "overrides": [{"link": [1, 2], "rate": "50 Gb/s"}],
    }
    network = {"topology": {"kind": "mesh", "shape": [3]}, "links": links}
    size = 1_000_000
    job = main(fw.run(listed(network, (0, 0, destination, size))))
    assert 8 * size / job["finish_time_ns"] == pytest.approx(gbps, rel=0.01)


def test_detours_within_a_group_need_a_vc_of_their_own(cli, cli_json):
    Path("detours.py").write_text(
        "def detour(switch, target, neighbours, state):\n"
        "    group = [port for port, far in neighbours.items() if far // 4 == switch // 4]\n"
        "    direct = [port for port in group if neighbours[port] == target]\n"
        "    return [(port, 0, 1) for port in (direct if state else group)]\n"
    )
    routing = {"kind": "python", "path": "detours.py", "function": "detour", "choice": "spray"}
    one_group = DRAGONFLY | {"groups": 1, "global_links_per_switch": 0}
    network = {"topology": one_group, "routing": routing, "switch": {"input_buffer": "8 flits"}}
    config = write_json("detours.json", synthetic(network, 1.0))
    foreseen = cli_json("check", config)["deadlock"]
    assert foreseen["verdict"] == "not_free"
    assert len(foreseen["cycle"]) >= 3
    assert len(cli_json("run", config, status=3)["deadlock"]["cycle"]) >= 3
    assert "waits for" in cli("run", config, status=3).stdout
    with pytest.raises(fw.ConfigError, match="4"):
        fw.check(synthetic({"topology": DRAGONFLY, "routing": "ugal", "vcs": 3}, 1.0))


def circulant_dragonfly():
    """Five groups of four, whose switches are linked to the groups 1, 2, 3 and 4 ahead."""
    groups = range(5)
    local = [[4 * group + a, 4 * group + b] for group in groups for a in range(4) for b in range(a)]
    far = [
        [4 * group + at, 4 * ((group + at + 1) % 5) + 3 - at] for group in groups for at in (0, 1)
    ]
    return {"kind": "graph", "links": local + far}


@pytest.mark.parametrize("topology", [DRAGONFLY, circulant_dragonfly()], ids=["usual", "circulant"])
def test_one_vc_too_few_is_refused_with_the_number_needed(topology):
    config = synthetic({"topology": topology, "routing": "par"}, 0.1)
    needed = fw.check(config)["vcs_needed"]["local"]
    assert fw.run(config, set={"network.vcs": needed}).summary["status"] == "completed"
    with pytest.raises(fw.ConfigError) as refusal:
        fw.run(config, set={"network.vcs": needed - 1})
    assert refusal.value.key.startswith("network.vcs")
    assert str(needed) in refusal.value.fix


def test_the_files_of_a_result_do_not_depend_on_the_threads():
    rows = [(10 * n, n % 72, (7 * n + 1) % 72, 4096) for n in range(200)]
    config = listed({"topology": DRAGONFLY, "routing": "par", "links": {"latency": "20 ns"}}, *rows)
    config["jobs"]["background"] = {"kind": "synthetic", "load": 0.3}
    config["run"] = {"records": True, "warmup": "1 us", "measure": "2 us"}

    def stored(threads):
        fw.run(config, threads=threads, out=f"{threads}")
        files = {path.name: path.read_bytes() for path in Path(f"{threads}").glob("*.parquet")}
        summary = json.loads(Path(f"{threads}/summary.json").read_text())
        assert summary.pop("engine")["threads"] == threads
        return files, summary

    alone = stored(1)
    assert {"packets.parquet", "links.parquet"} <= set(alone[0])
    assert stored(2) == alone
    assert stored(4) == alone


def test_injection_follows_the_load_until_saturation():
    low, high = (main(fw.run(synthetic({"topology": MESH_4}, load))) for load in (0.02, 0.8))
    assert low["offered"] == 0.02
    assert low["injected"] == pytest.approx(0.02, rel=0.15)
    assert low["accepted"] == pytest.approx(low["injected"], rel=0.02)
    assert (high["offered"], high["status"]) == (0.8, "saturated")
    assert 0.3 < high["accepted"] < 0.8
    assert high["injected"] == pytest.approx(high["accepted"], rel=0.02)
    assert high["packet_latency_ns"]["mean"] > 10 * low["packet_latency_ns"]["mean"]
    with pytest.raises(fw.ConfigError, match="unit"):
        fw.run("mesh", set={"run.measure": 10_000})


def test_each_job_may_have_a_parallel_link_to_itself():
    network = {
        "topology": {"kind": "mesh", "shape": [2, 2], "parallel_links": 2},
        "routing": {"kind": "dimension_order", "choice": "job"},
    }
    jobs = {
        name: {"kind": "all_to_all", "message": f"{flits} flits"}
        for name, flits in (("bulk", 16), ("urgent", 1))
    }
    links = between_switches(fw.run({"network": network, "jobs": jobs}))
    # Two of each job's twelve messages pass from a switch to each of its neighbours.
    flits = links.sort_values("from_port").groupby(["from_switch", "to_switch"])["flits"]
    assert flits.apply(list).tolist() == [[2 * 16, 2 * 1]] * 8
    assert fw.check(synthetic(network, 0.1))["throughput_bound"] is None


def test_every_time_in_a_result_names_its_unit():
    result = fw.run("halo", set={"run.paths": True, "jobs.halo.iterations": 1}, out="out")

    def keys(data):
        for key, value in data.items():
            yield key
            if isinstance(value, dict) and not key.endswith("_ns"):
                yield from keys(value)

    tables = [getattr(result, path.stem) for path in Path("out").glob("*.parquet")]
    names = {*keys(result.summary), *(name for table in tables for name in table.column_names)}
    words = {"time", "latency", "duration", "start", "end", "finish", "created", "arrived", "wait"}
    times = [name for name in names if words & set(name.split("_"))]
    assert len(times) > 10
    assert [name for name in times if not name.endswith("_ns")] == []


def program(function, ranks):
    network = {"topology": {"kind": "single_switch", "endpoints": ranks}}
    return fw.run({"network": network, "jobs": {"main": {"function": function}}})


@pytest.mark.parametrize("ranks", [6, 8])
def test_a_tree_all_reduce_completes_on_any_number_of_ranks(ranks):
    job = main(program(lambda me: me.collective("all_reduce", 1024, algorithm="tree"), ranks))
    assert (job["status"], job["messages"]) == ("completed", 2 * (ranks - 1))


@pytest.mark.parametrize("ranks", [6, 8])
def test_so_does_one_over_two_binary_trees(ranks):
    def two_trees(me):
        """Each takes half of the data, and the second mirrors the first."""
        for tag, order in enumerate([range(ranks), range(ranks)[::-1]]):
            place = order.index(me.rank)
            children = order[2 * place + 1 : 2 * place + 3]
            for child in children:
                me.receive(child, tag=tag)
            if place:
                me.send(order[(place - 1) // 2], 512, tag=tag)
                me.receive(order[(place - 1) // 2], tag=tag)
            for child in children:
                me.send(child, 512, tag=tag)

    job = main(program(two_trees, ranks))
    assert (job["status"], job["messages"]) == ("completed", 4 * (ranks - 1))


def test_groups_may_overlap():
    def both(me):
        if me.rank >= 4:
            me.collective("all_reduce", 1024, group=[4, 5, 6, 7])
        me.collective("all_gather", 1024)

    job = main(program(both, 8))
    assert job["status"] == "completed"
    done = {row["operation"]: row["ranks"] for row in job["program"]["collectives"]}
    assert done == {"all_reduce": 4, "all_gather": 8}


def test_a_stuck_program_names_the_rank_and_its_operation():
    def one_is_missing(me):
        if me.rank > 4:
            me.collective("all_reduce", 1024, group=[4, 5, 6, 7])

    summary = program(one_is_missing, 8).summary
    assert summary["status"] == "stuck"
    waiting = {each["rank"]: each["waits_for"] for each in summary["stuck"]["ranks"]}
    assert set(waiting) == {5, 6, 7}
    assert all("all_reduce" in what for what in waiting.values())


def test_nodes_without_switches_between_them_forward():
    quads = [(a, b) for a in range(8) for b in range(a) if a // 4 == b // 4]
    links = [[f"gpu{a}", f"gpu{b}", "200 Gb/s"] for a, b in quads]
    links += [[f"gpu{a}", f"gpu{a + 4}", "400 Gb/s"] for a in range(4)]
    job = {"kind": "collective", "operation": "all_reduce", "size": "64 KiB", "algorithm": "ring"}
    config = {"network": {"topology": {"kind": "graph", "links": links}}, "jobs": {"main": job}}
    done = main(fw.run(config))
    assert (len(links), done["status"], done["messages"]) == (16, "completed", 8 * 14)
    with pytest.raises(fw.ConfigError, match=r"gpu\d"):
        fw.check(config, set={"network.topology.hosts": "gpu*"})


def test_a_hotspot_gets_its_share_and_the_uniform_part_too(cli):
    hotspot = {"kind": "hotspot", "targets": [5], "share": 0.2}
    config = synthetic({"topology": MESH_4}, 0.1, pattern=hotspot, message="1 flit")
    others = fw.run(config, set={"run.records": True}).packets.to_pandas().query("source != 5")
    assert (others["destination"] == 5).mean() == pytest.approx(0.2 + 0.8 / 15, abs=0.01)
    absent = sets({"jobs.main.pattern.targets": [99]})
    assert "99" in cli("run", write_json("hot.json", config), *absent, status=2).stderr
