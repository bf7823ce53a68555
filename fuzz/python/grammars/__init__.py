"""Fuzz targets. Each has `SEEDS`, and a `check` that gives a text to the parsers of one grammar.

A parser must soon return or raise `ConfigError`. `check` says how many of them took the text.
"""

from collections.abc import Callable
from contextlib import suppress


def accepted(*parsers: Callable[[], object]) -> int:
    # Here, so that the fuzzer is the first to import the package.
    from flitwise import ConfigError

    count = 0
    for parse in parsers:
        with suppress(ConfigError):
            parse()
            count += 1
    return count
