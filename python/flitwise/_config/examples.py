"""The bundled configs. The first line of each is a comment that describes it."""

from functools import cache
from pathlib import Path

from flitwise._errors import ConfigError
from flitwise._native import bundle_examples, suggest

_FOLDER = Path(__file__).parents[1] / "examples"
bundle_examples(_FOLDER)


# Cached, because a sweep reads its example again for each point.
@cache
def names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def text(name: str) -> str:
    if name not in names():
        raise ConfigError(name, "", "there is no such example", suggest(name, names()))
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


def description(name: str) -> str:
    return text(name).partition("\n")[0].removeprefix("# ")
