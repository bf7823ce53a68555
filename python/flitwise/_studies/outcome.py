"""What a study found, as data, as tables and as a page."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from io import StringIO
from pathlib import Path
from typing import Any

import jinja2

from flitwise._display.numbers import ABSENT
from flitwise._display.section import Section, to_html
from flitwise._files.csv import write_csv
from flitwise._files.output import SIGNATURE
from flitwise._native import __version__
from flitwise._studies.claims import Margin, Tolerance
from flitwise._studies.study import QUICK_LABEL, Cell, Study
from flitwise._sweep import Sweep

CLAIMS_CSV = "claims.csv"
_FORMAT = 1
_COLUMNS = ("where", "what", "paper", "ours", "ci95", "tolerance", "verdict", "relation", "margin")


class Reproduction:
    """A study's outcome. `reproduce` makes these.

    Attributes:
        summary: What `flitwise reproduce --json` prints. Its paths are relative to `folder`.
        folder: Where the figures, the claims and the sweeps are.
        sweeps: The study's sweeps, by name.
    """

    __module__ = "flitwise"

    def __init__(self, name: str, title: str, scaling: str, study: Study) -> None:
        self.folder: Path = study._folder
        self.sweeps: dict[str, Sweep] = study._sweeps
        self._figures = study._figures
        tolerances = dict.fromkeys(each.tolerance for each in study._claims if not each._is_bound)
        self.summary: dict[str, Any] = {
            "format": _FORMAT,
            "version": __version__,
            "generator": SIGNATURE,
            "study": name,
            "title": title,
            "quick": study.quick,
            "label": f"{QUICK_LABEL}. {scaling}".strip() if study.quick else None,
            "claims": [claim._judged(study.quick) for claim in study._claims],
            "tolerances": [asdict(each) for each in tolerances if isinstance(each, Tolerance)],
            "margins": [asdict(each) for each in tolerances if isinstance(each, Margin)],
            "figures": [{"file": f"{f.name}.png", "caption": f.caption} for f in self._figures],
            "tables": study._tables,
            "reports": [f"{sweep}/report.html" for sweep in self.sweeps],
        }

    def _describe(self) -> Iterator[Section]:
        summary = self.summary
        yield Section(summary["title"] or summary["study"], [])
        if summary["quick"]:
            yield Section(summary["label"], [], alarming=True)
        rooms = [[_percent(each["share"]), each["reason"]] for each in summary["tolerances"]]
        rooms += [[_margin(each["amount"]), each["reason"]] for each in summary["margins"]]
        several = len(rooms) > 1
        for where in dict.fromkeys(claim["where"] for claim in summary["claims"]):
            rows = [_row(claim, several) for claim in summary["claims"] if claim["where"] == where]
            yield Section("", rows, (where, "paper", "ours", "verdict"))
        if rooms:
            yield Section("A claim matches if ours is this close to the paper's value", rooms)
        if any(claim["relation"] != "about" for claim in summary["claims"]):
            yield Section("A bound matches if ours keeps to it, with no tolerance", [])
        for table in summary["tables"]:
            cells = [[_text(cell) for cell in row] for row in table["rows"]]
            yield Section(table["caption"], cells, table["header"])

    def _csv_files(self) -> dict[str, str]:
        rows = [
            [*(c[key] for key in _COLUMNS), self.summary["quick"]] for c in self.summary["claims"]
        ]
        tables = {t["file"]: _csv([t["header"], *t["rows"]]) for t in self.summary["tables"]}
        return {CLAIMS_CSV: _csv([[*_COLUMNS, "quick"], *rows]), **tables}

    def _page(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader("flitwise._studies", ""), autoescape=True
        )
        return environment.get_template("index.html").render(
            summary=self.summary,
            tables=self._repr_html_(),
            figures=[(b64encode(each.png).decode(), each.caption) for each in self._figures],
        )

    def __repr__(self) -> str:
        verdicts = [claim["verdict"] for claim in self.summary["claims"]]
        counts = f"{verdicts.count('matches')} match, {verdicts.count('differs')} differ"
        if self.summary["quick"]:
            counts += f", {verdicts.count(None)} not judged in a quick run"
        return f"<Reproduction of {self.summary['study']}: {counts}>"

    def _repr_html_(self) -> str:
        return to_html(self._describe())


def _csv(rows: Iterable[Iterable[object]]) -> str:
    file = StringIO(newline="")
    write_csv(file, rows)
    return file.getvalue()


def _text(cell: Cell) -> str:
    return ABSENT if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def _row(claim: dict[str, Any], with_tolerance: bool) -> list[str]:
    ours = "not measured" if claim["ours"] is None else f"{claim['ours']:.4g}"
    if claim["ours"] is not None and claim["ci95"] is not None:
        ours += f" ± {claim['ci95']:.2g}"
    verdict = claim["verdict"] or "not judged"
    paper = f"{claim['paper']:.6g}"
    if claim["relation"] != "about":
        paper = f"{claim['relation']} {paper}"
    elif claim["verdict"] and with_tolerance:
        room = _percent(claim["tolerance"]) if claim["margin"] is None else _margin(claim["margin"])
        verdict += f" ({room})"
    return [claim["what"], paper, ours, verdict]


def _margin(amount: float) -> str:
    return f"±{amount:g}"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
