//! Traffic matrices.

use flitwise::ConfigError;
use proptest::prelude::*;
use serde_json::json;

use crate::support::{Sent, assert_refused, load_file, run, sent, shared};

fn matrix(text: &str, scale: f64) -> Result<Vec<Sent>, ConfigError> {
    sent(json!({"kind": "matrix", "scale": scale}), "m.csv", text.as_bytes())
}

#[test]
fn every_way_of_saving_reads_alike() {
    let expected = [(0.0, 0, 1, 5), (0.0, 1, 2, 2), (0.0, 1, 0, 7000), (0.0, 2, 2, 4)];
    for text in [
        "0,5,0\n7000,0,1.5\n0,0,4",
        "\u{feff}0\t5\t0\t\r\n7000\t0\t1.5\t\r\n\r\n0\t0\t4\t\r\n",
        "0;5;0\r7000;0;1,5\r0;0;4\r;;\r",
        "# 3 ranks\n   0  5   0\n7e+03 0 1.5\n 0.0  0   4\n",
        "\"0\", \"5\",0\n7000,0,\"1,5\"\n0,0,4\n",
        "Bytes of run 7\nExported,2024\n\n0,5,0\n7000,0,1.5\n0,0,4\nEnd\n",
        "a,b,c\n0,5,0\n7000,0,1.5\n0,0,4",
        "0,1,2\n0,5,0\n7000,0,1.5\n0,0,4",
        ",0,1,2\n0,0,5,0\n1,7000,0,1.5\n2,0,0,4",
        "1 2 3\n1 0 5 0\n2 7000 0 1.5\n3 0 0 4",
        "from;r0;r1;r2\nr0;0;5;0\nr1;7000;0;1,5\nr2;0;0;4",
        ",0,5,0\n,7000,0,1.5\n,0,0,4",
    ] {
        assert_eq!(matrix(text, 1.0).as_deref(), Ok(&expected[..]), "{text}");
    }
    let utf16 = "\u{feff}0\t5\n0\t0".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(sent(json!({"kind": "matrix"}), "m.txt", &utf16).unwrap(), expected[..1]);
}

#[test]
fn entries_are_scaled_exactly_and_rounded_up() {
    for (entry, scale, bytes) in
        [("100", 0.07, 7), ("16384000", 0.01, 163_840), ("101", 0.01, 2), ("1e-25", 1e-12, 1)]
    {
        assert_eq!(matrix(&format!("0,{entry}\n0,0"), scale).unwrap()[0].3, bytes);
    }
    assert_refused(matrix("0,1\n1,0", 0.0), "scale: 0 is out of range");
}

#[test]
fn rows_in_the_config_are_sent_as_a_file_is() {
    let job = |rows: &str| {
        let network = "network.topology = { kind = 'mesh', shape = [3] }";
        let text = format!("{network}\njobs.app = {{ kind = 'matrix', scale = 0.07, {rows} }}");
        load_file("c.toml", &text, &[]).map(|loaded| run(&loaded))
    };
    let summary = serde_json::to_value(job("bytes = [[0, 100], [0.5, 0]]").unwrap()).unwrap();
    assert_eq!(summary["jobs"]["app"]["bytes"], 7 + 1);
    for (rows, words) in [
        ("", "give `path` or `bytes`"),
        ("bytes = [[1]], path = 'm.csv'", "one source"),
        ("bytes = [[0, 1], [1]]", "jobs.app.bytes: row 1 has 1 entries, not 2"),
        ("bytes = [[0, 1], [-1, 0]]", "in row 1, column 0, -1 is out of range"),
        ("bytes = [[0, 0], [0, 0]]", "nothing to send"),
        ("bytes = [[1], [1], [1], [1]]", "4 ranks do not fit on 3 nodes"),
    ] {
        assert_refused(job(rows), words);
    }
}

#[test]
fn doubtful_files_are_refused() {
    for (text, words) in [
        ("0,5,5\n1,0,5", "2 rows of 3 entries"),
        ("0,5\n5,0\n5,5", "3 rows of 2 entries"),
        ("0,5,5\n5,0,5\n5,5", "m.csv: line 3: this row has 2 entries"),
        ("0,5\r\n\r\n-5,0", "line 3, column 1: `-5` is negative"),
        (",5,5\n5,0,5\n5,5,0", "line 1, column 1: the cell is empty"),
        ("0,5\nNaN,0", "line 2, column 1: `NaN` is not a number"),
        ("0,5\n#REF!,0", "line 2, column 1"),
        ("0;1,024\n5;0", "thousands or a fraction"),
        ("0;1.024\n5;0", "thousands or a fraction"),
        ("0,1e20\n5,0", "over 1024 GiB"),
        (",a,b,Total\na,0,5,5\nb,5,0,5\nTotal,5,5,10", "is a total"),
        (",a,b\nb,5,0\na,0,5", "not in the order"),
        ("0,0\n0,0", "nothing to send"),
        ("", "no numbers"),
        ("PK\0\0", "not a text file"),
        (&"1,1,1,1,1,1,1,1,1\n".repeat(9), "9 ranks, and the job only 8 nodes"),
        (&"1\n".repeat(1000), "only 8 nodes"),
    ] {
        assert_refused(matrix(text, 1.0), words);
    }
}

#[test]
fn a_real_matrix_is_delivered_whole() {
    let Some(folder) = shared("inputs/designforward-matrices") else { return };
    let path = folder.join("bigfft_n1024_med.tsv");
    let text = std::fs::read_to_string(&path).unwrap();
    let entries = text.split_whitespace().map(|entry| entry.parse::<u64>().unwrap());
    let config = json!({
        "network": { "topology": { "kind": "torus", "shape": [8, 8, 16] } },
        "jobs": { "app": { "kind": "matrix", "path": path, "scale": 1e-4 } },
    });
    let summary = run(&load_file("a.json", &config.to_string(), &[]).unwrap());
    assert_eq!(summary.jobs["app"].bytes, entries.map(|bytes| bytes.div_ceil(10_000)).sum::<u64>());
}

proptest! {
    #[test]
    fn any_text_is_read_or_refused_in_its_file(text in "([01][,; \t\n]|[-.e9a#é\",\r\n]){0,24}") {
        if let Err(error) = matrix(&text, 1.0) {
            prop_assert!(error.file.is_some_and(|file| file.ends_with("m.csv")));
        }
    }
}
