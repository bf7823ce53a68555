"""Options that mean the same in every command."""

from argparse import ArgumentParser, Namespace, _ActionsContainer

from flitwise._config import blaming, load
from flitwise._native import Plan, parse_override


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


def add_json(parser: _ActionsContainer) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON in place of tables")


def overrides(options: Namespace) -> list[tuple[str, object]]:
    with blaming(options.config):
        values = [parse_override(text) for text in options.set]
    return [*(("variant", name) for name in options.variant), *values]


def load_plan(options: Namespace) -> Plan:
    return load(options.config, overrides(options), options.threads)
