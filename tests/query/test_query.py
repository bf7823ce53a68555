"""`query`, against pandas on the same records and against the engine's own summary."""

import csv
import io
import json
import math
from fractions import Fraction
from pathlib import Path

import pyarrow.parquet
import pytest

import flitwise as fw
from flitwise._query import records, statistics
from flitwise.cli import terminal
from support import tiny
from sweep_support import TRACE, write_messages

FORMULA = '=1+1,"x"'
CONFIG = {
    "network": {
        "topology": {
            "kind": "dragonfly",
            "endpoints_per_switch": 2,
            "switches_per_group": 2,
            "global_links_per_switch": 1,
        },
        "routing": "valiant",
        "flit": "10 B",
        "max_packet": "4 flits",
        "links": {"rate": "4 GB/s"},
        "endpoint": {"acks": True},
    },
    "jobs": {
        "short": {"kind": "synthetic", "load": 0.05, "message": "15 B"},
        FORMULA: {"kind": "synthetic", "load": 0.1, "message": "10 flits"},
    },
    "run": {"warmup": "1 us", "measure": "10 us", "records": True},
}
SHARES = {"p50": "0.5", "p90": "0.9", "p99": "0.99", "p999": "0.999", "p99999": "0.99999"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("query") / "result"
    fw.run(CONFIG, out=path)
    return str(path)


@pytest.fixture(scope="module")
def packets(folder):
    frame = fw.open(folder).packets.to_pandas()
    return frame.assign(
        network=frame.arrived_ns - frame.injected_ns, packet=frame.arrived_ns - frame.created_ns
    )


@pytest.fixture(autouse=True)
def _many_batches(monkeypatch):
    monkeypatch.setattr(records, "_BATCH_ROWS", 500)


def described(latencies):
    ordered = sorted(latencies)
    ranks = {name: math.ceil(Fraction(share) * len(ordered)) for name, share in SHARES.items()}
    figures = {"min": ordered[0], "mean": sum(ordered) / len(ordered), "max": ordered[-1]}
    figures |= {name: ordered[rank - 1] for name, rank in ranks.items()}
    return {f"{name}_ns": value for name, value in figures.items()} | {"count": len(ordered)}


def part(row, keys):
    return {key: row[key] for key in keys}


@pytest.mark.parametrize("of", ["network", "packet"])
@pytest.mark.parametrize("by", [["job", "class"], ["source", "destination"], ["minimal", "hops"]])
def test_statistics_equal_those_of_pandas(folder, packets, by, of):
    rows = fw.query(folder, by=by, of=of).to_pylist()
    for row, (key, group) in zip(rows, packets.groupby(by), strict=True):
        expected = described(group[of]) | {
            "total_bytes": group.bytes.sum(),
            "mean_hops": group.hops.mean(),
            "minimal_share": group.minimal.mean(),
        }
        assert tuple(row[name] for name in by) == key
        assert part(row, expected) == pytest.approx(expected)


def test_no_grouping_gives_one_row(folder, packets):
    assert fw.query(folder, by=[])["count"].to_pylist() == [len(packets)]


@pytest.mark.parametrize("of", ["network", "packet"])
def test_the_records_agree_with_the_summary(folder, of):
    jobs = fw.open(folder).summary["jobs"]
    rows = fw.query(folder, include={"class": "data"}, of=of).to_pylist()
    assert {row["job"] for row in rows} == set(jobs)
    for row in rows:
        job = jobs[row["job"]]
        assert row["count"] == job["packets"]
        assert row["mean_hops"] == pytest.approx(job["switches_passed"])
        assert row["minimal_share"] == pytest.approx(job["minimal_share"])
        for name, value in job[f"{of}_latency_ns"].items():
            # The summary's percentiles come from a histogram.
            assert row[f"{name}_ns"] == pytest.approx(value, rel=1e-3 if name[0] == "p" else 1e-9)


def test_messages_are_whole_ones_only(folder, packets):
    data = packets[(packets.job == FORMULA) & (packets["class"] == "data")]
    messages = data.groupby(["source", "message"]).agg(
        size=("bytes", "sum"), start=("created_ns", "min"), end=("arrived_ns", "max")
    )
    whole = messages[messages["size"] == 100]
    assert 0 < len(whole) < len(messages)
    expected = described(whole.end - whole.start) | {"total_bytes": 100 * len(whole)}
    (row,) = fw.query(folder, of="message", include={"size": "50 B:"}).to_pylist()
    assert part(row, expected) == pytest.approx(expected)


def test_a_transaction_lasts_until_its_last_acknowledgement(folder, packets):
    data, acks = (packets[packets["class"] == name] for name in ("data", "ack"))
    sent = data[data.job == FORMULA].groupby(["source", "message"])
    answered = acks.groupby(["destination", "message"]).arrived_ns
    sizes, counts, ends = sent.bytes.sum(), answered.count(), answered.max()
    latencies = [
        ends[key] - start
        for key, start in sent.created_ns.min().items()
        if sizes[key] == 100 and counts.get(key) == 3
    ]
    expected = described(latencies) | {"total_bytes": 100 * len(latencies)}
    (row,) = fw.query(folder, of="transaction", job=FORMULA).to_pylist()
    assert part(row, expected) == pytest.approx(expected)

    job = fw.open(folder).summary["jobs"]["short"]
    (row,) = fw.query(folder, of="transaction", job="short").to_pylist()
    assert row["mean_ns"] == pytest.approx(job["transaction_latency_ns"]["mean"])
    assert row["mean_hops"] == pytest.approx(job["switches_passed"])


@pytest.mark.parametrize("acks", [True, False])
def test_a_transaction_lasts_until_its_reply(acks):
    batch = {"kind": "batch", "messages": 20, "message": "6 flits"}
    jobs = {"asks": batch | {"reply": "9 flits", "outstanding": 2}, "tells": batch}
    config = CONFIG | {"jobs": jobs, "run": {"records": True}}
    result = fw.run(config, set={"network.endpoint.acks": acks})
    for name, job in result.summary["jobs"].items():
        (row,) = fw.query(result, of="transaction", job=name).to_pylist()
        assert (row["count"], row["total_bytes"]) == (12 * 20, 12 * 20 * 60)
        assert row["mean_ns"] == pytest.approx(job["transaction_latency_ns"]["mean"])


@pytest.mark.parametrize("keep", [True, False])
def test_without_acknowledgements_a_transaction_is_its_message(keep):
    result = fw.run(tiny(), set={"run.records": keep})
    transactions, messages = (fw.query(result, of=of) for of in ("transaction", "message"))
    assert transactions.drop_columns("of") == messages.drop_columns("of")


def test_messages_of_one_packet_agree_with_the_summary(folder):
    job = fw.open(folder).summary["jobs"]["short"]
    (row,) = fw.query(folder, of="message", include={"job": "short"}).to_pylist()
    assert (row["count"], row["total_bytes"]) == (job["messages"], job["bytes"])
    assert row["mean_ns"] == pytest.approx(job["message_latency_ns"]["mean"])


@pytest.mark.parametrize(
    ("field", "values", "condition"),
    [
        ("job", "short", "job == 'short'"),
        (" Job ", "SHORT", "job == 'short'"),
        ("job", FORMULA, "job != 'short'"),
        ("class", "ack, control", "`class` != 'data'"),
        ("time", "2us:3.5us", "2000 <= created_ns <= 3500"),
        ("time", "2 - 3.5 µs", "2000 <= created_ns <= 3500"),
        ("time", "2e3 ns..3500000 PS", "2000 <= created_ns <= 3500"),
        ("time", "800 cycles:1400 cycles", "2000 <= created_ns <= 3500"),
        ("time", ":2us,9us:", "created_ns <= 2000 or created_ns >= 9000"),
        ("arrived_ns", "5000:", "arrived_ns >= 5000"),
        ("packet_latency_ns", ":0.06us", "packet <= 60"),
        ("source", "0,3:5", "source in (0, 3, 4, 5)"),
        ("source", [0, range(3, 6)], "source in (0, 3, 4, 5)"),
        ("destination", range(0, 12, 4), "destination in (0, 4, 8)"),
        ("destination", "[1, 2]", "destination in (1, 2)"),
        ("hops", 2, "hops == 2"),
        ("minimal", False, "not minimal"),
        ("size", "15 B", "bytes == 15"),
        ("size", "0.016KB:1KiB", "bytes >= 16"),
        ("size", "1 flit,4 flits", "flits in (1, 4)"),
    ],
)
def test_a_filter_splits_the_packets(folder, packets, field, values, condition):
    chosen = packets.eval(condition)
    assert 0 < chosen.sum() < len(packets)
    for kind, expected in (("include", packets[chosen]), ("exclude", packets[~chosen])):
        rows = fw.query(folder, rows=True, **{kind: {field: values}})
        for column in ("source", "arrived_ns"):
            assert rows[column].to_pylist() == list(expected[column])


def test_filters_combine(cli_json, folder, packets):
    options = ["--include=source=1", "--include=source=4:6", "--include=class=data"]
    rows = cli_json("query", folder, *options, "--exclude=hops=2", "--exclude=source=5", "--by=")
    expected = packets.query("source in (1, 4, 6) and `class` == 'data' and hops != 2")
    assert [row["count"] for row in rows] == [len(expected)]


@pytest.mark.parametrize("limit", [7, None])
def test_sorting_finds_the_slowest(folder, packets, limit):
    name = "packet_latency_ns"
    rows = fw.query(folder, rows=True, sort=name, descending=True, limit=limit, columns=name)
    assert rows.to_pydict() == {name: sorted(packets.packet, reverse=True)[:limit]}


def test_other_tables_are_filtered_by_their_columns(folder):
    links = fw.open(folder).links.to_pandas()
    rows = fw.query(folder, table="links", include={"flits": "1:"}, exclude={"endpoint": "0:5"})
    expected = links[(links.flits >= 1) & ~(links.endpoint <= 5)]
    assert rows["link"].to_pylist() == list(expected.link)
    kinds = fw.query(folder, table="Links", include={"kind": "global"})["kind"]
    assert kinds.to_pylist() == ["global"] * (links.kind == "global").sum()


def test_json_and_csv_hold_the_same_rows(cli, cli_json, folder):
    expected = fw.query(folder, rows=True).to_pylist()
    assert cli_json("query", folder, "--rows") == expected
    lines = csv.DictReader(io.StringIO(cli("query", folder, "--rows", "--csv").stdout))
    names = {"short": "short", FORMULA: f"'{FORMULA}"}
    assert [(line["job"], float(line["arrived_ns"])) for line in lines] == [
        (names[row["job"]], row["arrived_ns"]) for row in expected
    ]


def test_out_takes_its_format_from_the_suffix(cli, cli_json, folder):
    expected = fw.query(folder, rows=True, out="python.parquet")
    assert cli_json("query", folder, "--rows", "--out=a.parquet") == {"file": "a.parquet"}
    assert cli("query", folder, "--rows", "--out=a.JSON").stdout == "a.JSON\n"
    cli("query", folder, "--rows", "--out=new")
    for name in ("a.parquet", "python.parquet"):
        assert pyarrow.parquet.read_table(name).to_pylist() == expected.to_pylist()
    assert json.loads(Path("a.JSON").read_text()) == expected.to_pylist()
    assert Path("new/query.csv").read_text() == cli("query", folder, "--rows", "--csv").stdout


def test_out_loses_nothing_unasked(cli, folder):
    Path("mine.csv").write_text("mine")
    assert "--overwrite" in cli("query", folder, "--out=mine.csv", status=2).stderr
    cli("query", folder, "--out=mine.csv", "--overwrite", "--include=hops=99", status=2)
    assert ".parquet" in cli("query", folder, "--out=a.xlsx", status=2).stderr
    assert [file.read_text() for file in Path().iterdir()] == ["mine"]
    cli("query", folder, "--out=mine.csv", "--overwrite", "--job=short")
    assert len(Path("mine.csv").read_text().splitlines()) == 3


@pytest.mark.parametrize("table", ["links", "packets"])
def test_a_point_that_lacks_the_table_is_named_before_any_row(cli, table):
    sweep = fw.sweep(tiny(), {"jobs.main.load": [0.1, 0.2]}, set={"run.records": True}, out="out")
    Path("out", sweep.table["folder"][1].as_py(), f"{table}.parquet").unlink()
    done = cli("query", "out", f"--table={table}", "--csv", status=2)
    assert done.stdout == ""
    assert f"no table `{table}`\n  at: jobs.main.load=0.2" in done.stderr


def test_the_table_has_a_line_for_each_row_and_says_when_it_is_cut(cli, folder):
    header, *lines = cli("query", folder).stdout.splitlines()
    assert header.split() == fw.query(folder).column_names
    assert [line.split()[:2] for line in lines] == [
        [job, kind] for job in (FORMULA, "short") for kind in ("ack", "data")
    ]
    done = cli("query", folder, "--rows")
    assert len(done.stdout.splitlines()) == 101
    assert "--limit" in done.stderr


def test_a_narrow_terminal_gets_blocks_that_repeat_the_labels(capsys, monkeypatch):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    columns = {"job": ["\x1b[b]", "a\nb"], "mean": [0.5, 12.25], "maximum": [7, None]}
    terminal.print_columns(columns, ["job"])
    assert capsys.readouterr().out.splitlines() == [
        "job       mean",
        r"\x1b[b]   0.50",
        r"a\nb     12.25",
        "",
        "job      maximum",
        r"\x1b[b]        7",
        r"a\nb           -",
    ]


def test_without_records_the_summary_stands_in(cli, folder):
    plain = fw.run(CONFIG, set={"run.records": False}, out="plain")
    (row,) = fw.query(plain, exclude={"job": FORMULA}).to_pylist()
    (exact,) = fw.query(folder, include={"job": "short", "class": "data"}).to_pylist()
    numbers = [name for name, value in row.items() if isinstance(value, int | float)]
    assert set(row) - set(numbers) == {"job", "class", "of", "total_bytes"}
    assert part(row, numbers) == pytest.approx(part(exact, numbers), rel=1e-3)
    assert "summary" in cli("query", "plain").stderr
    for question in ({"rows": True}, {"by": "hops"}, {"include": {"hops": 2}}, {"perfetto": "t"}):
        with pytest.raises(fw.ConfigError, match=r"--set run\.records=true"):
            fw.query(plain, **question)


def test_a_sweeps_variables_are_columns_and_filters():
    vary = {"jobs.main.load": [0.1, 0.2], "network.topology.shape": [[2, 2], [3, 3]]}
    sweep = fw.sweep(tiny(), vary=vary, set={"run.records": True}, out="sweep")
    assert fw.query(sweep)["count"].to_pylist() == [
        point.result.summary["jobs"]["main"]["packets"] for point in sweep.points
    ]
    one = {"jobs.main.load": "0.15:", "network.topology.shape": "[2,2]", "source": 3}
    rows = fw.query("sweep", include=one, by="source", columns=list(one)).to_pylist()
    assert rows == [{"jobs.main.load": 0.2, "network.topology.shape": "[2, 2]", "source": 3}]
    with pytest.raises(fw.ConfigError, match=r"0\.1, 0\.2"):
        fw.query(sweep, include={"jobs.main.load": 0.3})
    with pytest.raises(fw.ConfigError, match=r"no field `lode`(?s:.*)jobs\.main\.load"):
        fw.query(sweep, include={"lode": 0.1})
    with pytest.raises(fw.ConfigError, match="4 points"):
        fw.query(sweep, perfetto="trace.json")


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ({"include": {"source": 99}}, "source runs from 0 to 11"),
        ({"include": {"class": "control"}}, "pass the filters"),
        ({"include": {"sorce": 1}}, "did you mean `source`"),
        ({"exclude": {"job": "shrt"}}, "did you mean `short`"),
        ({"include": {"job": []}}, "no value"),
        ({"include": {"hops": ""}}, "no value"),
        ({"include": {"hops": "many"}}, "not a number"),
        ({"include": {"hops": "1:5:2"}}, "not a number"),
        ({"include": {"hops": math.nan}}, "not a number"),
        ({"include": {"hops": "2 ns"}}, "not in a unit"),
        ({"include": {"time": "500:1000"}}, "no unit"),
        ({"include": {"time": "2us:1us"}}, "ends before"),
        ({"include": {"size": "1 Kb"}}, "not in a unit"),
        ({"include": {"size": "1 B:4 flits"}}, "mixes"),
        ({"include": {"minimal": "maybe"}}, "true, yes"),
        ({"include": {"job": "short"}, "table": "links"}, "no field `job`"),
        ({"include": {"kind": "globl"}, "table": "links"}, "did you mean `global`"),
        ({"include": "job=short"}, "dict"),
        ({"table": "link"}, "did you mean `links`"),
        ({"table": "paths"}, "run.paths=true"),
        ({"table": "links", "by": "kind"}, "grouped"),
        ({"by": "hop"}, "did you mean `hops`"),
        ({"sort": "latency"}, "no column"),
        ({"limit": 0}, "1 or more"),
    ],
)
def test_a_bad_question_is_refused(folder, question, message):
    with pytest.raises(fw.ConfigError, match=message):
        fw.query(folder, **question)


def test_too_many_groups_are_refused(folder, monkeypatch):
    monkeypatch.setattr(statistics, "MAX_GROUPS", 11)
    with pytest.raises(fw.ConfigError, match="more than 11 groups"):
        fw.query(folder, by="source")


@pytest.mark.parametrize("output", ["--csv", "--json"])
def test_a_refusal_prints_nothing_else(cli, folder, output):
    assert cli("query", folder, "--rows", "--include=hops=99", output, status=2).stdout == ""


def test_a_folder_that_is_no_result_is_refused(cli):
    assert "not a result" in cli("query", ".", status=2).stderr
    assert "no such folder" in cli("query", "nope", status=2).stderr
    Path("file").touch()
    assert "not a folder" in cli("query", "file", status=2).stderr


def test_a_damaged_table_is_refused(cli):
    fw.run(CONFIG, out="result")
    with Path("result/packets.parquet").open("r+b") as file:
        file.write(b"PAR1" + b"\xff" * 64)
    assert "damaged" in cli("query", "result", status=2).stderr


def test_cycles_need_none_of_the_runs_inputs():
    write_messages(64)
    result = fw.run(TRACE, set={"run.records": True}, out="moved")
    Path("messages.csv").unlink()
    assert len(fw.query("moved", include={"time": "0:10 cycles"}, rows=True)) == len(result.packets)
