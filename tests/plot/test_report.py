"""The report, driven in a headless browser."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import flitwise as fw
from flitwise._plot import describe
from flitwise._plot.kinds import KINDS
from flitwise._report import data
from support import tiny

LOAD = "jobs.main.load"
HOSTILE = ["</script><script>document.title='run'</script>", "<b>x</b> &amp; %{y}", "$x$ #1"]
DRAWN = "main[aria-busy=false]"
PATIENCE_MS = 60_000
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs `chromium` on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a report, which must log no error and request nothing but itself."""
    page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
    page.set_default_timeout(PATIENCE_MS)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))

    def visit(path, fragment=""):
        page.goto(Path(path).absolute().as_uri() + fragment)
        page.wait_for_selector(DRAWN)
        return page

    yield visit
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def sweep():
    vary = {"network.topology.kind": ["mesh", "torus"], LOAD: [0.1, 0.2, 0.3]}
    return fw.sweep(tiny(), vary, seeds=2, set={"run.records": True})


def choose(page, name, value):
    page.select_option(f'select[name="{name}"]', value)


def expect_point(page, point):
    expect(page.locator("#summary")).to_contain_text(point.result.summary["digest"])
    for name, value in point.values.items():
        expect(page.locator(f'select[name="{name}"]')).to_have_value(str(value))


def traces(page, kind):
    page.wait_for_selector(DRAWN)
    return page.locator(f"[data-kind={kind}] .js-plotly-plot").evaluate("plot => plot.data")


def test_the_selection_survives_reload_and_back(sweep, visit):
    page = visit(sweep.report())
    expect_point(page, sweep.points[0])
    choose(page, LOAD, "0.3")
    expect_point(page, sweep.points[4])
    choose(page, "network.topology.kind", "torus")
    expect_point(page, sweep.points[10])
    assert page.url.endswith("#network.topology.kind=torus&jobs.main.load=0.3&seed=1")
    page.reload()
    expect_point(page, sweep.points[10])
    page.go_back()
    expect_point(page, sweep.points[4])


def test_the_page_draws_every_kind_with_the_numbers_of_plot(sweep, visit):
    page = visit(sweep.report(), f"#{LOAD}=0.2&seed=nonsense&%")
    expect_point(page, sweep.points[2])
    kinds = KINDS.keys() - {"stash", "ranks"}
    expect(page.locator("figure .js-plotly-plot")).to_have_count(len(kinds))
    for kind, where in (("load-latency", {}), ("cdf", sweep.points[2].values)):
        panels = describe(sweep, kind, where=where).panels
        expected = [pytest.approx(each.y, rel=1e-4) for panel in panels for each in panel.series]
        assert [trace["y"] for trace in traces(page, kind)] == expected
    limit = sweep.points[2].result.summary["diagnosis"]["limit"]
    expect(page.locator("#summary")).to_contain_text(limit["explanation"])
    expect(page.locator("#config")).to_contain_text("load = 0.2")

    choose(page, "*compare", LOAD)
    expect(page.locator("[data-kind=load-latency] .legend")).to_contain_text("p50")
    assert traces(page, "compare")[0]["x"] == [0.1, 0.2, 0.3]


def test_the_page_opens_on_a_point_with_packets(visit):
    sweep = fw.sweep(tiny(), {LOAD: [0, 0.1]})
    page = visit(sweep.report())
    expect_point(page, sweep.points[1])
    choose(page, LOAD, "0")
    expect_point(page, sweep.points[0])


def test_the_toolbar_leaves_a_wide_legend_free(visit):
    vary = {"network.switch.input_buffer": "1:6:1 KB", LOAD: [0.1, 0.2]}
    figure = visit(fw.sweep(tiny(), vary).report()).locator("[data-kind=throughput]")
    toolbar, legend = (figure.locator(part).bounding_box() for part in (".modebar", ".legend"))
    assert toolbar["y"] + toolbar["height"] <= legend["y"]


def test_names_stay_text(visit):
    config = tiny() | {"jobs": {name: {"kind": "synthetic", "load": 0.05} for name in HOSTILE}}
    name = HOSTILE[1]
    sweep = fw.sweep(config, {name: HOSTILE}, define={name: lambda value: {"seed": len(value)}})
    page = visit(sweep.report(title=name))
    page.select_option("select", HOSTILE[2])
    page.reload()
    page.wait_for_selector(DRAWN)
    expect(page.locator("#chosen")).to_have_text(f"{name} = {HOSTILE[2]}")
    legend = page.locator("[data-kind=cdf] .legendtext")
    expect(legend).to_have_text([f"job = {job}" for job in sorted(HOSTILE)])
    expect(page.locator("[data-kind=compare] .xtick text")).to_have_text(HOSTILE)
    expect(page.locator("[data-kind=compare] .xtitle")).to_have_text(name)
    expect(page.locator("#summary")).to_contain_text(f"Job {HOSTILE[0]}")
    assert (page.title(), page.locator("b").count()) == (name, 0)


def test_paired_variables_move_together(visit):
    sweep = fw.sweep(tiny(), {(LOAD, "run.measure"): [(0.1, "2 us"), (0.2, "1 us")]})
    page = visit(sweep.report())
    choose(page, "run.measure", "1 us")
    expect_point(page, sweep.points[1])


def test_points_without_a_result_are_shown_as_such(visit):
    wide = {"network.topology.shape": [6, 6], "run.measure": "2 us"}
    vary = {LOAD: [0.1, 0.2, 0.25, 0.9, 1.0]}
    sweep = fw.sweep(tiny(), vary, set=wide, skip_saturated=True, cores=1, out="sweep")
    folders = [Path("sweep", name) for name in sweep.table["folder"].to_pylist()[:3]]
    (folders[1] / "summary.json").write_text("damaged")
    shutil.rmtree(folders[2])
    page = visit(fw.open("sweep").report())
    for load, status, text in (
        ("0.2", "failed", "summary.json is damaged"),
        ("0.25", "pending", "has not run yet"),
        ("1.0", "skipped", "had saturated"),
    ):
        choose(page, LOAD, load)
        expect(page.locator("#status")).to_have_text(status)
        expect(page.locator("#error")).to_contain_text(text)
        expect(page.locator("#figures figure")).to_have_count(0)
        expect(page.locator("#trouble")).to_contain_text(f"{status} (1)")
    expect(page.locator("[data-kind=throughput]")).to_contain_text("1 failed, 1 pending")


def test_the_command_reports_a_single_run(cli, visit):
    result = fw.run(tiny(), out="run")
    assert cli("report", "run").stdout == "run/report.html\n"
    page = visit("run/report.html")
    expect(page.locator("#summary")).to_contain_text(result.summary["digest"])
    expect(page.locator("select")).to_have_count(0)
    expect(page.locator("[data-kind=scatter]")).to_contain_text("run.records=true")


def test_a_page_that_is_full_says_so(sweep, visit, monkeypatch):
    monkeypatch.setattr(data, "_MOST_CHARACTERS", 60_000)
    page = visit(sweep.report(), "#seed=2")
    expect(page.locator("footer")).to_contain_text("of 12 points have figures")
    expect(page.locator("#error")).to_contain_text("no room")
    expect_point(page, sweep.points[1])


def test_too_many_points_are_refused(sweep, monkeypatch):
    monkeypatch.setattr(data, "_MOST_POINTS", 11)
    with pytest.raises(fw.ConfigError, match="--where"):
        sweep.report()


def test_only_our_own_page_is_replaced_unasked(sweep):
    Path("report.html").write_text("mine")
    with pytest.raises(fw.ConfigError, match="--overwrite"):
        sweep.report()
    whole = sweep.report(overwrite=True).stat().st_size
    assert sweep.report(where={"load": 0.1}).stat().st_size < whole
