"""The stashes' occupancy over time: its table, its figure and its place in the report."""

from pathlib import Path

import numpy as np
import pytest

import flitwise as fw
from flitwise._plot import describe
from flitwise._plot.selection import Selection
from flitwise._report.data import page_data
from support import WITH_A_STASH, tiny

# Two of the nine switches have a node that sends.
STASHING = WITH_A_STASH | {"jobs.main": {"load": 0.6, "placement": [2, 6]}}


@pytest.fixture(scope="module")
def result():
    return fw.run(tiny(), set=STASHING)


def percent(result):
    readings = result.stashes.to_pandas()
    flits = readings.pivot(index="time_ns", columns="switch", values="occupancy_flits")
    return 100 * flits / result.switches["stash_flits"].to_numpy()


def test_the_table_has_the_peaks_of_the_switches(result):
    peaks = result.stashes.to_pandas().groupby("switch").occupancy_flits.max()
    assert list(peaks) == result.switches["peak_stash_occupancy_flits"].to_pylist()
    assert list(peaks[peaks > 0].index) == [2, 6]


def test_a_stored_result_has_the_table_and_an_older_one_does_without(result):
    fw.run(result.config, out="stored")
    assert fw.query("stored", table="stashes").num_rows == result.stashes.num_rows
    Path("stored/stashes.parquet").unlink()
    older = fw.open("stored")
    assert "Stash occupancy" in str(page_data(Selection.of(older)))
    with pytest.raises(fw.ConfigError, match="no table `stashes`"):
        older.plot("stash")


def test_one_run_shows_the_mean_and_the_fullest_switches(result):
    mean, *fullest = describe(result, "stash").panels[0].series
    expected = percent(result)
    assert mean.y == pytest.approx(list(expected.mean(axis=1)))
    assert {line.label for line in fullest[:2]} == {"switch 2", "switch 6"}
    for line in fullest:
        assert line.y == pytest.approx(list(expected[int(line.label.split()[1])]))


def test_a_sweep_shows_the_points_that_have_a_stash(result):
    vary = {"network.switch.stash.use": ["none", "retransmission"]}
    sweep = fw.sweep(tiny(), set=STASHING, vary=vary, out="sweep")
    (mean,), (fullest,) = (panel.series for panel in describe(sweep, "stash").panels)
    assert mean.label == "retransmission"
    assert np.allclose([mean.y, fullest.y], percent(result).agg(["mean", "max"], axis=1).T)


def test_without_a_stash_there_is_no_figure(result):
    plain = fw.run(tiny())
    with pytest.raises(fw.ConfigError, match="no switch has a stash"):
        plain.plot("stash")
    assert "Stash occupancy" not in str(page_data(Selection.of(plain)))
    assert "Stash occupancy" in str(page_data(Selection.of(result)))
