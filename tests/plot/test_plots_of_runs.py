"""Figures of a run's tables agree with its summary."""

from pathlib import Path

import numpy as np
import pytest

import flitwise as fw
from flitwise._plot import describe
from flitwise._plot.draw import draw
from flitwise._plot.kinds import KINDS
from flitwise._plot.request import Detail, Request
from flitwise._plot.selection import Selection
from support import tiny

DRAGONFLY = {
    "network.topology": {
        "endpoints_per_switch": 2,
        "switches_per_group": 4,
        "global_links_per_switch": 2,
    },
    "network.endpoint.acks": True,
    "run": {"warmup": "2 us", "measure": "4 us", "records": True},
}


@pytest.fixture(scope="module")
def result():
    return fw.run("dragonfly", set=DRAGONFLY)


@pytest.fixture(scope="module")
def job(result):
    return result.summary["jobs"]["main"]


def only_series(chart):
    (series,) = chart.panels[0].series
    return series


def thinned(result, kind, **limits):
    return KINDS[kind].describe(Selection.of(result), Request(detail=Detail(**limits)))


def test_the_density_has_unit_area_and_the_summarys_mean(result, job):
    steps = only_series(describe(result, "pdf"))
    areas = np.diff(steps.x) * steps.y[:-1]
    assert 0.999 <= areas.sum() <= 1 + 1e-9
    middles = np.array(steps.x[:-1]) + np.diff(steps.x) / 2
    assert areas @ middles == pytest.approx(job["network_latency_ns"]["mean"], rel=0.01)


@pytest.mark.parametrize("of", ["network", "packet", "message"])
def test_the_cdf_passes_through_the_summarys_percentiles(result, job, of):
    steps = only_series(describe(result, "cdf", y=of))
    assert (steps.y[0], steps.y[-1]) == (0, 1)
    for name, share in (("p50", 0.5), ("p90", 0.9)):
        reached = np.interp(share, steps.y, steps.x)
        assert reached == pytest.approx(job[f"{of}_latency_ns"][name], rel=0.01)


def test_percentiles_stop_where_ten_samples_are_left(result, job):
    chart = describe(result, "percentile")
    line = only_series(chart)
    assert line.x[-1] == pytest.approx(job["packets"] / 10)
    assert [text for _, text in chart.x.ticks] == ["0", "50", "90", "99"]
    p99 = job["network_latency_ns"]["p99"]
    assert np.interp(100, line.x, line.y) == pytest.approx(p99, rel=0.01)


@pytest.mark.parametrize("samples", [256, 24])
def test_the_timeline_marks_the_window_in_which_it_has_the_summarys_load(result, job, samples):
    chart = thinned(result, "timeline", samples=samples)
    assert (chart.x.label, chart.band.start, chart.band.end) == ("Time (µs)", 2, 6)
    accepted = chart.panels[1].series[-1]
    assert len(accepted.x) <= samples
    inside = [y for x, y in zip(accepted.x, accepted.y, strict=True) if 2 < x < 6]
    assert np.mean(inside) == pytest.approx(job["accepted"], rel=0.02)


def test_the_scatter_has_every_data_packet_or_says_that_it_samples(result, job):
    whole = describe(result, "scatter")
    assert (len(only_series(whole).y), whole.notes) == (job["packets"], [])
    assert np.mean(only_series(whole).y) == pytest.approx(job["network_latency_ns"]["mean"])
    sample = thinned(result, "scatter", dots=500)
    assert sample.notes == [f"A random 500 of {job['packets']:,} packets."]
    assert np.mean(only_series(sample).x) == pytest.approx(np.mean(only_series(whole).x), rel=0.05)


def test_hops_give_the_mean_path_and_the_minimal_share(result, job):
    minimal, other = describe(result, "hops").panels[0].series
    assert 0 < sum(minimal.y) == pytest.approx(job["minimal_share"])
    assert other.base == minimal.y
    assert np.add(minimal.y, other.y) @ minimal.x == pytest.approx(job["switches_passed"])


def test_the_split_ends_at_the_mean_packet_latency(result, job):
    last = describe(result, "split").panels[0].series[-1]
    assert last.base[0] + last.x[0] == pytest.approx(job["packet_latency_ns"]["mean"])


def test_the_map_has_each_cable_once_and_keeps_the_busiest(result):
    whole = describe(result, "map")
    # 9 groups, each with 6 local links and a global link to every other group.
    assert (len(whole.switch_x), len(whole.link_paths)) == (36, 9 * 6 + 36)
    links = result.links.to_pandas()
    busiest = links[links.endpoint.isna()].utilisation.max()
    assert max(whole.link_levels) == min(int(busiest / whole.top * 10), 9)
    part = thinned(result, "map", links=9)
    assert sorted(part.link_levels) == sorted(whole.link_levels)[-9:]
    assert part.notes == ["The busiest 9 of 90 links."]


def map_of(topology):
    return describe(fw.run(tiny(), set={"network.topology": topology}), "map")


def test_the_map_of_a_graph_has_a_trees_levels_in_rows():
    hosts = [("h0", "a"), ("h1", "b"), ("h2", "c")]
    tree = map_of([*hosts, ("a", "m"), ("b", "m"), ("c", "n"), ("m", "top"), ("n", "top")])
    a, b, c, m, n, top = tree.switch_y
    assert a == b == c < m == n < top
    # In a row, the link between two leaves would hide behind others.
    other = map_of([*hosts, ("a", "m"), ("b", "m"), ("c", "m"), ("a", "c")])
    assert len(set(other.switch_y[:3])) == 3


def test_the_map_numbers_switches_where_there_is_room():
    small, large = (map_of({"shape": [side, side]}) for side in (2, 11))
    assert [text.get_text() for text in draw(small).axes[0].texts] == ["0", "1", "2", "3"]
    assert not draw(large).axes[0].texts


def test_the_timeline_shows_a_lone_packet():
    Path("one.csv").write_text("time_ns,source,destination,bytes\n0,0,1,64\n")
    result = fw.run(tiny() | {"jobs": {"app": {"kind": "trace", "path": "one.csv"}}})
    dots = describe(result, "timeline").panels[0].series[-1]
    latency = result.summary["jobs"]["app"]["network_latency_ns"]["mean"]
    assert (dots.mark, dots.y) == ("dots", [pytest.approx(latency)])


def test_seeds_are_pooled():
    sweep = fw.sweep(tiny(), seeds=2, set={"run.records": True})
    jobs = [point.result.summary["jobs"]["main"] for point in sweep.points]
    packets = sum(job["packets"] for job in jobs)
    assert only_series(describe(sweep, "percentile")).x[-1] == pytest.approx(packets / 10)
    assert len(only_series(describe(sweep, "scatter")).x) == packets


@pytest.mark.parametrize("kind", ["pdf", "cdf", "percentile", "scatter", "hops", "split"])
def test_a_run_that_measured_nothing_is_refused(kind):
    idle = fw.run(tiny(), set={"jobs.main.load": 1e-9, "run.records": True})
    with pytest.raises(fw.ConfigError, match=r"no .* was measured"):
        idle.plot(kind)


@pytest.mark.parametrize(
    ("kind", "fix"),
    [
        ("scatter", "run.records=true"),
        ("load-latency", "sweep the load"),
        ("throughput", "sweep the load"),
        ("compare", "give a sweep"),
    ],
)
def test_a_plain_run_is_told_what_a_plot_needs(kind, fix):
    with pytest.raises(fw.ConfigError, match=fix):
        fw.run(tiny()).plot(kind)


def test_the_map_names_switches_and_marks_what_has_failed():
    ring = [("top", "left"), ("left", "low"), ("low", "right"), ("right", "top")]
    failures = [{"link": ["left", "low"]}, {"link": "endpoint right/0"}]
    result = fw.run(tiny(), set={"network.topology": ring, "network.failures": failures})
    shown = describe(result, "map")
    places = dict(
        zip(shown.switch_names, zip(shown.switch_x, shown.switch_y, strict=True), strict=True)
    )
    assert shown.failed_paths == [[*places["left"], *places["low"]]]
    assert [shown.switch_names[dot] for dot in shown.failed_dots] == ["right"]
    assert [text.get_text() for text in draw(shown).axes[0].texts] == list(places)
