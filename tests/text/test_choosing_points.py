"""`plot` and `query` choose a sweep's points by the same rules."""

import numpy
import pytest

import flitwise as fw
from flitwise._plot.selection import Selection
from support import tiny

LOAD, RATE = "jobs.main.load", "network.links.rate"
KIND, SHAPE = "network.topology.kind", "network.topology.shape"
LOADS = numpy.arange(0.1, 0.45, 0.1).tolist()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("points") / "sweep"
    steps = [
        ("8 Gb/s", "mesh", [2, 2]),
        ("2 GB/s", "mesh", [3, 3]),
        ("32 Gb/s", "torus", [3, 3]),
        ("64 Gb/s", "torus", [4, 4]),
    ]
    vary = {(LOAD, RATE, KIND, SHAPE): [(a, *b) for a, b in zip(LOADS, steps, strict=True)]}
    fw.sweep(tiny(), vary, set={"run.measure": "2 us"}, out=path)
    return str(path)


@pytest.mark.parametrize(
    ("name", "values", "places"),
    [
        ("load", 0.2, [1]),
        (" Main.Load ", "0.3", [2]),
        (LOAD, numpy.array([0.1, 0.3]), [0, 2]),
        ("load", "0.2:0.3", [1, 2]),
        ("load", "0.1:0.9:0.2", [0, 2]),
        ("load", "0.2:0.3:1e-9", [1, 2]),
        ("load", ":0.1, 0.3..", [0, 2, 3]),
        ("load", "[0.1, 0.4]", [0, 3]),
        ("rate", "8000Mb/s", [0]),
        ("rate", '"8 Gb/s"', [0]),
        ("rate", "8Gb/s:16Gb/s", [0, 1]),
        ("rate", "16-32 Gb/s", [1, 2]),
        ("topology", "Torus", [2, 3]),
        ("shape", [3, 3], [1, 2]),
        ("shape", "[2,2],[4,4]", [0, 3]),
    ],
)
def test_both_take_the_same_names_and_values(folder, name, values, places):
    assert LOADS[2] != 0.3
    sweep, terms = fw.open(folder), {name: values}
    expected = [LOADS[place] for place in places]
    drawn = Selection.of(sweep).narrowed(terms, None).values(LOAD)
    assert list(map(float, drawn)) == expected
    assert fw.query(sweep, where=terms)[LOAD].to_pylist() == expected
    assert fw.query(sweep, include=terms)[LOAD].to_pylist() == expected
    assert fw.query(sweep, exclude=terms)[LOAD].to_pylist() == sorted({*LOADS} - {*expected})


@pytest.mark.parametrize(
    "values", [0.25, "0.1,0.25", "0.5:", "1 KB:", "", [], "[0.1", "1:x", "0:1:0"]
)
def test_a_value_that_means_nothing_is_refused(folder, values):
    with pytest.raises(fw.ConfigError, match="load"):
        fw.query(folder, where={"load": values})


def test_a_column_goes_before_a_short_name(cli_json, folder):
    options = ["--table=links", "--where=kind=torus", "--sort=load", "--columns=load,kind"]
    kind = fw.query(folder, table="links")["kind"][0].as_py()
    rows = cli_json("query", folder, *options, f"--include=kind={kind}")
    assert {(row[LOAD], row["kind"]) for row in rows} == {(load, kind) for load in LOADS[2:]}


def test_the_commands_pass_ranges_on(cli, cli_json, folder):
    cli("plot", folder, "cdf", "--where=rate=:16Gb/s", "--out=cdf.png")
    rows = cli_json("query", folder, "--where=rate=:16Gb/s", "--job=main")
    assert [row[RATE] for row in rows] == ["8 Gb/s", "2 GB/s"]


def test_a_single_run_has_no_variables():
    with pytest.raises(fw.ConfigError, match="a single run has none"):
        fw.query(fw.run(tiny()), where={"load": 0.1})
