"""From an example's name, a path or a dict to a checked plan."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from flitwise._config import examples
from flitwise._config.lowering import as_plain
from flitwise._errors import ConfigError, items_of
from flitwise._native import Plan, suggest
from flitwise._worker import Worker

Config = str | os.PathLike[str] | Mapping[str, Any]

_UNKNOWN_KEY = ("unknown key", "this key would be ignored", "BookSim has no key")


def as_overrides(
    variant: str | Sequence[str] | None, set: Mapping[str, Any] | None
) -> list[tuple[str, object]]:
    """The arguments `variant` and `set`, in the order in which they apply."""
    variants = [variant] if isinstance(variant, str) else variant or []
    values = items_of(set, "--set", '{"jobs.main.load": 0.7}')
    return [*(("variant", name) for name in variants), *values]


def load(config: Config, overrides: Iterable[tuple[str, object]], threads: int | None) -> Plan:
    """Reads a config, applies the overrides in order, and checks the result."""
    return Worker(lambda: load_here(config, overrides, threads)).wait()


def load_here(config: Config, overrides: Iterable[tuple[str, object]], threads: int | None) -> Plan:
    """`load` on the calling thread, which handles no signal meanwhile."""
    with blaming(config):
        pairs = [(str(key), as_plain(value, [str(key)])) for key, value in overrides]
        if threads is not None:
            pairs.append(("run.threads", as_plain(threads, ["run.threads"])))
        try:
            return _read(config, pairs)
        except ConfigError as error:
            is_unknown = error.problem.startswith(_UNKNOWN_KEY)
            if not (is_unknown and (keys := _whole_keys(config, pairs, error.key))):
                raise
            fix = f"write the whole key: {' or '.join(keys)}"
            raise ConfigError(error.file, error.key, error.problem, fix) from None


def parse_toml(text: str) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib
    return tomllib.loads(text)


@contextmanager
def blaming(config: Config) -> Iterator[None]:
    """Names `config` in a refusal that names no file, such as that of an override's value."""
    try:
        yield
    except ConfigError as error:
        if error.file is not None:
            raise
        file = "config" if isinstance(config, Mapping) else os.fspath(config)
        raise ConfigError(file, error.key, error.problem, error.fix) from None


def _read(config: Config, overrides: list[tuple[str, object]]) -> Plan:
    if isinstance(config, Mapping):
        return Plan.from_data(as_plain(config, []), overrides)
    # `os.path` answers False where `Path` raises, as for a name that is too long.
    if isinstance(config, str) and not os.path.isfile(config):  # noqa: PTH113
        if config in examples.names():
            return Plan.from_toml(config, examples.text(config), overrides)
        if config == Path(config).stem and not os.path.lexists(config):
            fix = suggest(config, examples.names()) + "; or give a file's path"
            raise ConfigError(config, "", "there is no such file or example", fix)
    return Plan.from_file(config, overrides)


def _whole_keys(config: Config, overrides: list[tuple[str, object]], refused: str) -> list[str]:
    """The keys of which a refused override gives only the end, as `load` of `jobs.main.load`."""
    given = next((key for key, _ in overrides if f"{key}.".startswith(f"{refused}.")), None)
    if given is None:
        return []
    # The other overrides may add the key, or be at fault too.
    for others in ([pair for pair in overrides if pair[0] != given], []):
        with suppress(ConfigError):
            keys = list(_dotted_keys(parse_toml(_read(config, others).to_toml())))
            return [] if refused in keys else [key for key in keys if key.endswith(f".{given}")]
    return []


def _dotted_keys(table: Mapping[str, Any]) -> Iterator[str]:
    for name, value in table.items():
        yield name
        if isinstance(value, dict):
            yield from (f"{name}.{key}" for key in _dotted_keys(value))
