//! Slim Fly (Besta and Hoefler, SC 2014), on the graphs of McKay, Miller and Širáň.

mod field;

use std::sync::Arc;

use field::Field;
use flitwise_engine::Divisor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::global_links::on_circle_of_groups;
use super::{FarthestPair, Peer, Topology, TopologyModel, check_size};
use crate::ids::{LinkKind, MAX_RADIX, Port};
use crate::settings::{ConfigError, in_range};

/// 2q² switches, none more than two links from another, each with about 3q/2 links to others.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// A prime, or a power of one, from 3 up: the switches in each of 2q groups.
    q: u32,
    /// Endpoints on each switch. By default half as many as its links to others, rounded up.
    endpoints_per_switch: Option<u32>,
}

crate::register!(dyn TopologyModel, "slim_fly", Settings);

impl TopologyModel for Settings {
    fn build(&self) -> Result<Arc<dyn Topology>, ConfigError> {
        let q = in_range("q", self.q, 3, MAX_RADIX)?;
        let Some(field) = Field::new(q) else {
            let has_field = |&order: &u32| Field::new(order).is_some();
            let near =
                [(3..q).rfind(has_field), (q..).find(has_field)].map(Option::unwrap_or_default);
            let fix = format!("use one that is, such as {} or {}", near[0], near[1]);
            return Err(ConfigError::new("q", format!("{q} is not a power of a prime"), fix));
        };
        let steps =
            [0, 1].map(|half| exponents(q).map(|it| field.power(it + half)).collect::<Vec<_>>());
        let links = steps[0].len() as u32 + q;
        let per_switch = self.endpoints_per_switch.unwrap_or(links.div_ceil(2));
        let per_switch = u64::from(in_range("endpoints_per_switch", per_switch, 1, MAX_RADIX)?);
        let switches = u64::from(2 * q * q);
        check_size(per_switch + u64::from(links), switches, switches * per_switch)?;
        Ok(Arc::new(SlimFly { field, steps, endpoints_per_switch: Divisor::new(per_switch) }))
    }
}

/// Every other exponent of the primitive element, such that each power's negative is among them.
fn exponents(q: u32) -> impl Iterator<Item = usize> {
    let q = q as usize;
    // With q = 4w - 1 the negative of an even power is an odd one.
    let shifted_from = if q % 4 == 3 { (q + 1) / 4 } else { q };
    let count = if q % 4 == 3 { q.div_ceil(2) } else { q / 2 };
    (0..count).map(move |nth| 2 * nth - usize::from(nth >= shifted_from))
}

/// A Slim Fly. Its first q groups are the points (x, y) of a plane, by x; the others are its lines
/// y = mx + c, by m. Global links join a line to its points.
///
/// A switch's ports are its endpoints', then the local ones, then one to each group of the other half.
struct SlimFly {
    field: Field,
    /// For each half, the differences between members of a group that have a link.
    steps: [Vec<u32>; 2],
    endpoints_per_switch: Divisor,
}

impl SlimFly {
    const LOCAL: LinkKind = LinkKind(1);
    const GLOBAL: LinkKind = LinkKind(2);

    fn first_local_port(&self) -> u32 {
        self.endpoints_per_switch.value() as u32
    }

    fn first_global_port(&self) -> u32 {
        self.first_local_port() + self.steps[0].len() as u32
    }
}

impl Topology for SlimFly {
    fn switches(&self) -> u32 {
        2 * self.field.order().pow(2)
    }

    fn endpoints(&self) -> u32 {
        self.switches() * self.first_local_port()
    }

    fn radix(&self) -> u32 {
        self.first_global_port() + self.field.order()
    }

    fn link_kinds(&self) -> &'static [&'static str] {
        &["endpoint", "local", "global"]
    }

    fn peer(&self, switch: u32, port: Port) -> Peer {
        let (field, q, port) = (&self.field, self.field.order(), u32::from(port.0));
        let (half, group, member) = (switch / q / q, switch / q % q, switch % q);
        let link = |half: u32, group: u32, member: u32, port: u32, kind| Peer::Switch {
            switch: (half * q + group) * q + member,
            port: Port(port as u16),
            kind,
        };
        if let Some(far_group) = port.checked_sub(self.first_global_port()) {
            let rise = field.multiply(group, far_group);
            let far =
                if half == 0 { field.subtract(member, rise) } else { field.add(member, rise) };
            link(1 - half, far_group, far, self.first_global_port() + group, Self::GLOBAL)
        } else if let Some(nth) = port.checked_sub(self.first_local_port()) {
            let steps = &self.steps[half as usize];
            let step = steps[nth as usize];
            let back = steps.iter().position(|&other| field.add(step, other) == 0);
            let port = self.first_local_port() + back.expect("steps come in opposite pairs") as u32;
            link(half, group, field.add(member, step), port, Self::LOCAL)
        } else {
            Peer::Endpoint(switch * self.first_local_port() + port)
        }
    }

    /// No link joins two groups of one half.
    fn farthest_pair(&self) -> FarthestPair {
        let destination = self.field.order() * self.first_local_port();
        FarthestPair { source: 0, destination, hops: 2 }
    }

    #[inline]
    fn attachment(&self, endpoint: u32) -> (u32, Port) {
        let (switch, port) = self.endpoints_per_switch.split(endpoint);
        (switch, Port(port as u16))
    }

    fn default_routing(&self) -> &'static str {
        "shortest_path"
    }

    fn group_endpoints(&self) -> Option<u32> {
        Some(self.field.order() * self.first_local_port())
    }

    fn position(&self, switch: u32) -> [f64; 2] {
        let q = self.field.order();
        on_circle_of_groups((switch / q, 2 * q), (switch % q, q))
    }
}
