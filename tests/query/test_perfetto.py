"""Traces follow the rules of Perfetto's parser, and show the packets' real times."""

import json
import re
from itertools import groupby, pairwise
from pathlib import Path

import pytest

import flitwise as fw
from support import tiny

# A cycle that is no whole number of nanoseconds.
SETTINGS = {"network.links.rate": "7 GB/s", "network.endpoint.acks": True, "run.records": True}


def tracks(file):
    """Each packet's slices, in whole nanoseconds."""
    events = json.loads(Path(file).read_text())["traceEvents"]
    slices = [event for event in events if event["ph"] == "X"]
    for each in slices:
        each["start"] = round(each["ts"] * 1000)
        each["end"] = each["start"] + round(each["dur"] * 1000)
    return [list(track) for _, track in groupby(slices, lambda each: each["tid"])]


@pytest.mark.parametrize("paths", [False, True])
def test_stages_fill_each_packets_life_without_overlap(paths):
    result = fw.run(tiny(), set=SETTINGS | {"run.paths": paths})
    packets = fw.query(result, perfetto="trace.json", limit=300).to_pylist()
    assert len(packets) == 300
    waited = 0
    for packet, (whole, *stages) in zip(packets, tracks("trace.json"), strict=True):
        assert whole["args"] == packet
        assert whole["start"] == stages[0]["start"] == round(packet["created_ns"])
        assert whole["end"] == stages[-1]["end"] == round(packet["arrived_ns"])
        assert all(one["end"] == other["start"] for one, other in pairwise(stages))
        if packet["injected_ns"] > packet["created_ns"]:
            waited += 1
            assert stages[0]["name"] == "wait at the source"
            assert stages[0]["end"] == round(packet["injected_ns"])
        links = [stage for stage in stages if stage["name"].startswith("link from")]
        assert len(links) == (packet["hops"] if paths else 0)
    assert waited


def test_a_packet_that_was_sent_again_shows_one_way_and_its_transaction_counts():
    lossy = {"network.errors.link_corruption": 0.05, "network.endpoint.retransmit": True}
    result = fw.run(
        tiny(), set=SETTINGS | lossy | {"run.paths": True, "network.endpoint.acks": True}
    )
    job = result.summary["jobs"]["main"]
    packets = fw.query(result, perfetto="trace.json", limit=300).to_pylist()
    assert job["retransmissions"] > 30
    assert re.search(r"On the way.*retransmissions", result._repr_html_(), re.DOTALL)
    for packet, (_, *stages) in zip(packets, tracks("trace.json"), strict=True):
        assert all(one["end"] == other["start"] for one, other in pairwise(stages))
        assert sum(stage["name"].startswith("link from") for stage in stages) == packet["hops"]
    acks = result.packets["class"].to_pylist().count("ack")
    assert acks == job["packets"]


def test_a_path_follows_the_routing():
    result = fw.run(tiny(), set=SETTINGS | {"run.paths": True})
    fw.query(result, include={"source": 0, "destination": 8}, perfetto="trace.json")
    for _, *stages in tracks("trace.json"):
        passed = [each["args"]["switch"] for each in stages if each["name"].startswith("link")]
        assert passed == [0, 1, 2, 5, 8]


def test_a_name_has_no_escapes_for_halves_of_a_character():
    fw.query(fw.run(tiny("\U0001f680"), set=SETTINGS), perfetto="trace.json", limit=1)
    assert "job \U0001f680" in Path("trace.json").read_text(encoding="utf-8")


def test_the_command_states_its_limit_and_keeps_an_existing_file(cli):
    fw.run(tiny("</script>"), set=SETTINGS, out="result")
    assert "default limit" in cli("query", "result", "--perfetto=trace.json").stderr
    assert json.loads(Path("trace.json").read_text())["traceEvents"][0]["args"] == {
        "name": "job </script>"
    }
    again = ["query", "result", "--perfetto=trace.json", "--limit=2"]
    assert "--overwrite" in cli(*again, status=2).stderr
    assert len(tracks("trace.json")) == 1000
    cli(*again, "--overwrite")
    assert len(tracks("trace.json")) == 2
    assert "cannot write" in cli("query", "result", "--perfetto=trace.json/x", status=2).stderr
