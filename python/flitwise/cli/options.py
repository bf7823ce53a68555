"""Options that mean the same in every command."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from flitwise._config.load import blaming, load
from flitwise._errors import ConfigError
from flitwise._native import Plan, parse_override
from flitwise.cli import terminal

if TYPE_CHECKING:
    from argparse import _ActionsContainer


def add_config(parser: ArgumentParser) -> None:
    parser.add_argument(
        "config", metavar="CONFIG", help="a TOML, JSON or BookSim file, or an example's name"
    )
    parser.add_argument(
        "--variant",
        action="append",
        default=[],
        metavar="NAME",
        help="apply the config's [variants.NAME], before any --set; may be repeated",
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a dotted key, such as jobs.main.load=0.7; may be repeated",
    )
    parser.add_argument(
        "--threads", type=int, metavar="N", help="threads to use; results do not depend on it"
    )
    parser.add_argument(
        "--skip-unsupported",
        action="store_true",
        help="go on without the keys of a BookSim file that are refused, and list them",
    )


def add_json(parser: "_ActionsContainer") -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def add_selection(parser: "_ActionsContainer") -> None:
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="keep only a sweep's points with these values or ranges (A,B,FROM:TO)",
    )
    parser.add_argument("--job", metavar="NAME", help="keep only this job")


def add_source_and_output(parser: ArgumentParser, out_help: str) -> None:
    """For a command that draws a stored result or sweep."""
    parser.add_argument("folder", type=Path, metavar="DIR", help="a stored result or sweep")
    add_selection(parser)
    add_out_file(parser, out_help, "replace a file that Flitwise did not draw")
    add_json(parser)


def add_out_file(
    parser: "_ActionsContainer", help: str, overwrite_help: str = "replace FILE if it exists"
) -> None:
    parser.add_argument("--out", type=Path, metavar="FILE", help=help)
    parser.add_argument("--overwrite", action="store_true", help=overwrite_help)


def add_machine(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--cores", type=int, metavar="N", help="the most cores to use (default: all)")
    add("--memory", metavar="SIZE", help="the most memory to plan for (default: what is available)")
    add("--cluster", metavar="ADDRESS", help="run the points on this Dask scheduler's workers")


def refuse_without_out(options: Namespace, name: str) -> None:
    """For a flag that says what to do in `--out`."""
    if getattr(options, name) and options.out is None:
        raise ConfigError(None, f"--{name}", "nothing is stored without --out", "add --out")


def key_and_values(text: str, option: str, forms: str) -> tuple[str, str]:
    key, equals, values = text.partition("=")
    if not (key.strip() and equals):
        raise ConfigError(None, option, f"`{text}` is not a key with values", f"write {forms}")
    return key.strip(), values


def terms(texts: list[str], option: str) -> list[tuple[str, str]]:
    forms = "KEY=A,B or KEY=FROM:TO, such as load=0.1,0.2 or time=10us:12us"
    return [key_and_values(text, option, forms) for text in texts]


def where(options: Namespace) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for key, text in terms(options.where, "--where"):
        values.setdefault(key, []).append(text)
    return values


def announce(path: Path, options: Namespace) -> None:
    """Prints the name of the file that was written."""
    if options.json:
        terminal.print_json({"file": str(path)})
    else:
        terminal.print_line(str(path))


def overrides(options: Namespace) -> list[tuple[str, object]]:
    with blaming(options.config):
        values = [parse_override(text) for text in options.set]
    if options.skip_unsupported:
        values.insert(0, ("skip_unsupported", True))
    return [*(("variant", name) for name in options.variant), *values]


def load_plan(options: Namespace) -> Plan:
    return load(options.config, overrides(options), options.threads)
