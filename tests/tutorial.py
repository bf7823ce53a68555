"""Follows the code blocks of a page of the docs, in the working directory."""

import doctest
import os
import re
import subprocess
from pathlib import Path

from support import COMMAND, REPOSITORY

_SECTION = re.compile(r"^## (.*?)\n(.*?)(?=^## |\Z)", re.M | re.S)
_BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
_COMMAND_AND_OUTPUT = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
_BUILD_SECONDS = 1800


def page(name):
    return (REPOSITORY / "docs" / f"{name}.md").read_text("utf-8")


def sections(name):
    """The text of each that has blocks, by its heading."""
    return {title: text for title, text in _SECTION.findall(page(name)) if _BLOCK.search(text)}


def follow(text, *, compare=True, **environment):
    """Saves the blocks that have a title, and runs the others. Returns what the commands printed.

    With `compare`, each command of a `console` block must print the lines that follow it.
    """
    environment = os.environ | {"COLUMNS": "100"} | environment
    environment["PATH"] = f"{COMMAND.parent}{os.pathsep}{environment['PATH']}"
    blocks, names, printed = _BLOCK.findall(text), {}, ""
    assert blocks
    for language, title, block in blocks:
        if title:
            Path(title).write_text(block, "utf-8")
        elif language == "sh":
            printed += _shell(block, environment)
        elif language == "console":
            assert block.startswith("$ ")
            for command, excerpt in _COMMAND_AND_OUTPUT.findall(block):
                output = _shell(command, environment)
                assert not compare or is_excerpt(excerpt, output), f"{excerpt}is not in\n{output}"
                printed += output
        else:
            names = _session(block, names)
    return printed


def is_excerpt(excerpt, output):
    """Whether the output has these words, however spaced. `…` stands for any text."""
    parts = (r"\s+".join(map(re.escape, part.split())) for part in excerpt.split("…"))
    pattern = ".*?".join(rf"(?<!\S){part}(?!\S)" for part in parts if part)
    return re.search(pattern, output, re.S) is not None


def _shell(script, environment):
    done = subprocess.run(
        ["sh", "-ec", script],
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=_BUILD_SECONDS,
    )
    assert done.returncode == 0, script + done.stdout + done.stderr
    return done.stdout + done.stderr


def _session(block, names):
    """Runs it as a doctest, and returns the names that it leaves."""
    session = doctest.DocTestParser().get_doctest(block, names, "page", None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(session, clear_globs=False)
    assert outcome.attempted, block
    assert not outcome.failed
    return session.globs
