"""One HTML file for a result or a sweep."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import jinja2
from plotly.offline import get_plotlyjs

from flitwise._files.output import SIGNATURE
from flitwise._native import __version__
from flitwise._plot.selection import Selection
from flitwise._report.data import page_data

if TYPE_CHECKING:
    from flitwise._results.result import Result
    from flitwise._sweep import Sweep


def page(
    source: Result | Sweep, title: str, where: Mapping[str, Any] | None, job: str | None
) -> str:
    data = page_data(Selection.of(source).narrowed(where, job))
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__name__, "page"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    template = environment.get_template("page.html")
    return template.render(
        title=title, data=data, plotly=get_plotlyjs(), signature=SIGNATURE, version=__version__
    )
