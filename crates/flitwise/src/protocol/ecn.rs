//! Explicit congestion notification with a window for each destination, as in section IV-B of
//! Blumrich, Jiang and Dennison (SC 2018).

use std::sync::Arc;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EndpointContext, EndpointHooks, Fate, Outgoing, Protocol, ProtocolModel};
use crate::network::Network;
use crate::packet::{Flags, Packet};
use crate::settings::{ConfigError, Size, Time, in_range};
use crate::topology::Topology;
use crate::units::Units;

/// The default window in round trips: a lone flow then keeps its link busy on a detour too.
const ROUND_TRIPS: u64 = 2;

/// Congested switch inputs mark packets, acknowledgements bring the marks back, and each mark
/// shrinks the source's window for that destination.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// An input is congested while it holds more than this part of its buffer, not counting what
    /// it has lent to a stash.
    threshold: f64,
    /// The most that a source may have unacknowledged for one destination. By default what its
    /// link sends in two idle round trips to the farthest endpoint.
    window: Option<Size>,
    /// What each marked acknowledgement multiplies the window by. A packet always fits.
    decrease: f64,
    /// What the window regains in each `interval`.
    increase: Size,
    /// The time between increases.
    interval: Time,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            threshold: 0.5,
            window: None,
            decrease: 0.8,
            increase: Size::literal("1 flit"),
            interval: Time::literal("30 cycles"),
        }
    }
}

crate::register!(dyn ProtocolModel, "ecn", Settings);

impl ProtocolModel for Settings {
    fn build(&self, _: &dyn Topology, units: Units) -> Result<Box<dyn Protocol>, ConfigError> {
        let window = self.window.as_ref();
        let window = window.map(|size| units.at_least("window", size, units.packet_flits));
        Ok(Box::new(Ecn {
            threshold: in_range("threshold", self.threshold, 0.0, 1.0)?,
            window: window.transpose()?,
            decrease: in_range("decrease", self.decrease, 0.0, 1.0)?,
            increase: units.at_least("increase", &self.increase, 1)?,
            interval: units.duration("interval", &self.interval)?,
            units,
        }))
    }
}

#[derive(Clone, Copy)]
struct Ecn {
    threshold: f64,
    window: Option<u32>,
    decrease: f64,
    increase: u32,
    interval: Ticks,
    units: Units,
}

impl Protocol for Ecn {
    fn in_endpoint(&self, _: u32, network: &Network) -> Option<Box<dyn EndpointHooks>> {
        let product = (network.round_trip * ROUND_TRIPS).0.div_ceil(self.units.cycle.0);
        let widest = self.window.unwrap_or(product.min(1 << 30) as u32);
        let (by_job, windows) = (network.units_by_job(), FxHashMap::default());
        Some(Box::new(Source { rules: *self, by_job, widest, windows }))
    }

    fn marks_above(&self) -> Option<f64> {
        Some(self.threshold)
    }

    fn needs_acks(&self) -> bool {
        true
    }
}

/// Its growth is worked out when it is needed, so it has no timer.
#[derive(Clone, Copy)]
struct Window {
    unacknowledged: u32,
    /// As of the interval with the number `since`.
    size: u32,
    since: u64,
}

struct Source {
    rules: Ecn,
    by_job: Arc<[Units]>,
    widest: u32,
    /// A window that is open wide and unused has no entry.
    windows: FxHashMap<u32, Window>,
}

impl EndpointHooks for Source {
    fn admits_from(&self, Outgoing { destination, flits, .. }: Outgoing) -> Ticks {
        let Some(window) = self.windows.get(&destination) else { return Ticks::ZERO };
        let needed = window.unacknowledged + u32::from(flits);
        if needed > self.widest {
            return Ticks::NEVER;
        }
        let intervals = needed.saturating_sub(window.size).div_ceil(self.rules.increase);
        Ticks(self.rules.interval.0.saturating_mul(window.since + u64::from(intervals)))
    }

    fn departure(&mut self, packet: &mut Packet, _: &mut EndpointContext) {
        if packet.is_data() && !packet.flags.has(Flags::RESENT) {
            let open = Window { unacknowledged: 0, size: self.widest, since: 0 };
            let window = self.windows.entry(packet.destination).or_insert(open);
            window.unacknowledged += u32::from(packet.flits);
        }
    }

    fn arrival(&mut self, ack: &Packet, endpoint: &mut EndpointContext) -> Fate {
        if ack.is_positive_ack()
            && let Some(window) = self.windows.get_mut(&ack.source)
        {
            let Ecn { decrease, increase, interval, units, .. } = self.rules;
            let now = endpoint.now.0 / interval.0;
            let regained = (now - window.since).saturating_mul(increase.into());
            window.size += regained.min((self.widest - window.size).into()) as u32;
            window.since = now;
            window.unacknowledged -=
                self.by_job[usize::from(ack.job)].flits_of(ack.bytes.into()) as u32;
            if ack.flags.has(Flags::MARKED) {
                window.size = units.packet_flits.max((f64::from(window.size) * decrease) as u32);
            }
            if (window.unacknowledged, window.size) == (0, self.widest) {
                self.windows.remove(&ack.source);
            }
        }
        Fate::Pass
    }
}
