//! The stash's settings, and the partitions that follow from them.

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Host, Needs, StashUseModel};
use crate::link::LinkSpec;
use crate::network::Network;
use crate::settings::{AutoOr, Chosen, ConfigError, OneOrMany, PerLink, Size, Time, in_range};

/// The idle parts of the port buffers, pooled.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct StashSettings {
    /// What it is for: one use or a list.
    #[serde(rename = "use")]
    uses: OneOrMany<Chosen<dyn StashUseModel>>,
    /// The part of each port's input and output buffer that goes to the pool; none for a kind of
    /// link that is not named. `"auto"` lends all but the link's round trip and a packet for each VC.
    #[serde(default = "default_share")]
    share: PerLink<AutoOr<f64>>,
    /// The part of the pool that may be used.
    #[serde(default = "all")]
    usable: f64,
    /// Whether retrieved packets have a row bus of their own at each port.
    #[serde(default)]
    retrieval_bus: bool,
    /// How a port's memory serves its normal use and the stash at once.
    #[serde(default)]
    memory: Memory,
    /// The page of the heap. A packet then takes whole pages, and the heap's lists take their room
    /// from the pool. By default neither costs anything.
    page: Option<Size>,
    /// The time that a location, retrieve or delete message takes.
    #[serde(default = "default_side_band_latency")]
    side_band_latency: Time,
    /// The least time between two such messages in one switch. By default there is no limit.
    side_band_interval: Option<Time>,
}

/// How a port's memory serves its normal use and the stash at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Memory {
    /// With two read and two write ports, so that nothing waits.
    #[default]
    FourPorted,
    /// With one of each at twice the speed, which gives the same timing.
    DoubleSpeed,
    /// With two interleaved banks. A read that would start on a busy bank waits for a cycle, and
    /// partitions and pages have an even number of flits.
    Banked,
}

fn default_share() -> PerLink<AutoOr<f64>> {
    PerLink::All(AutoOr::Auto)
}

fn all() -> f64 {
    1.0
}

fn default_side_band_latency() -> Time {
    Time::literal("5 cycles")
}

pub(crate) struct StashDesign {
    pub(super) uses: Vec<Chosen<dyn StashUseModel>>,
    pub(crate) needs: Needs,
    /// By link kind, the flits that a port's input and output buffer each give up.
    pub(crate) lent_flits: Vec<[u32; 2]>,
    /// By link kind, the flits of a port's partition that may be used: whole pages.
    pub(crate) usable_flits: Vec<u32>,
    pub(crate) page: u32,
    pub(crate) has_retrieval_bus: bool,
    pub(crate) is_banked: bool,
    pub(crate) side_band_latency: Ticks,
    pub(crate) side_band_interval: Ticks,
}

impl StashDesign {
    /// A warning for each kind of link whose ports lend what they need themselves.
    pub(crate) fn warnings(
        &self,
        sizes: &[[u32; 2]],
        turnaround: Ticks,
        network: &Network,
    ) -> Vec<String> {
        let warning = |((link, sizes), lent): ((&LinkSpec, &[u32; 2]), &[u32; 2])| {
            let lenders = sizes.iter().zip(lent).filter(|&(_, &lent)| lent > 0);
            let (left, needed) =
                (lenders.map(|(size, lent)| size - lent).min()?, link.round_trip_flits(turnaround));
            (left < needed).then(|| {
            format!(
                "the stash leaves {} ports {left} flits, less than their link's round trip of {needed}, \
                 so these links cannot run at full rate: lower the share, or set it to \"auto\"",
                link.name
            )
        })
        };
        network.links.iter().zip(sizes).zip(&self.lent_flits).filter_map(warning).collect()
    }
}

impl StashSettings {
    pub(crate) fn needs(&self) -> Needs {
        self.uses.0.iter().map(|model| model.needs()).fold(Needs::default(), Needs::with)
    }

    /// The stash, if there is one, for input and output `buffers` of these sizes by link kind, in
    /// a switch that adds `turnaround` to a link's round trip.
    pub(crate) fn design(
        &self,
        buffers: &[[u32; 2]],
        turnaround: Ticks,
        network: &Network,
    ) -> Result<Option<StashDesign>, ConfigError> {
        let (units, kinds) = (network.units, network.topology.link_kinds());
        let usable = in_range("usable", self.usable, 0.0, 1.0)?;
        let shares = PerLink::resolve(Some(&self.share), "share", kinds, |share| match *share {
            AutoOr::Auto => Ok(AutoOr::Auto),
            AutoOr::Given(part) => in_range("", part, 0.0, 1.0).map(AutoOr::Given),
        })?;
        if matches!(&self.uses.0[..], [only] if only.kind() == "none") {
            return Ok(None);
        }
        self.check_uses(network)?;

        let granule = if self.memory == Memory::Banked { 2 } else { 1 };
        let page = self.page(granule, network)?;
        let lend = |((sizes, share), link): ((&[u32; 2], Option<_>), &LinkSpec)| {
            let needed = link.round_trip_flits(turnaround) + link.vcs * units.packet_flits;
            let lent = sizes.map(|flits| match share.unwrap_or(AutoOr::Given(0.0)) {
                AutoOr::Auto => flits.saturating_sub(needed),
                AutoOr::Given(share) => part_of(flits, share),
            });
            lent.map(|flits| flits / granule * granule)
        };
        let lent_flits: Vec<_> = buffers.iter().zip(shares).zip(&network.links).map(lend).collect();
        let room = |&[input, output]: &[u32; 2]| {
            let heap = if self.page.is_some() {
                beside_lists(input + output, page, network)
            } else {
                input + output
            };
            part_of(heap, usable) / page * page
        };
        let usable_flits: Vec<_> = lent_flits.iter().map(room).collect();
        self.check_room(&usable_flits, network)?;

        let latency = units.time("side_band_latency", &self.side_band_latency)?;
        let interval = self.side_band_interval.as_ref().map(|time| units.ticks(time));
        let interval = interval.transpose().map_err(|error| error.within("side_band_interval"))?;
        Ok(Some(StashDesign {
            uses: self.uses.0.clone(),
            needs: self.needs(),
            lent_flits,
            usable_flits,
            page,
            has_retrieval_bus: self.retrieval_bus,
            is_banked: self.memory == Memory::Banked,
            side_band_latency: network.pace.core.ceil(latency.max(Ticks(1))),
            side_band_interval: interval.unwrap_or_default(),
        }))
    }

    fn check_uses(&self, network: &Network) -> Result<(), ConfigError> {
        let uses = &self.uses.0;
        if uses.is_empty() {
            return Err(ConfigError::new("use", "the list is empty", "name a use, or \"none\""));
        }
        if network.reply_queue.is_some() {
            let problem =
                "a blocked request in the stash could hold up the replies that it waits for";
            return Err(ConfigError::new(
                ".network.endpoint.reply_queue",
                problem,
                "remove it, or the stash",
            ));
        }
        for (at, model) in uses.iter().enumerate() {
            let key = if uses.len() > 1 { format!("use[{at}]") } else { "use".into() };
            model
                .build(&Host { network, pool_flits: 0, end_ports: 0 })
                .map_err(|e| e.within(&key))?;
            let rival = uses[..at].iter().find(|earlier| {
                earlier.kind() == model.kind() || earlier.needs().custody && model.needs().custody
            });
            if let Some(rival) = rival {
                let problem = format!(
                    "`{}` and `{}` would store the same packets",
                    rival.kind(),
                    model.kind()
                );
                return Err(ConfigError::new(
                    &key,
                    problem,
                    "keep one; `srp` and `lhrp` include retransmission",
                ));
            }
        }
        Ok(())
    }

    fn page(&self, granule: u32, network: &Network) -> Result<u32, ConfigError> {
        let Some(size) = &self.page else { return Ok(granule) };
        match network.units.at_least("page", size, 1)? {
            flits if flits.is_multiple_of(granule) => Ok(flits),
            flits => Err(ConfigError::new(
                "page",
                format!("a page of {flits} flits does not lie evenly in two banks"),
                format!("use \"{} flits\", or another memory", flits + 1),
            )),
        }
    }

    /// Every switch with endpoints must be able to store a packet.
    fn check_room(&self, usable_flits: &[u32], network: &Network) -> Result<(), ConfigError> {
        let (topology, packet) = (&network.topology, network.units.packet_flits);
        let has_place = |switch| {
            let mut kinds = topology.peers(switch).filter_map(|peer| peer.kind());
            kinds.any(|kind| usable_flits[kind.index()] >= packet)
        };
        let mut edge_switches =
            (0..topology.endpoints()).map(|endpoint| topology.attachment(endpoint).0);
        if usable_flits[0] >= packet || edge_switches.all(has_place) {
            return Ok(());
        }
        let problem =
            format!("no port of some switch lends enough for one packet of {packet} flits");
        let fix = "raise share, such as { endpoint = 0.875, local = 0.75 }, or usable, or enlarge the buffers";
        let (key, fix) = match self.page {
            Some(_) => ("page", format!("use smaller pages, or {fix}")),
            None => (if self.usable < 1.0 { "usable" } else { "share" }, fix.into()),
        };
        Err(ConfigError::new(key, problem, fix))
    }
}

fn part_of(flits: u32, part: f64) -> u32 {
    // A decimal part of a round size is whole, though not in binary.
    (f64::from(flits) * part + 1e-6) as u32
}

/// What a paged heap can hold in `flits`. Each page needs a link to the next, and a count of its flits.
fn beside_lists(flits: u32, page: u32, network: &Network) -> u32 {
    let bits_for = |values: u32| u64::from(values.next_power_of_two().ilog2());
    let flit_bits = 8 * u64::from(network.units.flit_bytes);
    let page_bits = u64::from(page) * flit_bits + bits_for(flits / page + 1) + bits_for(page);
    (u64::from(flits) * flit_bits / page_bits) as u32 * page
}
