"""The pages of docs/tutorials, and what their prose says. test_plugin.py builds the crate."""

import re
import shutil
from pathlib import Path

import pytest

import flitwise as fw
import tutorial


def job(result):
    return result.summary["jobs"]["main"]


def sustained(folder):
    """By the first variable and then the load, the mean latency of each point that keeps up."""
    curves = {}
    for point in fw.open(folder).points:
        name, load = point.values.values()
        if point.status == "completed":
            curves.setdefault(name, {})[load] = job(point.result)["packet_latency_ns"]["mean"]
    return curves


def test_booksim():
    tutorial.follow(tutorial.page("tutorials/booksim"))
    curves = sustained("loads")
    highest = {name: max(curve) for name, curve in curves.items()}
    assert highest == {"dor": 0.035, "valiant": 0.045, "xy_yx": 0.065}
    assert 1.7 < curves["valiant"][0.01] / curves["dor"][0.01] < 2
    for name, inches, font in [("latency.pdf", 3.5, b"DejaVu"), ("paper.pdf", 3.33, b"STIX")]:
        pdf = Path(name).read_bytes()
        assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(72 * inches)
        assert font in pdf
        assert b"/FontFile2" in pdf
        assert b"/Subtype /Image" not in pdf


def finish_times():
    return [job(fw.open(name))["finish_time_ns"] for name in ("whole", "broken", "ring")]


def test_infiniband():
    tutorial.follow(tutorial.page("tutorials/infiniband"))
    whole, broken, _ = finish_times()
    assert round(broken / whole, 1) == 1.7
    result = fw.open("broken")
    assert result.summary["diagnosis"]["limit"]["link_kind"] == "local"
    links = result.links.to_pandas()
    assert links[links.to_switch == 4].blame.sum() > 0.75
    assert links[links.to_switch.isin([2, 3])].flits.sum() == 0


def test_infiniband_on_a_real_fabric(shared):
    shutil.copy(shared / "inputs/ibnetdiscover/plafrim2-ports.txt", "real.topo")
    page = tutorial.page("tutorials/infiniband")
    for ours, real in {
        'path = "fabric.topo"': 'path = "real.topo"',
        '["leaf1", "spine1"]': '["ibedge01", "ibcore01"]',
        '["leaf1", "spine2"]': '["TS-i12k00066a00e30076ab", "ibcore01"]',
    }.items():
        assert ours in page
        page = page.replace(ours, real)
    assert "96 endpoints, 7 switches" in tutorial.follow(page, compare=False)
    whole, broken, ring = finish_times()
    assert ring < whole < broken
    # By name, ibcore01 is switch 3, between the two leaves.
    before, after = (fw.open(name).links.to_pandas() for name in ("whole", "broken"))
    failed = (before.to_switch == 3) & before.from_switch.isin([2, 4])
    assert before[failed].flits.sum() > 0 == after[failed].flits.sum()


def test_stash():
    tutorial.follow(tutorial.page("tutorials/stash"))
    assert round(0.95 * job(fw.open("baseline"))["accepted"], 2) == 0.87
    points = {tuple(point.values.values()): point for point in fw.open("stash").points}
    assert round(job(points[0.2,].result)["accepted"], 2) == 0.90


def test_routing_from_python():
    tutorial.follow(tutorial.sections("tutorials/routing")["From Python"])
    ugal, function = sustained("idea").values()
    assert (max(ugal), max(function)) == (0.4, 0.5)
    assert ugal[0.4] > 3 * function[0.4]


@pytest.mark.parametrize("shown", ["at 2 us", "at 1", "us … at"])
def test_a_page_that_shows_other_output_fails(shown):
    page = "```console\n$ echo at 12   us\n{}\n```\n"
    tutorial.follow(page.format("at 12 us") + page.format("at … us"))
    with pytest.raises(AssertionError, match="is not in"):
        tutorial.follow(page.format(shown))
