"""The FlexVC study, and its model beside the results of its authors' simulator."""

import csv
from pathlib import Path
from statistics import fmean

import pytest

import flitwise as fw
from flitwise._papers.flexvc.scenes import LOAD, TRAFFIC, Pair, Scale, Setup

SMALL = ["--set=network.topology.groups=5", "--set=network.topology.switches_per_group=4"]


@pytest.mark.usefixtures("_drafts")
def test_quick_flexvc_derives_the_tables_and_draws_every_figure(monkeypatch):
    # The curves are only drawn, so they may be rough.
    monkeypatch.setattr(Scale, "of_claims", lambda _: Scale(2, 4000, 6000))
    monkeypatch.setattr(Scale, "of_curves", lambda _: Scale(2, 1000, 2000))
    summary = fw.reproduce("flexvc", quick=True).summary
    assert [claim["verdict"] for claim in summary["claims"] if claim["verdict"]] == ["matches"] * 5
    assert "VAL,X / opport.,opport.,safe,safe" in Path("flexvc-quick/table-4.csv").read_text()
    ours = {claim["what"]: claim["ours"] for claim in summary["claims"]}
    rising = [
        ours[f"UN, {it}"] for it in ("Baseline 2/1", "FlexVC 2/1", "FlexVC 4/2", "FlexVC 8/4")
    ]
    assert rising == sorted(rising)
    drawn = {path.stem.removeprefix("figure-") for path in Path("flexvc-quick").glob("*.png")}
    parts = {f"{number}{part}" for number in (5, 6, 7, 8, 11) for part in "abc"}
    assert drawn == {*parts, "9", "10", "slim-fly", "stashing"}


def test_check_says_how_safe_paths_are(cli):
    def check(*options, status=0):
        done = cli("check", "flexvc", "--variant=opportunistic", *SMALL, *options, status=status)
        return " ".join((done.stdout + done.stderr).split())

    assert "Paths opportunistic; safe with endpoint 1, local 4, global 2" in check()
    assert "Paths safe " in check("--set=network.vcs.local=4")
    refusal = check("--set=network.vcs.global=1", status=2)
    assert "paths are impossible" in refusal
    assert "local = 3, global = 2" in refusal


def our_job(row, seed):
    kind = {"baseline": "Baseline", "DAMQ75": "DAMQ", "FlexVC": "FlexVC"}[row["vc_policy"]]
    vcs = Pair(int(row["local_vcs"]), int(row["global_vcs"]))
    setup = Setup(kind, vcs, routing={"MIN": "minimal", "VAL": "valiant"}[row["routing"]])
    start = int(row["warmup_cycles"])
    scale = Scale(int(row["h"]), start, start + int(row["measured_cycles"]))
    # Chance moves the load of a short run, so below saturation we offer what FOGSim's injected.
    load = row["injected_load" if float(row["offered_load"]) < 1 else "offered_load"]
    settings = scale.settings() | TRAFFIC[row["traffic"]] | setup.settings()
    settings |= {
        LOAD: float(load),
        "seed": seed,
        "network.switch.speedup": int(row["speedup"]),
        "network.switch.transit_first": row["output_arbiter"] == "LRS-transit-first",
    }
    return fw.run("flexvc", set=settings, threads=1).summary["jobs"]["main"]


@pytest.mark.parametrize("rows", ["oblivious", "oblivious-long", "no-speedup", "zero-load"])
def test_oblivious_routing_agrees_with_fogsim(shared, rows):
    with (shared / "reference/fogsim/results.csv").open(newline="") as file:
        cases = [row for row in csv.DictReader(file) if row["set"] == rows]
    assert cases
    for row in cases:
        jobs = [our_job(row, seed) for seed in range(1, 5)]
        accepted = fmean(job["accepted"] for job in jobs)
        assert accepted == pytest.approx(float(row["accepted_load"]), abs=0.04), row
        if float(row["offered_load"]) < 1:
            latency = fmean(job["network_latency_ns"]["mean"] for job in jobs)
            assert latency == pytest.approx(float(row["mean_latency_cycles"]), rel=0.05), row
