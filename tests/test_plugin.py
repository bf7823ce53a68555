"""A crate outside the workspace: the tutorial that builds it, and its wheel in use."""

import shutil
from pathlib import Path

import pytest

import flitwise as fw
import tutorial
from support import REPOSITORY
from sweep_support import LOAD, digests

ARBITER = "network.switch.arbiter"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The tutorial's folder and what it printed. The wheel is installed only in its `site`."""
    folder = tmp_path_factory.mktemp("plugin")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        printed = tutorial.follow(
            tutorial.page("tutorials/routing"),
            PYTHONPATH=str(folder / "site"),
            PIP_TARGET=str(folder / "site"),
            PIP_NO_INDEX="1",
            PIP_VERBOSE="1",
            # pip reads this as `build_isolation`.
            PIP_NO_BUILD_ISOLATION="0",
            # Unoptimised, as the libraries that the Rust tests have built there are.
            MATURIN_PEP517_ARGS="--profile dev",
            CARGO_TARGET_DIR=str(REPOSITORY / "target"),
            CARGO_PROFILE_DEV_DEBUG="false",
            CARGO_INCREMENTAL="0",
        )
    return folder, printed


@pytest.fixture
def ring(built, monkeypatch):
    """The example's config. Commands see a copy of the installed plug-in, in `site`."""
    monkeypatch.setenv("PYTHONPATH", str(shutil.copytree(built[0] / "site", Path.cwd() / "site")))
    return str(built[0] / "my-models/ring.toml")


def test_the_tutorial(built):
    folder, printed = built
    assert "warning: `my_models`" not in printed
    ugal, function, crate = (point.result.summary for point in fw.open(folder / "compiled").points)
    assert crate["digest"] == function["digest"]
    theirs, ours = (each["jobs"]["main"]["packet_latency_ns"]["mean"] for each in (ugal, crate))
    assert theirs > 3 * ours


def test_its_models_are_checked_and_run(ring, cli, cli_json):
    assert "with the plug-in my_models" in cli("--version").stdout
    assert cli_json("check", ring)["vcs_needed"]["local"] == 2
    assert "switches: 1 is out of range" in (
        cli("check", ring, "--set=network.topology.switches=1", status=2).stderr
    )
    # One way round, the switch before is seven links away.
    backwards = "--set=jobs.main.pattern={kind='offset', by=7}"
    assert cli_json("run", ring, backwards)["jobs"]["main"]["switches_passed"] == 8
    cli("run", ring, f"--set={LOAD}=1", "--set=network.routing.dateline=false", status=3)
    loaded = [
        "run",
        ring,
        f"--set={LOAD}=0.5",
        "--set=jobs.main.message={sizes=['1 flit','9 flits']}",
    ]
    arbiters = ("shortest_first", "round_robin")
    assert len({cli_json(*loaded, f"--set={ARBITER}={it}")["digest"] for it in arbiters}) == 2
    assert cli_json("run", "mesh")["digest"] == fw.run("mesh").summary["digest"]


def test_dask_workers_need_it_too(ring, cli, cli_json, cluster):
    sweep = ["sweep", ring, f"--vary={LOAD}=0.1", "--cluster", cluster.address, "--out=out"]
    without = cluster.add_worker(FLITWISE_PLUGIN="none")
    assert "with no plug-in, and the sweep's" in cli(*sweep, status=2).stderr
    without.kill()
    cluster.add_worker()
    cli(*sweep)
    assert digests(fw.open("out")) == [cli_json("run", ring)["digest"]]


def test_of_several_one_is_chosen(ring, cli, monkeypatch):
    entries = next(Path("site").glob("*.dist-info/entry_points.txt"))
    entries.write_text(f"{entries.read_text().rstrip()}\nother=missing\n")
    assert "my_models and other are installed" in cli("check", ring, status=2).stderr
    for name, words in [("other", "cannot be loaded"), ("typo", "not installed")]:
        monkeypatch.setenv("FLITWISE_PLUGIN", name)
        assert words in cli("--version").stderr
    monkeypatch.setenv("FLITWISE_PLUGIN", "my_models")
    cli("check", ring)


def test_one_built_on_other_source_is_left_out(ring, cli):
    library = next(Path("site").glob("my_models/*.so"))
    # Only the source that it carries holds this comment.
    library.write_bytes(library.read_bytes().replace(b"//! Failed self-", b"//! Passed self-"))
    assert "new-plugin DIR --update" in cli("check", ring, status=2).stderr


def test_scaffolding_overwrites_only_the_source(cli):
    cli("new-plugin", "mine")
    Path("mine/src/ring.rs").write_text("edited")
    Path("mine/flitwise-source/old.rs").touch()
    assert "exists already" in cli("new-plugin", "mine", status=2).stderr
    cli("new-plugin", "mine", "--update")
    assert Path("mine/src/ring.rs").read_text() == "edited"
    assert not Path("mine/flitwise-source/old.rs").exists()
    assert Path("mine/flitwise-source/crates/engine/src/lib.rs").exists()
    assert "no flitwise-source" in cli("new-plugin", "new", "--update", status=2).stderr
    for name in ("flitwise", "3d", "match"):
        assert "cannot be a plug-in's name" in cli("new-plugin", name, status=2).stderr
