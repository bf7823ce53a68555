"""The tables of a result, as Python and the docs have them."""

import gc
import re
import tempfile
from pathlib import Path

import pytest

import flitwise as fw
from flitwise._results.result import PROGRAM_TABLES, TABLES
from support import REPOSITORY, tiny

MANUAL = (REPOSITORY / "docs" / "results.md").read_text(encoding="utf-8")


def documented(section):
    """The names in the first cells of a section's tables."""
    text = MANUAL.split(f"# {section}\n")[1].split("\n#")[0]
    cells = re.findall(r"^\| (`.*?`) \|", text, re.MULTILINE)
    return [name for cell in cells for name in re.findall("`(.*?)`", cell)]


@pytest.fixture(scope="module")
def result():
    return fw.run(tiny(), set={"run.paths": True, "network.endpoint.acks": True})


@pytest.fixture(scope="module")
def of_programs():
    return fw.run("halo", set={"run.paths": True})


@pytest.mark.parametrize("name", TABLES)
def test_every_column_is_documented_in_order(result, of_programs, name):
    table = getattr(of_programs if name in PROGRAM_TABLES else result, name)
    assert (table.num_rows > 0) == (name != "stashes")
    assert table.column_names == documented(name)


def test_every_key_of_the_summary_is_documented(result, of_programs):
    keys = {*result.summary, *result.summary["jobs"]["main"]}
    assert keys == {*documented("The summary"), "duration_ns"}
    assert list(of_programs.summary["jobs"]["halo"]["program"]) == documented("Programs")


def test_stored_tables_are_those_of_the_run(of_programs):
    fw.run(of_programs.config, out="stored")
    assert all(getattr(fw.open("stored"), name) == getattr(of_programs, name) for name in TABLES)


def test_a_path_leads_from_the_source_to_the_destination(result):
    packet = result.packets.to_pandas().query("`class` == 'data'").nlargest(1, "hops").iloc[0]
    paths = result.paths.to_pandas()
    identity = ["class", "source", "destination", "message", "index"]
    hops = paths[(paths[identity] == packet[identity]).all(axis=1)].sort_values("hop")
    assert list(hops.hop) == [1, 2, 3, 4, 5]
    assert (hops.switch.iloc[0], hops.switch.iloc[-1]) == (packet.source, packet.destination)
    assert hops.left_ns.iloc[0] > packet.injected_ns
    assert hops.reached_ns.iloc[-1] + packet.flits - 1 <= packet.arrived_ns


def test_records_are_opt_in_and_an_idle_run_has_empty_ones():
    with pytest.raises(fw.ConfigError, match=r"run\.records=true"):
        _ = fw.run(tiny()).packets
    idle = fw.run(tiny(), set={"jobs.main.load": 0, "run.records": True})
    assert (idle.packets.num_rows, idle.packets.column_names) == (0, documented("packets"))
    assert idle.summary["diagnosis"]["limit"]["resource"] == "none"


def test_records_come_in_pieces_and_leave_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    many = {"run.records": True, "network.max_packet": "1 flit", "run.measure": "320 us"}
    result = fw.run(tiny(), set=many)
    assert result._open("packets").num_row_groups == 3
    assert result.packets.num_rows == result.summary["jobs"]["main"]["packets"]
    assert result.packets.to_pandas().arrived_ns.is_monotonic_increasing
    del result
    gc.collect()
    assert list(Path(tmp_path).iterdir()) == []
