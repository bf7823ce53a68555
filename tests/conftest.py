import json
import subprocess
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from flitwise._plot.draw import encode
from support import COMMAND, TIMEOUT_SECONDS
from sweep_support import Cluster


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)


@pytest.fixture
def cli():
    """Runs the installed command, and checks its exit status."""

    def cli(*arguments, status=0):
        done = subprocess.run(
            [COMMAND, *arguments], capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
        assert done.returncode == status, done.stderr or done.stdout
        assert "Traceback" not in done.stderr
        return done

    return cli


@pytest.fixture
def cli_json(cli):
    return lambda *arguments, status=0: json.loads(cli(*arguments, "--json", status=status).stdout)


@pytest.fixture
def _drafts(monkeypatch):
    """A study's figures are only small PNGs. Saving them for print is slow."""
    monkeypatch.setattr("flitwise._studies.study.FORMATS", ("png",))
    monkeypatch.setattr("flitwise._studies.study.encode", partial(encode, dpi=40))


@pytest.fixture
def shared():
    """Real inputs, which are kept beside the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs ../shared, which is not part of the repository")
    return folder


@pytest.fixture
def cluster():
    with ExitStack() as stack:
        yield Cluster(stack)
