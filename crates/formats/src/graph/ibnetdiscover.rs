//! InfiniBand fabrics as `ibnetdiscover` prints them, by default or with `--ports`.
//!
//! Both forms list each cable from both ends. Devices are told apart by GUID, since descriptions
//! repeat and LIDs may be 0.

use std::collections::{BTreeMap, HashMap};

use flitwise::ConfigError;
use flitwise::config::Rate;
use flitwise::topology::Cable;

use super::property::Property;
use super::{Graph, Role, check_length, on_line};
use crate::text::quoted;

/// The payload of one lane, in Gb/s.
const SPEEDS: [(&str, f64); 9] = [
    ("SDR", 2.0),
    ("DDR", 4.0),
    ("QDR", 8.0),
    ("FDR10", 10.0),
    ("FDR", 13.64),
    ("EDR", 25.0),
    ("HDR", 50.0),
    ("NDR", 100.0),
    ("XDR", 200.0),
];
/// An adapter inside a switch, which serves in-network reduction and is no host.
const AGGREGATION_NODE: &str = "Aggregation Node";

/// A device's GUID, and one of its ports.
type End<'a> = (&'a str, u32);

struct Device<'a> {
    role: Role,
    description: &'a str,
}

/// One end of a cable.
struct Plug<'a> {
    near: End<'a>,
    far: End<'a>,
    /// What this line calls the far device, or nothing.
    far_description: &'a str,
    /// Such as `4xEDR`, or nothing.
    rate: String,
}

#[derive(Default)]
struct Fabric<'a> {
    devices: BTreeMap<&'a str, Device<'a>>,
    /// With the index of its line.
    plugs: BTreeMap<End<'a>, (Plug<'a>, usize)>,
    /// The device whose ports are being listed.
    current: Option<&'a str>,
}

/// Whether this line can only be from `ibnetdiscover`.
pub fn is_typical(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(4).collect();
    match words[..] {
        _ if other_report(line).is_some() => true,
        [kind, _, _, guid] if guid.starts_with("0x") => role(kind).is_some(),
        [kind, ports, id, ..] if id.starts_with('"') => {
            role(kind).is_some() && ports.parse::<u32>().is_ok()
        }
        _ => line.contains("DR path slid") || line.starts_with("vendid="),
    }
}

/// The option that printed this line, if its output does not describe a whole fabric.
fn other_report(line: &str) -> Option<&'static str> {
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()?) {
        ("<" | ">", next) if next.starts_with("vendid=") || next.starts_with('[') => Some("--diff"),
        ("<" | ">", next) if role(next).is_some() => Some("--diff"),
        ("Switch" | "Ca" | "Router", ":") if words.next()?.starts_with("0x") => Some("--list"),
        _ => None,
    }
}

pub fn read(text: &str, graph: &mut Graph) -> Result<(), ConfigError> {
    let mut fabric = Fabric::default();
    for (index, line) in text.lines().enumerate() {
        fabric.add_line(index, line.trim()).map_err(on_line(index))?;
    }
    fabric.devices.iter().try_for_each(|(guid, device)| {
        let is_host = !device.description.contains(AGGREGATION_NODE);
        if is_host { graph.declare(guid, device.role).map(drop) } else { Ok(()) }
    })?;
    for (plug, line) in fabric.plugs.values() {
        fabric.add_cable(plug, graph).map_err(on_line(*line))?;
    }
    graph.relabel(&fabric.labels(graph)?);
    Ok(())
}

/// A router leads out of the fabric, and forwards nothing within it. Nor does a device of a type
/// that `ibnetdiscover` does not know.
fn role(kind: &str) -> Option<Role> {
    match kind {
        "Switch" | "SW" => Some(Role::SWITCH),
        "Ca" | "CA" | "Hca" | "Rt" | "RT" | "???" | "??" => Some(Role::Host),
        _ => None,
    }
}

impl<'a> Fabric<'a> {
    /// Lines of other kinds, such as progress, warnings and chassis, say nothing of the wiring.
    fn add_line(&mut self, index: usize, line: &'a str) -> Result<(), ConfigError> {
        if let Some(option) = other_report(line) {
            let problem =
                format!("this is the output of {option}, which lacks the fabric's cables");
            return Err(ConfigError::new("", problem, "run ibnetdiscover without that option"));
        }
        let kind = line.split_whitespace().next().unwrap_or_default();
        let is_port = line.strip_prefix('[').is_some_and(|it| it.starts_with(char::is_numeric));
        let plug = match role(kind) {
            Some(role) if ["SW", "CA", "RT", "??"].contains(&kind) => self.port_row(role, line),
            Some(role) => self.device_heading(role, line).map(|()| None),
            None if is_port => self.port_of_device(line).map(Some),
            None => Some(None),
        };
        let Some(plug) = plug.ok_or_else(|| garbled(line))? else { return Ok(()) };
        let far = plug.far;
        match self.plugs.insert(plug.near, (plug, index)) {
            Some((old, line)) if old.far != far => {
                let problem = format!("line {} gives this port another cable", line + 1);
                Err(ConfigError::new("", problem, "keep the output of one run only"))
            }
            _ => Ok(()),
        }
    }

    /// `Switch 36 "S-GUID" # "DESCRIPTION" …`
    fn device_heading(&mut self, role: Role, line: &'a str) -> Option<()> {
        let (guid, rest) = between(line, '"', '"')?;
        self.devices.insert(guid, Device { role, description: description(rest) });
        self.current = Some(guid);
        Some(())
    }

    /// `[PORT] "GUID"[PORT] # "DESCRIPTION" lid 3 4xEDR`
    fn port_of_device(&self, line: &'a str) -> Option<Plug<'a>> {
        let (port, rest) = between(line, '[', ']')?;
        let (far, rest) = between(rest, '"', '"')?;
        let (far_port, rest) = between(rest, '[', ']')?;
        let rate = rest.rsplit('"').next()?.split_whitespace().find(|word| {
            let lanes = word.split_once('x').map(|(lanes, _)| lanes.parse());
            matches!(lanes, Some(Ok(1..=12))) || word.starts_with("??")
        });
        Some(Plug {
            near: (self.current?, port.parse().ok()?),
            far: (far, far_port.parse().ok()?),
            far_description: description(rest),
            rate: rate.unwrap_or_default().into(),
        })
    }

    /// `SW LID PORT GUID 4x QDR - CA LID PORT GUID ( 'DESCRIPTION' - 'DESCRIPTION' )`, or for a port
    /// without a cable, only as far as the rate and then its description.
    fn port_row(&mut self, role: Role, line: &'a str) -> Option<Option<Plug<'a>>> {
        let (fields, descriptions) = line.split_once('\'')?;
        let description = descriptions.split_once("' - '").or(descriptions.rsplit_once('\''))?.0;
        let fields: Vec<_> = fields.split_whitespace().collect();
        let [_, _, port, guid, ref rest @ ..] = fields[..] else { return None };
        let [ref rate @ .., "-", _, _, far_port, far, "("] = rest[..] else {
            return (!rest.contains(&"-")).then_some(None);
        };
        self.devices.insert(guid, Device { role, description });
        let (near, far) = ((guid, port.parse().ok()?), (far, far_port.parse().ok()?));
        Some(Some(Plug { near, far, far_description: "", rate: rate.concat() }))
    }

    /// Adds a cable when it is met from its lower end.
    fn add_cable(&self, plug: &Plug, graph: &mut Graph) -> Result<(), ConfigError> {
        let (far, port) = plug.far;
        let Some((back, _)) = self.plugs.get(&plug.far).filter(|it| it.0.far == plug.near) else {
            let problem = format!("port {port} of {} does not list this cable", quoted(far));
            let fix = "check that the file is whole, and from a fabric that was not changing";
            return Err(ConfigError::new("", problem, fix));
        };
        let vertex = |guid: &str| graph.by_name.get(guid).copied();
        // A cable between two ports of one switch carries no traffic.
        if let (Some(one), Some(other)) = (vertex(plug.near.0), vertex(far))
            && plug.near < plug.far
            && one != other
        {
            let is_heeded = graph.heeds(Property::Rate);
            let rate = if is_heeded { rate([&plug.rate, &back.rate])? } else { None };
            let link = graph.link([one, other], Cable { rate, latency: None })?;
            graph.links[link].ports = [Some(plug.near.1), Some(port)];
        }
        Ok(())
    }

    /// The description of each vertex. `--node-name-map` renames an adapter only where its
    /// neighbours list it, so their word counts.
    fn labels(&self, graph: &Graph) -> Result<HashMap<usize, String>, ConfigError> {
        let own = self.devices.iter().map(|(guid, device)| (*guid, device.description));
        let listed = self.plugs.values().map(|(plug, _)| (plug.far.0, plug.far_description));
        let mut labels = HashMap::new();
        for (guid, description) in own.chain(listed).filter(|it| !it.1.is_empty()) {
            let words: Vec<_> = check_length(description)?.split_whitespace().collect();
            labels.extend(graph.by_name.get(guid).map(|&vertex| (vertex, words.join(" "))));
        }
        Ok(labels)
    }
}

fn garbled(line: &str) -> ConfigError {
    let problem = format!("{} is not as ibnetdiscover prints it", quoted(line));
    ConfigError::new("", problem, "save its output again, whole and unchanged")
}

/// What is in quotes, and may hold quotes itself; or nothing.
fn description(text: &str) -> &str {
    text.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"')).unwrap_or_default().0
}

/// The first text between two marks, and what follows it.
fn between(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    text.split_once(open)?.1.split_once(close)
}

/// A cable's rate from what its ends report, of which one may be `???` or lower than the other.
fn rate(ends: [&str; 2]) -> Result<Option<Rate>, ConfigError> {
    let Some(text) = ends.into_iter().find(|text| !text.is_empty()) else { return Ok(None) };
    let gbps = ends.into_iter().filter_map(gbps).reduce(f64::min).ok_or_else(|| {
        let fix = "set network.topology.ignore = \"rate\", and give network.links.rate";
        ConfigError::new("", format!("the rate {} is not known", quoted(text)), fix)
    })?;
    format!("{} Gb/s", (gbps * 100.0).round() / 100.0).parse().map(Some)
}

fn gbps(rate: &str) -> Option<f64> {
    let (lanes, speed) = rate.split_once('x')?;
    let (_, each) = SPEEDS.into_iter().find(|&(name, _)| name == speed)?;
    Some(f64::from(lanes.parse::<u8>().ok()?) * each)
}
