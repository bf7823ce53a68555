"""Runs a command and writes what it cost to a file: `launch.py FILE COMMAND...`.

Linux starts a process's peak memory at its parent's, so the parent has to be as small as this.
"""

import os
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    path, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall_seconds = time.perf_counter() - start
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    with Path(path).open("w") as file:
        print(usage.ru_utime + usage.ru_stime, wall_seconds, peak_bytes, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
