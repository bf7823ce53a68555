"""Options that mean the same in every command."""

from argparse import ArgumentParser, Namespace, _ActionsContainer
from pathlib import Path

from flitwise._config.load import blaming, load
from flitwise._errors import ConfigError
from flitwise._native import Plan, parse_override
from flitwise.cli import terminal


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


def add_json(parser: _ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def add_selection(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUES",
        help="keep only a sweep's points with these values or ranges (A,B,FROM:TO)",
    )
    parser.add_argument("--job", metavar="NAME", help="keep only this job")


def terms(texts: list[str], option: str) -> list[tuple[str, str]]:
    """Splits each KEY=VALUES."""
    for text in texts:
        if "=" not in text:
            fix = "write KEY=A,B or KEY=FROM:TO, such as load=0.1,0.2 or time=10us:12us"
            raise ConfigError(None, option, f"the filter `{text}` has no `=`", fix)
    return [(name, values) for name, _, values in (text.partition("=") for text in texts)]


def announce(path: Path, options: Namespace) -> None:
    """Prints the name of the file that was written."""
    if options.json:
        terminal.print_json({"file": str(path)})
    else:
        print(path)


def overrides(options: Namespace) -> list[tuple[str, object]]:
    with blaming(options.config):
        values = [parse_override(text) for text in options.set]
    if options.skip_unsupported:
        values.insert(0, ("skip_unsupported", True))
    return [*(("variant", name) for name in options.variant), *values]


def load_plan(options: Namespace) -> Plan:
    return load(options.config, overrides(options), options.threads)
