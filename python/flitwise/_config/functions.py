"""Users' functions, which a config names by a file and a name. The engine's models call this."""

import inspect
import runpy
import sys
import traceback
from collections.abc import Callable, Iterable, Sequence
from operator import index
from pathlib import Path
from typing import Any

from flitwise._config.rank import Rank
from flitwise._errors import ConfigError
from flitwise._native import suggest

Function = Callable[..., Any]

LOCAL = "<local>"
"""Begins the name of a function that no other process could find."""

_local: dict[str, Function] = {}
# Those that were passed as objects, by their file, its time and their name.
_given: dict[tuple[Path, int, str], Function] = {}


def settings_of(function: Function) -> dict[str, str | None]:
    """The keys `path` and `function` that stand for a function."""
    module = sys.modules.get(getattr(function, "__module__", ""))
    name, file = getattr(function, "__name__", ""), getattr(module, "__file__", None) or ""
    is_importable = module is not sys.modules["__main__"] and getattr(module, name, 0) is function
    if not (is_importable and (path := Path(file).absolute()).suffix == ".py" and path.is_file()):
        return {"path": None, "function": local_name(function)}
    _given[path, path.stat().st_mtime_ns, name] = function
    return {"path": str(path), "function": name}


def local_name(function: Function) -> str:
    known = next((name for name, other in _local.items() if other is function), None)
    own = getattr(function, "__name__", type(function).__name__).strip("<>")
    name = known or f"{LOCAL} {own} #{len(_local) + 1}"
    _local[name] = function
    return name


def only_here(key: str = "function") -> ConfigError:
    problem = "this function exists only in the process that defined it"
    fix = (
        "define it at the top level of a file other than the script; then import and pass it, "
        "or give that file as `path` and its name as `function`"
    )
    return ConfigError(None, key, problem, fix)


def _find(file: str | Path | None, name: str) -> Function:
    if name in _local:
        return _local[name]
    if name.startswith(LOCAL):
        raise only_here()
    if file is None or not (path := Path(file)).is_file():
        problem = f"there is no file {file}" if file else f"nothing says where `{name}` is"
        raise _refused(problem, "give the Python file that defines it as `path`")
    if given := _given.get((path, path.stat().st_mtime_ns, name)):
        return given
    # As a script may, it imports the modules beside it.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    functions: dict[str, Function] = {
        key: value for key, value in runpy.run_path(str(path)).items() if callable(value)
    }
    if name not in functions:
        raise _refused(f"{path} has no function `{name}`", suggest(name, list(functions)))
    return functions[name]


def routing(file: Path | None, name: str, offered: Sequence[str]) -> tuple[Function, list[str]]:
    """A routing function, and those of the `offered` arguments that it takes."""
    function = _find(file, name)
    for key in _needed(function):
        if key not in offered:
            problem = f"the function's parameter `{key}` is none of those that it can be given"
            raise _refused(problem, suggest(key, offered))
    return function, [key for key in inspect.signature(function).parameters if key in offered]


def tabulate(file: Path | None, name: str, ranks: int) -> list[list[int]]:
    """The destinations that a pattern's function gives each rank."""
    function = _find(file, name)
    further = [ranks] if len(_needed(function)) > 1 else []
    table = []
    for source in range(ranks):
        answer = function(source, *further)
        listed = [] if answer is None else answer if isinstance(answer, Iterable) else [answer]
        table.append([index(rank) if hasattr(rank, "__index__") else -1 for rank in listed])
        if not all(0 <= rank < ranks for rank in table[-1]):
            fix = f"return a rank from 0 to {ranks - 1}, a list of them, or None"
            raise _refused(f"it returned {answer!r} for rank {source}", fix)
    return table


def record(file: Path | None, name: str, ranks: int) -> list[str]:
    """The calls that a program's function makes on each rank, as JSON."""
    function, written = _find(file, name), []
    for number in range(ranks):
        rank = Rank(number, ranks)
        if inspect.isgenerator(answer := function(rank)) or inspect.iscoroutine(answer):
            raise _refused("it yields or awaits", "call the rank's methods in a plain function")
        written.append(rank._as_json())
    return written


def _needed(function: Function) -> list[str]:
    return [
        key
        for key, it in inspect.signature(function).parameters.items()
        if it.default is it.empty and it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)
    ]


def _refused(problem: str, fix: str) -> ConfigError:
    return ConfigError(None, "function", problem, fix)


def explain(error: BaseException) -> tuple[str, str]:
    """An exception as a problem and a fix. The traceback starts in the user's code."""
    if isinstance(error, ConfigError):
        return error.problem, error.fix
    report = traceback.TracebackException.from_exception(error)
    ours = (__file__, runpy.run_path.__code__.co_filename)
    report.stack[:] = [frame for frame in report.stack if frame.filename not in ours]
    return f"it raised an exception\n{''.join(report.format()).rstrip()}", "correct the function"
