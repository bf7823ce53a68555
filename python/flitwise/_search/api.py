"""The functions `saturate` and `search`."""

import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from flitwise._config.load import Config, as_overrides
from flitwise._errors import ConfigError
from flitwise._search.answer import Search
from flitwise._search.saturation import DEFAULT_TOLERANCE, Saturation
from flitwise._search.smallest import Smallest
from flitwise._sweep.base import Base
from flitwise._text.values import listed


def saturate(
    config: Config,
    *,
    job: str | None = None,
    tolerance: float = DEFAULT_TOLERANCE,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Search:
    """Finds the load at which a network saturates, by bisection on the engine's verdict.

    Args:
        config: As for `run`, and so are `variant`, `set` and `threads`.
        job: The job whose load varies and whose verdict counts. By default all loads are scaled
            together, and the answer is that of the highest.
        tolerance: The width of the final bracket, as a fraction of the link rate.
        out: A folder for the runs, as a sweep. Those that it already holds are not run again.

    Raises:
        ConfigError: The config or an option is refused.
        PointError: A run failed.
        KeyboardInterrupt: After Ctrl-C. If runs had begun, the exception's `result` is the answer
            so far.
    """
    saturation = Saturation(Base(config, as_overrides(variant, set), threads, {}), job, tolerance)
    return saturation.run(None if out is None else Path(out), threading.Event())


def search(
    config: Config,
    vary: Mapping[str, str | Iterable[Any]],
    target: str | Sequence[str],
    *,
    variant: str | Sequence[str] | None = None,
    set: Mapping[str, Any] | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Search:
    """Finds the smallest value of a key that meets the targets, if all above it meet them too.

    Args:
        vary: One dotted key, with a range as text, such as "1 KB:20 KB" or "0:1:0.05", or a list.
        target: One condition or several, such as "accepted>=0.85", "p99<=2us" or "unsaturated".
            "accepted>=95%" is relative to the run at the top of the range.

    The other arguments and the exceptions are those of `saturate`.
    """
    if not isinstance(vary, Mapping) or len(vary) != 1:
        fix = 'write vary={"network.switch.input_buffer": "1 KB:20 KB"}'
        raise ConfigError(None, "--vary", "a search varies one key", fix)
    [(key, values)] = vary.items()
    base = Base(config, as_overrides(variant, set), threads, {})
    targets = target if isinstance(target, Iterable) and not isinstance(target, str) else [target]
    smallest = Smallest(
        base, str(key).strip(), values, [str(each) for each in listed("--target", targets)]
    )
    return smallest.run(None if out is None else Path(out), threading.Event())
