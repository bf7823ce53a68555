//! TOML, JSON, plain data and overrides.

use std::{env, fs};

use flitwise_formats::{Source, load, parse_override, to_toml};
use serde_json::{Value, json};

use crate::support::{assert_refused, load_file, load_path, run};

const MESH: &str = r#"network.topology = { kind = "mesh", shape = [2, 2] }
jobs.main = { kind = "synthetic", load = 0.1 }
"#;

#[test]
fn every_source_gives_the_same_config() {
    let data = json!({
        "network": { "topology": { "kind": "mesh", "shape": [2, 2] } },
        "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
    });
    let configs = [
        load_file("a.toml", MESH, &[]),
        load_file("a.TOML", &format!("\u{feff}{}", MESH.replace('\n', "\r\n")), &[]),
        load_file("a.json", &data.to_string(), &[]),
        load(Source::Text { label: "a".into(), toml: MESH.into() }, &[]),
        load(Source::Data(data), &[]),
    ]
    .map(|loaded| to_toml(loaded.unwrap().plan.config()));
    assert!(configs.iter().all(|config| *config == configs[0]));
}

#[test]
fn a_resolved_config_repeats_its_run() {
    let booksim = "topology=dragonflynew; k=1; n=1; routing_function=min; num_vcs=3;";
    for (name, text) in [("a.toml", MESH), ("a.cfg", booksim)] {
        let first = load_file(name, text, &["seed=18446744073709551615"]).unwrap();
        let again = load_file("b.toml", &to_toml(first.plan.config()), &[]).unwrap();
        assert_eq!(run(&first).digest, run(&again).digest, "{name}");
    }
}

#[test]
fn faults_name_their_file_and_place() {
    for (name, text, words) in [
        ("a.toml", "seed = 1\nwarmup = 6 us", "a.toml: line 2, column 10"),
        ("a.toml", "seed = nan", "line 1, column 8: `nan` is out of range"),
        ("a.toml", "a = [1e999]", "line 1, column 6"),
        ("a.toml", "run.warmup = 00:00:10", "date or a time"),
        ("a.toml", "seed = 1\nseed = 2", "give each key and each table once"),
        ("a.toml", "topology = mesh;", "BookSim"),
        ("a.toml", "sed = 1", "a.toml: sed: unknown key"),
        ("a.toml", " \n", "empty"),
        ("a.json", "{\"run\": {\"a\": 1,\n\"a\": 2}}", "line 2, column 3: duplicate key `a`"),
        ("a.json", "{\"seed\": NaN}", "line 1, column 10"),
        ("a.json", "[1]", "not a table"),
        ("a.txt", MESH, "rename it to end in .toml"),
        ("a", "{\"jobs\": {}}", "rename it to end in .json"),
        ("a.toml", &"#".repeat(5 << 20), "larger than 4 MiB"),
    ] {
        assert_refused(load_file(name, text, &[]), words);
    }
    assert_refused(load(Source::Data(json!({"sed": 1})), &[]), "config: sed");
}

#[test]
fn a_path_is_relative_to_where_it_was_written() {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("a.toml");
    fs::write(&config, format!("{MESH}jobs.app = {{ kind = 'matrix', path = 'm.tsv' }}")).unwrap();
    fs::write(folder.path().join("m.tsv"), "0\t100\n20\t0").unwrap();
    assert_eq!(run(&load_path(&config, &[]).unwrap()).jobs["app"].bytes, 120);
    let tried = env::current_dir().unwrap().join("m.tsv");
    let words = format!("a.toml: jobs.app.path: there is no file {}", tried.display());
    assert_refused(load_path(&config, &["jobs.app.path=m.tsv"]), &words);
}

#[test]
fn an_override_is_toml_or_a_bare_string() {
    for (text, value) in [
        ("3", json!(3)),
        (".5", json!(0.5)),
        ("true", json!(true)),
        ("'3'", json!("3")),
        ("[4, 4]", json!([4, 4])),
        ("{ kind = \"par\" }", json!({"kind": "par"})),
        ("6 us", json!("6 us")),
        ("6us", json!("6us")),
        ("runs/a=1#2.csv", json!("runs/a=1#2.csv")),
        ("", Value::Null),
        ("null", Value::Null),
    ] {
        assert_eq!(parse_override(&format!("a.b = {text}")), Ok(("a.b".into(), value)));
    }
    for text in ["a", "=1", "a=nan", "a=-inf", "a=Infinity", "a=[inf]", "a=[4, 4", "a={kind=par}"] {
        assert!(parse_override(text).is_err(), "{text}");
    }
}
