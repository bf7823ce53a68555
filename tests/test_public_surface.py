"""What users rely on stays: Python's names, commands and flags, configs' keys, results' keys."""

import pytest

import list_surface


@pytest.fixture(scope="module")
def surface():
    return list_surface.surface()


def test_nothing_is_gone(surface):
    gone = sorted(list_surface.pinned() - surface)
    assert not gone, "\n".join(["This breaks users' scripts and configs. Keep these:", *gone])


def test_all_that_is_new_is_pinned(surface):
    new = sorted(surface - list_surface.pinned())
    assert not new, "\n".join(["To make these public, run: python scripts/list_surface.py", *new])
