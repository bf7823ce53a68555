"""The modules of the models' crate keep to the layers in docs/architecture.md."""

import re

from support import REPOSITORY

SOURCE = REPOSITORY / "crates/flitwise/src"


def ranks():
    page = (REPOSITORY / "docs/architecture.md").read_text("utf-8")
    rows = re.findall(r"^\|.*", page.partition("## Layers")[2].partition("\n## ")[0], re.M)
    groups = re.findall(r"\(.*?\)|`\w+`", "".join(rows))
    return {name: rank for rank, group in enumerate(groups) for name in re.findall(r"\w+", group)}


def test_no_module_uses_a_later_one():
    rank, upward = ranks(), []
    assert set(rank) == {path.stem for path in SOURCE.iterdir()} - {"lib"}
    for path in SOURCE.rglob("*.rs"):
        parts = path.relative_to(SOURCE).with_suffix("").parts
        if parts[0] == "lib" or "tests" in parts:
            continue
        code = re.sub(r"//.*", "", path.read_text("utf-8").partition("\nmod tests {")[0])
        used = re.findall(r"\bcrate::(\w+)::", code.replace("$crate", ""))
        upward += [(path.name, name) for name in used if rank[name] > rank[parts[0]]]
    assert upward == []
