"""A sweep as tables of plain text, for a terminal or a notebook to draw."""

from collections.abc import Iterator, Mapping, Sequence

from flitwise._display.numbers import ABSENT, format_count, format_latency
from flitwise._display.section import Section
from flitwise._results.summary import BLOCKED
from flitwise._sweep.grid import Values
from flitwise._sweep.table import Row
from flitwise._text.values import as_text, label
from flitwise._text.variables import short_name

_MOST_FAILURES = 10


def tally(counts: Mapping[str, int]) -> str:
    statuses = ", ".join(f"{count:,} {status}" for status, count in counts.items())
    return f"{format_count(sum(counts.values()), 'point')} ({statuses})"


def describe_rows(
    variables: Sequence[str], counts: Mapping[str, int], rows: Sequence[Row], most: int | None
) -> Section:
    def has(column: str) -> bool:
        return any(row.get(column) is not None for row in rows)

    labels = ["job", "status"] if len({row.get("job") for row in rows} - {None}) > 1 else ["status"]
    figures = [
        ("accepted", "accepted", "{:#.3g}".format),
        ("packet.mean, ns", "packet_latency_mean_ns", format_latency),
        ("packet.p99, ns", "packet_latency_p99_ns", format_latency),
        ("finish, ns", "finish_time_ns", format_latency),
    ]
    figures = [figure for figure in figures if has(figure[1])]
    # Those without a result give way to those with one.
    first = sorted(range(len(rows)), key=lambda at: rows[at]["status"] in ("skipped", "pending"))
    shown = [rows[at] for at in sorted(first[:most])]
    cells = [
        [
            *(as_text(row[name]) for name in variables),
            *(row.get(name, ABSENT) for name in labels),
            *(ABSENT if row.get(name) is None else show(row[name]) for _, name, show in figures),
        ]
        for row in shown
    ]
    return Section(
        f"Sweep: {tally(counts)}",
        cells,
        header=[
            *(short_name(name, variables) for name in variables),
            *labels,
            *(heading for heading, _, _ in figures),
        ],
        note=f"Only {most} of {len(rows):,} rows" if len(cells) < len(rows) else "",
        alarming=bool(counts.keys() & {"failed", *BLOCKED}),
    )


def describe_failures(failures: Sequence[tuple[Values, str]]) -> Iterator[Section]:
    for values, error in failures[:_MOST_FAILURES]:
        yield Section(f"Failed: {label(values)}", [], note=error, alarming=True)
    if len(failures) > _MOST_FAILURES:
        yield Section(f"{len(failures) - _MOST_FAILURES:,} more failed", [], alarming=True)
