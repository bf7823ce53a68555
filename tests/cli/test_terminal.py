"""Tables and text, as a terminal or a notebook gets them."""

import math

import pytest

from flitwise._config.load import parse_toml
from flitwise._display.section import Section, to_html
from flitwise._sweep.display import describe_rows
from flitwise.cli import terminal
from support import tiny, write_json


def test_a_heading_cannot_drive_the_terminal(capsys):
    terminal.print_sections([Section("", [["a", "1"]], ["\x1b[2J", "\x1b[31m"])])
    assert capsys.readouterr().out.split() == [r"\x1b[2J", r"\x1b[31m", "a", "1"]


@pytest.mark.parametrize("columns", [2, 5])
def test_a_crowded_table_wraps_between_words(capsys, columns):
    header = ["algorithm", *["a long heading that must wrap somewhere"] * columns]
    row = ["recursive_doubling", *["reduce_scatter_gather"] * columns]
    terminal.print_sections([Section("", [row], header)])
    lines = capsys.readouterr().out.splitlines()
    assert lines[-1].split() == row
    assert (max(map(len, lines)) <= 80) == (columns == 2)


def test_a_column_may_hold_numbers_that_are_not_finite(capsys):
    terminal.print_columns({"x": [math.nan, math.inf, 1.5]}, [])
    assert capsys.readouterr().out.split() == ["x", "nan", "inf", "1.500"]


def test_a_notebook_shows_a_sections_note():
    assert "<pre>no &lt;memory&gt;</pre>" in to_html([Section("Failed", [], note="no <memory>")])


def test_skipped_rows_give_way_to_results():
    statuses = ["completed", "skipped", "skipped", "pending", "saturated", "failed"]
    rows = [{"a.kind": at, "status": status} for at, status in enumerate(statuses)]
    section = describe_rows(["a.kind"], {}, rows, most=4)
    assert [row[0] for row in section.rows] == ["0", "1", "4", "5"]
    assert (section.header, section.note) == (["a", "status"], "Only 4 of 6 rows")


def test_a_narrow_encoding_costs_no_output(cli, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    config = write_json("config.json", tiny("é"))
    assert list(parse_toml(cli("convert", config).stdout)["jobs"]) == ["é"]
    assert "Job ?: completed" in cli("run", config).stdout
    assert cli("convert", config, "--out=é.toml").stdout == "?.toml\n"
