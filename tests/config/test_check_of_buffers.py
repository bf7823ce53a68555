"""What `check` says of idle buffers, and of the load that a stash allows."""

import pytest

import flitwise as fw
from support import tiny

USABLE = "network.switch.stash.usable"


def column(buffer, key):
    return {link["kind"]: link[key] for link in buffer["links"]}


@pytest.mark.parametrize("stash", ["baseline", "stash_100", "stash_25"])
def test_table_1_follows_from_its_lengths_whatever_the_stash(stash):
    buffer = fw.check("stashing", variant=["table_1", stash])["idle_buffer"]
    assert column(buffer, "port_share") == {"endpoint": 0.25, "local": 0.5, "global": 0.25}
    assert column(buffer, "idle") == {"endpoint": 0.99, "local": 0.95, "global": 0}
    assert buffer["idle"] == 0.7225


def test_the_whole_is_weighted_by_memory():
    assert fw.check("stashing")["idle_buffer"]["idle"] == 0.7075
    sizes = {"default": "10 KB", "global": "5 KB"}
    halved = {f"network.switch.{side}_buffer": sizes for side in ("input", "output")}
    idle = fw.check("stashing", set=halved)["idle_buffer"]["idle"]
    assert idle == pytest.approx((5 * 0.99 + 10 * 0.92) / (5 + 10 + 5 / 2))


def test_an_input_queued_port_needs_one_round_trip_and_unwired_ports_do_not_count():
    settings = {"network.switch.input_buffer": "40 flits", "network.links.latency": "5 cycles"}
    buffer = fw.check(tiny(), set=settings)["idle_buffer"]
    assert buffer["idle"] == 0.75
    assert column(buffer, "port_share")["endpoint"] == 9 / (9 + 24)


def test_without_copies_there_is_no_limit(cli):
    assert fw.check("stashing", variant="baseline")["stash_limit"] is None
    assert "Little" not in cli("check", "mesh").stdout


def test_the_limit_is_whole_packets_over_the_loaded_round_trip(cli):
    limit = fw.check("stashing", variant="stash_25")["stash_limit"]
    assert limit["bytes_per_endpoint"] == (5 * 18 + 10 * 15) * 240 / 5
    assert limit["load"] * 10 * limit["round_trip_ns"] == pytest.approx(11_520)
    assert limit["load"] == pytest.approx(0.75, rel=0.05)
    text = " ".join(cli("check", "stashing", "--variant=stash_25").stdout.split())
    assert "local 80 ns 50% 92% global 1 us 25% 0% all 71%" in text
    assert "11.52 KB of whole packets" in text
    assert "a load of about 0.77" in text


def test_a_vast_pool_leaves_the_limit_to_the_acknowledgements():
    vast = {"network.switch.input_buffer": "100 MB", "network.topology.groups": 12}
    assert fw.check("stashing", set=vast)["stash_limit"]["load"] == pytest.approx(24 / 25, abs=1e-4)


def limit_and_accepted_load(page=None):
    window = {"run.warmup": "6 us", "run.measure": "6 us"}
    settings = {"network.topology.groups": 3, USABLE: 0.15, "jobs.main.load": 1.0} | window
    settings["network.switch.stash.page"] = page
    limit = fw.check("stashing", set=settings)["stash_limit"]
    return limit, fw.run("stashing", set=settings).summary["jobs"]["main"]["accepted"]


def test_a_simulation_saturates_at_the_limit():
    limit, accepted = limit_and_accepted_load()
    assert limit["load"] == pytest.approx(accepted, rel=0.03)
    assert limit["round_trip_ns"] > 1.1 * limit["idle_round_trip_ns"]


def test_the_limit_counts_whole_pages():
    limit, accepted = limit_and_accepted_load(page="32 flits")
    assert limit["load"] == pytest.approx(accepted, rel=0.03)
    # Beside their lists, endpoint ports lend 259 flits and local ports 220: 8 and 6 whole pages.
    assert limit["bytes_per_endpoint"] == (5 * 8 + 10 * 6) * 240 / 5
