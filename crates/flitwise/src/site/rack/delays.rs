//! How far ahead a rack must keep its calendars.

use flitwise_engine::Ticks;

use crate::ids::LinkKind;
use crate::link::LinkSpec;
use crate::network::Network;

/// What a switch adds to the latencies of its links.
pub(crate) struct Delays {
    /// From the time at which it sends a flit, and a credit, until that is on its link.
    pub(crate) flit: Ticks,
    pub(crate) credit: Ticks,
    /// How far ahead of the cycle that runs it may send a credit.
    pub(crate) credit_lag: Ticks,
    /// What a credit takes in the switch that gets it.
    pub(crate) credit_intake: Ticks,
    /// At least the time from any cycle until all that it sends is on its links, and from a train's
    /// arrival until all its flits would have moved on in an idle switch.
    pub(crate) longest: Ticks,
}

impl Delays {
    /// For an arrival at a switch. Its sender may be a window ahead, which is no longer than a link.
    pub(super) fn horizon(&self, network: &Network) -> Ticks {
        let from_switch = (longest_of(network.classes.iter()) + Ticks(1)) * 2
            + self.flit.max(self.credit + self.credit_lag);
        from_switch.max(self.at_nics(network) * 2) + self.credit_intake
    }

    /// For an arrival at an endpoint.
    pub(super) fn at_nics(&self, network: &Network) -> Ticks {
        let links = network.classes.iter().filter(|link| link.kind == LinkKind::ENDPOINT);
        longest_of(links) + self.longest
    }
}

fn longest_of<'a>(links: impl Iterator<Item = &'a LinkSpec>) -> Ticks {
    links.map(|link| link.latency.max(link.credit_latency)).max().unwrap_or_default()
}
