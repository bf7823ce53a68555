//! Handing out time on the links to a switch's endpoints.

use flitwise_engine::Ticks;

use crate::ids::Port;
use crate::packet::{Flags, Packet};
use crate::settings::{ConfigError, in_range};
use crate::switch::stash::Host;

/// The authors' default for SRP.
pub(super) const OVERHEAD: f64 = 1.03;

pub(super) struct Schedule {
    /// By port, the end of the time that has been granted.
    free_at: Box<[Ticks]>,
    cycle: Ticks,
    overhead: f64,
}

impl Schedule {
    pub(super) fn new(host: &Host, overhead: f64) -> Result<Self, ConfigError> {
        Ok(Self {
            free_at: vec![Ticks::ZERO; host.network.topology.radix() as usize].into(),
            cycle: host.network.units.cycle,
            overhead: in_range("overhead", overhead, 1.0, 100.0)?,
        })
    }

    /// Books a port's link for some flits, and makes an `answer` that is sent `now` say from when.
    pub(super) fn grant(
        &mut self,
        port: Port,
        flits: u32,
        mut answer: Packet,
        now: Ticks,
    ) -> Packet {
        let start = self.free_at[port.index()].max(now);
        let length = (self.cycle * flits.into()).0 as f64 * self.overhead;
        self.free_at[port.index()] = start + Ticks(length.round() as u64);
        answer.flags.insert(Flags::GRANT);
        answer.scratch = ((start - now).0 / self.cycle.0).try_into().unwrap_or(u32::MAX);
        answer
    }

    /// The time that an answer grants, or zero if it grants none.
    pub(super) fn start(&self, answer: &Packet) -> Ticks {
        match answer.flags.has(Flags::GRANT) {
            true => answer.injected + self.cycle * answer.scratch.into(),
            false => Ticks::ZERO,
        }
    }
}
