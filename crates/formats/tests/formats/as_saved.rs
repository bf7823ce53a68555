//! Each format as people, Windows and spreadsheets save it: the clean file's digest, or the cause.

use flitwise::ConfigError;

use crate::support::{assert_refused, load_with, run};

/// A clean file, and the config that reads it.
struct Sample {
    name: &'static str,
    config: &'static str,
    text: &'static str,
}

const ON_A_GRAPH: &str = "network.topology = { kind = 'file', path = 'FILE' }
    jobs.app = { kind = 'matrix', bytes = [[0, 9000], [500, 0]] }";

const TOML: Sample = Sample {
    name: "a.toml",
    config: "",
    text: r#"network.topology = { kind = "mesh", shape = [2] }
network.links = { rate = "80 Gb/s", latency = "1.5 us" }
network.switch.input_buffer = "4 KB"
[jobs.app]
kind = "matrix"
bytes = [[0, 9000], [500, 0]]
scale = 0.5
"#,
};
const JSON: Sample = Sample {
    name: "a.json",
    config: "",
    text: r#"{"network": {"topology": {"kind": "mesh", "shape": [2]},
"links": {"rate": "80 Gb/s", "latency": "1.5 us"}},
"jobs": {"app": {"kind": "matrix", "bytes": [[0, 9000], [500, 0]]}}}
"#,
};
const BOOKSIM: Sample = Sample {
    name: "a.cfg",
    config: "",
    text: "// A pair\ntopology = mesh; // of routers\nk = 2; n = 1;\nrouting_function = dor;
injection_rate = 0.2;\nsample_period = 50;\n",
};
const MATRIX: Sample = Sample {
    name: "m.csv",
    config: "network.topology = { kind = 'mesh', shape = [3] }
        jobs.app = { kind = 'matrix', path = 'FILE', scale = 10 }",
    text: "rank,a,b,c\na,0,50.5,0\nb,700,0,20\nc,0,3,0\n",
};
const MESSAGES: Sample = Sample {
    name: "list.csv",
    config: "network.topology = { kind = 'mesh', shape = [3] }
        jobs.app = { kind = 'trace', path = 'FILE' }",
    text: "time_ns,source,destination,bytes\n0,0,2,4096\n120.5,1,0,64\n",
};
const ROUTES: Sample = Sample {
    name: "routes.csv",
    config: "network.topology.kind = 'graph'
        network.topology.links = [['h0', 'a'], ['h1', 'b'], ['a', 'b'], ['b', 'c'], ['c', 'a']]
        network.routing = { kind = 'table', path = 'FILE' }
        jobs.app = { kind = 'matrix', bytes = [[0, 9000], [500, 0]] }",
    text: "switch,destination,next\na,h1,c\nc,h1,b\nb,h0,a\n",
};
const EDGES: Sample = Sample {
    name: "net.csv",
    config: ON_A_GRAPH,
    text: "source,target,rate_gbps,latency_us\nh0,s0,,\nh1,s1,,\ns0,s1,80,1.5\n",
};
const BARE_EDGES: Sample =
    Sample { name: "net.txt", config: ON_A_GRAPH, text: "h0 s0\nh1 s1\ns0 s1 80 Gb/s 1.5 us\n" };
const GRAPHML: Sample = Sample {
    name: "net.graphml",
    config: ON_A_GRAPH,
    text: r#"<?xml version="1.0"?>
<graphml><key id="r" attr.name="rate"/><key id="l" attr.name="latency"/>
<graph><node id="a"/><node id="b"/>
<edge source="a" target="b"><data key="r">80 Gb/s</data><data key="l">1.5 us</data></edge>
</graph></graphml>
"#,
};
const ANYNET: Sample = Sample {
    name: "net",
    config: ON_A_GRAPH,
    text: "router 0 node 0 router 1 15\nrouter 1 node 1\n",
};
const FABRIC: Sample = Sample {
    name: "fabric.topo",
    config: ON_A_GRAPH,
    text: r#"Switch 8 "S-01" # "leaf" base port 0 lid 1 lmc 0
[1] "H-0a"[1](a) # "one" lid 2 4xQDR
[2] "H-0b"[1](b) # "two" lid 3 4xDDR
Ca 1 "H-0a" # "one"
[1](a) "S-01"[1] # lid 2 lmc 0 "leaf" lid 1 4xQDR
Ca 1 "H-0b" # "two"
[1](b) "S-01"[2] # lid 3 lmc 0 "leaf" lid 1 4xDDR
"#,
};

const TABLES: [Sample; 4] = [MATRIX, MESSAGES, ROUTES, EDGES];
const OTHERS: [Sample; 7] = [TOML, JSON, BOOKSIM, BARE_EDGES, GRAPHML, ANYNET, FABRIC];
const WITH_QUANTITIES: [Sample; 4] = [TOML, JSON, BARE_EDGES, GRAPHML];

impl Sample {
    fn digest(&self, content: &[u8]) -> Result<String, ConfigError> {
        load_with(self.config, self.name, content).map(|loaded| run(&loaded).digest)
    }

    #[track_caller]
    fn reads_alike(&self, saved: impl AsRef<[u8]>) {
        let (saved, clean) = (saved.as_ref(), self.digest(self.text.as_bytes()).unwrap());
        let shown = String::from_utf8_lossy(saved);
        assert_ne!(saved, self.text.as_bytes(), "{} is unchanged", self.name);
        assert_eq!(self.digest(saved), Ok(clean), "{}: {shown}", self.name);
    }

    #[track_caller]
    fn is_refused(&self, saved: impl AsRef<[u8]>, cause: &str) {
        assert_refused(self.digest(saved.as_ref()), cause);
    }
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|c| u8::try_from(c).unwrap()).collect()
}

#[test]
fn encodings_and_line_ends() {
    for sample @ Sample { text, .. } in TABLES.into_iter().chain(OTHERS) {
        let marked = format!("\u{feff}{text}");
        sample.reads_alike(&marked);
        sample.reads_alike(utf16(&marked, u16::to_le_bytes));
        sample.reads_alike(utf16(&marked, u16::to_be_bytes));
        sample.is_refused(utf16(text, u16::to_le_bytes), "is not a text file");
        for end in ["\r\n", "\r", "\r\r\n", "\n\n", " \t\n"] {
            sample.reads_alike(text.replace('\n', end));
        }
        sample.reads_alike(format!("\n \n{}", text.trim_end()));
    }
}

#[test]
fn spreadsheets_exports() {
    for sample @ Sample { text, .. } in TABLES {
        let german = text.replace(',', ";").replace('.', ",");
        let (header, rows) = text.split_once('\n').unwrap();
        let in_quotes = |line: &str| format!("\"{}\"\n", line.replace(',', "\",\""));
        for saved in [
            format!("sep=;\n{german}"),
            german,
            text.replace(',', "\t"),
            text.replace(',', ", "),
            text.replace(',', ",\u{a0}"),
            text.replace('\n', ",,\n,,,,\n"),
            text.lines().map(in_quotes).collect(),
            format!("Run of 3 May,,\nExported by Jo\n\n{text}"),
            format!("{}{text}", "# A long preamble\n".repeat(150)),
            format!("{}\n{rows}", header.to_uppercase().replace("GBPS", "Gbps")),
        ] {
            sample.reads_alike(saved);
        }
        sample.reads_alike(latin1(&format!("Données\n{text}")));
    }
}

#[test]
fn files_that_were_joined() {
    for sample @ Sample { text, .. } in [MESSAGES, ROUTES, EDGES] {
        let (header, rows) = text.split_once('\n').unwrap();
        let (first, rest) = rows.split_once('\n').unwrap();
        sample.reads_alike(format!("{header}\n{first}\n\u{feff}{header}\n{rest}"));
        sample.is_refused(format!("{first}\n{header}\n{rest}"), "line 1: this row looks like data");
    }
}

#[test]
fn a_title_or_an_unknown_header_is_no_link() {
    let text = BARE_EDGES.text;
    BARE_EDGES.reads_alike(format!("% My fabric\n{text}"));
    BARE_EDGES.is_refused(format!("My fabric\n{text}"), "`My` and `fabric` are linked to nothing");
    BARE_EDGES.is_refused(format!("u v\n{text}"), "call the ends source and target");
}

#[test]
fn spellings_of_units() {
    for sample @ Sample { text, .. } in WITH_QUANTITIES {
        for time in ["1.5us", "1.5 \u{b5}s", "1.5\u{a0}\u{3bc}s", "1.5\u{202f}US", "1500 ns"] {
            sample.reads_alike(text.replace("1.5 us", time));
        }
        for rate in ["80Gbps", "80 gbps", "80 GBit/s", "80 Gb/sec", "10 GBps", "10 gbytes/s"] {
            sample.reads_alike(text.replace("80 Gb/s", rate));
        }
        sample.is_refused(latin1(&text.replace("1.5 us", "1.5\u{b5}s")), "UTF-8");
    }
    for heading in ["Latency (\u{b5}s)", "delays_us", "Link delay in \u{3bc}s", "Delay\u{a0}[us]"] {
        EDGES.reads_alike(EDGES.text.replace("latency_us", heading));
    }
}

#[test]
fn bits_and_bytes_are_never_confused() {
    for unit in ["gb/s", "GB/S", "Gb/S", "GBPS", "gib/s", "mb/s", "kb/s"] {
        for sample @ Sample { text, .. } in WITH_QUANTITIES {
            sample.is_refused(text.replace("80 Gb/s", &format!("80{unit}")), "bits or bytes");
        }
        EDGES.is_refused(EDGES.text.replace("gbps", unit), "bits or bytes");
    }
    for unit in ["Kb", "kb", "mb", "Mib"] {
        TOML.is_refused(TOML.text.replace("KB", unit), "bits or bytes");
    }
    for heading in ["rate_GBps", "Rate (GB/s)"] {
        EDGES.reads_alike(EDGES.text.replace("rate_gbps", heading).replace("80", "10"));
        assert_ne!(
            EDGES.digest(EDGES.text.replace("rate_gbps", heading).as_bytes()).unwrap(),
            EDGES.digest(EDGES.text.as_bytes()).unwrap()
        );
    }
}

#[test]
fn a_heading_does_not_turn_into_seconds() {
    let headed = |heading| EDGES.text.replace("latency_us", heading);
    EDGES.is_refused(latin1(&headed("Latency (\u{b5}s)")), "save the file as UTF-8");
    EDGES.is_refused(headed("latency_?s"), "\"1.5 ?s\" is not a time");
    EDGES.is_refused(headed("delays"), "1.5 has no unit");
}

#[test]
fn commas_and_points_in_numbers() {
    for sample @ Sample { text, .. } in [TOML, JSON, GRAPHML] {
        sample.is_refused(text.replace("1.5", "1,5"), "use a decimal point");
    }
    TOML.is_refused(TOML.text.replace("0.5", "0,5"), "use a decimal point");
    BOOKSIM.is_refused(BOOKSIM.text.replace("0.2", "0,2"), "`0,2` is not a number");
    BARE_EDGES.reads_alike(BARE_EDGES.text.replace("1.5 us", "1,5us"));
    for thousands in ["1.500", "1,500"] {
        let text = EDGES.text.replace(',', ";").replace("1.5", thousands);
        EDGES.is_refused(text, "could be thousands or a fraction");
    }
}

#[test]
fn a_point_is_decimal_only_where_the_file_shows_it() {
    let with = |fraction, separator| {
        MATRIX.text.replace(',', separator).replace("50.5", fraction).replace("700", "1.024")
    };
    for text in [with("50,5", "\t"), with("50", "\t"), with("\"50,5\"", ",")] {
        MATRIX.is_refused(text, "`1.024` could be thousands");
    }
    let digest = |text: String| MATRIX.digest(text.as_bytes()).unwrap();
    assert_eq!(digest(with("50.5", "\t")), digest(MATRIX.text.replace("700", "1.1")));
    MATRIX.is_refused(MATRIX.text.replace('\n', ",checked\n"), "the last column holds text");
}

#[test]
fn text_that_was_pasted() {
    for sample @ Sample { text, .. } in [BOOKSIM, BARE_EDGES, ANYNET, FABRIC] {
        sample.reads_alike(text.replace(' ', "\u{a0}"));
    }
    for sample @ Sample { text, .. } in [TOML, JSON] {
        sample.is_refused(text.replace(' ', "\u{a0}"), "non-breaking spaces");
        sample.is_refused(text.replace("\"mesh\"", "“mesh”"), "curly quotes");
    }
    FABRIC.reads_alike(format!("[root@head ~]# ibnetdiscover\n{}", FABRIC.text));
}

#[test]
fn letter_case_and_names() {
    ANYNET.reads_alike(ANYNET.text.to_uppercase());
    BOOKSIM.is_refused(BOOKSIM.text.replace("topology", "Topology"), "did you mean `topology`");
    TOML.is_refused(TOML.text.replace("mesh", "Mesh"), "did you mean `mesh`");
    BARE_EDGES.is_refused(latin1(&BARE_EDGES.text.replace("s0", "Köln")), "not in UTF-8");
}

#[test]
fn remarks_are_not_taken_for_faults_or_for_other_formats() {
    for remark in ["# Do not edit!, generated", "% Why?, no one knows", "#really!,yes"] {
        EDGES.reads_alike(format!("{}{remark}\n", EDGES.text));
    }
    GRAPHML.reads_alike(GRAPHML.text.replace("<graph>", "<desc>Two HDR paths</desc><graph>"));
}
