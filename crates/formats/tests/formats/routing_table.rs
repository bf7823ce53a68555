//! Routing tables, from files and from rows.

use std::fs;

use flitwise::ConfigError;
use serde_json::Value;
use tempfile::tempdir;

use crate::support::{assert_refused, load_path, run};

/// A triangle, on which a long message goes from `h0` to `h1`.
const CONFIG: &str = r#"
    network.topology.kind = "graph"
    network.topology.links = [["h0", "a"], ["h1", "b"], ["a", "b"], ["b", "c"], ["c", "a"]]
    network.routing = { kind = "table", path = "routes.csv" }
    jobs.app = { kind = "matrix", bytes = [[0, 100000], [0, 0]] }
"#;

fn switches_passed(table: &str, overrides: &[&str]) -> Result<f64, ConfigError> {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("routes.csv"), table).unwrap();
    fs::write(folder.path().join("c.toml"), CONFIG).unwrap();
    let summary = run(&load_path(&folder.path().join("c.toml"), overrides)?);
    let summary: Value = serde_json::to_value(summary).unwrap();
    Ok(summary["jobs"]["app"]["switches_passed"].as_f64().unwrap())
}

#[test]
fn every_way_of_writing_a_detour_takes_it() {
    for table in [
        "a,h1,c\nc,h1,b\nb,h0,a",
        "switch,destination,port,class\na,h1,2.0,\nc,h1,1.0,1.0\nb,h0,1e0,0.0",
        "# switch destination next\r\na h1 c 0\r\nc b b 1\r\nb a a\r\nb h1 h1\r\n",
        "My routes\nNext hop;Note;Router;Dest\nc;far;a;h1\nb;;c;h1\na;;b;h0",
        "switch\tdestination_switch\tport\tVC\na\tb\t2\t0\nc\tb\t1\t1\nb\ta\t1\t0",
        ",switch,destination,next\n0,a,h1,c\n,switch,destination,next\n1,c,h1,b\n2,b,h0,a",
    ] {
        assert_eq!(switches_passed(table, &[]), Ok(3.0), "{table}");
    }
    let rows = "network.routing.rows=[['h1', 'a', 2], ['h1', 'c', 1], ['h0', 'b', 1]]";
    let columns = "network.routing.columns=['destination', 'switch', 'port']";
    assert_eq!(switches_passed("", &["network.routing.path=", rows, columns]), Ok(3.0));
}

#[test]
fn several_rows_are_a_choice() {
    let table = "a,h1,b\na,h1,c\nc,h1,b\nb,h0,a";
    let sprayed = switches_passed(table, &["network.routing.choice=spray"]).unwrap();
    assert!((sprayed - 2.5).abs() < 0.1, "{sprayed}");
    assert_eq!(switches_passed(table, &[]).unwrap().fract(), 0.0);
}

#[test]
fn faulty_tables_are_refused_with_their_place() {
    for (table, words) in [
        ("", "have no entry"),
        ("a,h1,c\nb,h0,a", "at switch `c`, packets for endpoint `h1` have no entry"),
        ("a,h1,c\nc,h1,a\nb,h0,a", "can go round in a loop"),
        ("a,h1,b\nd,h0,a", "routes.csv: line 2: there is no switch `d`"),
        ("a,h7,b", "there is no endpoint `h7`"),
        ("a,h1,a", "no link joins the switches `a` and `a`"),
        ("a,h1,b,one", "`one` is not a whole number"),
        ("a,h1,b,0.5", "`0.5` is not a whole number"),
        ("a,h1,b,42", "42 is out of range"),
        ("a,h1,b,0,0", "5 cells fill 4 columns"),
        ("switch,destination,port\na,h1,9", "no link `a:9`: that port is not wired"),
        ("switch,destination,port,next\na,h1,1,b", "line 1: these columns do not make"),
    ] {
        assert_refused(switches_passed(table, &[]), words);
    }
    assert_refused(switches_passed("", &["network.routing.rows=[]"]), "one source");
    assert_refused(switches_passed("", &["network.routing.columns=['swich']"]), "`switch`");
}
