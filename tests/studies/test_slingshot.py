"""The bundled Slingshot systems, classes in Python programs, and the study."""

from pathlib import Path

import pytest

import flitwise as fw


def test_check_derives_shandys_links():
    facts = fw.check("shandy")["topology"]
    assert (facts["bisection links"], facts["global link ends"]) == ("128", "448")


def test_a_nodes_two_nics_hang_on_different_switches_of_one_group():
    def switches_between(source, destination):
        job = {"kind": "stream", "source": source, "destination": destination, "messages": 1}
        settings = {"jobs.main": job, "network.node.endpoints": 1, "run": None}
        return fw.run("shandy", set=settings).summary["jobs"]["main"]["switches_passed"]

    assert (switches_between(0, 1), switches_between(0, 2)) == (2, 1)


def test_a_nic_that_a_program_names_beats_the_nodes_usual_one():
    def finish(nics):
        def program(me):
            for nic in nics if me.rank == 0 else ():
                me.put(1, 1_000_000, nic=nic)
            me.flush()

        settings = {"jobs.main": None, "jobs.app": {"function": program, "placement": [0, 1]}}
        return fw.run("shandy", set=settings | {"run": None}).summary["jobs"]["app"][
            "finish_time_ns"
        ]

    assert finish([None, None]) == pytest.approx(2 * finish([0, 1]), rel=0.1)


def test_each_message_may_have_its_own_class():
    def finish(traffic_class):
        def program(me):
            if me.rank == 0:
                me.send(1, 100_000, traffic_class=traffic_class)
            else:
                me.receive(0)

        config = {
            "include": "slingshot",
            "network.traffic_classes.slow": {"max_bandwidth": 0.1, "dscp": 8},
            "jobs": {"main": None, "app": {"function": program, "placement": [0, 1]}},
        }
        result = fw.run(
            config, set={"run": None, "network.node.stack": "none", "run.records": True}
        )
        expected = "slow" if traffic_class else "default"
        counts = fw.query(result, include={"traffic_class": expected})["count"].to_pylist()
        # The offer and its answer, and the data.
        assert counts == [2, 25]
        return result.summary["jobs"]["app"]["finish_time_ns"]

    assert finish("slow") == finish(8) == pytest.approx(9 * finish(None), rel=0.1)
    with pytest.raises(fw.ConfigError, match="no traffic class called `sloe`"):
        finish("sloe")


def test_a_congestor_pauses_between_bursts():
    def finish(**bursts):
        of = {"kind": "gpcnet", "test": "put_incast", **bursts}
        job = {"kind": "skeleton", "of": of, "iterations": 6, "placement": [0, 1]}
        result = fw.run("slingshot", set={"jobs.main": job, "run": None})
        return result.summary["jobs"]["main"]["finish_time_ns"]

    assert finish(burst=3, gap="10 us") - finish() == pytest.approx(20_000, abs=10)


@pytest.mark.usefixtures("_drafts")
def test_quick_slingshot_shows_the_papers_contrasts_and_draws_every_figure():
    claims = fw.reproduce("slingshot", quick=True).summary["claims"]
    assert [claim["verdict"] for claim in claims if claim["verdict"]] == ["matches"] * 6
    ours = {claim["what"]: claim["ours"] for claim in claims}
    assert None not in ours.values()
    assert ours["Worst on Slingshot"] < 1.3
    assert ours["Worst on Aries"] > 10
    assert ours["First job's share, two classes"] == pytest.approx(80, abs=2)
    drawn = {path.stem.removeprefix("figure-") for path in Path("slingshot-quick").glob("*.png")}
    assert drawn == {*map(str, [2, 4, 5, 6, *range(8, 15)]), "hotspots"}
