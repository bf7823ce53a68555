"""Chooses the engine: importing this module may put a plug-in's in the place of `_native`.

Models are linked into an engine, so a plug-in brings a whole one, and only one can serve.
"""

import os
import sys
import warnings
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from flitwise import _native

GROUP = "flitwise.plugins"
CHOICE = "FLITWISE_PLUGIN"
"""The environment variable that names the plug-in to use, or `none`."""


class _UnusableError(Exception):
    """Why no plug-in is used, and what to do about it."""


def _installed() -> dict[str, str]:
    """The module of each plug-in, by its name."""
    if not _may_be_installed():
        return {}
    from importlib.metadata import entry_points

    return {entry.name: entry.module for entry in entry_points(group=GROUP)}


def _may_be_installed() -> bool:
    """Spares most starts `importlib.metadata`, whose import takes about 25 ms."""
    for folder in sys.path:
        with suppress(OSError):
            for name in os.listdir(folder or "."):  # noqa: PTH208
                if name.endswith(".dist-info") and _names_group(Path(folder, name)):
                    return True
    return False


def _names_group(metadata: Path) -> bool:
    with suppress(OSError):
        return GROUP.encode() in (metadata / "entry_points.txt").read_bytes()
    return False


def _choose() -> tuple[str, ModuleType] | None:
    wanted = os.environ.get(CHOICE)
    installed = {} if wanted == "none" else _installed()
    if wanted and wanted != "none" and wanted not in installed:
        raise _UnusableError(f"{CHOICE} names `{wanted}`, which is not installed")
    if not wanted and len(installed) > 1:
        raise _UnusableError(
            f"{' and '.join(sorted(installed))} are installed, and only one can be used. Set "
            f"{CHOICE} to its name; or build one plug-in that depends on the crates of the others"
        )
    if not installed:
        return None
    name = wanted or next(iter(installed))
    return name, _load(name, installed[name])


def _load(name: str, module: str) -> ModuleType:
    try:
        engine = import_module(module)
        is_current = _rust_of(engine) == _rust_of(_native)
    except (ImportError, AttributeError) as error:
        raise _UnusableError(f"`{name}` cannot be loaded ({error}). Install it again") from None
    if not is_current:
        raise _UnusableError(
            f"`{name}` was built on another source of Flitwise than the one that is installed. "
            "Run `flitwise new-plugin DIR --update` on its folder, and install it again"
        )
    models = [(model["family"], model["kind"]) for model in engine.models()]
    for family, kind in models:
        if models.count((family, kind)) > 1:
            raise _UnusableError(f"`{name}` adds a second {family} `{kind}`. Give it another name")
    return engine


def _rust_of(engine: ModuleType) -> dict[str, bytes]:
    """A version's number stays the same from commit to commit, but its interface may not."""
    files = engine.source().items()
    return {
        path: text for path, text in files if path.startswith("crates/") and path.endswith(".rs")
    }


def _activate() -> str | None:
    try:
        name, engine = _choose() or (None, _native)
    except _UnusableError as reason:
        # Not an error: every command that needs no plug-in must still work, `new-plugin` above all.
        warnings.warn_explicit(f"no plug-in is used: {reason}.", RuntimeWarning, "flitwise", 0)
        return None
    sys.modules["flitwise._native"] = vars(sys.modules["flitwise"])["_native"] = engine
    return name


ACTIVE = _activate()
"""The name of the plug-in in use, if there is one."""
