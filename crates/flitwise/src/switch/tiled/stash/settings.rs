//! The stash's settings, and the partitions that follow from them.

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::{ConfigError, OneOrMany, PerLink, Time, in_range};
use crate::network::Network;

/// What the stash is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Use {
    /// Nothing: there is no stash, and ports keep their whole buffers.
    None,
    /// The first switch keeps a copy of each packet until it is acknowledged.
    Retransmission,
}

/// The idle parts of the port buffers, pooled.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StashSettings {
    /// What it is for: one use or a list.
    #[serde(rename = "use")]
    uses: OneOrMany<Use>,
    /// The part of each port's input and output buffer that goes to the pool; none for a kind of
    /// link that is not named.
    share: Option<PerLink<f64>>,
    /// The part of the pool that may be used.
    #[serde(default = "all")]
    usable: f64,
    /// The time that a location or delete message takes.
    #[serde(default = "default_side_band_latency")]
    side_band_latency: Time,
}

fn all() -> f64 {
    1.0
}

fn default_side_band_latency() -> Time {
    Time::literal("5 cycles")
}

pub(crate) struct StashDesign {
    /// By link kind, the flits that a port's input and output buffer each give up.
    pub(crate) lent_flits: Vec<[u32; 2]>,
    /// By link kind, the flits of a port's partition that may be used.
    pub(crate) usable_flits: Vec<u32>,
    pub(crate) side_band_latency: Ticks,
}

impl StashSettings {
    /// The stash, if there is one, for input and output `buffers` of these sizes by link kind.
    pub(crate) fn design(
        &self,
        buffers: &[[u32; 2]],
        network: &Network,
    ) -> Result<Option<StashDesign>, ConfigError> {
        let usable = in_range("usable", self.usable, 0.0, 1.0)?;
        let kinds = network.topology.link_kinds();
        let shares = PerLink::resolve(self.share.as_ref(), "share", kinds, |&share| {
            in_range("", share, 0.0, 1.0)
        })?;
        if self.uses.0.is_empty() {
            return Err(ConfigError::new("use", "the list is empty", "name a use, or \"none\""));
        }
        if !self.uses.0.contains(&Use::Retransmission) {
            return Ok(None);
        }
        if self.uses.0.contains(&Use::None) {
            return Err(ConfigError::new(
                "use",
                "\"none\" contradicts the other uses",
                "remove one or the other",
            ));
        }
        if !network.acks {
            let problem = "the stash frees a copy when its packet is acknowledged, and there are no acknowledgements";
            return Err(ConfigError::new(
                ".network.endpoint.acks",
                problem,
                "set it to true, or the stash's use to \"none\"",
            ));
        }
        // A decimal share of a round size is whole, though not in binary.
        let part = |flits: u32, part: f64| (f64::from(flits) * part + 1e-6) as u32;
        let lend = |(sizes, share): (&[u32; 2], Option<f64>)| {
            sizes.map(|flits| part(flits, share.unwrap_or(0.0)))
        };
        let lent_flits: Vec<_> = buffers.iter().zip(shares).map(lend).collect();
        let usable_flits: Vec<_> =
            lent_flits.iter().map(|[input, output]| part(input + output, usable)).collect();

        let packet = network.units.packet_flits;
        let has_place = |switch| {
            network
                .topology
                .peers(switch)
                .filter_map(|peer| peer.kind())
                .any(|kind| usable_flits[kind.index()] >= packet)
        };
        let mut edge_switches = (0..network.topology.endpoints())
            .map(|endpoint| network.topology.attachment(endpoint).0);
        if usable_flits[0] < packet && !edge_switches.all(has_place) {
            let problem =
                format!("no port of some switch lends enough for one packet of {packet} flits");
            let fix = "raise share, such as { endpoint = 0.875, local = 0.75 }, or usable, or enlarge the buffers";
            return Err(ConfigError::new(
                if usable < 1.0 { "usable" } else { "share" },
                problem,
                fix,
            ));
        }
        let latency = network
            .units
            .ticks(&self.side_band_latency)
            .map_err(|error| error.within("side_band_latency"))?;
        let side_band_latency = network.pace.core.ceil(latency.max(Ticks(1)));
        Ok(Some(StashDesign { lent_flits, usable_flits, side_band_latency }))
    }
}
