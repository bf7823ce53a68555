"""Finds a study's module, among those bundled or as a file."""

import ast
import os
import runpy
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from flitwise._errors import ConfigError
from flitwise._native import suggest

_FOLDER = Path(__file__).parents[1] / "_papers"


def _bundled() -> dict[str, Path]:
    files = [*_FOLDER.glob("[!_]*.py"), *_FOLDER.glob("[!_]*/__init__.py")]
    return {name_of(file): file for file in sorted(files)}


def name_of(file: Path) -> str:
    return file.absolute().parent.name if file.stem == "__init__" else file.stem


def titles() -> dict[str, str]:
    """The bundled studies by name, without importing them."""
    files = _bundled().items()
    return {name: title(ast.get_docstring(ast.parse(file.read_bytes()))) for name, file in files}


def title(docstring: str | None) -> str:
    return (docstring or "").strip().partition("\n")[0]


def find(study: str | os.PathLike[str]) -> Path:
    text = os.fspath(study)
    if text.lower().endswith(".py"):
        return Path(text)
    name, bundled = text.strip().lower(), _bundled()
    if name in bundled:
        return bundled[name]
    fix = suggest(name, list(bundled)) + "; or give a .py file"
    raise ConfigError(text, "", "there is no such study", fix)


def load(file: Path) -> dict[str, Any]:
    """Runs the module, and returns its names."""
    with blaming(file):
        names = runpy.run_path(str(file))
    if not callable(names.get("run")):
        raise ConfigError(str(file), "", "this is not a study", "define `def run(study):` in it")
    return names


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Turns a fault in a user's study into a refusal that names its line."""
    try:
        yield
    except (ConfigError, RuntimeError):
        raise
    except Exception as error:
        if file.is_relative_to(_FOLDER):
            raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f"line {frame.lineno}" for frame in frames if frame.filename == str(file)]
        problem = f"{type(error).__name__}: {error}"
        fix = "correct the study, or its path"
        raise ConfigError(str(file), lines[-1] if lines else "", problem, fix) from error
