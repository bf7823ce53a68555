import json
import os
import shutil

import pytest

import instructions

RECORD = json.loads(instructions.RECORD.read_text())


def test_no_main_path_takes_more_instructions_than_on_record():
    if not shutil.which("valgrind"):
        pytest.skip("Valgrind is not installed")
    if os.environ.get("PROFILE", "release") != "release":
        pytest.skip("the record is that of a release build")
    if instructions.toolchain() != RECORD["toolchain"]:
        pytest.skip(f"the record is that of {RECORD['toolchain']}")
    counts = instructions.count()
    assert not instructions.regressions(counts, RECORD["counts"]), counts
