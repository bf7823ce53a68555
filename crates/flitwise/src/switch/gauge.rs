//! A congestion sensor: counts of flits by output, which a routing sees after a delay.

use std::collections::VecDeque;

use flitwise_engine::Ticks;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Demands;
use super::minimal_flits::MinimalFlits;
use crate::buffer::Credit;
use crate::ids::{Port, Vc, VcSet};
use crate::network::Network;
use crate::routing::Route;
use crate::settings::{ConfigError, Time};

/// What an adaptive routing reads as the queue before a hop. The input-queued router has a rule
/// of its own without it: the flits that are routed to a port, and those whose credits are overdue.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct SensorSettings {
    /// Which flits count. By default `output`, or in `cut_through` `downstream`.
    counts: Option<Counts>,
    /// Whether only those of packets that have taken no detour count (minCred).
    only_minimal: bool,
    /// Whether a hop shows the flits of its whole port, or those of its own VCs.
    per: Scope,
    /// The time until a change is seen. None is seen before the next cycle.
    delay: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Counts {
    /// Those that have a place at the output, until they are granted its link.
    Output,
    /// Those that have been granted the link, until their credits are back.
    Downstream,
    /// Both.
    OutputAndDownstream,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Scope {
    Port,
    Vc,
}

impl Default for SensorSettings {
    fn default() -> Self {
        Self { counts: None, only_minimal: false, per: Scope::Port, delay: Time::literal("0 ns") }
    }
}

impl SensorSettings {
    pub(super) fn demands(&self) -> Demands {
        Demands { senses_vcs: self.per == Scope::Vc, ..Demands::default() }
    }

    /// The same for a switch that grants an output and its link at once.
    pub(super) fn of_credits(&self) -> Result<Self, ConfigError> {
        if self.counts == Some(Counts::Output) {
            let problem = "this switch takes a packet's credits with its place at the output";
            return Err(ConfigError::new("sensor.counts", problem, "remove this key"));
        }
        Ok(Self { counts: Some(Counts::Downstream), ..self.clone() })
    }

    /// A gauge for switches with at most `vcs` on a link.
    pub(super) fn gauge(&self, network: &Network, vcs: usize) -> Result<Gauge, ConfigError> {
        let delay = network.units.time("sensor.delay", &self.delay)?;
        if !network.is_adaptive() {
            return Ok(Gauge::default());
        }
        let counts = self.counts.unwrap_or(Counts::Output);
        let (radix, counts_downstream) =
            (network.topology.radix() as usize, counts != Counts::Output);
        let width = if self.per == Scope::Vc { vcs } else { 1 };
        Ok(Gauge {
            counts_output: counts != Counts::Downstream,
            counts_downstream,
            delay,
            width,
            flits: vec![0; radix * width].into(),
            vcs,
            minimal: vec![MinimalFlits::default(); if self.only_minimal { radix * vcs } else { 0 }]
                .into(),
            grants: Changes::default(),
            credits: vec![Changes::default(); if counts_downstream { radix } else { 0 }].into(),
        })
    }
}

/// One switch's counts. The default, for a routing that never looks, counts nothing.
#[derive(Clone, Default)]
pub(super) struct Gauge {
    counts_output: bool,
    counts_downstream: bool,
    delay: Ticks,
    /// Counters for each port.
    width: usize,
    /// Negative for a while if a credit is counted before its grant, but never when it is read.
    flits: Box<[i32]>,
    vcs: usize,
    /// By port and VC, if only minimal packets count.
    minimal: Box<[MinimalFlits]>,
    grants: Changes,
    /// By port, as they are handed over early and only those of one link are in order.
    credits: Box<[Changes]>,
}

/// Changes that are not yet seen: when they will be, of which counter, and by how much.
#[derive(Clone, Default)]
struct Changes(VecDeque<(Ticks, u32, i32)>);

impl Changes {
    #[inline(always)]
    fn apply(&mut self, counters: &mut [i32], now: Ticks) {
        while let Some(&(time, counter, flits)) = self.0.front()
            && time <= now
        {
            counters[counter as usize] += flits;
            self.0.pop_front();
        }
    }
}

impl Gauge {
    #[inline(always)]
    fn counter(&self, port: Port, vc: Vc) -> u32 {
        (port.index() * self.width + vc.index().min(self.width - 1)) as u32
    }

    #[inline(always)]
    fn grant(&mut self, port: Port, vc: Vc, flits: i32, now: Ticks) {
        if flits != 0 {
            self.grants.apply(&mut self.flits, now);
            self.grants.0.push_back((now + self.delay, self.counter(port, vc), flits));
        }
    }

    /// What the order of a VC's packets says of a train. Any counts unless only minimal ones do.
    #[inline(always)]
    fn counts(&mut self, port: Port, vc: Vc, ask: impl FnOnce(&mut MinimalFlits) -> bool) -> bool {
        self.minimal.get_mut(port.index() * self.vcs + vc.index()).is_none_or(ask)
    }

    /// Counts flits that get a place at the output of their route.
    #[inline]
    pub(super) fn enqueue(&mut self, route: Route, vc: Vc, flits: u16, now: Ticks) {
        let counts = self.counts(route.port, vc, |order| {
            order.enqueue(flits, route.is_minimal);
            route.is_minimal
        });
        self.grant(route.port, vc, i32::from(flits) * i32::from(self.counts_output & counts), now);
    }

    /// Counts flits that are granted their link.
    #[inline]
    pub(super) fn send(&mut self, port: Port, vc: Vc, flits: u16, now: Ticks) {
        if self.counts(port, vc, |order| order.send(flits)) {
            let sign = i32::from(self.counts_downstream) - i32::from(self.counts_output);
            self.grant(port, vc, i32::from(flits) * sign, now);
        }
    }

    /// Counts a credit from its time on.
    #[inline]
    pub(super) fn credit(&mut self, Credit { time, flits, port, vc, .. }: Credit, now: Ticks) {
        if self.counts(port, vc, |order| order.credit(flits)) && self.counts_downstream {
            let change = (time + self.delay, self.counter(port, vc), -i32::from(flits));
            self.credits[port.index()].apply(&mut self.flits, now);
            self.credits[port.index()].0.push_back(change);
        }
    }

    /// What is seen of some VCs of a port.
    #[inline]
    pub(super) fn read(&mut self, port: Port, vcs: VcSet, now: Ticks) -> u32 {
        self.grants.apply(&mut self.flits, now);
        if let Some(credits) = self.credits.get_mut(port.index()) {
            credits.apply(&mut self.flits, now);
        }
        match &self.flits[port.index() * self.width..][..self.width] {
            [all] => *all as u32,
            by_vc => vcs.iter().map_while(|vc| by_vc.get(vc.index())).sum::<i32>() as u32,
        }
    }

    /// Whether every count is back at zero, or on its way there.
    pub(super) fn is_drained(&self) -> bool {
        let mut flits = self.flits.clone();
        for changes in self.credits.iter().chain([&self.grants]) {
            changes.clone().apply(&mut flits, Ticks::NEVER);
        }
        flits.iter().all(|&flits| flits == 0)
    }
}
