"""What a study found, as data, as tables and as a page."""

from base64 import b64encode
from collections.abc import Iterator
from io import StringIO
from pathlib import Path
from typing import Any

import jinja2

from flitwise._csv import write_csv
from flitwise._display import Section, to_html
from flitwise._native import __version__
from flitwise._output import SIGNATURE
from flitwise._studies.study import QUICK_LABEL, Study
from flitwise._sweep import Sweep

_FORMAT = 1
_COLUMNS = ("where", "what", "paper", "ours", "ci95", "tolerance", "verdict")


class Reproduction:
    """A study's outcome. `reproduce` makes these.

    Attributes:
        summary: What `flitwise reproduce --json` prints. Its paths are relative to `folder`.
        folder: Where the figures, the claims and the sweeps are.
        sweeps: The study's sweeps, by name.
    """

    def __init__(self, name: str, title: str, scaling: str, study: Study) -> None:
        self.folder: Path = study._folder
        self.sweeps: dict[str, Sweep] = study._sweeps
        self._figures = study._figures
        tolerances = dict.fromkeys(claim.tolerance for claim in study._claims)
        self.summary: dict[str, Any] = {
            "format": _FORMAT,
            "version": __version__,
            "generator": SIGNATURE,
            "study": name,
            "title": title,
            "quick": study.quick,
            "label": f"{QUICK_LABEL}. {scaling}".strip() if study.quick else None,
            "claims": [claim.judged(study.quick) for claim in study._claims],
            "tolerances": [{"share": each.share, "reason": each.reason} for each in tolerances],
            "figures": [{"file": f"{f.name}.png", "caption": f.caption} for f in self._figures],
            "reports": [f"{sweep}/report.html" for sweep in self.sweeps],
        }

    def _describe(self) -> Iterator[Section]:
        summary = self.summary
        yield Section(summary["title"] or summary["study"], [])
        if summary["quick"]:
            yield Section(summary["label"], [], alarming=True)
        several = len(summary["tolerances"]) > 1
        for where in dict.fromkeys(claim["where"] for claim in summary["claims"]):
            rows = [_row(claim, several) for claim in summary["claims"] if claim["where"] == where]
            yield Section("", rows, (where, "paper", "ours", "verdict"))
        if rows := [[_percent(each["share"]), each["reason"]] for each in summary["tolerances"]]:
            yield Section("A claim matches if ours is this close to the paper's value", rows)

    def _csv(self) -> str:
        rows = [
            [*(c[key] for key in _COLUMNS), self.summary["quick"]] for c in self.summary["claims"]
        ]
        file = StringIO(newline="")
        write_csv(file, [[*_COLUMNS, "quick"], *rows])
        return file.getvalue()

    def _page(self) -> str:
        environment = jinja2.Environment(
            loader=jinja2.PackageLoader(__package__, ""), autoescape=True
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


def _row(claim: dict[str, Any], with_tolerance: bool) -> list[str]:
    ours = "not measured" if claim["ours"] is None else f"{claim['ours']:.4g}"
    if claim["ours"] is not None and claim["ci95"] is not None:
        ours += f" ± {claim['ci95']:.2g}"
    verdict = claim["verdict"] or "not judged"
    if claim["verdict"] and with_tolerance:
        verdict += f" ({_percent(claim['tolerance'])})"
    return [claim["what"], f"{claim['paper']:.6g}", ours, verdict]


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
