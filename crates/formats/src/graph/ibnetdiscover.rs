//! InfiniBand fabrics as `ibnetdiscover` prints them, by default or with `--ports`.
//!
//! Both forms list each cable from both ends. Devices are told apart by GUID, since descriptions
//! repeat and LIDs may be 0.

use std::collections::{BTreeMap, HashMap};

use flitwise::ConfigError;
use flitwise::config::Rate;
use flitwise::topology::Cable;

use super::property::Property;
use super::{Graph, Role, on_line};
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

struct Plug<'a> {
    far: End<'a>,
    /// Such as `4xEDR` or `4x QDR`, or nothing.
    rate: String,
    line: usize,
}

#[derive(Default)]
struct Fabric<'a> {
    devices: BTreeMap<&'a str, Device<'a>>,
    plugs: BTreeMap<End<'a>, Plug<'a>>,
    /// The device whose ports are being listed.
    current: Option<&'a str>,
}

/// Whether this line can only be from such a file.
pub fn is_typical(line: &str) -> bool {
    let words: Vec<_> = line.split_whitespace().take(4).collect();
    match words[..] {
        [kind, _, _, guid] if guid.starts_with("0x") => role(kind).is_some(),
        [kind, ports, id, ..] if id.starts_with('"') => {
            role(kind).is_some() && ports.parse::<u32>().is_ok()
        }
        _ => line.starts_with("DR path") || line.starts_with("vendid="),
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
    for (&near, plug) in &fabric.plugs {
        fabric.add_cable(near, plug, graph).map_err(on_line(plug.line))?;
    }
    let label = |(guid, device): (&&str, &Device)| {
        let words: Vec<_> = device.description.split_whitespace().collect();
        Some((*graph.by_name.get(*guid)?, words.join(" ")))
    };
    let labels: HashMap<_, _> = fabric.devices.iter().filter_map(label).collect();
    graph.relabel(&labels);
    Ok(())
}

/// A router leads out of the fabric, and forwards nothing within it.
fn role(kind: &str) -> Option<Role> {
    match kind {
        "Switch" | "SW" => Some(Role::SWITCH),
        "Ca" | "CA" | "Hca" | "Rt" | "RT" => Some(Role::Host),
        _ => None,
    }
}

impl<'a> Fabric<'a> {
    /// Lines of other kinds, such as progress, warnings and chassis, say nothing of the wiring.
    fn add_line(&mut self, index: usize, line: &'a str) -> Result<(), ConfigError> {
        let kind = line.split_whitespace().next().unwrap_or_default();
        let plug = match role(kind) {
            Some(role) if kind.chars().all(char::is_uppercase) => self.port_row(role, line),
            Some(role) => self.device_heading(role, line).map(|()| None),
            None if line.starts_with('[') => self.port_of_device(line).map(Some),
            None => Some(None),
        };
        let Some(plug) = plug else {
            let problem = format!("{} is not as ibnetdiscover prints it", quoted(line));
            return Err(ConfigError::new(
                "",
                problem,
                "save its output again, whole and unchanged",
            ));
        };
        if let Some((near, far, rate)) = plug
            && let Some(old) = self.plugs.insert(near, Plug { far, rate, line: index })
            && old.far != far
        {
            let problem = format!("line {} gives this port another cable", old.line + 1);
            return Err(ConfigError::new("", problem, "keep the output of one run only"));
        }
        Ok(())
    }

    /// `Switch 36 "S-GUID" # "DESCRIPTION" …`
    fn device_heading(&mut self, role: Role, line: &'a str) -> Option<()> {
        let (guid, rest) = between(line, '"', '"')?;
        let description = rest.split_once('"').and_then(|(_, rest)| rest.rsplit_once('"'));
        self.devices.insert(guid, Device { role, description: description.unwrap_or_default().0 });
        self.current = Some(guid);
        Some(())
    }

    /// `[PORT] "GUID"[PORT] # "DESCRIPTION" lid 3 4xEDR`
    fn port_of_device(&self, line: &'a str) -> Option<(End<'a>, End<'a>, String)> {
        let (port, rest) = between(line, '[', ']')?;
        let (far, rest) = between(rest, '"', '"')?;
        let (far_port, rest) = between(rest, '[', ']')?;
        let rate = rest.rsplit('"').next()?.split_whitespace().find(|word| {
            word.split_once('x').is_some_and(|(lanes, _)| matches!(lanes.parse(), Ok(1..=12)))
        });
        let ends = ((self.current?, port.parse().ok()?), (far, far_port.parse().ok()?));
        Some((ends.0, ends.1, rate.unwrap_or_default().into()))
    }

    /// `SW LID PORT GUID 4x QDR - CA LID PORT GUID ( 'DESCRIPTION' - 'DESCRIPTION' )`, or for a port
    /// without a cable, only as far as the rate and then its description.
    fn port_row(
        &mut self,
        role: Role,
        line: &'a str,
    ) -> Option<Option<(End<'a>, End<'a>, String)>> {
        let (fields, descriptions) = line.split_once('\'')?;
        let description = descriptions.split_once("' - '").or(descriptions.rsplit_once('\''))?.0;
        let fields: Vec<_> = fields.split_whitespace().collect();
        let [_, _, port, guid, ref rest @ ..] = fields[..] else { return None };
        let [ref rate @ .., "-", _, _, far_port, far, "("] = rest[..] else {
            return (!rest.contains(&"-")).then_some(None);
        };
        self.devices.insert(guid, Device { role, description });
        Some(Some(((guid, port.parse().ok()?), (far, far_port.parse().ok()?), rate.concat())))
    }

    /// Adds a cable when it is met from its lower end.
    fn add_cable(&self, near: End, plug: &Plug, graph: &mut Graph) -> Result<(), ConfigError> {
        let (far, port) = plug.far;
        if self.plugs.get(&plug.far).is_none_or(|back| back.far != near) {
            let problem = format!("port {port} of {} does not list this cable", quoted(far));
            let fix = "check that the file is whole, and from a fabric that was not changing";
            return Err(ConfigError::new("", problem, fix));
        }
        let vertex = |guid: &str| graph.by_name.get(guid).copied();
        if let (Some(one), Some(other), true) = (vertex(near.0), vertex(far), near < plug.far) {
            let is_heeded = graph.heeds(Property::Rate) && !plug.rate.is_empty();
            let rate = is_heeded.then(|| rate(&plug.rate)).transpose()?;
            // A cable between two ports of one switch carries no traffic.
            if one != other {
                graph.link([one, other], Cable { rate, latency: None })?;
            }
        }
        Ok(())
    }
}

/// The first text between two marks, and what follows it.
fn between(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    text.split_once(open)?.1.split_once(close)
}

fn rate(text: &str) -> Result<Rate, ConfigError> {
    let gbps = text.split_once('x').and_then(|(lanes, speed)| {
        let (_, each) = SPEEDS.into_iter().find(|&(name, _)| name == speed)?;
        Some(f64::from(lanes.parse::<u8>().ok()?) * each)
    });
    let gbps = gbps.ok_or_else(|| {
        let fix = "set network.topology.ignore = \"rate\", and give network.links.rate";
        ConfigError::new("", format!("the rate {} is not known", quoted(text)), fix)
    })?;
    format!("{} Gb/s", (gbps * 100.0).round() / 100.0).parse()
}
