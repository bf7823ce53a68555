//! Message lists.

use flitwise::ConfigError;
use serde_json::json;

use crate::support::{Sent, assert_refused, sent};

const HEADER: &str = "time_ns,source,destination,bytes\n";

fn list(text: &str) -> Result<Vec<Sent>, ConfigError> {
    sent(json!({"kind": "trace"}), "list.CSV", text.as_bytes())
}

#[test]
fn every_way_of_saving_reads_alike() {
    for text in [
        &format!("{HEADER}2.5,0,1,64\n0,0,7,1000"),
        &format!("{HEADER}2.5,0,1,64\n# joined\n{HEADER}0,0,7,1000"),
        "\u{feff}Run 7\r\n\r\nBytes;Source;Destination;Time (ns);\r\n64;0;1;2,5;\r\n1e3;0;7;0;\r\n;;;;",
        "time_ns  source destination bytes\n    2.5 0 1 64\n0 0 7 1000.0",
        "\ttime_ns\tsource\tdestination\tbytes\tnote\n0\t2.5\t0\t1\t64\ta, b\n1\t0\t0\t7\t1000",
        "# time_ns, source, destination, bytes\n\"2.5\", \"0\", 1, 64\n0, 0, 7, 1000",
    ] {
        assert_eq!(list(text), Ok(vec![(0.0, 0, 7, 1000), (2.5, 0, 1, 64)]), "{text}");
    }
}

#[test]
fn doubtful_files_are_refused() {
    for (rows, words) in [
        ("0,0,8,64", "list.CSV: line 2, destination: there is no rank 8"),
        ("0,0,1,64\n\n0,0,1", "line 4, column 4: the cell is empty"),
        ("2,5,0,1,64", "5 cells stand under a header of 4"),
        ("0,0,1,6.5", "not a whole number"),
        ("0,0,1,4 KB", "without a unit"),
        ("0,0,1,\"1,024\"", "thousands or a fraction"),
        ("0,0,1,\"64\n0,0,1,64", "quote is not closed"),
        ("-1,0,1,64", "negative"),
        ("1e25,0,1,64", "line 2, time_ns"),
    ] {
        assert_refused(list(&format!("{HEADER}{rows}")), words);
    }
    assert_refused(list(HEADER), "nothing to send");
    assert_refused(list("0,0,1,64"), "no header names the columns");
    assert_refused(list("time_us,source,destination,bytes\n0,0,1,64"), "no column `time_ns`");
    assert_refused(list("time_ns,source,destination,bytes,bytes\n0,0,1,6,4"), "two columns");
    assert_refused(sent(json!({"kind": "trace"}), "run.otf2", b""), "not in a trace format");
    assert_refused(
        sent(json!({"kind": "trace", "scale": 2}), "a.csv", b""),
        "scale: this key would be ignored",
    );
}
