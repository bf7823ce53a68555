"""A Python function as the routing."""

import re
from pathlib import Path

import pytest

import flitwise as fw
from support import REPOSITORY, tiny, write_json
from sweep_support import LOAD, digests, ran, statuses

ROUTING = "network.routing"
RING = {"network.topology": [("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")]}
ONWARDS = [[at, to, ahead] for at, ahead in RING["network.topology"] for to in "abcd" if to != at]
IN_A_FILE = {"kind": "python", "path": "ideas.py", "function": "route"}
ROWS_FIRST = """
def route(switch, target, neighbours):
    step = 1 if switch % 3 != target % 3 else 3
    ahead = (target % 3 > switch % 3) if step == 1 else target > switch
    return [port for port, far in neighbours.items() if far == switch + (step if ahead else -step)]
"""


def onwards(switch, neighbours):
    return next(port for port, far in neighbours.items() if far == (switch + 1) % 4)


def summary(function, overrides=(), **settings):
    routing = {"function": function, **settings}
    return fw.run(tiny(), set={**RING, ROUTING: routing, **dict(overrides)}).summary


def test_it_routes_as_the_built_in_model_does_on_any_threads():
    Path("ideas.py").write_text(ROWS_FIRST)
    expected = fw.run(tiny()).summary["digest"]
    for threads in (1, 2):
        result = fw.run(tiny(), set={ROUTING: IN_A_FILE}, threads=threads)
        assert result.summary["digest"] == expected


def test_classes_break_a_deadlock():
    def dateline(switch, neighbours, vc_class):
        return onwards(switch, neighbours), vc_class or int(switch == 3)

    assert summary(onwards, {LOAD: 1})["status"] == "deadlock"
    assert summary(dateline, {LOAD: 1}, classes=2)["status"] == "saturated"


@pytest.mark.parametrize("routing", [{"function": onwards}, {"kind": "table", "rows": ONWARDS}])
def test_a_hop_that_leads_no_nearer_is_a_detour(routing):
    def share(by):
        settings = {**RING, ROUTING: routing, "jobs.main.pattern": {"kind": "offset", "by": by}}
        return fw.run(tiny(), set=settings).summary["jobs"]["main"]["minimal_share"]

    assert [share(1), share(2), share(3)] == [1, 1, 0]


def test_detours_on_a_large_network_are_not_measured():
    def route(target, neighbours):
        def distance(at):
            return abs(at % 91 - target % 91) + abs(at // 91 - target // 91)

        return min(neighbours, key=lambda port: distance(neighbours[port]))

    network = {"topology": {"kind": "mesh", "shape": [91, 91]}, "routing": route}
    job = {"kind": "batch", "messages": 1, "placement": [0, 1]}
    warnings = fw.run({"network": network, "jobs": {"main": job}}).summary["warnings"]
    assert any("all paths of this routing count as minimal" in each for each in warnings)


def test_it_is_told_what_it_asks_for():
    longest = 0

    def counting(switch, target, neighbours, names, source, destination, state, queues, unused=1):
        nonlocal longest
        assert (names, target, state) == (tuple("abcd"), destination, (switch - source) % 4)
        assert queues.keys() == neighbours.keys() == {1, 2}
        longest = max(longest, *queues.values())
        return onwards(switch, neighbours), 0, state + 1

    assert summary(counting)["jobs"]["main"]["switches_passed"] == pytest.approx(3, abs=0.1)
    assert longest > 0


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda: 7, "it chose port 7, which is not wired"),
        (lambda: 0, "it chose port 0, which is not wired to a switch"),
        (lambda: (1, 1), "it chose the VCs of class 1, which it has not declared"),
        (lambda: None, "it returned None, which is not a hop"),
        (lambda: True, "it returned True, which"),
        (lambda: [], "it returned [], which"),
        (lambda: [1, "east"], "it returned 'east', which"),
        (lambda: (1, 0, 256), "it returned (1, 0, 256), which"),
        (lambda: {}["missing"], "KeyError: 'missing'"),
    ],
)
def test_a_fault_is_named_with_the_packet_and_the_time(answer, words):
    def faulty(switch, neighbours, source, destination):
        return answer() if (source, destination) == (2, 3) else onwards(switch, neighbours)

    with pytest.raises(fw.ConfigError) as refusal:
        summary(faulty)
    place = r"switch 2 at [\d.]+ ns: the routing function `.*faulty.*` .* the packet from 2 to 3"
    assert re.match(place, refusal.value.problem)
    assert words in refusal.value.problem


def test_a_packet_that_never_arrives_ends_the_run():
    def astray(switch, neighbours, source, destination):
        if (source, destination) == (0, 2):
            return next(port for port, far in neighbours.items() if far == switch ^ 1)
        return onwards(switch, neighbours)

    one_packet = {"kind": "matrix", "bytes": [[0, 0, 1], [0, 0, 0], [0, 0, 0]]}
    with pytest.raises(fw.ConfigError, match=r"from 0 to 2.*goes round in circles"):
        summary(astray, {"jobs.main": one_packet})


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (None, "there is no file"),
        ("def rout(): pass", "has no function `route`"),
        ("def route(swich): pass", "(?s)parameter `swich`.*`switch`"),
        ("def route(:", "SyntaxError"),
        ("raise SystemExit", "SystemExit"),
        ("def route(): 1 / 0", r'(?s)before the run: .*ideas.py", line 1.*ZeroDivisionError'),
    ],
)
def test_a_faulty_file_is_refused(code, words):
    if code:
        Path("ideas.py").write_text(code)
    with pytest.raises(fw.ConfigError, match=words):
        fw.check(tiny(), set={ROUTING: IN_A_FILE})


def test_a_sweep_runs_again_after_an_edit_and_its_results_run_no_code(cli):
    Path("study").mkdir()
    code, config = Path("study/ideas.py"), tiny()
    config["network"]["routing"] = IN_A_FILE
    config["run"] = {"records": True}
    write_json("study/c.json", config)

    def sweep():
        return fw.sweep("study/c.json", {LOAD: [0.1]}, out="out")

    code.write_text(ROWS_FIRST)
    first = sweep()
    assert digests(first) == [fw.run(tiny()).summary["digest"]]
    assert ran(first) + ran(sweep()) == [True, False]
    code.write_text("raise SystemExit")
    cli("query", "out", "--include", "time=5cycles:")
    code.write_text(
        ROWS_FIRST.replace("    step =", "    assert (switch, target) != (4, 5)\n    step =")
    )
    failed = sweep()
    assert statuses(failed) == ["failed"]
    assert "AssertionError" in failed.points[0].error


def test_a_sweep_takes_an_imported_function_but_no_lambda():
    sweep = fw.sweep(tiny(), {ROUTING: [onwards]}, set=RING)
    assert digests(sweep) == [summary(onwards)["digest"]]
    with pytest.raises(fw.ConfigError, match="only in the process that defined it"):
        fw.sweep(
            tiny(),
            seeds=1,
            set=RING | {ROUTING: lambda switch, neighbours: onwards(switch, neighbours)},
        )


def test_on_a_fabric_ports_have_the_numbers_of_its_file():
    def by_cable(switch, neighbours):
        assert neighbours == [{3: 1, 4: 1}, {35: 0, 36: 0}][switch]
        return [4, 36][switch]

    fabric = REPOSITORY / "fuzz/rust/seeds/ibnetdiscover/default"
    network = {"topology": {"kind": "file", "path": str(fabric)}, "routing": by_cable}
    result = fw.run({"network": network, "jobs": {"main": "all_to_all"}}, set={"run.paths": True})
    used = result.links.to_pandas().query("kind == 'local' and flits > 0")
    assert list(zip(used["from_port"], used["to_port"], strict=True)) == [(4, 35), (36, 3)]
    assert set(result.paths["port"].to_pylist()) == {4, 36, 9, 1, 2}
