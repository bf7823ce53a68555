"""The benchmark of overheads still runs. Speed itself is never asserted."""

import subprocess
import sys

from support import REPOSITORY, TIMEOUT_SECONDS


def test_every_figure_stands_beside_its_target():
    command = [sys.executable, REPOSITORY / "benches/overheads.py", "--scale=0.005", "--repeat=1"]
    _, *lines = subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS).splitlines()
    assert len(lines) == 2 + 1 + 2 + 8
    for line in lines:
        value, _, _, target, _, verdict = line.split()[-6:]
        # A figure that is printed as its target may lie on either side.
        assert float(value) == float(target) or (verdict == "met") == (float(value) < float(target))
