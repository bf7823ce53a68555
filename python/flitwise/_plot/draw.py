"""Charts and maps as matplotlib figures, one column of a paper wide where they fit."""

import os
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from io import BytesIO
from itertools import pairwise
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib import font_manager, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from flitwise._files.output import SIGNATURE, Output, file_in
from flitwise._plot.chart import FAILED, Axis, Chart, Heat, Map, Numbers, Panel, Series

FORMATS = ("png", "svg", "pdf")

_WIDTH = 3.5
_MAP_WIDTH = _WIDTH - 0.35
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle-up": "^",
    "diamond": "D",
    "triangle-down": "v",
    "x": "X",
    "cross": "P",
    "star": "*",
    None: "",
}
_DASHES = {"solid": "-", "dash": "--", "dot": ":", "dashdot": "-."}
_HATCHES = {"solid": None, "dash": "//////", "dot": "......", "dashdot": "xxxxxx"}
_SAVING: dict[Any, Any] = {
    # TrueType, since publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "svg.hashsalt": "flitwise",
    "hatch.linewidth": 0.5,
}
_LOOK: dict[Any, Any] = {
    **_SAVING,
    "font.size": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0.2,
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "grid.color": "#e4e4e4",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.7,
}
# All that is taken from the user's own settings, so that a figure can match its paper.
_FONTS: tuple[Any, ...] = ("font.family", "font.serif", "font.sans-serif", "font.monospace")
# Without dates, the same data give the same file.
_METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": SIGNATURE},
    "svg": {"Creator": SIGNATURE, "Date": None},
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
}


class PaperFigure(Figure):
    """A figure that shows in a notebook without pyplot, and embeds its fonts when saved."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_SAVING):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return encode(self, "png", dpi=160)


def encode(figure: Figure, format: str, dpi: int = 300) -> bytes:
    """Any figure as the content of a file that we may later replace."""
    content = BytesIO()
    with matplotlib.rc_context(_SAVING):
        figure.savefig(content, format=format, dpi=dpi, metadata=_METADATA[format])
    return content.getvalue()


def draw(described: Chart | Map | Heat) -> PaperFigure:
    fonts = {key: matplotlib.rcParams[key] for key in _FONTS}
    with matplotlib.style.context(["default", _LOOK, fonts]):
        figure = PaperFigure(figsize=(_WIDTH, _WIDTH), dpi=160, layout="constrained")
        FigureCanvasAgg(figure)
        if isinstance(described, Map):
            _draw_map(figure, described)
        elif isinstance(described, Heat):
            _draw_heat(figure, described)
        else:
            _draw_chart(figure, described)
        if described.notes:
            text = _literal(" ".join(described.notes), round(72 * figure.get_figwidth() / _WIDTH))
            _make_room(figure, figure.supxlabel(text, fontsize=6, color="#555555"))
        # Ticks are made on demand, and must be made while the look applies.
        figure.draw_without_rendering()
    return figure


def draw_to(
    describe: Callable[[], Chart | Map | Heat],
    out: str | os.PathLike[str] | None,
    stem: str,
    overwrite: bool,
) -> PaperFigure:
    """Saves it too, to the file `out` or as `stem` in that folder. A refusal precedes the work."""
    output = None if out is None else Output(file_in(out, stem, FORMATS), overwrite, signed=True)
    figure = draw(describe())
    if output is not None:
        output.write(encode(figure, output.format))
    return figure


def _draw_chart(figure: Figure, chart: Chart) -> None:
    figure.set_figheight(0.45 + sum(_height(panel, len(chart.panels)) for panel in chart.panels))
    column = figure.subplots(len(chart.panels), sharex=True, squeeze=False)[:, 0]
    keys: dict[str, Any] = {}
    y_width = 32 if len(column) == 1 else 24
    # If one label needs a second line for its unit, all get one.
    y_breaks = any(len(panel.y.label) > y_width for panel in chart.panels)
    for axes, panel in zip(column, chart.panels, strict=True):
        for series in panel.series:
            keys.setdefault(series.label, _draw_series(axes, series))
        if band := chart.band:
            keys[band.label] = axes.axvspan(band.start, band.end, color="#eef1f5", lw=0, zorder=0)
        _fit(axes, "y", panel.y, y_width, y_breaks)
        marks = {series.mark for series in panel.series}
        axes.grid(axis="x" if "rows" in marks else "y" if "columns" in marks else "both")
    _fit(column[-1], "x", chart.x, 56, len(chart.x.label) > 56)
    figure.align_ylabels()
    _slant_crowded_ticks(figure, column[-1])
    keys.pop("", None)
    if keys:
        _add_legend(figure, list(keys.values()), [_literal(label, 52) for label in keys])


def _height(panel: Panel, panels: int) -> float:
    if panel.y.ticks:
        return 0.2 + sum(0.1 + 0.12 * len(textwrap.wrap(name, 22)) for _, name in panel.y.ticks)
    return 1.9 if panels == 1 else 1.4


def _draw_series(axes: Axes, series: Series) -> Any:
    """Returns what stands for the series in a legend."""
    x, y, style = _array(series.x), _array(series.y), series.style
    if series.interval:
        colour = "#222222" if series.mark == "columns" else style.colour
        spread = _array(series.interval)
        axes.errorbar(x, y, spread, fmt="none", ecolor=colour, elinewidth=0.6, capsize=1.5)
    if series.mark in ("columns", "rows"):
        bar = axes.bar if series.mark == "columns" else axes.barh
        place, size = (x, y) if series.mark == "columns" else (y, x)
        face = style.colour if style.dash == "solid" else "white"
        look: dict[str, Any] = {"fc": face, "ec": style.colour, "hatch": _HATCHES[style.dash]}
        drawn = size > 0
        base = _array(series.base)[drawn] if series.base else 0
        bar(place[drawn], size[drawn], series.thickness or 0.8, base, lw=0.5, **look)
        return Patch(lw=0.5, **look)
    look = {"color": style.colour, "marker": _MARKERS[style.marker]}
    if series.mark == "dots":
        size, alpha = (1.3, 0.5) if len(x) > 1000 else (2.5, 0.8)
        axes.plot(x, y, ls="", ms=size, mew=0, alpha=alpha, rasterized=True, **look)
        return Line2D([], [], ls="", **look)
    look |= {"mfc": style.colour if style.filled else "none", "ls": _DASHES[style.dash]}
    if series.mark != "curve":
        # Staggered, so that lines which coincide still show each one's marker.
        stride = max(len(x) // 7, 1)
        look["markevery"] = (len(axes.lines) * stride // 3 % stride, stride)
    return axes.plot(x, y, drawstyle="steps-post" if series.mark == "steps" else None, **look)[0]


def _fit(axes: Axes, name: str, described: Axis, label_width: int, breaks: bool) -> None:
    axis = axes.xaxis if name == "x" else axes.yaxis
    lines = _at_unit(described.label) if breaks else [described.label]
    axis.set_label_text("\n".join(_literal(line, label_width + 6) for line in lines))
    if described.scale == "log":
        axes.set(**{f"{name}scale": "log"})
        low, high = axis.get_view_interval()
        axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_minor_locator(ticker.NullLocator())
    else:
        axis.set_major_locator(ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], min_n_ticks=4))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.10g}"))
    if described.ticks:
        places = [place for place, _ in described.ticks]
        axis.set_ticks(places, [_literal(text, 22) for _, text in described.ticks])
    if described.limits:
        axes.set(**{f"{name}lim": described.limits})
    elif described.scale == "from_zero":
        high = axis.get_data_interval()[1]
        axes.set(**{f"{name}lim": (0, 1.05 * high or 1)})


def _at_unit(label: str) -> list[str]:
    name, bracket, unit = label.rpartition(" (")
    return [name, f"({unit}"] if bracket else [label]


def _slant_crowded_ticks(figure: Figure, axes: Axes) -> None:
    figure.draw_without_rendering()
    labels = axes.get_xticklabels()
    boxes = [label.get_window_extent().padded(2) for label in labels]
    if any(left.overlaps(right) for left, right in pairwise(boxes)):
        for label in labels:
            label.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")
        _make_room(figure, max(labels, key=lambda label: label.get_window_extent().height))


def _add_legend(figure: Figure, keys: Sequence[Any], labels: Sequence[str]) -> None:
    """Above the axes, where it covers nothing, in as few rows as fit."""
    for rows in range(1, len(keys) + 1):
        columns = -(-len(keys) // rows)
        legend = figure.legend(keys, labels, loc="outside upper center", ncols=columns)
        if columns == 1 or legend.get_window_extent().width <= 0.98 * figure.bbox.width:
            break
        legend.remove()
    _make_room(figure, legend)


def _make_room(figure: Figure, artist: Artist) -> None:
    figure.set_figheight(figure.get_figheight() + artist.get_window_extent().height / figure.dpi)


def _draw_map(figure: Figure, network: Map) -> None:
    figure.set_figheight(0.8 + _MAP_WIDTH * max(*network.switch_y, 0.1))
    axes = figure.subplots()
    axes.set_axis_off()
    axes.set_aspect("equal")
    # The busiest are drawn last, on top.
    order = np.argsort(network.link_levels, kind="stable")
    paths = [np.reshape(network.link_paths[link], (-1, 2)) for link in order]
    levels = [network.link_levels[link] for link in order]
    colours = [network.colours[level] for level in levels]
    widths = [network.link_widths[level] for level in levels]
    axes.add_collection(LineCollection(paths, colors=colours, linewidths=widths, zorder=1))
    diameter = network.switch_size * _WIDTH * 72
    axes.scatter(
        network.switch_x,
        network.switch_y,
        s=diameter**2,
        c=[network.colours[level] for level in network.switch_levels],
        edgecolors="#333333",
        linewidths=diameter / 16,
        zorder=2,
    )
    broken = [np.reshape(path, (-1, 2)) for path in network.failed_paths]
    axes.add_collection(LineCollection(broken, colors="white", linewidths=1.6, zorder=1.5))
    axes.add_collection(LineCollection(broken, colors=FAILED, linewidths=0.9, ls="--", zorder=1.5))
    for dot in network.failed_dots:
        place = network.switch_x[dot], network.switch_y[dot]
        axes.plot(*place, marker="o", ms=diameter + 2.5, mfc="none", mec=FAILED, mew=0.9)
    room = axes.dataLim.padded(network.switch_size)
    axes.set(xlim=room.intervalx, ylim=room.intervaly)
    scale = ScalarMappable(Normalize(0, network.top), ListedColormap(list(network.colours)))
    bar = figure.colorbar(scale, ax=axes, location="bottom", shrink=0.85, aspect=35, pad=0.02)
    bar.set_label(network.label, fontsize=7)
    if network.labelled and max(map(len, network.switch_names)) > 2:
        _name_beside(figure, axes, network, diameter)
    elif network.labelled:
        dots = (network.switch_names, network.switch_x, network.switch_y, network.switch_levels)
        for name, x, y, level in zip(*dots, strict=True):
            colour = "white" if 2 * level >= len(network.colours) else "black"
            text = _literal(name, 24)
            axes.text(x, y, text, ha="center", va="center_baseline", size=5, color=colour)


def _name_beside(figure: Figure, axes: Axes, network: Map, diameter: float) -> None:
    """Above the upper switches and below the lower. A name that would cover another is left out."""
    names = [it if len(it) <= 24 else f"…{it[-23:]}" for it in network.switch_names]
    fullest_row = max(Counter(network.switch_y).values())
    # About so many letters fit across the map.
    are_upright = fullest_row * max(map(len, names)) > 60
    labels, inches = [], {-1: 0.0, 1: 0.0}
    for name, x, y in zip(names, network.switch_x, network.switch_y, strict=True):
        side = 1 if y > max(network.switch_y) / 2 else -1
        label = axes.annotate(
            _literal(name, 24),
            (x, y),
            (0, side * (diameter / 2 + 2.5)),
            textcoords="offset points",
            ha="center",
            va="bottom" if side > 0 else "top",
            rotation=90 * are_upright,
            size=5,
            bbox={"fc": "white", "ec": "none", "alpha": 0.7, "pad": 0.3},
        )
        labels.append(label)
        inches[side] = max(inches[side], label.get_window_extent().height / figure.dpi)
    low, high = axes.get_ylim()
    axes.set_ylim(low - inches[-1] / _MAP_WIDTH, high + inches[1] / _MAP_WIDTH)
    figure.set_figheight(figure.get_figheight() + sum(inches.values()))
    figure.draw_without_rendering()
    taken: list[Any] = []
    for label in labels:
        if (box := label.get_window_extent()).count_overlaps(taken):
            label.remove()
        else:
            taken.append(box)


def _draw_heat(figure: Figure, heat: Heat) -> None:
    rows, columns = ([_literal(it, 60) for it in names] for names in (heat.rows, heat.columns))
    longest_row, longest_column = (min(max(map(len, names)), 60) for names in (rows, columns))
    width = 0.7 + 0.058 * longest_row + 0.36 * len(columns)
    height = 0.4 + 0.04 * longest_column + 0.22 * len(rows)
    figure.set_size_inches(max(width, _WIDTH), max(height, 1.5))
    axes, values = figure.subplots(), np.array(heat.values, dtype=float)
    scale = LogNorm(1, max(np.nanmax(values, initial=1), 2), clip=True)
    image = axes.pcolormesh(values, norm=scale, cmap="YlOrBr", edgecolors="white", lw=0.5)
    for (row, column), value in np.ndenumerate(values):
        colour = "white" if value > 1 and scale(value) > 0.6 else "black"
        text = heat.texts[row][column]
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=6, color=colour)
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(np.arange(len(columns)) + 0.5, columns, **slant)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(image, ax=axes, pad=0.02, aspect=max(2.5 * len(rows), 8))
    bar.set_label(heat.label, fontsize=7)
    bar.ax.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    bar.ax.yaxis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    bar.ax.minorticks_off()


def _array(numbers: Numbers) -> Any:
    return np.array(numbers, dtype=float)


def _literal(text: str, width: int) -> str:
    """Wrapped, never read as mathematics, and with what the font lacks spelled out."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    legible = "".join(
        c if c.isprintable() and font.get_char_index(ord(c)) else ascii(c)[1:-1] for c in text
    )
    return textwrap.fill(legible, width, max_lines=6, placeholder="…").replace("$", r"\$")
