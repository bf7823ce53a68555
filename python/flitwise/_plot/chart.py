"""Figures as plain data. `draw.py` and the report's `charts.js` draw these, and decide nothing."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import median_low
from typing import Literal

Numbers = Sequence[float | None]
"""`None` breaks a line."""

# Okabe and Ito's colours, which stay apart under colour blindness, with grey for their yellow.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "x", "cross", "star")
DASHES = ("solid", "dash", "dot", "dashdot")
HUES = len(_COLOURS)
FAILED = _COLOURS[0]
"""Of failed links on a map, whose loads have warm colours."""
_WIDE_RATIO = 20


@dataclass(frozen=True)
class Style:
    """Bars are hatched unless `dash` is solid."""

    colour: str
    marker: str | None
    dash: str
    filled: bool = False
    """Only the first curve's markers are, so that curves which coincide all stay visible."""

    @staticmethod
    def nth(hue: int, dash: int = 0) -> "Style":
        lap, place = divmod(hue, HUES)
        marker = _MARKERS[(place + lap) % HUES]
        return Style(_COLOURS[place], marker, DASHES[(dash + lap) % len(DASHES)], hue == dash == 0)


GUIDE = Style("#aaaaaa", None, "dot")


@dataclass(frozen=True)
class Series:
    """Values that are drawn alike. A `curve` marks each one, a `line` and `steps` only a few."""

    mark: Literal["curve", "line", "steps", "dots", "columns", "rows"]
    label: str
    style: Style
    x: Numbers
    y: Numbers
    interval: Numbers | None = None
    """Half-widths of 95% intervals around `y`."""
    base: Numbers | None = None
    """Where bars begin."""
    thickness: float | None = None
    """Of bars, in the units of their axis."""


@dataclass(frozen=True)
class Axis:
    label: str
    scale: Literal["linear", "from_zero", "log"] = "from_zero"
    ticks: Sequence[tuple[float, str]] | None = None
    limits: tuple[float, float] | None = None

    @staticmethod
    def fitting(
        label: str, values: Iterable[Numbers], narrow: Literal["linear", "from_zero"] = "from_zero"
    ) -> "Axis":
        """Logarithmic if a linear axis would flatten most of some row of values."""
        rows = [known for row in values if (known := [each for each in row if each is not None])]
        positive = rows and min(map(min, rows)) > 0
        wide = positive and max(map(max, rows)) > _WIDE_RATIO * min(map(median_low, rows))
        return Axis(label, "log" if wide else narrow)

    @staticmethod
    def of_categories(label: str, names: Sequence[str]) -> "Axis":
        return Axis(label, "linear", list(enumerate(names)), (-0.6, len(names) - 0.4))


@dataclass(frozen=True)
class Panel:
    y: Axis
    series: Sequence[Series]

    @staticmethod
    def fitting(label: str, series: Sequence[Series]) -> "Panel":
        """A very wide interval runs off the top, rather than flatten the values."""
        axis = Axis.fitting(label, (each.y for each in series if each.mark != "columns"))
        top = 1.5 * max(y or 0 for each in series for y in each.y)
        ends = (zip(each.y, each.interval or (), strict=False) for each in series)
        if axis.scale != "log" and any((y or 0) + (up or 0) > top for e in ends for y, up in e):
            axis = replace(axis, limits=(0, top))
        return Panel(axis, series)


@dataclass(frozen=True)
class Band:
    """A shaded stretch of the x axis."""

    label: str
    start: float
    end: float


@dataclass(frozen=True)
class Chart:
    """Panels, one above the other, that share an x axis and a legend."""

    x: Axis
    panels: Sequence[Panel]
    notes: Sequence[str] = ()
    """What was left out, for the reader."""
    band: Band | None = None


@dataclass(frozen=True)
class Map:
    """Switches and links, each at a level: an index into `colours`, which run from 0 to `top`."""

    label: str
    colours: Sequence[str]
    top: float
    switch_names: Sequence[str]
    switch_x: Sequence[float]
    switch_y: Sequence[float]
    switch_levels: Sequence[int]
    switch_size: float
    """A diameter, as a share of the map's width."""
    link_paths: Sequence[Sequence[float]]
    """Each is x, y, x, y and so on."""
    link_levels: Sequence[int]
    link_widths: Sequence[float]
    """By level, in points."""
    failed_paths: Sequence[Sequence[float]]
    """The lines among whose links one has failed."""
    failed_dots: Sequence[int]
    """By their place here, the dots among whose endpoint links one has failed."""
    labelled: bool
    """Whether there is room for the switches' names."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Heat:
    """A table of ratios, each with its text, on a logarithmic scale of colour from 1."""

    label: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Numbers]
    texts: Sequence[Sequence[str]]
    notes: Sequence[str] = ()


def side_by_side(index: int, count: int) -> tuple[float, float]:
    """The offset and thickness of one of `count` bars that share a tick."""
    thickness = 0.8 / count
    return (index - (count - 1) / 2) * thickness, thickness


def grouped_columns(rows: Mapping[str, Numbers]) -> list[Series]:
    """Side by side, with a group for each place in the rows, which are by their label."""
    bars = []
    for nth, (label, row) in enumerate(rows.items()):
        offset, thickness = side_by_side(nth, len(rows))
        x = [place + offset for place in range(len(row))]
        bars.append(Series("columns", label, Style.nth(nth), x, row, thickness=thickness))
    return bars


def time_unit(longest_ns: float) -> tuple[str, float]:
    """A unit that keeps an axis's numbers short, and its nanoseconds."""
    if longest_ns < 1e4:
        return "ns", 1
    return ("µs", 1e3) if longest_ns < 1e7 else ("ms", 1e6)
