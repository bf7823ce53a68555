"""The outcome of one simulation."""

import sys
from functools import cached_property
from typing import Any

from flitwise._display import describe_summary, to_html


class Result:
    """What one simulation measured. `run` and `open` make these.

    Attributes:
        summary: What `flitwise run --json` prints.
    """

    __module__ = "flitwise"

    def __init__(self, summary: dict[str, Any], config_toml: str) -> None:
        self.summary = summary
        self._config_toml = config_toml

    @cached_property
    def config(self) -> dict[str, Any]:
        """The config with its overrides and defaults filled in. Running it repeats the result."""
        if sys.version_info >= (3, 11):
            import tomllib
        else:
            import tomli as tomllib
        return tomllib.loads(self._config_toml)

    def __repr__(self) -> str:
        parts = [f"{self.summary['status']}, {self.summary['network']['endpoints']:,} endpoints"]
        for name, job in self.summary["jobs"].items():
            accepted, latency = job["accepted"], job["network_latency_ns"]["mean"]
            if accepted is None or latency is None:
                parts.append(f"{name!r} measured nothing")
            else:
                parts.append(f"{name!r} accepted {accepted:.3g} at {latency:,.1f} ns")
        return f"<Result: {'; '.join(parts)}>"

    def _repr_html_(self) -> str:
        return to_html(describe_summary(self.summary))
