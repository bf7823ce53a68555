"""Studies: a small one of a user's own, and the bundled one at its quick size."""

import csv
import json
import math
import re
import runpy
from pathlib import Path

import pytest

import flitwise as fw
from flitwise.study import AtLeast, AtMost, Claim, Estimate, Margin, Tolerance
from support import REPOSITORY, tiny

STUDY = '''"""A mesh </script>"""
from matplotlib.figure import Figure
from flitwise.study import Claim, Estimate, Tolerance

QUICK = "It is 3 by 3."


def run(study):
    shape = {"network.topology.shape": [3, 3] if study.quick else [4, 4]}
    runs = study.sweep("loads", "mesh", {"jobs.main.load": [0.1, 0.2]}, set=shape)
    study.figure("accepted", runs.plot("throughput"), "Accepted <load>")
    own = Figure()
    own.subplots().plot([0, 1])
    study.figure("own", own, "A plain figure")
    accepted = Estimate.of(runs, "accepted", {"jobs.main.load": 0.2})
    study.claim(Claim("Figure 1", "=right", 0.2, accepted, Tolerance(0.2, "few samples"), True))
    study.claim(Claim("Figure 1", "wrong", 0.3, accepted))
'''

BOUNDS_AND_A_TABLE = """
import numpy as np
from flitwise.study import AtLeast, AtMost, Claim, Estimate


def run(study):
    study.claim(Claim("Figure 1", "gain", AtLeast(3), Estimate(7)))
    study.claim(Claim("Figure 1", "loss", AtMost(1), Estimate(1.01)))
    rows = [("=<b>", np.int64(1234567), np.float32(0.5)), ("none", None, np.nan)]
    study.table("sizes", ("Link", "Count", "Share"), rows, "Sizes <i>")
"""


@pytest.fixture
def study():
    Path("mine.py").write_text(STUDY)
    return "mine.py"


def verdicts(summary):
    return [claim["verdict"] for claim in summary["claims"]]


def test_without_a_name_the_studies_are_listed(cli, cli_json):
    assert "SC 2018" in cli_json("reproduce")["stashing"]
    assert "stashing" in cli("reproduce").stdout


def test_a_study_writes_figures_claims_and_reports(cli_json, study):
    summary = cli_json("reproduce", study, "--out=out")
    assert (summary["quick"], summary["label"]) == (False, None)
    assert verdicts(summary) == ["matches", "differs"]
    job = fw.run("mesh", set={"network.topology.shape": [4, 4]}).summary["jobs"]["main"]
    right = summary["claims"][0]
    assert (right["ours"], right["ci95"]) == (job["accepted"], job["ci95"]["accepted"])
    assert json.loads(Path("out/claims.json").read_text()) == summary
    with Path("out/claims.csv").open(newline="") as file:
        rows = [(row["what"], row["verdict"]) for row in csv.DictReader(file)]
    assert rows == [("'=right", "matches"), ("wrong", "differs")]
    for name in ("accepted", "own"):
        assert Path(f"out/{name}.pdf").read_bytes().startswith(b"%PDF")
        assert "Quick run" not in Path(f"out/{name}.svg").read_text()
    page = Path("out/index.html").read_text()
    assert page.count("data:image/png") == 2
    assert "</script>" not in page
    assert "Accepted &lt;load&gt;" in page
    assert [Path("out", link).is_file() for link in re.findall('<a href="(.*?)"', page)] == [True]


def test_a_quick_run_says_so_everywhere_and_withholds_verdicts(cli, study):
    text = cli("reproduce", study, "--quick").stdout
    assert "Quick run" in text
    assert "It is 3 by 3." in text
    assert "differs" not in text
    summary = json.loads(Path("mine-quick/claims.json").read_text())
    assert summary["quick"]
    assert verdicts(summary) == ["matches", None]
    for name in ("accepted.svg", "own.svg", "index.html", "loads/report.html"):
        assert "Quick run" in Path("mine-quick", name).read_text()


def test_bounds_and_tables_are_shown_and_saved(cli):
    Path("mine.py").write_text(BOUNDS_AND_A_TABLE)
    text = " ".join(cli("reproduce", "mine.py", "--out=.").stdout.split())
    assert "gain at least 3 7 matches loss at most 1 1.01 differs" in text
    assert "Sizes <i> Link Count Share =<b> 1234567 0.5 none - -" in text
    assert "5%" not in text

    # The second run replaces the first one's table.
    summary = fw.reproduce("mine.py", out=".").summary
    bounds = [(each["relation"], each["paper"], each["tolerance"]) for each in summary["claims"]]
    assert bounds == [("at least", 3, None), ("at most", 1, None)]
    assert summary["tables"][0]["rows"] == [["=<b>", 1234567, 0.5], ["none", None, None]]
    assert "at least" in Path("claims.csv").read_text()
    assert Path("sizes.csv").read_text() == "Link,Count,Share\n'=<b>,1234567,0.5\nnone,,\n"
    page = Path("index.html").read_text()
    assert all(part in page for part in ("at most 1", "=&lt;b&gt;", 'href="sizes.csv"'))
    assert "<i>" not in page


def test_a_new_table_keeps_another_persons_file():
    Path("mine.py").write_text("def run(study): ...")
    fw.reproduce("mine.py", out=".")
    Path("sizes.csv").write_text("mine")
    Path("mine.py").write_text(BOUNDS_AND_A_TABLE)
    with pytest.raises(fw.ConfigError, match="would be lost"):
        fw.reproduce("mine.py", out=".")
    assert Path("sizes.csv").read_text() == "mine"


def test_a_repeat_runs_only_what_changed(study):
    def ran():
        return [point.ran for point in fw.reproduce(study).sweeps["loads"].points]

    assert ran() == [True, True]
    Path(study).write_text(STUDY.replace("[0.1, 0.2]", "[0.15, 0.2]"))
    assert ran() == [True, False]


def test_a_study_may_hold_a_single_run():
    Path("one.py").write_text("def run(study):\n    study.sweep('one', 'mesh')")
    (point,) = fw.reproduce("one.py").sweeps["one"].points
    assert point.result.summary["digest"] == fw.run("mesh").summary["digest"]


@pytest.mark.parametrize("name", ["index.html", "claims.csv", "own.png"])
def test_another_persons_file_is_kept(study, name):
    Path(name).write_text("mine")
    with pytest.raises(fw.ConfigError, match="would be lost"):
        fw.reproduce(study, out=".")
    assert Path(name).read_text() == "mine"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("x = 1", "def run"),
        ("def run(study:", "SyntaxError"),
        ("def run(study):\n    1 / 0", "line 2: ZeroDivisionError"),
        ("def run(study):\n    study.sweep('../up', 'mesh')", "cannot be called"),
        ("def run(study):\n    study.table('claims', ['a'], [], '')", "cannot be called"),
        ("def run(study):\n    study.table('t', ['a'], [[1, 2]], '')", "one cell for each"),
        ("def run(study):\n    study.sweep('a', 'mesh', set={'sed': 1})", "seed"),
    ],
)
def test_a_faulty_study_is_refused(source, message):
    Path("faulty.py").write_text(source)
    with pytest.raises(fw.ConfigError, match=message):
        fw.reproduce("faulty.py")


@pytest.mark.parametrize(("name", "message"), [("stashng", "`stashing`"), ("no.py", "No such")])
def test_an_unknown_study_is_refused(cli, name, message):
    assert message in cli("reproduce", name, status=2).stderr


@pytest.mark.parametrize(
    ("ours", "verdict"),
    [
        (Estimate(104.9), "matches"),
        (Estimate(95.1), "matches"),
        (Estimate(105.1), "differs"),
        (Estimate(94.9, ci95=50), "differs"),
        (Estimate(None), "differs"),
        (Estimate(math.nan), "differs"),
    ],
)
def test_a_verdict_follows_from_the_value_alone(ours, verdict):
    claim = Claim("", "", 100, ours, Tolerance(0.05, ""))
    assert claim._judged(quick=False)["verdict"] == verdict


@pytest.mark.parametrize(
    ("ours", "holds"),
    [(2.99, [AtMost]), (3, [AtLeast, AtMost]), (3.01, [AtLeast]), (None, []), (math.inf, [])],
)
def test_a_bound_has_no_tolerance(ours, holds):
    for bound in (AtLeast, AtMost):
        verdict = Claim("", "", bound(3), Estimate(ours, ci95=1))._judged(quick=False)["verdict"]
        assert verdict == ("matches" if bound in holds else "differs")


def test_a_margin_is_in_the_claims_own_unit(cli):
    def verdict(ours):
        return Claim("", "", 0, Estimate(ours), Margin(8, ""))._judged(quick=False)["verdict"]

    assert [verdict(ours) for ours in (-8, 8, 8.1)] == ["matches", "matches", "differs"]
    Path("mine.py").write_text(STUDY.replace("Tolerance", "Margin"))
    text = " ".join(cli("reproduce", "mine.py").stdout.split())
    assert all(part in text for part in ("matches (±0.2)", "differs (5%)", "±0.2 few samples"))


def test_a_tolerance_on_a_bound_is_refused():
    with pytest.raises(ValueError, match="no tolerance"):
        Claim("", "", AtLeast(3), Estimate(3), Tolerance(0.1, ""))


def test_errors_of_a_difference_add_in_quadrature():
    assert Estimate(10, 3) - Estimate(4, 4) == Estimate(6, 5)
    assert Estimate(10, 3) - 10 == Estimate(0, 3)
    assert Estimate(10, 3) - Estimate(0) == Estimate(10)
    assert Estimate(10, 3) - Estimate(None) == Estimate(None)


def test_relative_errors_of_a_ratio_add_in_quadrature():
    ratio = Estimate(200, 6) / Estimate(100, 4)
    assert (ratio.value, ratio.ci95) == pytest.approx((2, 2 * 0.05))
    assert Estimate(200, 6) / 2 == Estimate(100, 3)
    assert Estimate(1, 1) / Estimate(None) == Estimate(None)


def test_an_estimate_is_of_one_point():
    with pytest.raises(fw.ConfigError, match="several values"):
        Estimate.of(fw.sweep(tiny(), {"jobs.main.load": [0.1, 0.2]}), "accepted")


@pytest.mark.usefixtures("_drafts")
def test_quick_stashing_shows_the_shapes_of_the_figures(monkeypatch):
    monkeypatch.setattr("flitwise._papers.stashing.figure_6._QUICK_SCALE", 1 / 128)
    outcome = fw.reproduce("stashing", quick=True)
    ours = {claim["what"]: claim["ours"] for claim in outcome.summary["claims"]}
    baseline, whole, quarter = (
        ours[f"Saturation throughput, {name}"] for name in ("baseline", "stash_100", "stash_25")
    )
    assert quarter < 0.95 * whole
    assert whole == pytest.approx(baseline, rel=0.05)
    assert verdicts(outcome.summary)[:3] == ["matches"] * 3
    simulated = [claim for claim in outcome.summary["claims"] if "Figure 5" in claim["where"]]
    assert {claim["verdict"] for claim in simulated} == {None}
    assert "local,50.0,50.0,95.0,95" in Path("stashing-quick/table-1.csv").read_text()
    assert ours["Part of it that stash_100 removes"] > 0.75
    assert ours["p99.99, baseline / stash_100"] > 3
    assert ours["Worst p90, stash_100 / baseline, from size 4"] < 1
    drawn = {path.stem.removeprefix("figure-") for path in Path("stashing-quick").glob("*.png")}
    assert drawn == {"5a", "5b", "6", "7a", "7b", "8", "9", "errors", "reservations", "order"}


def test_the_manuals_figure_5_is_short_and_runs(monkeypatch):
    manual = (REPOSITORY / "docs/reproduce.md").read_text(encoding="utf-8")
    script = re.search(r"## Figure 5 in plain Python.*?```python\n(.*?)```", manual, re.DOTALL)[1]
    assert len(script.splitlines()) < 15
    sweep = fw.sweep

    def on_two_groups(config, vary, **options):
        options["set"] |= {"network.topology.groups": 2}
        return sweep(config, vary | {"jobs.main.load": [0.1, 0.2]}, **options)

    monkeypatch.setattr(fw, "sweep", on_two_groups)
    Path("figure.py").write_text(script)
    runpy.run_path("figure.py")
    assert {"5a.pdf", "5b.pdf", "report.html"} <= {file.name for file in Path("figure-5").iterdir()}


@pytest.mark.usefixtures("_drafts")
def test_quick_supersim_agrees_with_supersim_and_draws_every_figure():
    claims = fw.reproduce("supersim", quick=True).summary["claims"]
    assert [claim["verdict"] for claim in claims if claim["verdict"]] == ["matches"] * 7
    drawn = {path.stem.removeprefix("figure-") for path in Path("supersim-quick").glob("*.png")}
    assert drawn == {"5", "7", "8", "9a", "9b", "10a", "10b", "11a", "11c", "12", "parking-lot"}
