"""Victims and aggressors by name."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from flitwise._config.catalogue import Setting, entries
from flitwise._config.lowering import as_plain
from flitwise._errors import ConfigError
from flitwise._native import suggest
from flitwise._text.values import listed, split_list

Job = dict[str, Any]
Workloads = str | Iterable[str] | Mapping[str, Any]

# GPCNeT's congestors, with the messages of De Sensi et al.
_CONGESTORS = {"all_to_all": "all_to_all", "incast": "put_incast"}
_CONGESTOR_MESSAGE = "128 KiB"
_PAIRS = ("ping_pong", "client_server")
# The experiment sets these itself.
_SCHEDULE = ("placement", "start", "after", "until", "iterations")


class Workload(NamedTuple):
    """A job's table, without its place and time."""

    job: Job

    @property
    def is_pair(self) -> bool:
        return self._skeleton.get("kind") in _PAIRS

    @property
    def is_incast(self) -> bool:
        return any("incast" in str(self._skeleton.get(key)) for key in ("kind", "test"))

    @property
    def _skeleton(self) -> Job:
        of = self.job.get("of", {})
        return of if isinstance(of, dict) else {"kind": of}


def victims(given: Workloads, jobs: Mapping[str, Job]) -> dict[str, Workload]:
    return _resolve("--victims", given, jobs, {})


def aggressors(given: Workloads, jobs: Mapping[str, Job]) -> dict[str, Workload]:
    return _resolve("--aggressors", given, jobs, _CONGESTORS)


def _resolve(
    key: str, given: Workloads, jobs: Mapping[str, Job], congestors: Mapping[str, str]
) -> dict[str, Workload]:
    if not isinstance(given, Iterable):
        raise ConfigError(None, key, f"{given!r} names no job", "give a list of names")
    if not isinstance(given, Mapping):
        names = split_list(given) if isinstance(given, str) else map(str, listed(key, given))
        given = {name: name for name in names}
    if not given:
        raise ConfigError(None, key, "there is none", "name at least one")
    found = {}
    programs = [kind for kind, settings in _models("job").items() if "compute_scale" in settings]
    for label, value in given.items():
        job = _named(key, value, jobs, congestors) if isinstance(value, str) else value
        job = as_plain(job, [key, str(label)])
        if not isinstance(job, dict) or job.get("kind") not in programs:
            fix = f"use a job of the kind {', '.join(programs[:-1])} or {programs[-1]}"
            raise ConfigError(None, key, f"`{label}` is not a program", fix)
        found[str(label)] = Workload({k: v for k, v in job.items() if k not in _SCHEDULE})
    return found


def _named(key: str, text: str, jobs: Mapping[str, Job], congestors: Mapping[str, str]) -> Job:
    """NAME or NAME:SIZE."""
    if text in jobs:
        return jobs[text]
    name, _, size = (part.strip() for part in text.partition(":"))
    name, skeletons = name.lower(), _models("skeleton")
    operations = _models("job")["collective"]["operation"].choices
    if name in congestors:
        of = {"kind": "gpcnet", "test": congestors[name], "message": size or _CONGESTOR_MESSAGE}
        return {"kind": "skeleton", "of": of}
    if name in operations:
        sized = {} if name == "barrier" and not size else {"size": size or "8 B"}
        return {"kind": "collective", "operation": name, **sized}
    if name not in skeletons:
        known = dict.fromkeys([*congestors, *operations, *skeletons, *jobs])
        problem = f"`{name}` is no collective, skeleton or job of the config"
        raise ConfigError(None, key, problem, suggest(name, list(known)))
    if not size:
        return {"kind": "skeleton", "of": {"kind": name}}
    setting = next((it for it in ("message", "face") if it in skeletons[name]), None)
    if setting is None:
        fix = "leave it out, or make it a job of the config and name that"
        raise ConfigError(None, key, f"`{name}` has no one size to set", fix)
    return {"kind": "skeleton", "of": {"kind": name, setting: size}}


@cache
def _models(family: str) -> dict[str, dict[str, Setting]]:
    """By kind, the settings by key."""
    of_family = (entry for entry in entries() if entry.family == family)
    return {entry.kind: {it.key: it for it in entry.settings} for entry in of_family}
