import copy
import gc
import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import flitwise as fw
from support import REPOSITORY, tiny, write_json


def test_a_dict_a_path_and_a_resolved_config_agree():
    first = fw.run(tiny())
    name = write_json("tiny.json", tiny())
    digests = {fw.run(config).summary["digest"] for config in (name, Path(name), first.config)}
    assert digests == {first.summary["digest"]}


def test_overrides_show_in_the_result_and_leave_the_dict_alone():
    config = tiny()
    before = copy.deepcopy(config)
    result = fw.run(config, set={"network.topology.shape": (2, 4)}, threads=2)
    assert result.summary["network"]["endpoints"] == 8
    assert result.config["run"]["threads"] == 2
    assert result.config["network"]["switch"]["kind"] == "input_queued"
    assert config == before


def test_runs_on_several_threads_do_not_disturb_each_other():
    def digest(seed):
        return fw.run(tiny(), set={"seed": seed}).summary["digest"]

    with ThreadPoolExecutor(3) as pool:
        digests = list(pool.map(digest, range(3)))
    assert digests == list(map(digest, range(3)))
    assert len(set(digests)) == 3


def test_an_error_has_its_parts_and_survives_pickling():
    with pytest.raises(fw.ConfigError) as raised:
        fw.check("mesh", set={"jobs.main.lod": 0.1})
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.file, error.key, error.problem) == ("mesh", "jobs.main.lod", "unknown key")
    assert "`load`" in error.fix


@pytest.mark.parametrize("value", [float("nan"), float("inf"), 10**400, object(), {0.1}])
def test_a_value_that_is_not_plain_data_is_refused(value):
    with pytest.raises(fw.ConfigError) as raised:
        fw.run("mesh", set={"jobs.main.load": value})
    assert raised.value.key == "jobs.main.load"


def test_a_result_shows_itself_and_escapes_names():
    result = pickle.loads(pickle.dumps(fw.run(tiny("</table><script>"))))
    assert repr(result).startswith("<Result: completed, 9 endpoints; '</table><script>' accepted")
    assert "&lt;/table&gt;&lt;script&gt;" in result._repr_html_()
    assert "<script>" not in result._repr_html_()


def test_the_first_example_in_the_docs_runs():
    code = re.search(r"```python\n(.*?)```", (REPOSITORY / "docs/usage.md").read_text(), re.S)[1]
    exec(code, {})
    assert fw.open("first").summary["status"] == "completed"


def test_a_copy_outlives_the_temporary_files_of_its_original():
    options = {"set": {"run.records": True}, "threads": 1}
    result, sweep = fw.run(tiny(), **options), fw.sweep(tiny(), seeds=1, **options)
    packets, saved = result.packets, pickle.dumps((result, sweep))
    del result, sweep
    gc.collect()
    result, sweep = pickle.loads(saved)
    assert result.packets == sweep.points[0].result.packets == packets


@pytest.mark.parametrize(
    ("call", "key"),
    [
        (lambda: fw.run(tiny(), set=["seed=2"]), "--set"),
        (lambda: fw.sweep(tiny(), ["seed"]), "--vary"),
        (lambda: fw.run(tiny()).plot("hops", where="load=1"), "--where"),
        (lambda: fw.run(tiny()).report(where="load=1"), "--where"),
        (lambda: fw.query("absent", include="hops=1"), "--include"),
    ],
)
def test_what_must_be_a_dict_is_refused_by_its_option(call, key):
    with pytest.raises(fw.ConfigError, match=f"{key}: this is not a dict"):
        call()
