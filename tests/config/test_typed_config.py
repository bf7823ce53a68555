"""The classes of `flitwise.config`."""

import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import flitwise as fw
from flitwise import config as c
from flitwise._config.load import load
from support import REPOSITORY, tiny


def resolved(config, **overrides):
    return load(config, overrides.items(), None).to_toml()


def typed_tiny():
    network = c.Network(topology=c.Mesh(shape=(3, 3)))
    return c.Config(network=network, jobs={"main": c.Synthetic(load=0.1)})


def test_the_module_is_current():
    script = REPOSITORY / "scripts/generate_config.py"
    fresh = subprocess.run([sys.executable, script], stdout=subprocess.PIPE, check=True).stdout
    fix = "run: python scripts/generate_config.py > python/flitwise/config.py"
    assert fresh.decode() == (REPOSITORY / "python/flitwise/config.py").read_text("utf-8"), fix


def test_a_typed_config_runs_as_its_dict_does():
    assert fw.run(typed_tiny()).summary["digest"] == fw.run(tiny()).summary["digest"]


def test_only_what_is_given_overrides():
    switch = c.Tiled(input_buffer="12 KB", output_buffer=c.ref("network.switch.input_buffer"))
    plain = {"network.switch": {"input_buffer": "12 KB", "output_buffer": "12 KB"}}
    expected = resolved("stashing", **plain)
    assert resolved("stashing", **{"network.switch": switch}) == expected
    assert resolved(c.Config(include="stashing", network=c.Network(switch=switch))) == expected


def test_keywords_are_checked_at_once_and_values_on_loading():
    with pytest.raises(TypeError, match="rws"):
        c.Tiled(rws=4)
    with pytest.raises(TypeError, match="positional"):
        c.Mesh([2, 2])
    config = typed_tiny()
    with pytest.raises(AttributeError):
        config.sed = 2
    config.jobs["main"].load = 2
    with pytest.raises(fw.ConfigError, match=r"config: jobs\.main\.load"):
        fw.check(config)


def test_a_table_shows_what_was_given_and_can_be_pickled():
    assert (
        repr(c.Synthetic(load=0.1, pattern=c.Uniform())) == "Synthetic(pattern=Uniform(), load=0.1)"
    )
    assert pickle.loads(pickle.dumps(typed_tiny())) == typed_tiny() != c.Config()


def test_a_type_checker_catches_wrong_types(monkeypatch):
    right = [
        "from flitwise.config import *",
        "Config(network=Network(topology=Mesh(shape=[2]), routing='par', vcs={'local': 2}))",
        "Config(jobs={'a': Synthetic(load='1 Gb/s', seed=ref('seed'))}, run=Run(warmup='auto'))",
    ]
    wrong = [
        "Tiled(rows='4')",
        "Tiled(rws=4)",
        "Tiled(input_buffer=1000)",
        "Network(routing='parr')",
        "Network(topology='mesh')",
        "Network(switch=Mesh(shape=[2]))",
        "Synthetic()",
    ]
    Path("use.py").write_text("\n".join(right + wrong))
    monkeypatch.setenv("MYPYPATH", str(Path(fw.__file__).parents[1]))
    only_config = "[mypy-flitwise.config,flitwise._config.typed]\nfollow_imports = silent"
    Path("mypy.ini").write_text(f"[mypy]\nfollow_imports = skip\n{only_config}")
    report = subprocess.run(
        [sys.executable, "-m", "mypy", "use.py"], capture_output=True, text=True
    )
    lines = {int(line) for line in re.findall(r"use\.py:(\d+): error", report.stdout)}
    assert lines == set(range(len(right) + 1, len(right + wrong) + 1)), report
