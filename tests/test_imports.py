"""The package's modules depend on each other in one direction."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import flitwise as fw

PACKAGE = Path(fw.__file__).parent


def name_of(file):
    return ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


def imported(node, modules):
    """At run time, within functions too."""
    if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        return
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from (name if name in modules else node.module for name in names)
    for child in ast.iter_child_nodes(node):
        yield from imported(child, modules)


def test_no_import_leads_back_to_its_module():
    files = {name_of(file): file for file in PACKAGE.rglob("*.py")}
    modules = {*files, "flitwise._native"}
    graph = {name: set(imported(ast.parse(it.read_bytes()), modules)) for name, it in files.items()}
    assert "flitwise._plot" in graph["flitwise._results.views"], "a lazy import was missed"
    # It raises an error that lists a cycle.
    TopologicalSorter(graph).prepare()
