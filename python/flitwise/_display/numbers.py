"""Numbers as text."""

from collections.abc import Sequence

ABSENT = "-"


def format_count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def format_latency(ns: float | None) -> str:
    if ns is None:
        return ABSENT
    return f"{ns:,.1f}" if ns < 1000 else f"{ns:,.0f}" if ns < 1e6 else f"{ns:.2e}"


def format_time(ns: float) -> str:
    return _scaled(ns, ("ns", "us", "ms", "s"))


def format_duration(seconds: float) -> str:
    units = (("h", 3600), ("min", 60), ("s", 1))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), units[-1])
    return f"{seconds / size:,.0f} {name}" if seconds >= 2 else f"{max(seconds, 0.1):.1f} s"


def format_size(size: float) -> str:
    return _scaled(size, ("B", "KB", "MB", "GB", "TB"))


def _scaled(value: float, units: Sequence[str]) -> str:
    power = sum(value >= 1000**power for power in range(1, len(units)))
    return f"{value / 1000**power:.4g} {units[power]}"


def format_figure(figure: float | None) -> str:
    if figure is None:
        return ABSENT
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:.4g}"
