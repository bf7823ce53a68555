"""Curves across a sweep say what its summaries say."""

from pathlib import Path
from statistics import fmean, stdev

import pytest

import flitwise as fw
from flitwise._plot import describe
from flitwise._results.metrics import Metric
from support import tiny

LOAD, BUFFER, KIND = "jobs.main.load", "network.switch.input_buffer", "network.topology.kind"
LOADS = [0.3, 0.1, 1.0, 0.2]
SMALL = {"network.topology.shape": [4, 4], "network.max_packet": "2 flits"}
ONE_CURVE = {"kind": "mesh", "input_buffer": "1 KB"}


@pytest.fixture(scope="module")
def sweep():
    vary = {KIND: ["mesh", "torus"], BUFFER: ["1 KB", "500 B", "4 KB"], LOAD: LOADS}
    return fw.sweep(tiny(), vary, seeds=3, set=SMALL | {"run.measure": "2 us"})


def jobs(sweep, values):
    points = [point for point in sweep.points if values.items() <= point.values.items()]
    return [point.result.summary["jobs"]["main"] for point in points]


def labelled(panel):
    return {series.label: series for series in panel.series if series.label}


def test_latency_ends_at_saturation_and_averages_seeds_with_students_interval(sweep):
    assert {job["status"] for job in jobs(sweep, {LOAD: 1.0})} == {"saturated"}
    mean = labelled(describe(sweep, "load-latency", where=ONE_CURVE).panels[0])["mean"]
    assert mean.x == pytest.approx([0.1, 0.2, 0.3])
    chosen = jobs(sweep, {KIND: "mesh", BUFFER: "1 KB", LOAD: 0.3})
    seeds = [job["network_latency_ns"]["mean"] for job in chosen]
    assert mean.y[-1] == pytest.approx(fmean(seeds))
    assert mean.interval[-1] == pytest.approx(4.303 * stdev(seeds) / 3**0.5)


def test_models_given_as_tables_have_short_names():
    Path("ideas.py").write_text("def ahead(source):\n    return (source + 1) % 9\n")
    function = {"kind": "python", "path": "ideas.py", "function": "ahead"}
    offsets = [{"kind": "offset", "by": by, "weights": [1]} for by in ([1], [2])]
    patterns = fw.sweep(tiny(), {"jobs.main.pattern": ["uniform", function, *offsets]})
    names = ["uniform", "ahead", "offset (by = [1])", "offset (by = [2])"]
    assert list(labelled(describe(patterns, "cdf").panels[0])) == names
    assert [name for _, name in describe(patterns, "compare").x.ticks] == names


def test_one_seed_has_the_runs_own_interval(sweep):
    chart = describe(sweep, "load-latency", y="packet", where=ONE_CURVE | {"seed": 2})
    (job,) = jobs(sweep, {KIND: "mesh", BUFFER: "1 KB", LOAD: 0.3, "seed": 2})
    (series,) = chart.panels[0].series
    assert series.y[-1] == job["packet_latency_ns"]["mean"]
    assert series.interval[-1] == job["ci95"]["packet_latency_ns"] > 0


def test_percentiles_are_drawn_only_with_enough_samples(sweep):
    assert 1_000 < max(job["packets"] for job in jobs(sweep, {LOAD: 0.3})) < 10_000
    (panel,) = describe(sweep, "load-latency", where=ONE_CURVE).panels
    assert list(labelled(panel)) == ["mean", "p50", "p90", "p99"]


def test_throughput_goes_on_past_saturation(sweep):
    series = describe(sweep, "throughput", where=ONE_CURVE).panels[0].series[-1]
    accepted = [job["accepted"] for job in jobs(sweep, {KIND: "mesh", BUFFER: "1 KB", LOAD: 1.0})]
    assert series.x == pytest.approx(sorted(LOADS))
    assert series.y[-1] == pytest.approx(fmean(accepted))


def test_every_other_variable_makes_curves_that_look_different(sweep):
    curves = labelled(describe(sweep, "throughput").panels[0])
    assert "torus, input_buffer = 500 B" in curves
    assert len(curves) == len({series.style for series in curves.values()}) == 6


def test_by_chooses_the_colours_and_can_draw_seeds_apart(sweep):
    curves = labelled(describe(sweep, "throughput", by="input_buffer").panels[0])
    assert len({series.style.colour for series in curves.values()}) == 3
    seeds = labelled(describe(sweep, "throughput", by="seed", where=ONE_CURVE).panels[0])
    assert list(seeds) == ["seed = 1", "seed = 2", "seed = 3"]


def test_compare_puts_amounts_in_one_unit_and_in_order(sweep):
    chart = describe(sweep, "compare", x=BUFFER, y="p99", where={"load": 0.3, "kind": "mesh"})
    (series,) = chart.panels[0].series
    assert (chart.x.label, chart.x.scale) == ("input_buffer (B)", "log")
    assert chart.panels[0].y.label == "p99 network latency (ns)"
    assert series.x == [500, 1000, 4000]
    chosen = jobs(sweep, {KIND: "mesh", BUFFER: "500 B", LOAD: 0.3})
    assert series.y[0] == pytest.approx(fmean(job["network_latency_ns"]["p99"] for job in chosen))


def test_compare_draws_names_as_bars_and_owns_up_to_saturation(sweep):
    where = {"load": 1, "input_buffer": "1 KB"}
    chart = describe(sweep, "compare", y="engine.flit_hops,message.max", where=where)
    assert chart.x.ticks == [(0, "mesh"), (1, "torus")]
    assert [panel.series[0].mark for panel in chart.panels] == ["columns", "columns"]
    assert "saturated" in chart.notes[0]


@pytest.mark.parametrize("spelling", ["1 KB", "1KB", " 1000 B", ["1 kB"]])
def test_where_takes_any_spelling_of_a_value(sweep, spelling):
    where = {KIND: "Mesh", "Input_Buffer": spelling}
    expected = describe(sweep, "throughput", where=ONE_CURVE)
    assert describe(sweep, "throughput", where=where) == expected


def test_a_function_can_be_the_load_and_a_paired_variable_is_named():
    vary = {("percent", "run.measure"): [(10, "2 us"), (20, "1 us")]}
    sweep = fw.sweep(tiny(), vary, define={"percent": lambda percent: {LOAD: percent / 100}})
    chart = describe(sweep, "load-latency", y="mean")
    assert [series.x for series in chart.panels[0].series] == [[0.1, 0.2]]
    assert chart.notes == ["Also changes with percent: measure."]


def test_unlike_points_stay_apart_though_their_loads_differ():
    pairs = [("mesh", 0.1), ("mesh", 0.2), ("torus", 0.3), ("torus", 0.4)]
    curves = labelled(describe(fw.sweep(tiny(), {(KIND, LOAD): pairs}), "throughput").panels[0])
    assert {name: series.x for name, series in curves.items()} == {
        "mesh": [0.1, 0.2],
        "torus": [0.3, 0.4],
    }


def test_a_steady_job_is_drawn_against_the_load_that_varies():
    steady = {"jobs.victim": {"kind": "synthetic", "load": 0.05}}
    sweep = fw.sweep(tiny(), {LOAD: [0.1, 0.2]}, set=steady)
    chart = describe(sweep, "load-latency", job="victim", y="mean")
    assert chart.x.label.startswith("Load offered by main")
    assert chart.panels[0].series[0].x == [0.1, 0.2]


def test_a_booksim_file_is_drawn_along_its_injection_rate():
    Path("bs.cfg").write_text("topology = mesh; k = 3; n = 2; routing_function = dor;")
    sweep = fw.sweep("bs.cfg", {"packet_size": [2, 4], "injection_rate": [0.02, 0.04]})
    curves = labelled(describe(sweep, "load-latency", y="mean").panels[0])
    assert list(curves) == ["packet_size = 2", "packet_size = 4"]


def test_a_percentile_that_is_left_out_is_owned_up_to(sweep):
    short = fw.sweep(tiny(), {LOAD: [0.1, 0.2]}, set={"run.measure": "1 us"})
    assert 0 < max(job["packets"] for job in jobs(short, {})) < 1000
    (note,) = describe(short, "load-latency").notes
    assert "p99 needs 1,000. Raise run.measure" in note
    assert describe(short, "load-latency", y="p99").notes == []
    assert describe(sweep, "load-latency", where=ONE_CURVE | {"load": "0.2,0.3"}).notes == []


@pytest.mark.parametrize(
    ("kind", "natural", "plain"),
    [
        ("throughput", {"y": "accepted"}, {}),
        ("throughput", {"y": "jobs.main.accepted", "by": "topology"}, {"by": KIND}),
        ("load-latency", {"y": "jobs.main.network_latency_ns.p99"}, {"y": "p99"}),
        ("load-latency", {"y": "packet_latency_p99_ns,mean_ns"}, {"y": "packet.p99,mean"}),
        ("compare", {"y": "accepted_ci95"}, {"y": "ci95.accepted"}),
        ("cdf", {"y": "jobs.main.packet_latency_ns"}, {"y": "packet"}),
    ],
)
def test_natural_spellings_are_understood(sweep, kind, natural, plain):
    assert describe(sweep, kind, **natural) == describe(sweep, kind, **plain)


def test_every_figure_of_the_table_can_be_named(sweep):
    (row, *_), result = sweep.table.to_pylist(), sweep.points[0].result
    names = [name for name in row if name not in sweep.variables and type(row[name]) is float]
    assert len(names) > 20
    for name in names:
        assert Metric.named(name, [result]).estimate([result], "main").value == row[name]


def test_missing_points_are_owned_up_to():
    sweep = fw.sweep(tiny(), {LOAD: [0.1, 0.15, 0.2, 0.25]}, shard="1/2", out="half")
    assert describe(sweep, "throughput").notes == ["Not shown: 2 pending of 4 points."]
    with pytest.raises(fw.ConfigError, match="nothing was measured: 1 pending"):
        fw.sweep(tiny(), {LOAD: [0.1]}, dry_run=True).plot("cdf")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("load-latncy", {}, "did you mean `load-latency`"),
        ("throughput", {"where": {"lode": 0.1}}, "no variable `lode`"),
        ("throughput", {"where": {"load": 0.7}}, "choose from 0.3, 0.1, 1.0, 0.2"),
        ("throughput", {"where": {"load": 0.1}}, "several offered loads"),
        ("throughput", {"x": BUFFER}, "several offered loads"),
        ("throughput", {"by": "load"}, "already on the x axis"),
        ("throughput", {"job": "mian"}, "did you mean `main`"),
        ("throughput", {"y": "p99"}, "plot `compare`"),
        ("hops", {"y": "p99"}, "no use for this"),
        ("load-latency", {"y": "accepted"}, "plot `compare`"),
        ("compare", {"y": "acepted"}, "did you mean `accepted`"),
        ("compare", {"y": "finish_time_ns"}, "no `finish_time_ns` was measured"),
        ("cdf", {"by": "seed"}, "72 curves"),
        ("cdf", {"y": "hops"}, "network, packet, message"),
        ("map", {}, "--where network.topology.kind=mesh"),
    ],
)
def test_a_plot_that_cannot_be_made_says_how_to_fix_it(sweep, kind, options, message):
    with pytest.raises(fw.ConfigError, match=message):
        sweep.plot(kind, **options)
