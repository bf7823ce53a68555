"""Draws a paper's figures, and sets its values beside ours. Without STUDY, lists the studies.
The same command again runs only the points that are missing or changed.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from flitwise._display.section import Section
from flitwise._studies import api, catalogue
from flitwise.cli import terminal
from flitwise.cli.options import add_json, add_machine
from flitwise.cli.status import ExitStatus


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("study", nargs="?", metavar="STUDY", help="a study's name, or a .py file of your own")
    add("--quick", action="store_true", help="scale it down, and judge only what that can show")
    add("--inputs", type=Path, metavar="DIR", help="files for it, such as the paper's traces")
    add("--out", type=Path, metavar="DIR", help="store it here, not in STUDY-full or STUDY-quick")
    add("--threads", type=int, metavar="N", help="threads to use; results do not depend on it")
    add_machine(parser)
    add_json(parser)


def execute(options: Namespace) -> int:
    if options.study is None:
        data = catalogue.titles()
        sections = [Section("Studies: `flitwise reproduce NAME` runs one", list(data.items()))]
    else:
        outcome = api.reproduce(
            options.study,
            quick=options.quick,
            inputs=options.inputs,
            out=options.out,
            threads=options.threads,
            cores=options.cores,
            memory=options.memory,
            cluster=options.cluster,
        )
        data = outcome.summary
        rows = [("Figures and claims", str(outcome.folder / api.PAGE))]
        rows += (("Report", str(outcome.folder / report)) for report in outcome.summary["reports"])
        sections = [*outcome._describe(), Section("", rows)]
    if options.json:
        terminal.print_json(data)
    else:
        terminal.print_sections(sections)
    return ExitStatus.OK
