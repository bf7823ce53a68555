//! Files whose sizes, counts or nesting would take all memory, time or stack.

use std::fs::{self, File};

use serde_json::json;

use crate::support::{assert_refused, load_file, load_path, load_with};

const GRAPH: &str = "network.topology = { kind = 'file', path = 'FILE' }
    jobs.app = { kind = 'synthetic', load = 0.1 }";
const MATRIX: &str = "network.topology = { kind = 'mesh', shape = [2] }
    jobs.app = { kind = 'matrix', path = 'FILE' }";
const MESSAGES: &str = "network.topology = { kind = 'mesh', shape = [2] }
    jobs.app = { kind = 'trace', path = 'FILE' }";
const ROUTES: &str = "network.topology = { kind = 'mesh', shape = [2] }
    network.routing = { kind = 'table', path = 'FILE' }
    jobs.app = { kind = 'synthetic', load = 0.1 }";

#[test]
fn a_file_above_its_limit_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("top.toml");
    for (config, mib) in [(GRAPH, 128), (MATRIX, 512), (MESSAGES, 512), (ROUTES, 512)] {
        File::create(folder.path().join("big.csv")).unwrap().set_len((mib << 20) + 1).unwrap();
        fs::write(&path, config.replace("FILE", "big.csv")).unwrap();
        assert_refused(load_path(&path, &[]), &format!("big.csv is larger than {mib} MiB"));
    }
}

#[test]
fn tables_and_graphs() {
    let graphml = |keys: &str| format!("<graphml>{keys}<graph><node id='a'/></graph></graphml>");
    let long = "0".repeat(50_000);
    let label = format!("<key id='name'><default>{long}</default></key>");
    for (config, text, words) in [
        (MATRIX, "1".repeat((16 << 20) + 1), "a line is longer than 16 MiB"),
        (MATRIX, format!("0,{long}1\n1,0"), "too long for a number"),
        (MATRIX, "0,1e4000000000\n1,0".into(), "not a number within range"),
        (MESSAGES, "time_ns,source,destination,bytes\n0,4294967296,1,1".into(), "within range"),
        (ROUTES, "switch,destination,port\n0,1,65537".into(), "port 65537"),
        (GRAPH, format!("a b{long}"), "longer than 500 bytes"),
        (GRAPH, format!("a b {long}1ns"), "longer than 500 bytes"),
        (GRAPH, "a b\n".repeat(513), "more than 512 links"),
        (GRAPH, "router 0 node 4294967295".into(), "there is no node 0"),
        (GRAPH, graphml(&format!("<key{}/>", " a='>'".repeat(101))), "100 XML attributes"),
        (GRAPH, graphml(&label), "longer than 500 bytes"),
        (GRAPH, graphml(&"<key id='rate'/>".repeat(65)), "more than 64 keys"),
    ] {
        assert_refused(load_with(config, "a.csv", text.as_bytes()), words);
    }
}

#[test]
fn wildcards_on_a_large_graph() {
    let links = Vec::from_iter((0..1000).map(|vertex| [vertex, vertex + 1]));
    let topology = json!({ "kind": "graph", "links": links, "hosts": vec!["*"; 100_000] });
    let job = json!({ "kind": "synthetic", "load": 0.1 });
    let config = json!({ "network": { "topology": topology }, "jobs": { "main": job } });
    assert_refused(load_file("a.json", &config.to_string(), &[]), "wildcards are too many");
}

#[test]
fn configs() {
    let dotted = "a.".repeat(40);
    let nested = |inner: &str| format!("{}{inner}{}", "[".repeat(60), "]".repeat(60));
    let chain = (0..4).map(|nth| format!("k{nth} = {}\n", nested(&format!("'${{k{}}}'", nth + 1))));
    let long = "k".repeat(2000);
    for (name, text, words) in [
        ("a.json", "[".repeat(100_000), "recursion limit"),
        ("a.toml", format!("a = {}", "[".repeat(100_000)), "not valid TOML"),
        ("a.toml", format!("{}a = 1", "a.".repeat(100_000)), "not valid TOML"),
        (
            "a.toml",
            format!("a = {}1{}", format!("{{{dotted}a = ").repeat(20), "}".repeat(20)),
            "too deep",
        ),
        ("a.toml", chain.collect::<String>() + "k4 = 1", "nested more than 128 deep"),
        ("a.toml", format!("{long} = [1]"), "longer than 1000 bytes"),
        ("a.toml", format!("a = '${{{long}}}'"), "longer than 1000 bytes"),
    ] {
        assert_refused(load_file(name, &text, &[]), words);
    }
}

#[test]
fn booksim_files() {
    let ones = |count| "1,".repeat(count);
    for (keys, words) in [
        (format!("{} = 1;", "k".repeat(200_000)), "BookSim has no key"),
        ("classes = 257;".into(), "from 1 to 256"),
        ("k = 65535; n = 32; traffic = asymmetric;".into(), "k, line 1: n (as network.topology"),
        (format!("packet_size = {{{{{}}}}};", ones(140_000)), "more than 131072 items"),
        (format!("classes = 256; traffic = hotspot({{{{{}}}}});", ones(2100)), "jobs that list"),
    ] {
        let text = format!("topology = mesh; routing_function = dor; {keys}");
        assert_refused(load_file("a.cfg", &text, &[]), words);
    }
}
