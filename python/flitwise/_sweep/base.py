"""The config that a sweep varies, and what it is at each point."""

import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flitwise._config.load import Config, blaming, load
from flitwise._config.lowering import as_plain
from flitwise._errors import ConfigError
from flitwise._native import Plan
from flitwise._sweep.checking import Overrides
from flitwise._sweep.grid import Values
from flitwise._text.values import as_text

Definitions = Mapping[str, Callable[[Any], Mapping[str, Any]]]


@dataclass(frozen=True)
class Base:
    """What all points share."""

    config: Config
    overrides: Overrides
    threads: int | None
    define: Definitions

    def overrides_at(self, values: Values) -> Overrides:
        pairs = list(self.overrides)
        for name, value in values.items():
            overrides = self.define[name](value) if name in self.define else {name: value}
            if not isinstance(overrides, Mapping):
                fix = "return a dict of values by dotted key"
                raise ConfigError(None, name, f"its function returned {overrides!r}", fix)
            pairs += overrides.items()
        with blaming(self.config):
            # Plain data, which another process can take.
            pairs = [(str(key), as_plain(value, [str(key)])) for key, value in pairs]
        # Variants come first, or one could undo a variable.
        return sorted(pairs, key=lambda pair: pair[0] != "variant")

    def plan_at(self, values: Values) -> Plan:
        try:
            return self._load(values)
        except ConfigError as error:
            raise self.explain(values, error) from None

    def explain(self, values: Values, error: ConfigError) -> ConfigError:
        """Gives a better fix for a list that was meant as several values."""
        value = values.get(error.key)
        if isinstance(value, list) and value:
            with suppress(ConfigError):
                self._load(values | {error.key: value[0]})
                term = shlex.quote(f"{error.key}={','.join(map(as_text, value))}")
                fix = f"a list in brackets is one value; for several, write {term}"
                return ConfigError(error.file, error.key, error.problem, fix)
        return error

    def _load(self, values: Values) -> Plan:
        return load(self.config, self.overrides_at(values), self.threads)
