"""Programs from Python, and their results as users see them. The engine's tests are in Rust."""

import math
import re
import runpy
from pathlib import Path

import pytest

import flitwise as fw
from flitwise._papers.stashing.figure_6 import traces_in
from flitwise._plot.kinds import KINDS
from flitwise._plot.request import Request
from flitwise._plot.selection import Selection
from inputs.dumpi_writer import write_ring
from support import REPOSITORY, write_json

NETWORK = {"topology": {"kind": "mesh", "shape": [2, 2]}}


def config(job):
    return {"network": NETWORK, "jobs": {"app": job}}


def trace(path):
    return write_json("trace.json", config({"kind": "trace", "path": str(path)}))


def ring(me):
    request = me.receive((me.rank - 1) % me.ranks, wait=False)
    me.wait([])
    me.compute(500)
    me.send((me.rank + 1) % me.ranks, 1000, tag=3)
    me.wait(request)


def test_a_function_is_a_program_whose_results_are_stored():
    fw.run(config({"function": ring, "iterations": 3}), out="out")
    result = fw.open("out")
    job = result.summary["jobs"]["app"]
    assert (job["ranks"], job["messages"], job["bytes"]) == (4, 12, 12_000)
    assert result.ranks["compute_ns"].to_pylist() == [1500] * 4
    assert result.iterations["finish_ns"].to_pylist()[-1] == job["finish_time_ns"]
    assert fw.run("out/config.toml").summary["digest"] == result.summary["digest"]
    with pytest.raises(fw.ConfigError, match="run a program"):
        _ = fw.run("mesh").ranks


def test_every_call_sends_what_it_says():
    def program(me):
        me.put(0, 100)
        me.get(0, 10)
        me.flush()
        if me.rank in (3, 1):
            me.collective("broadcast", 1000, group=[3, 1], root=1, wait=False)
        me.collective("all_to_all", [me.rank] * 4, received=range(4))
        me.collective("gather", [10_000] * 4, root=2)
        me.wait_all()

    job = fw.run(config(program)).summary["jobs"]["app"]
    assert job["program"]["point_to_point"] == {"messages": 8, "bytes": 440}
    assert job["bytes"] == 440 + 1000 + 3 * (0 + 1 + 2 + 3) + 30_000


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (lambda me: me.send(4, 1), "the rank must be from 0 to 3"),
        (lambda me: me.send(0, 1.5), "TypeError"),
        (lambda me: me.compute(math.nan), "no time"),
        (lambda me: me.collective("allreduce", 8), "rank 0: .*all_reduce"),
        (lambda me: me.send(None, 1), "TypeError"),
        (lambda me: me.collective("barrier", group=[1, 2]), "must list rank 0"),
        (lambda me: me.collective("all_to_all", [1, 2]), "needs `received`"),
        (lambda me: me.collective("gather", [1, 2]), "sizes do not fit"),
        (lambda me: me.collective("gather", 1, algorithm="ring"), "tree, linear"),
        (lambda me: (yield me.flush()), "plain function"),
    ],
)
def test_a_faulty_function_is_refused(program, message):
    with pytest.raises(fw.ConfigError, match=message):
        fw.run(config(program))


def test_ranks_that_disagree_on_a_collective_get_a_warning():
    result = fw.run(config(lambda me: me.collective("broadcast", 0 if me.rank else 8)))
    assert "ranks 0 and 1 disagree" in result.summary["warnings"][0]


def test_a_query_lists_the_messages_and_not_their_handshakes():
    job = {"function": ring, "eager_limit": "0 B"}
    table = fw.query(fw.run(config(job), set={"run.records": True}), of="message", rows=True)
    assert table["bytes"].to_pylist() == [1000] * 4


def test_commands_label_a_skeleton_and_its_guesses(cli):
    file = write_json("s.json", config({"kind": "skeleton", "of": "milc", "scale": 0.01}))
    for command in ("check", "run"):
        text = cli(command, file).stdout
        assert "a skeleton of MILC" in text
        assert 'face = "24 KiB"' in text
    assert "all_reduce, recursive_doubling" in text


def test_a_stuck_replay_names_its_ranks(cli):
    Path("a.goal").write_text("num_ranks 2\nrank 0 {\nrecv 1b from 1 tag 4\n}\nrank 1 {\n}\n")
    text = " ".join(cli("run", trace("a.goal"), status=3).stdout.split())
    assert "Rank 0 waits for a receive from rank 1 with tag 4 (line 3)" in text
    assert "sends nothing" in text


def test_a_lone_chakra_rank_is_checked_but_not_run(cli, shared):
    file = trace(shared / "inputs/chakra/feeder_rank0/chakra.0.et")
    assert "3,664" in cli("check", file).stdout
    assert "replicate" in cli("run", file, status=2).stderr


def test_a_sweep_notices_a_change_to_any_ranks_file():
    def sent():
        runs = fw.sweep(file, {"seed": [1]}, out="sweep", threads=1)
        return runs.points[0].result.summary["jobs"]["app"]["bytes"]

    file = trace(write_ring(Path("ring"), 4, 5, size=100))
    assert sent() == 2000
    write_ring(Path("ring"), 4, 5, size=200)
    assert sent() == 4000


def test_the_timeline_shows_each_occupation_for_its_time():
    result = fw.run(config({"function": ring, "iterations": 40, "overhead": "20 ns"}))
    (panel,) = KINDS["ranks"].describe(Selection.of(result), Request()).panels
    drawn = {series.label: 1000 * sum(series.x) / 4 for series in panel.series}
    program = result.summary["jobs"]["app"]["program"]
    expected = {"computing": "compute_ns", "in overhead": "overhead_ns", "waiting": "wait_ns"}
    assert drawn == pytest.approx({label: program[key] for label, key in expected.items()}, abs=200)
    with pytest.raises(fw.ConfigError, match="no job is a program"):
        fw.run("mesh").plot("ranks")


def test_another_simulator_can_send_advance_and_collect():
    network = fw.Network({"network": NETWORK})
    assert [network.send(0, 3, 64), network.send(3, 0, 64, time_ns=1e9)] == [0, 1]
    (first,) = network.advance(1000)
    assert (first.number, first.source, first.destination, first.sent_ns) == (0, 0, 3, 0)
    assert (network.now_ns, network.next_event_ns) == (1000, 1e9)
    for arguments in [(0, 4, 1), (0, -1, 1), (0, 1, 1, 999)]:
        with pytest.raises(fw.ConfigError):
            network.send(*arguments)
    (second,) = next(filter(None, (network.step() for _ in range(1000))))
    assert second.arrived_ns == 1e9 + first.arrived_ns == network.now_ns - 1
    summary = network.finish().summary
    assert (summary["status"], summary["jobs"]["external"]["messages"]) == ("completed", 2)


def test_figure_6_finds_the_traces_of_table_ii_by_name_and_size():
    for name, ranks in [("df_AMG_n216", 216), ("df_AMG_n1728", 1728), ("Fill_Boundary", 1000)]:
        Path(name).mkdir()
        Path(name, "dumpi.meta").write_text(f"numprocs={ranks}\n")
    found = {name: path.parent.name for name, path in traces_in(Path()).items()}
    assert found == {"AMG": "df_AMG_n1728", "FillBoundary": "Fill_Boundary"}
    with pytest.raises(fw.ConfigError, match="no DesignForward trace"):
        fw.reproduce("stashing", inputs="df_AMG_n216")


def test_the_manuals_python_runs():
    manual = (REPOSITORY / "docs/programs.md").read_text(encoding="utf-8")
    Path("manual.py").write_text("\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    names = runpy.run_path("manual.py")
    assert names["result"].summary["status"] == "completed"
    assert names["network"].finish().summary["jobs"]["external"]["messages"] == 2
