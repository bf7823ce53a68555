"""Fuzzes the parsers of one grammar, with atheris. It stops at the first input that fails."""

import argparse
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import atheris

import grammars

# Fuzzed code runs many times slower than it otherwise would.
_SECONDS_PER_INPUT = 20
_LONGEST_INPUT = 4096


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "target", choices=[it.name for it in pkgutil.iter_modules(grammars.__path__)]
    )
    parser.add_argument("seconds", type=int)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the corpus and what fails")
    options = parser.parse_args()
    with atheris.instrument_imports(include=["flitwise"]):
        target = import_module(f"grammars.{options.target}")
    folder = options.keep or Path(tempfile.mkdtemp(prefix="flitwise-fuzz-"))
    corpus = folder / options.target
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.SEEDS):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    flags = {
        "max_total_time": options.seconds,
        "timeout": _SECONDS_PER_INPUT,
        "max_len": _LONGEST_INPUT,
        "artifact_prefix": f"{corpus}-",
    }
    arguments = [sys.argv[0], str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
    # As Python reads a command's arguments.
    atheris.Setup(arguments, lambda data: target.check(data.decode(errors="surrogateescape")))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
