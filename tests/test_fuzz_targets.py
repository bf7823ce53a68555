"""The targets in fuzz/python still reach their parsers. This needs no fuzzer."""

import pkgutil
from importlib import import_module

import pytest

import grammars


@pytest.mark.parametrize("name", [it.name for it in pkgutil.iter_modules(grammars.__path__)])
def test_a_target_takes_its_seeds_and_survives_nonsense(name):
    target = import_module(f"grammars.{name}")
    nonsense = max(map(target.check, ["=", "\udcff=\0", "[" * 3000]))
    assert max(map(target.check, target.SEEDS)) > nonsense
    assert all(map(target.check, target.SEEDS))
