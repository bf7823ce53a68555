//! Topologies from files and from lists of links.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::config::Chosen;
use flitwise::topology::{Peer, Topology, TopologyModel};
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::support::{assert_refused, load_file, run, shared};

type Built = Result<Arc<dyn Topology>, ConfigError>;

/// Two leaves under a spine. Host `h2` has two links, and the second leaf two parallel ones.
const FABRIC: &str = "s0: h1 h2/0 s10@100 Gb/s,5 ns | s2: h2/1 h10 s10 s10 \
    | s10: s0@100 Gb/s,5 ns s2 s2";

fn build(settings: Value) -> Built {
    serde_json::from_value::<Chosen<dyn TopologyModel>>(settings).unwrap().build()
}

fn read_with(text: &str, mut settings: Value) -> Built {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("net"), text).unwrap();
    settings["kind"] = "file".into();
    settings["path"] = folder.path().join("net").to_str().into();
    build(settings)
}

fn read(text: &str) -> Built {
    read_with(text, json!({}))
}

/// Each switch with what its ports lead to, and after `@` what it sends on.
fn drawn(topology: Built) -> String {
    let topology = topology.unwrap();
    let cables: BTreeMap<_, _> =
        topology.cables().into_iter().map(|((switch, port), it)| ((switch, port.0), it)).collect();
    let switch = |switch| {
        let port = |(peer, port)| {
            let far = match peer {
                Peer::Unwired => return None,
                Peer::Endpoint(endpoint) => topology.endpoint_name(endpoint),
                Peer::Switch { switch, .. } => topology.switch_name(switch),
            };
            let Some(cable) = cables.get(&(switch, port)) else { return Some(far) };
            let rate = cable.rate.iter().map(ToString::to_string);
            let both: Vec<_> = rate.chain(cable.latency.iter().map(ToString::to_string)).collect();
            Some(format!("{far}@{}", both.join(",")))
        };
        let ports: Vec<_> = topology.peers(switch).zip(0..).filter_map(port).collect();
        format!("{}: {}", topology.switch_name(switch), ports.join(" "))
    };
    (0..topology.switches()).map(switch).collect::<Vec<_>>().join(" | ")
}

#[test]
fn edge_lists_of_every_make_give_one_network() {
    for text in [
        "h1 s0\nh2 s0\nh2 s2\nh10 s2\ns0 s10 100 Gb/s 5 ns\ns2 s10\ns2 s10",
        "# a, b\r\ns2\ts10\r\ns10\ts0\t5 ns\t100 Gb/s\r\ns2\ts10 # twice\r\n\r\ns2\th10\r\n\
         s2\th2\r\ns0\th2\r\ns0\th1\r\n",
        "My fabric\nTo;From;Weight;Rate (Gb/s);latency_ns\nh1;s0;1\nh2;s0\nh2;s2;;;\nh10;s2\n\
         s0;s10;7;100;5\ns2;s10\ns2;s10",
        "a, b, delay, bandwidth\nh1, s0\nh2, s0\nh2, s2\nh10, s2\ns0, s10, 5 ns, 100 Gb/s\n\
         s2, s10\ns2, s10",
        "h1 s0 {}\nh2 s0 {'weight': 2, 'x': 1}\nh2 s2 {}\nh10 s2 {}\n\
         s0 s10 {'rate': '100 Gb/s', 'latency_ns': 5}\ns2 s10 {}\ns2 s10 {}",
        "h1 s0\ns0 h1\nh2 s0\nh2 s2\nh10 s2\ns0 s10 100 Gb/s\ns10 s0 5 ns\ns2 s10\ns2 s10\ns10 s2",
    ] {
        assert_eq!(drawn(read(text)), FABRIC, "{text}");
    }
    let links = json!([
        ["h1", "s0"],
        ["h2", "s0"],
        ["h2", "s2"],
        ["h10", "s2"],
        ["s0", "s10", "100 Gb/s", "5 ns"],
        ["s2", "s10"],
        ["s2", "s10"],
    ]);
    assert_eq!(drawn(build(json!({ "kind": "graph", "links": links }))), FABRIC);
    assert_eq!(drawn(read("from;to;delay_ns\na;b;2,5")), "a: a/0 b@2.5 ns | b: b/0 a@2.5 ns");
}

#[test]
fn roles_come_from_the_settings_the_names_or_the_default() {
    let with = |settings| drawn(read_with("leaf1 top\nleaf2 top\nx leaf2", settings));
    assert_eq!(with(json!({ "hosts": "x" })), "leaf1: top | leaf2: x top | top: leaf1 leaf2");
    assert_eq!(with(json!({ "hosts": ["leaf1", "?"] })), "leaf2: x top | top: leaf1 leaf2");
    assert_eq!(
        with(json!({ "endpoints_per_switch": { "leaf*": 1, "leaf2": 2 } })),
        "leaf1: leaf1/0 top | leaf2: leaf2/0 leaf2/1 top x | top: leaf1 leaf2 | x: leaf2"
    );
    // Machines that are wired to each other forward.
    assert_eq!(drawn(read("gpu0 gpu1")), "gpu0: gpu0/0 gpu1 | gpu1: gpu1/0 gpu0");
    assert_eq!(drawn(read_with("h0 1", json!({ "hosts": [] }))), "1: 1/0 h0 | h0: h0/0 1");
    assert_eq!(read_with("0 1", json!({ "radix": 8 })).unwrap().radix(), 8);
    assert_eq!(
        drawn(read_with("0 1 5 ns 1 GB/s", json!({ "ignore": "rate" }))),
        "0: 0/0 1@5 ns | 1: 1/0 0@5 ns"
    );
}

#[test]
fn doubtful_graphs_are_refused_with_their_place() {
    for (text, words) in [
        ("", "holds no graph"),
        ("a b\nc", "line 2: `c` does not name both ends"),
        ("a b\nb b", "line 2: `b` is linked to itself"),
        ("0 1 40", "`40` is neither a rate nor a latency"),
        ("source,target,rate\na,b,100", "line 2: 100 has no unit"),
        ("source,target\na,b,c", "3 cells stand under a header of 2"),
        ("a b 1 ns 2 ns", "latency is given twice"),
        ("a b 1 GB/s\nb a 2 GB/s", "from `b` to `a` has 2 GB/s, and back 1 GB/s"),
        ("h0 s 1 ns\ns h0 2 ns", "has two latencies"),
        ("a b\nb c\nd e\ne f", "no path between the endpoints `a/0` and `d/0`, or `a/0` and `e/0`"),
        ("h0 s0\nh0 s1\nh1 s1", "no path between the endpoints `h0/0` and `h0/1`"),
        ("digraph G {\na -> b\n}", "GML, DOT or JSON"),
    ] {
        assert_refused(read(text), words);
    }
    for (settings, words) in [
        (json!({ "hosts": "z*" }), "hosts: no vertex is called `z*`"),
        (json!({ "hosts": "*" }), "the hosts `a` and `b` are linked"),
        (json!({ "radix": 1 }), "radix: 1 is out of range"),
        (json!({ "endpoints_per_switch": 0 }), "no endpoint"),
        (json!({ "endpoints_per_switch": 4_000_000_000_u32 }), "beyond the limit"),
    ] {
        assert_refused(read_with("a b", settings), words);
    }
    let inline = json!({ "kind": "graph", "links": [[0, 1], [1, 2, 5]] });
    assert_refused(build(inline), "links[1]: `5` is neither");
}

#[test]
fn a_host_that_is_divided_between_nodes_is_warned_of() {
    let divides = |topology: Value, nics: u32| {
        let config = json!({
            "network": { "topology": topology, "node": { "endpoints": nics } },
            "jobs": { "main": { "kind": "synthetic", "load": 0.1 } },
        });
        let summary = run(&load_file("a.json", &config.to_string(), &[]).unwrap());
        summary.warnings.concat().contains("different nodes")
    };
    let hosts = |names: [&str; 4]| json!({ "kind": "graph", "links": names.map(|it| [it, "s"]) });
    assert!(divides(hosts(["h0", "h1", "h1", "h2"]), 2));
    assert!(!divides(hosts(["h0", "h0", "h1", "h1"]), 2));
    assert!(!divides(json!({ "kind": "graph", "links": [[0, 1]], "endpoints_per_switch": 2 }), 1));
}

fn graphml(direction: &str, body: &str) -> String {
    format!(
        r#"<?xml version="1.0"?>
        <graphml xmlns="http://graphml.graphdrawing.org/xmlns">
          <key id="d0" for="node" attr.name="type"/>
          <key id="d1" for="node" attr.name="label"/>
          <key id="d2" for="node" attr.name="endpoints"/>
          <key id="d3" for="edge" attr.name="latency_ns"><default>7</default></key>
          <graph edgedefault="{direction}">
            <node id="n0"><data key="d1">left</data><data key="d2">1</data></node>
            <node id="n1"/>
            {body}
          </graph>
        </graphml>"#
    )
}

#[test]
fn graphml_gives_roles_labels_defaults_and_directions() {
    let body = r#"<edge source="n0" target="n1"/><edge source="x" target="n1"/>
        <node id="x"><data key="d0">Host</data></node>
        <edge source="n1" target="n0"><data key="d3">9</data></edge>"#;
    assert_eq!(
        drawn(read(&graphml("directed", body))),
        "left: left/0 n1@7 ns | n1: x@7 ns left@9 ns"
    );
    assert_eq!(
        drawn(read(&graphml("undirected", body))),
        "left: left/0 n1@7 ns n1@9 ns | n1: x@7 ns left@7 ns left@9 ns"
    );
    for (body, words) in [
        (r#"<edge source="n0" target="n7"/>"#, "line 10, column 13: the edge's target, `n7`,"),
        (r#"<node id="n1"/>"#, "two nodes have the id `n1`"),
        (r#"<node id="n2"><graph/></node>"#, "a nested one"),
        ("<node", "not valid XML"),
        (&"<a>".repeat(200_000), "not valid XML"),
    ] {
        assert_refused(read(&graphml("undirected", body)), words);
    }
}

#[test]
fn anynet_has_one_way_latencies_between_routers() {
    let text =
        "router 0 node 1 5 router 1 15\nnode 0 router 1\nrouter 2 router 1 3\nrouter 1 router 2 4";
    assert_eq!(
        drawn(read(text)),
        "router0: node1@5 cycles router1@15 cycles \
         | router1: node0@1 cycles router0@1 cycles router2@4 cycles | router2: router1@3 cycles"
    );
    for (text, words) in [
        ("router 0 node 0\nrouter 1 nod 1", "line 2: `nod` stands in place of"),
        ("router 0 node 0 router", "the line's end stands in place of a whole number"),
        ("router 0 node 0 node 2", "there is no node 1"),
        ("router 0 node 0 router 1\nrouter 1 node 0", "`node0` hangs on two routers"),
        ("node 0 node 1", "hosts never forward"),
    ] {
        assert_refused(read(text), words);
    }
}

const DEFAULT_FORM: &str = r##"vendid=0x2c9
Switch	36 "S-01"		# "leaf # 1" enhanced port 0 lid 0 lmc 0
[1]	"H-0a"[1](b) 		# "node HCA-1" lid 0 4xFDR
[2][ext 5]	"H-0a"[2](c) 		# "node HCA-1" lid 0 1xSDR
[37]	"H-0f"[1](f) 		# "Mellanox Technologies Aggregation Node" lid 0 4xFDR

Ca	2 "H-0a"		# "node HCA-1"
[1](b) 	"S-01"[1]		# lid 0 lmc 0 "leaf # 1" lid 0 4xFDR
[2](c) 	"S-01"[2]		# lid 0 lmc 0 "leaf # 1" lid 0 1xSDR

Ca	1 "H-0f"		# "Mellanox Technologies Aggregation Node"
[1](f) 	"S-01"[37]		# lid 0 lmc 0 "leaf # 1" lid 0 4xFDR
"##;

const PORTS_FORM: &str = "DR path slid 0; dlid 0; 0,1 -> new Switch {01} portnum 0 lid 0-0 \"\"
SW     2  3 0x01 4x ???                                    'leaf - 1'
SW     2  2 0x01 12x QDR - CA     0  1 0x0c ( 'leaf - 1' - 'same' )
SW     2  1 0x01 4x FDR10 - CA     0  1 0x0b ( 'leaf - 1' - 'same' )
CA     0  1 0x0c 12x QDR - SW     2  2 0x01 ( 'same' - 'leaf - 1' )
CA     0  1 0x0b 4x FDR10 - SW     2  1 0x01 ( 'same' - 'leaf - 1' )
";

#[test]
fn both_forms_of_ibnetdiscover_are_read() {
    assert_eq!(drawn(read(DEFAULT_FORM)), "leaf # 1: node HCA-1/0@54.56 Gb/s node HCA-1/1@2 Gb/s");
    assert_eq!(drawn(read(PORTS_FORM)), "leaf - 1: same 0x0b@40 Gb/s same 0x0c@96 Gb/s");
    let cut_short = &DEFAULT_FORM[..DEFAULT_FORM.find("Ca").unwrap()];
    assert_refused(read(cut_short), "line 3: port 1 of `H-0a` does not list this cable");
    assert_refused(read(&PORTS_FORM[..PORTS_FORM.len() - 30]), "line 6: `CA ");
    let future = PORTS_FORM.replace("QDR", "ZDR");
    assert_refused(read(&future), "line 3: the rate `12xZDR` is not known");
    assert_eq!(
        drawn(read_with(&future, json!({ "ignore": "rate" }))),
        "leaf - 1: same 0x0b same 0x0c"
    );
}

#[test]
fn a_fabrics_ports_go_by_the_numbers_in_its_file() {
    let fabric = include_str!("../../../../fuzz/rust/seeds/ibnetdiscover/default");
    let failing = |link: &str| {
        let config = format!(
            "network.topology = {{ kind = 'file', path = 'FILE' }}
            network.failures = [{{ link = '{link}' }}]
            jobs.main = 'all_to_all'"
        );
        crate::support::load_with(&config, "fabric", fabric.as_bytes())
    };
    let topology = read(fabric).unwrap();
    let numbers =
        |switch| [0, 1, 2].map(|port| topology.port_number(switch, flitwise::ids::Port(port)));
    assert_eq!([numbers(0), numbers(1)], [[9, 3, 4], [1, 2, 36]]);
    let warnings = crate::support::run(&failing("leaf:9").unwrap()).warnings;
    assert!(warnings.iter().any(|it| it.contains("left out")), "{warnings:?}");
    assert_refused(failing("leaf:0"), "wired ports: [3, 4, 9]");
    assert_refused(failing("laef:3"), "did you mean `leaf`?");
    assert_refused(crate::support::load_file("fabric", fabric, &[]), "kind = \"file\"");
}

/// As with `--grouping --full --node-name-map`, on a chassis with an I/O card and a router.
const GROUPED_FORM: &str = r##"
Chassis 1 (guid 0x13970000000001)
Hostname: director

# Spine Nodes
vendid=0x1397
sysimgguid=0x13970000000001		# Chassis 1 (director)
switchguid=0x1(1)	# ISR9096 Spine 1 Chip 1
Switch	24 "S-01"		# "spine "A"" base port 0 lid 1 lmc 0
[1][ext 6]	"H-0a"[1](a) 		# "io" lid 2 4xFDR10 s=4 w=2 v=4 slot 1
[2]	"H-0b"[1](b) 		# "mapped" lid 3 2xHDR s=1 w=16 v=4 (scp)
[3]	"R-0c"[1](c) 		# "gateway" lid 4 4x??? s=0 w=2 v=4
[4]	"?-0d"[1](d) 		# "odd" lid 5 8xSDR s=1 w=4 v=4

# Chassis CAs
Ca	1 "H-0a"		# "io"
[1](a) 	"S-01"[1][ext 6]		# lid 2 lmc 0 "spine "A"" lid 1 4xQDR s=4 w=2 v=4

Non-Chassis Nodes

Ca	1 "H-0b"		# "HCA-1" (scp)
[1](b) 	"S-01"[2]		# lid 3 lmc 0 "spine "A"" lid 1 2xHDR s=1 w=16 v=4

rtguid=0xc
Rt	1 "R-0c"		# "gateway"
[1](c) 	"S-01"[3]		# lid 4 lmc 0 "spine "A"" lid 1 4xEDR s=1 w=2 v=4

???	1 "?-0d"		# "odd"
[1](d) 	"S-01"[4]		# lid 5 lmc 0 "spine "A"" lid 1 8xSDR s=1 w=4 v=4
"##;

#[test]
fn ibnetdiscovers_options_are_read_or_named() {
    assert_eq!(
        drawn(read(GROUPED_FORM)),
        "spine \"A\": gateway@100 Gb/s io@32 Gb/s mapped@100 Gb/s odd@16 Gb/s"
    );
    for (text, words) in [
        (&*GROUPED_FORM.replace("8xSDR", "??SDR"), "the rate `??SDR` is not known"),
        ("Ca\t : 0x0a ports 1 devid 0x1 vendid 0x2 \"io\"", "the output of --list"),
        ("< vendid=0x2c9\n< Ca\t1 \"H-0a\"", "the output of --diff"),
        (&DEFAULT_FORM.replace("[37]\t", "> [37]\t"), "line 5: this is the output of --diff"),
    ] {
        assert_refused(read(text), words);
    }
}

/// A file, its switches, its endpoints, and its links between switches.
const REAL: [(&str, u32, u32, usize); 6] = [
    ("ibnetdiscover/avakas-ports.txt", 25, 281, 288),
    ("ibnetdiscover/plafrim-ports.txt", 9, 125, 76),
    ("ibnetdiscover/plafrim2-ports.txt", 7, 96, 59),
    ("ibnetdiscover/k-4-n-3-Full.topo", 80, 128, 256),
    ("ibnetdiscover/topograph-ndr.out", 40, 542, 532),
    ("booksim/onnxim/anynet_file", 72, 72, 127),
];

#[test]
fn real_fabrics_have_their_counts() {
    let Some(folder) = shared("inputs") else { return };
    for (file, switches, endpoints, links) in REAL {
        let topology = build(json!({ "kind": "file", "path": folder.join(file) })).unwrap();
        let peers = (0..topology.switches()).flat_map(|switch| topology.peers(switch));
        let ends = peers.filter(|peer| matches!(peer, Peer::Switch { .. })).count();
        assert_eq!(
            (topology.switches(), topology.endpoints(), ends / 2),
            (switches, endpoints, links)
        );
    }
    let plafrim = drawn(build(json!({ "kind": "file", "path": folder.join(REAL[1].0) })));
    // A link between switches is drawn from both ends.
    let drawn_at = |rate: &str| plafrim.matches(&format!("@{rate} Gb/s")).count();
    assert_eq!([drawn_at("8"), drawn_at("16")], [6 + 1, 32 + 4]);
}
