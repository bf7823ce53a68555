"""The manual: its links, the generated reference, and the config that it works out."""

import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import flitwise as fw
from flitwise._config.catalogue import entries
from support import REPOSITORY

README = REPOSITORY / "README.md"
DOCS = REPOSITORY / "docs"
PAGES = sorted(DOCS.rglob("*.md"))


@cache
def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


@cache
def anchors(page):
    """As GitHub makes them: a repeated heading is numbered."""
    found, seen = set(), Counter()
    for opening, inline in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            title = "".join(child.content for child in inline.children)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found


def links(page):
    """Each relative link or image: its address, the file that it names, and its anchor."""
    for child in (child for token in tokens(page) for child in token.children or ()):
        address = child.attrGet("href") or child.attrGet("src")
        if address and not (url := urlsplit(address)).scheme:
            target = page.parent / unquote(url.path) if url.path else page
            yield address, target.resolve(), unquote(url.fragment)


def broken_links(page):
    return [
        address
        for address, target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda it: str(it.relative_to(REPOSITORY)))
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# A `b_c`: d\n\n# Twice\n\n# Twice\n\n```\n# Code\n```\n")
    good = ["other.md", "other.md#a-b_c-d", "other.md#twice-1", "#here", "https://example.org/#x"]
    bad = ["absent.md", "other.md#twice-2", "other.md#code", "#twice"]
    rows = "".join(f"| [text]({address}) |\n" for address in good + bad)
    (tmp_path / "page.md").write_text(f"# Here\n\n| Link |\n|---|\n{rows}\n![text](absent.png)\n")
    assert broken_links(tmp_path / "page.md") == [*bad, "absent.png"]


def test_the_readme_links_every_page():
    linked = {target for _, target, _ in links(README)}
    assert [page for page in PAGES if page.resolve() not in linked] == []


def test_the_settings_page_is_current():
    script = REPOSITORY / "scripts/generate_settings.py"
    fresh = subprocess.run([sys.executable, script], stdout=subprocess.PIPE, check=True).stdout
    fix = "run: python scripts/generate_settings.py > docs/settings.md"
    assert fresh.decode() == (DOCS / "settings.md").read_text("utf-8"), fix


def test_the_settings_page_has_all_that_list_prints():
    page = (DOCS / "settings.md").read_text("utf-8").replace(r"\|", "|")
    texts = [entry.description for entry in entries()]
    for setting in (setting for entry in entries() for setting in entry.settings):
        texts += [setting.description, *setting.choices.values()]
    assert [text for text in texts if text not in page] == []


def test_the_config_from_supersim_has_the_latencies_on_its_page():
    page = DOCS / "from-supersim.md"
    [config] = [token.content for token in tokens(page) if token.info == "toml"]
    Path("torus.toml").write_text(config)
    latency = fw.run("torus.toml", threads=1).summary["jobs"]["main"]["packet_latency_ns"]
    for row, key in (("Least", "min"), ("Mean", "mean")):
        cells = re.search(rf"^\| {row} \| (.*) \| (.*) \|$", page.read_text("utf-8"), re.M)
        supersim, ours = map(float, cells.groups())
        assert round(latency[key], 1) == ours
        assert ours == pytest.approx(supersim, rel=0.03)
