"""The JSON Schema agrees with the loader."""

import json

import pytest
import tomli
from jsonschema import Draft202012Validator

import flitwise as fw
from flitwise._config import examples
from flitwise._config.catalogue import families
from flitwise._config.load import load
from flitwise._config.schema import schema
from support import tiny

VALIDATOR = Draft202012Validator(schema())
MESH = examples.text("mesh")


def test_the_command_prints_a_valid_schema(cli):
    printed = json.loads(cli("schema").stdout)
    Draft202012Validator.check_schema(printed)
    assert printed == schema()


def test_every_setting_has_its_description_and_default():
    definitions = schema()["$defs"]
    for family, kinds in families().items():
        for kind, model in kinds.items():
            settings = definitions[f"{family}.{kind}"]["properties"]
            assert list(settings) == ["kind", *model.get("properties", ())]
            assert all(setting["description"] for setting in settings.values())
    assert definitions["switch.tiled"]["properties"]["row_buffer"]["default"] == "4 packets"
    assert definitions["job.synthetic"]["properties"]["pattern"]["default"] == "uniform"


@pytest.mark.parametrize("name", examples.names())
def test_examples_are_valid_as_written_and_as_resolved(name):
    VALIDATOR.validate(tomli.loads(examples.text(name)))
    VALIDATOR.validate(tomli.loads(load(name, [], None).to_toml()))


@pytest.mark.parametrize(
    "text",
    [
        "include = 'mesh'",
        "include = ['mesh']\njobs.main.load = 0.3\nnetwork.topology.shape = [2, 2]",
        "include = 'stashing'\nnetwork.switch.stash.usable = 0.5\nrun.measure = 'null'",
        "include = 'mesh'\nseed = '${network.topology.shape.0}'\njobs.twin = '${jobs.main}'",
        f"'$schema' = 'flitwise.schema.json'\n{MESH}",
        f"{MESH}[network.switch]\nspeculative = true",
        f"{MESH}[run]\nwarmup = 'auto'",
        f"{MESH}[variants.a]\njobs.main.load = 0.3\n'network.switch.kind' = 'tiled'",
    ],
)
def test_what_loads_is_valid(text):
    fw.check(tomli.loads(text))
    VALIDATOR.validate(tomli.loads(text))


@pytest.mark.parametrize(
    "text",
    [
        "",
        "includes = 'mesh'",
        "include = 3",
        "include = 'mesh'\njobs.main.lod = 0.3",
        "include = 'mesh'\nrun.measure = 10",
        "include = 'mesh'\nseed = '$seed'",
        "include = 'mesh'\nnetwork.routing = 'dimension_ordr'",
        "include = 'mesh'\nnetwork.switching = 'flits'",
        "include = 'mesh'\nnetwork.switch = { kind = 'input_queued', rows = 2 }",
        "include = 'mesh'\nnetwork.topology.shape = [2, 'two']",
        "include = 'stashing'\nnetwork.switch.stash.usabel = 0.5",
        f"{MESH}[network.switch]\nrows = 2",
        f"{MESH}[network.switch]\nkind = 'tiled'\nstash.usable = 0.5",
        f"{MESH}[jobs.other]\nload = 0.1",
        f"{MESH}[jobs.other]\nkind = 'synthetic'",
        f"{MESH}pattern = 'hotspot'",
        f"{MESH}[variants.a]\njobs.main.lod = 0.3",
        f"{MESH}[variants.a]\n'job.main.load' = 0.3",
    ],
)
def test_what_is_refused_is_invalid(text):
    config = tomli.loads(text)
    with pytest.raises(fw.ConfigError):
        fw.check(config, variant=list(config.get("variants", ())))
    assert not VALIDATOR.is_valid(config)


def test_null_in_json_is_valid_and_means_the_default():
    config = tiny() | {"seed": None}
    VALIDATOR.validate(config)
    assert fw.run(config).summary["seed"] == 1
