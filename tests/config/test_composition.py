"""Includes, references and variants."""

import json
from pathlib import Path

import pytest

import flitwise as fw
from flitwise._config.load import as_overrides, load
from flitwise._results.result import Result
from support import tiny, write_json

BOOKSIM = "topology = mesh; k = 3; n = 2; routing_function = dor; num_vcs = 2;"
INPUT, OUTPUT = "network.switch.input_buffer", "network.switch.output_buffer"


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return name


def resolved(config, variant=None, set=None):
    return Result({}, load(config, as_overrides(variant, set), None).to_toml(), {}).config


def refusal(config, **options):
    with pytest.raises(fw.ConfigError) as caught:
        fw.check(config, **options)
    return caught.value


def test_later_includes_win_and_the_file_wins_over_all():
    write_json("a.json", tiny() | {"seed": 2, "$schema": "flitwise.schema.json"})
    write("b.toml", "seed = 3\njobs.main.load = 0.3")
    config = resolved(write("c.toml", 'jobs.main.load = 0.4\ninclude = ["a.json", "b.toml"]'))
    assert config == resolved(tiny(), set={"seed": 3, "jobs.main.load": 0.4})


def test_an_include_merges_as_an_override_does():
    text = """include = "stashing"
        network.switch = "input_queued"
        network.links.rate.global = "20 GB/s"
        run.measure = "null"
    """
    changes = {
        "network.switch": "input_queued",
        "network.links.rate.global": "20 GB/s",
        "run.measure": None,
    }
    config = resolved(write("a.toml", text))
    assert config == resolved("stashing", set=changes)
    assert config["network"]["links"]["rate"] == {"default": "10 GB/s", "global": "20 GB/s"}
    assert "measure" not in config["run"]


def test_a_booksim_file_is_included_with_its_warnings_and_its_words():
    write("a.cfg", BOOKSIM + "k = 4;")
    assert fw.check({"include": "a.cfg"}) == fw.check("a.cfg")
    assert any("k" in warning for warning in fw.check({"include": "a.cfg"})["warnings"])
    write("a.cfg", "topology = torus; k = 3; n = 2; routing_function = dim_order; num_vcs = 1;")
    assert str(refusal({"include": "a.cfg"})) == str(refusal("a.cfg"))


def test_paths_are_relative_to_the_file_that_has_them():
    job = 'jobs.main = { kind = "matrix", path = "m.tsv" }\n'
    write("base/job.toml", job + '[variants.other]\n"jobs.main.path" = "other.tsv"')
    write("base/all.toml", 'include = ["mesh", "job.toml"]')
    write("base/m.tsv", "0\t100\n20\t0")
    write("base/other.tsv", "0\t1\n2\t0")
    top = write("top/a.toml", 'include = "../base/all.toml"')
    assert fw.run(top).summary["jobs"]["main"]["bytes"] == 120
    assert fw.run(top, variant="other").summary["jobs"]["main"]["bytes"] == 3


def test_two_changes_to_one_base_both_count():
    write("a.toml", 'include = "mesh"\njobs.main.load = 0.05')
    write("b.toml", 'include = "mesh"\nseed = 9')
    config = resolved({"include": ["a.toml", "b.toml"]})
    assert (config["jobs"]["main"]["load"], config["seed"]) == (0.05, 9)


def test_an_include_cycle_is_named_in_full_even_through_a_link():
    write("a.toml", 'include = "b.toml"')
    write("b.toml", 'include = "link.toml"')
    Path("link.toml").symlink_to("a.toml")
    error = refusal("a.toml")
    assert (error.file, error.key) == ("b.toml", "include")
    assert error.problem.endswith("cycle: a.toml -> b.toml -> link.toml")


def test_includes_have_limits_and_do_not_multiply():
    write("0.toml", 'include = "mesh"')
    for level in range(1, 40):
        write(f"{level}.toml", f"include = {[f'{level - 1}.toml'] * 3}")
    assert resolved("31.toml") == resolved("mesh")
    assert "more than 32 deep" in refusal("32.toml").problem
    assert "more than 1000" in refusal({"include": ["mesh"] * 1001}).problem
    large = [write(f"large{n}.toml", "#" * 4_000_000) for n in range(5)]
    assert "16 MiB" in refusal({"include": large}).problem


@pytest.mark.parametrize(
    ("base", "top", "options", "place"),
    [
        ("jobs.main.lod = 1", "jobs.main.load = 0.1", {}, "base.toml: jobs.main.lod"),
        ("jobs.main.load = -1", "seed = 2", {}, "base.toml: jobs.main.load"),
        ("jobs.main.load = 0.1", "jobs.main.load = -1", {}, "top.toml: jobs.main.load"),
        ("seed = 1", "", {"set": {"seed": -1}}, "top.toml: seed"),
        ("seed = 1", "", {"set": {"seed": float("nan")}}, "top.toml: seed"),
        ("network.topology.shape = [2, -1]", "", {}, "base.toml: network.topology.shape[1]"),
        ("seed = '${sed}'", "", {}, "base.toml: seed"),
        ("seed = ", "", {}, "base.toml: line 1"),
        ("variants.v.seed = -1", "", {"variant": "v"}, "base.toml: variants.v.seed"),
        ("variants.v = 1", "", {}, "base.toml: variants.v: this is not a table"),
        ("variants.v.include = 'mesh'", "", {}, "base.toml: variants.v.include"),
        ("variant = 'v'", "", {}, "base.toml: variant: this cannot be set here"),
        ("include = 3", "", {}, "base.toml: include"),
        ("include = 'absent.toml'", "", {}, "base.toml: include: there is no file absent.toml"),
        ("include = '.'", "", {}, "base.toml: include: there is no file"),
    ],
)
def test_a_fault_names_the_file_that_holds_it(base, top, options, place):
    write("base.toml", base)
    write("top.toml", f'include = ["mesh", "base.toml"]\n{top}')
    assert str(refusal("top.toml", **options)).startswith(place)


def test_an_override_that_cannot_be_read_names_the_config(cli):
    refused = cli("run", "mesh", "--set", "jobs.main.load=nan", status=2).stderr
    assert refused.startswith("error: mesh: jobs.main.load: `nan` is out of range")


def test_unknown_names_get_a_suggestion():
    assert "did you mean `stashing`" in refusal({"include": "stashng"}).fix
    assert "did you mean `baseline`" in refusal("stashing", variant="basline").fix
    assert "has none" in refusal(write("a.cfg", BOOKSIM), variant="fast").fix
    error = refusal("stashing", set={OUTPUT: "${network.switch.input_bufer}"})
    assert (error.key, "did you mean `input_buffer`" in error.fix) == (OUTPUT, True)


def test_a_reference_follows_variants_and_overrides():
    config = {"include": "stashing", OUTPUT: f"${{{INPUT}}}", "variants": {"v": {INPUT: "12 KB"}}}
    for options, size in [
        ({}, "10 KB"),
        ({"variant": "v"}, "12 KB"),
        ({"set": {INPUT: "9 KB"}}, "9 KB"),
    ]:
        switch = resolved(config, **options)["network"]["switch"]
        assert (switch["input_buffer"], switch["output_buffer"]) == (size, size)
    switch = resolved(config, set={f"{OUTPUT}.global": "20 KB"})["network"]["switch"]
    assert switch["output_buffer"] == {"default": "10 KB", "global": "20 KB"}


def test_a_table_can_be_referred_to_and_then_changed():
    config = tiny()
    config["jobs"] |= {
        "twin": "${jobs.main}",
        "old": {"kind": "synthetic", "load": 0.01, "seed": 1},
    }
    config["seed"] = "${jobs.twin.seed}"
    config["network"]["topology"]["shape"] = [4, "${network.topology.shape.0}"]
    changes = {
        "jobs.twin.seed": 7,
        "jobs.twin.message": None,
        "jobs.main": {"load": 0.2, "message": "2 flits"},
        "jobs.old": "${jobs.main}",
    }
    done = resolved(config, set=changes)
    main = done["jobs"]["main"]
    assert done["jobs"]["twin"] == main | {"seed": 7, "message": "1 packet"}
    assert done["jobs"]["old"] == main
    assert (main["load"], done["seed"], done["network"]["topology"]["shape"]) == (0.2, 7, [4, 4])


def test_bad_references_are_refused():
    cycle = refusal("stashing", set={INPUT: f"${{{OUTPUT}}}", OUTPUT: f"${{{INPUT}}}"})
    assert cycle.problem.endswith(f"cycle: {INPUT} -> {OUTPUT} -> {INPUT}")
    assert "cycle" in refusal("mesh", set={"jobs.main.pattern": "${jobs}"}).problem
    assert "does not see defaults" in refusal("mesh", set={"jobs.main.seed": "${seed}"}).fix
    for text in ("${seed", "${seed} ns", "${seed}${seed}"):
        assert "is not a reference" in refusal("stashing", set={"run.measure": text}).problem
    chain = {f"k{n}": f"${{k{n + 1}}}" for n in range(40)} | {"k40": 1}
    assert "more than 32 references" in refusal(chain).problem
    bomb = {f"k{n}": [f"${{k{n + 1}}}"] * 10 for n in range(20)} | {"k20": 1}
    assert "larger than 16 MiB" in refusal(bomb).problem


def test_a_resolved_config_stands_alone_and_repeats_its_run():
    write("${in}/${m}.tsv", "0\t100\n20\t0")
    text = """include = "mesh"
        seed = "${network.topology.shape.0}"
        jobs.app = { kind = "matrix", path = "$${m}.tsv" }
        variants.small."network.topology.shape" = [3, 3]
    """
    first = fw.run(write("${in}/a.toml", text), variant="small", out="out")
    assert list(first.config) == ["seed", "network", "jobs", "run"]
    assert (first.config["seed"], first.summary["jobs"]["app"]["bytes"]) == (3, 120)
    assert fw.run("out/config.toml").summary["digest"] == first.summary["digest"]


def test_variants_apply_in_order_with_other_overrides(cli_json):
    write("base.toml", 'include = "mesh"\n[variants.50]\nseed = 5\nnetwork.topology.shape = [2, 2]')
    variants = {"50": {"seed": 6}, "b": {"seed": 7}}
    top = write("top.json", json.dumps({"include": "base.toml", "variants": variants}))
    summary = cli_json("run", top, "--set", "seed=2", "--set", "variant=50")
    assert (summary["seed"], summary["network"]["endpoints"]) == (6, 4)
    assert resolved(top, ["50", "b"])["seed"] == 7
    assert resolved(top, "b", {"seed": 8})["seed"] == 8


def test_the_stashing_example_has_the_papers_variants():
    def stash(variant):
        table = resolved("stashing", variant)["network"]["switch"]["stash"]
        return [use["kind"] for use in table["use"]], table["usable"]

    assert stash("baseline")[0] == ["none"]
    for percent in (100, 50, 25):
        assert stash(f"stash_{percent}") == (["retransmission"], percent / 100)


def test_an_override_of_a_mistyped_job_names_the_jobs():
    with pytest.raises(fw.ConfigError, match="to change a job, name one of `main`; for a new one"):
        fw.check("mesh", set={"jobs.mian.load": 0.1})
