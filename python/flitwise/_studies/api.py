"""The function `reproduce`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from flitwise._errors import ConfigError, advising
from flitwise._studies import catalogue

if TYPE_CHECKING:
    from flitwise._studies.outcome import Reproduction

PAGE = "index.html"


def reproduce(
    study: str | os.PathLike[str],
    *,
    quick: bool = False,
    inputs: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    threads: int | None = None,
    cores: int | None = None,
    memory: str | None = None,
    cluster: object = None,
) -> Reproduction:
    """Draws a paper's figures, and sets its values beside ours.

    Args:
        study: A bundled study's name, or the path of a `.py` file.
        quick: Whether to scale it down. Claims about the full size then get no verdict.
        inputs: A folder of files for the study; for `stashing`, the DesignForward traces.
        out: A folder for everything; by default `STUDY-full` or `STUDY-quick`. Points that it
            already holds are not run again.
        threads: As for `sweep`, and so are `cores`, `memory` and `cluster`.

    Raises:
        ConfigError: The study or `out` is refused.
        PointError: A point failed.
    """
    # These bring in matplotlib, for which a list of the studies should not wait.
    from flitwise._files.output import Output
    from flitwise._studies.outcome import CLAIMS_CSV, Reproduction
    from flitwise._studies.study import Study
    from flitwise._sweep.machine import Machine

    file = catalogue.find(study)
    module = catalogue.load(file)
    name = catalogue.name_of(file)
    if inputs is not None and not Path(inputs).is_dir():
        raise ConfigError(os.fspath(inputs), "--inputs", "this is no folder", "correct the path")
    default = f"{name}-{'quick' if quick else 'full'}"
    folder = Path(default if out is None else out)

    def output(name: str, overwrite: bool = False) -> Output:
        with advising("choose another folder"):
            return Output(folder / name, overwrite, signed=True)

    page, data = output(PAGE), output("claims.json")
    # CSV has no place for a signature, so it is ours if the JSON beside it is, and names it.
    ours = {CLAIMS_CSV, *_table_files(data.path)} if data.path.exists() else set()
    # Refused before the work, as the others are.
    output(CLAIMS_CSV, CLAIMS_CSV in ours)

    machine = Machine(cluster, cores, memory)
    running = Study(folder, quick, None if inputs is None else Path(inputs), threads, machine)
    with catalogue.blaming(file):
        module["run"](running)
        title = catalogue.title(module["__doc__"])
        outcome = Reproduction(name, title, module.get("QUICK", ""), running)
    tables = {output(csv, csv in ours): text for csv, text in outcome._csv_files().items()}
    data.write(f"{json.dumps(outcome.summary, indent=2)}\n".encode())
    for table, text in tables.items():
        table.write(text.encode())
    page.write(outcome._page().encode())
    return outcome


def _table_files(summary: Path) -> list[str]:
    try:
        return [table["file"] for table in json.loads(summary.read_bytes())["tables"]]
    except (ValueError, LookupError, TypeError):
        return []
