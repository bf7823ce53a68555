import csv
import io

import pytest

from flitwise._files.csv import write_csv


def written(*rows):
    file = io.StringIO(newline="")
    write_csv(file, rows)
    return list(csv.reader(io.StringIO(file.getvalue(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+x", "-x", "@x", "-1", " =1", "\t=1", "\r=1", '=a,"b"'])
def test_a_formula_becomes_text(text):
    assert written([text, 1]) == [[f"'{text}", "1"]]


@pytest.mark.parametrize("text", ["main", "a,b", 'a "b"', "a\n=b", "a\r=b", "10 KB", "µ", "a=b"])
def test_other_text_is_unchanged(text):
    assert written([text, 1]) == [[text, "1"]]


def test_values_keep_their_meaning():
    assert written([-1, -0.5, None, True, [4, 4], {"kind": "µ"}]) == [
        ["-1", "-0.5", "", "true", "[4, 4]", '{"kind": "µ"}']
    ]
