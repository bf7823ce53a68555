"""Figures as matplotlib draws them, and as files."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pytest

import flitwise as fw
from flitwise._plot.kinds import KINDS
from support import WITH_A_STASH, tiny

NAMES = ["$x^$", "_hidden", "<b>x</b>作"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("figures") / "sweep"
    config = tiny() | {"jobs": {name: {"kind": "synthetic", "load": 0.05} for name in NAMES}}
    define = {"load": lambda load: {"jobs._hidden.load": load}}
    settings = WITH_A_STASH | {"run.records": True}
    fw.sweep(config, {"load": [0.1, 0.2]}, define=define, set=settings, out=folder)
    return folder


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_fits_a_column_with_its_legend_clear_of_the_axes(folder, kind):
    runs = fw.run("halo") if kind == "ranks" else fw.open(folder)
    figure = runs.plot(kind, where={"load": 0.2} if kind == "map" else {}, out="a.svg")
    assert figure.get_figwidth() == 3.5
    drawn = figure.get_tightbbox()
    assert figure.bbox_inches.padded(0.01).contains(*drawn.min)
    assert figure.bbox_inches.padded(0.01).contains(*drawn.max)
    assert len(figure.legends) == (kind != "map")
    for legend in figure.legends:
        assert not any(legend.get_window_extent().overlaps(axes.bbox) for axes in figure.axes)
    assert ElementTree.parse("a.svg").getroot().tag.endswith("svg")


def test_names_stay_text(folder):
    figure = fw.open(folder).plot("throughput")
    shown = [text.get_text() for text in figure.legends[0].get_texts()]
    assert sorted(shown) == [r"job = <b>x</b>\u4f5c", r"job = \$x^\$", "job = _hidden"]


def test_pdf_embeds_truetype_fonts_however_it_is_saved(folder):
    fw.open(folder).plot("throughput", out="ours.PDF").savefig("theirs.pdf")
    for name in ("ours.PDF", "theirs.pdf"):
        assert b"/FontFile2" in Path(name).read_bytes()
        assert b"/Type3" not in Path(name).read_bytes()


def test_of_the_users_settings_only_the_font_counts(folder):
    with matplotlib.rc_context({"font.family": "STIXGeneral", "font.size": 30}):
        figure = fw.open(folder).plot("throughput")
    figure.savefig("a.pdf")
    assert b"STIXGeneral" in Path("a.pdf").read_bytes()
    assert b"DejaVu" not in Path("a.pdf").read_bytes()
    assert figure.axes[0].xaxis.label.get_size() == 8


def test_the_labels_of_panels_break_alike(folder):
    figure = fw.open(folder).plot("load-latency", y=["mean", "p99"])
    labels = [axes.get_ylabel() for axes in figure.axes]
    assert labels == ["Mean network latency\n(ns)", "p99 network latency\n(ns)"]


def test_a_figure_shows_in_a_notebook_and_leaves_matplotlib_alone(folder):
    script = """
import sys, matplotlib, flitwise
before = matplotlib.rcParams.copy()
assert flitwise.open(sys.argv[1]).plot("throughput")._repr_png_().startswith(b"\\x89PNG")
assert "matplotlib.pyplot" not in sys.modules
assert all(matplotlib.rcParams[key] == before[key] for key in before if key != "backend")
"""
    subprocess.run([sys.executable, "-c", script, folder], check=True)


@pytest.mark.parametrize("name", ["figure.png", "figure.svg", "figure.pdf"])
def test_only_our_own_files_are_replaced_unasked(folder, name):
    sweep, file = fw.open(folder), Path(name)
    file.write_text("mine")
    with pytest.raises(fw.ConfigError, match="--overwrite"):
        sweep.plot("throughput", out=file)
    assert file.read_text() == "mine"
    sweep.plot("throughput", out=file, overwrite=True)
    first = file.read_bytes()
    sweep.plot("throughput", out=file, job="_hidden")
    assert file.read_bytes() != first
    assert list(Path().iterdir()) == [file]


@pytest.mark.parametrize(
    ("out", "message"), [("a.jpg", ".png or .svg or .pdf"), ("file/a.png", "cannot write here")]
)
def test_a_file_that_cannot_be_written_is_refused(folder, out, message):
    Path("file").touch()
    with pytest.raises(fw.ConfigError, match=message):
        fw.open(folder).plot("throughput", out=out)


def test_the_command_draws_what_python_draws(folder, cli, cli_json):
    options = ["--job", "_hidden", "--y", "mean,packet.p99", "--where", "load = 0.10,0.2"]
    assert cli("plot", folder, "Load_Latency", *options).stdout == f"{folder}/load-latency.png\n"
    fw.open(folder).plot("load-latency", job="_hidden", y=["mean", "packet.p99"], out="a.png")
    assert (folder / "load-latency.png").read_bytes() == Path("a.png").read_bytes()
    assert cli_json("plot", folder, "compare", "--out", "new") == {"file": "new/compare.png"}


def test_the_command_refuses_bad_input(folder, cli):
    assert "not a result" in cli("plot", ".", "cdf", status=2).stderr
    assert "KEY=A,B" in cli("plot", folder, "cdf", "--where", "load", status=2).stderr
    help_text = "".join(cli("plot", "--help").stdout.split())
    assert all(kind in help_text for kind in KINDS)


@pytest.mark.parametrize("suffix", ["png", "svg", "pdf"])
def test_a_file_that_quotes_or_embeds_ours_is_not_ours(suffix):
    result, path = fw.run(tiny()), Path(f"poster.{suffix}")
    result.plot("hops", out=path)
    ours = path.read_bytes()
    # As a program saves a document that holds the figure, with a trailer or a head of its own.
    theirs = ours + b"trailer << /Info 999 0 R >>" * 50 if suffix == "pdf" else b"<svg>" + ours
    for content in (theirs, b"Drawn by Flitwise"):
        path.write_bytes(content)
        with pytest.raises(fw.ConfigError, match="was not drawn by Flitwise"):
            result.plot("hops", out=path)
        assert path.read_bytes() == content


def test_the_docstring_names_every_kind():
    assert [kind for kind in KINDS if f"`{kind}`" not in fw.Result.plot.__doc__] == []


def test_options_repeat_and_ignore_case_as_a_querys_do(cli):
    result = fw.run(tiny(), out="out")
    cli("plot", "out", "cdf", "--job=MAIN", "--out=command.png")
    result.plot("cdf", job="main", out="python.png")
    assert Path("command.png").read_bytes() == Path("python.png").read_bytes()
    assert (
        "`packet,message`"
        in cli("plot", "out", "cdf", "--y=packet", "--y=message", status=2).stderr
    )
    assert "`first`" in cli("plot", "out", "cdf", "--by=first", "--by=job", status=2).stderr
