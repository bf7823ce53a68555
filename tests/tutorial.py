"""Runs the code blocks of a section of docs/extending.md, in the working directory."""

import doctest
import os
import re
import subprocess
from pathlib import Path

from support import COMMAND, REPOSITORY

PAGE = REPOSITORY / "docs/extending.md"
SECTIONS = dict(re.findall(r"^## (.*?)\n(.*?)(?=^## |\Z)", PAGE.read_text("utf-8"), re.M | re.S))
CRATE = "A Rust crate"
_BLOCK = re.compile(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```$', re.M | re.S)
_BUILD_SECONDS = 900


def follow(section, **environment):
    """Saves blocks that have a title, and runs the others. Returns what the commands printed."""
    environment = os.environ | environment
    environment["PATH"] = f"{COMMAND.parent}{os.pathsep}{environment['PATH']}"
    blocks, names, printed = _BLOCK.findall(SECTIONS[section]), {}, ""
    assert blocks
    for language, title, text in blocks:
        if title:
            Path(title).write_text(text)
        elif language == "sh":
            done = subprocess.run(
                ["sh", "-ec", text],
                env=environment,
                capture_output=True,
                text=True,
                timeout=_BUILD_SECONDS,
            )
            assert done.returncode == 0, done.stdout + done.stderr
            printed += done.stdout + done.stderr
        else:
            session = doctest.DocTestParser().get_doctest(text, names, section, str(PAGE), 0)
            outcome = doctest.DocTestRunner(verbose=False).run(session, clear_globs=False)
            assert outcome.attempted
            assert not outcome.failed
            names = session.globs
    return printed
