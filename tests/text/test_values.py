import pytest

import flitwise as fw
from flitwise._text.values import Quantity, parse_values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("0.1:0.7:0.1", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
        (" .5 : 1 : .25 ", [0.5, 0.75, 1.0]),
        ("1:8:3", [1, 4, 7]),
        ("3:1:-1", [3, 2, 1]),
        ("2:2:1", [2]),
        ("1e-3:3e-3:1e-3", [0.001, 0.002, 0.003]),
        ("1_000:2e3:1e3", [1000, 2000]),
        ("1:2:1,8", [1, 2, 8]),
        ("10KB:20 KB:5 KB", ["10 KB", "15 KB", "20 KB"]),
        ("1:2:0.5 µs", ["1 µs", "1.5 µs", "2 µs"]),
        ("500 ns:1.5 US:500 ns", ["500 ns", "1000 ns", "1500 ns"]),
        ("1 KiB:2 KiB:512 B", ["1024 B", "1536 B", "2048 B"]),
        ("8 Gb/s:2 GB/s:8 Gbps", ["8 Gb/s", "16 Gb/s"]),
        ("1 flit:2 flits:1 flit", ["1 flit", "2 flit"]),
        ("par, ugal ,true,null,6 us", ["par", "ugal", True, None, "6 us"]),
        ("[4,4],[8, 8]", [[4, 4], [8, 8]]),
        ('{kind="a,]",n=[1,2]},b', [{"kind": "a,]", "n": [1, 2]}, "b"]),
        ("""'a,b',"1:2:3","c\\",d\"""", ["a,b", "1:2:3", 'c",d']),
        ("ann's.csv,bob's.csv,c:d", ["ann's.csv", "bob's.csv", "c:d"]),
    ],
)
def test_values_and_ranges(text, values):
    # As text, so that 1 is not taken for 1.0.
    assert repr(parse_values("key", text)) == repr(values)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "missing"),
        ("1,,2", "missing"),
        ("1:2", "three parts"),
        ("1:2:0", "never reaches"),
        ("2:1:1", "never reaches"),
        ("1:inf:1", "not a number"),
        ("1 flits:2 KB:1 flits", "units"),
        ("1 us:2000 ns:1", "units"),
        ("0:1:1e-12", "100,000"),
        ("0:1e99:1e-99", "100,000"),
    ],
)
def test_refused_values(text, problem):
    with pytest.raises(fw.ConfigError, match=problem):
        parse_values("key", text)


@pytest.mark.parametrize(("written", "unit"), [("0.004 ms", "ns"), ("0.5 µs", "ps"), ("1 S", "us")])
def test_times_convert_as_in_the_engine(written, unit):
    converted = Quantity.of(written).to(unit).value
    first, second = (fw.check("mesh", set={"run.warmup": time}) for time in (written, converted))
    assert first["warmup_ns"] == second["warmup_ns"]


def test_a_unit_that_a_config_refuses_as_unclear_converts_to_nothing():
    assert Quantity.of("8 gb/s").to("Gb/s") is None
    assert Quantity.of("8 gbps").to("GB/s").number == 1
    assert Quantity.of("1 GiB/s").to("Mb/s").value == "8589.934592 Mb/s"
