"""Names as people type them."""

from collections.abc import Iterable, Sequence

from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._text.values import listed


def split_names(given: str | Iterable[str] | None) -> list[str]:
    """The distinct names in a list, between commas, or both."""
    text = given if isinstance(given, str) else ",".join(map(str, listed("", given or ())))
    return list(dict.fromkeys(name.strip() for name in text.split(",") if name.strip()))


def bare(name: str) -> str:
    """Without spaces and letter case."""
    return "".join(name.split()).casefold()


def find(name: str, known: Sequence[str]) -> str | None:
    """The known name that was meant, whatever the spaces and letter case."""
    if name in known:
        return name
    alike = [other for other in known if bare(other) == bare(name)]
    return alike[0] if len(alike) == 1 else None


def choose(name: object, known: Sequence[str], what: str, option: str = "") -> str:
    """As `find`, but refuses a name that is not known."""
    found = find(str(name), known)
    if found is None:
        raise ConfigError(None, option, f"there is no {what} `{name}`", suggest(str(name), known))
    return found


def job_named_in(keys: Sequence[str], jobs: Iterable[str]) -> tuple[str | None, list[str]]:
    """The job with whose `jobs.NAME.` all keys begin, if there is one, and the rest of each."""
    for job in sorted(jobs, key=len, reverse=True):
        prefix = f"jobs.{job}."
        if all(key.startswith(prefix) for key in keys):
            return job, [key.removeprefix(prefix) for key in keys]
    return None, list(keys)
