"""Makes a Rust crate with a topology, a routing and an arbiter, from which to start your own."""

import keyword
import os
import re
import shlex
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from pathlib import Path

from flitwise._errors import ConfigError
from flitwise._native import source
from flitwise.cli import terminal
from flitwise.cli.status import ExitStatus

_BINDING = "crates/python/Cargo.toml"
_EXAMPLE = "examples/plugin/"
_EXAMPLE_NAME = b"ring_models"
_SOURCE = "flitwise-source"
# The crates that a plug-in uses, what else Rust reserves, and the choice of no plug-in.
_TAKEN = re.compile(
    r"flitwise(_engine|_formats|_python)?|pyo3|schemars|serde|alloc|core|std|test|none"
    r"|box|const|crate|do|dyn|enum|extern|final|fn|gen|impl|let|loop|macro|match|mod|move|mut"
    r"|override|priv|pub|ref|self|static|struct|super|trait|type|unsafe|use|virtual|where"
)


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new folder, which names it")
    parser.add_argument(
        "--update",
        action="store_true",
        help=f"only replace DIR/{_SOURCE} with the source of the Flitwise that is installed",
    )


def execute(options: Namespace) -> int:
    folder, files = options.folder, source()
    if options.update:
        if not (folder / _SOURCE / "crates").is_dir():
            fix = "name a folder that `flitwise new-plugin` has made"
            raise ConfigError(str(folder), "--update", f"there is no {_SOURCE} here", fix)
        shutil.rmtree(folder / _SOURCE)
    else:
        if os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir())):
            fix = "choose a new folder; or for a plug-in, renew its Flitwise with --update"
            raise ConfigError(str(folder), "", "this exists already", fix)
        _write(folder, _crate(files, _name(folder)))
    # The plug-in is the extension module, so the binding need not be linked as one.
    files[_BINDING] = files[_BINDING].replace(b'"cdylib", ', b"")
    _write(folder / _SOURCE, files)
    terminal.print_line(
        f"Build and install it with: pip install {shlex.quote(str(folder.absolute()))}"
    )
    return ExitStatus.OK


def _name(folder: Path) -> str:
    """One that Cargo, Python and pip all take."""
    name = re.sub(r"[^a-z0-9]+", "_", folder.resolve().name.lower()).strip("_")
    is_pythons = keyword.iskeyword(name) or name in sys.stdlib_module_names
    if not name[:1].isalpha() or is_pythons or _TAKEN.fullmatch(name):
        fix = "choose a folder with a name such as my-models"
        raise ConfigError(str(folder), "", f"`{name}` cannot be a plug-in's name", fix)
    return name


def _crate(files: Mapping[str, bytes], name: str) -> dict[str, bytes]:
    """The example under another name, with the versions of libraries that the engine has."""
    crate = {
        path.removeprefix(_EXAMPLE): content.replace(_EXAMPLE_NAME, name.encode())
        for path, content in files.items()
        if path.startswith(_EXAMPLE)
    }
    crate["Cargo.toml"] = crate["Cargo.toml"].replace(b'"../../', f'"{_SOURCE}/'.encode())
    return crate | {"Cargo.lock": files["Cargo.lock"], ".gitignore": b"/target/\n"}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
