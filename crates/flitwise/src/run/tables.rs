//! The tables of a result.

use std::ops::Range;

use flitwise_engine::Ticks;

use super::Simulation;
use crate::diagnosis::Evidence;
use crate::run::Summary;
use crate::stats::{Bin, JobTally, PathCounts, Rows, Table};
use crate::survey::Cause;

impl Simulation<'_> {
    /// Shows each table of what has been measured so far to `visit`, and gives the
    /// [summary](Self::summary), which shares much of that work.
    pub fn tables(&self, mut visit: impl FnMut(&Table)) -> Summary {
        let (tallies, names) = (self.job_tallies(), self.plan.job_names().collect::<Vec<_>>());
        self.latency_table(&tallies, &names, &mut visit);
        self.hop_table(&tallies, &names, &mut visit);
        self.series_table(&tallies, &names, &mut visit);
        self.endpoint_table(&tallies, &names, &mut visit);
        self.program_tables(&tallies, &names, &mut visit);
        let flits = self.flits_observed();
        let evidence = self.evidence(&flits);
        self.link_table(&evidence, &flits, &mut visit);
        self.switch_table(&evidence, &mut visit);
        self.stash_table(&mut visit);
        self.summarise(&tallies, &flits, &evidence)
    }

    fn latency_table(&self, tallies: &[JobTally], jobs: &[&str], visit: &mut impl FnMut(&Table)) {
        let mut bins = Vec::new();
        for (job, tally) in tallies.iter().enumerate() {
            for (of, latency) in tally.latencies(self.plan.network.acks).into_iter().enumerate() {
                bins.extend(latency.bins().map(|(ticks, count)| (job, of, ticks, count)));
            }
        }
        let rows = Rows::new("latencies", &bins)
            .label("job", jobs, |&(job, ..)| job)
            .label("of", &["network", "packet", "message", "transaction"], |&(_, of, ..)| of)
            .float("latency_ns", |&(.., ticks, _)| self.plan.network.units.unrounded_ns(ticks))
            .integer("count", |&(.., count)| count);
        visit(&rows.table);
    }

    fn hop_table(&self, tallies: &[JobTally], jobs: &[&str], visit: &mut impl FnMut(&Table)) {
        let mut classes = std::collections::BTreeMap::<_, PathCounts>::new();
        for (job, tally) in tallies.iter().enumerate() {
            for (trail, path) in tally.paths() {
                let class = (job, path.switches_passed, trail.is_minimal());
                classes.entry(class).or_default().merge(&path);
            }
        }
        let classes: Vec<_> = classes.into_iter().collect();
        let rows = Rows::new("hops", &classes)
            .label("job", jobs, |((job, ..), _)| *job)
            .integer("hops", |(_, path)| path.switches_passed)
            .flag("minimal", |((.., minimal), _)| *minimal)
            .integer("packets", |(_, path)| path.packets)
            .float("network_latency_ns", |(_, path)| {
                self.mean_ns(path.network_latency, path.packets)
            });
        visit(&rows.table);
    }

    fn series_table(&self, tallies: &[JobTally], jobs: &[&str], visit: &mut impl FnMut(&Table)) {
        let units = &self.plan.network.units;
        // A packet counts whole in one bin, so narrower ones would show loads far above the links' rate.
        let least = units.cycle * u64::from(4 * units.packet_flits);
        let mut bins: Vec<(usize, Range<Ticks>, Bin)> = Vec::new();
        for (job, tally) in tallies.iter().enumerate() {
            bins.extend(tally.series.bins(least).into_iter().map(|(time, bin)| (job, time, bin)));
        }
        let load = |job, time: &Range<Ticks>, flits| self.load(job, flits, time.end - time.start);
        let rows = Rows::new("series", &bins)
            .label("job", jobs, |(job, ..)| *job)
            .float("start_ns", |(_, time, _)| units.unrounded_ns(time.start))
            .float("end_ns", |(_, time, _)| units.unrounded_ns(time.end))
            .float("injected", |(job, time, bin)| load(*job, time, bin.injected_flits))
            .float("accepted", |(job, time, bin)| load(*job, time, bin.accepted_flits))
            .integer("packets", |(.., bin)| bin.packets)
            .float("network_latency_ns", |(.., bin)| self.mean_ns(bin.network_latency, bin.packets))
            .float("packet_latency_ns", |(.., bin)| self.mean_ns(bin.packet_latency, bin.packets))
            .float("max_network_latency_ns", |(.., bin)| {
                self.mean_ns(bin.max_network_latency.0.into(), bin.packets.min(1))
            });
        visit(&rows.table);
    }

    fn endpoint_table(&self, tallies: &[JobTally], jobs: &[&str], visit: &mut impl FnMut(&Table)) {
        let mut endpoints = Vec::new();
        for (job, tally) in tallies.iter().enumerate() {
            endpoints.extend(self.endpoint_loads(job, tally).into_iter().map(|it| (job, it)));
        }
        let topology = &self.plan.network.topology;
        let rows = Rows::new("endpoints", &endpoints)
            .label("job", jobs, |&(job, _)| job)
            .integer("endpoint", |(_, it)| it.endpoint)
            .integer("switch", |(_, it)| topology.attachment(it.endpoint).0)
            .float("injected", |(_, it)| it.injected)
            .float("accepted", |(_, it)| it.accepted)
            .integer("rank", |(_, it)| it.rank);
        visit(&rows.table);
    }

    fn link_table(&self, evidence: &Evidence, flits: &[u64], visit: &mut impl FnMut(&Table)) {
        let (network, census, span) = (&self.plan.network, &evidence.census, self.observed_span());
        let links: Vec<_> = evidence.links.wired().enumerate().collect();
        let length_ns = network.units.ns(span.end - span.start);
        let shares = census.shares();
        let number = |(switch, port)| network.topology.port_number(switch, port);
        let has_failed = |end| network.failures.is_down(end, self.now());
        let mut rows = Rows::new("links", &links)
            .integer("link", |(row, _)| *row)
            .label("kind", network.topology.link_kinds(), |(_, (_, ends))| ends.kind.index())
            .optional_integer("from_switch", |(_, (_, ends))| Some(ends.from?.0))
            .optional_integer("from_port", |(_, (_, ends))| ends.from.map(number))
            .optional_integer("to_switch", |(_, (_, ends))| Some(ends.to?.0))
            .optional_integer("to_port", |(_, (_, ends))| ends.to.map(number))
            .optional_integer("endpoint", |(_, (_, ends))| ends.endpoint)
            .flag("failed", |(_, (_, ends))| ends.from.or(ends.to).is_some_and(has_failed))
            .integer("flits", |(_, (link, _))| flits[link.0])
            .float("utilisation", |(_, (link, _))| evidence.utilisation[link.0])
            .integer("buffer_flits", |(_, (_, to))| {
                self.plan.design.input_buffer(to.kind).capacity()
            })
            .float("occupancy_flits", |(_, (link, _))| {
                census.links[link.0].occupancy.flit_ticks / evidence.surveyed
            })
            .integer("peak_occupancy_flits", |(_, (link, _))| census.links[link.0].occupancy.peak);
        for (name, cause) in [
            ("stall_link_ns", Cause::Link),
            ("stall_credits_ns", Cause::Credits),
            ("stall_vc_ns", Cause::Vc),
            ("stall_switch_ns", Cause::Switch),
            ("stall_stash_ns", Cause::Stash),
        ] {
            rows = rows.float(name, move |(_, (link, _))| {
                census.links[link.0].stalls[cause as usize] / evidence.surveyed * length_ns
            });
        }
        visit(&rows.float("blame", |(_, (link, _))| shares[link.0]).table);
    }

    fn switch_table(&self, evidence: &Evidence, visit: &mut impl FnMut(&Table)) {
        let topology = &self.plan.network.topology;
        let switches: Vec<_> = (0u32..).zip(&evidence.census.switches).collect();
        let names: Vec<_> = (0..topology.switches()).map(|it| topology.switch_name(it)).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let rows = Rows::new("switches", &switches)
            .integer("switch", |&(switch, _)| switch)
            .label("name", &names, |&(switch, _)| switch as usize)
            .float("x", |&(switch, _)| topology.position(switch)[0])
            .float("y", |&(switch, _)| topology.position(switch)[1])
            .float("waiting_flits", |(_, census)| census.waiting.flit_ticks / evidence.surveyed)
            .integer("stash_flits", |&(switch, _)| self.plan.switch_memory(switch).1)
            .float("stash_occupancy_flits", |(_, it)| it.stashed.flit_ticks / evidence.surveyed)
            .integer("peak_stash_occupancy_flits", |(_, census)| census.stashed.peak);
        visit(&rows.table);
    }

    fn stash_table(&self, visit: &mut impl FnMut(&Table)) {
        let log = &self.observer.surveyor.stashes;
        let mut readings = Vec::new();
        for (time, flits) in &log.surveys {
            readings.extend(log.switches.iter().zip(flits).map(|(&at, &flits)| (at, *time, flits)));
        }
        let rows = Rows::new("stashes", &readings)
            .integer("switch", |&(switch, ..)| switch)
            .float("time_ns", |&(_, time, _)| self.plan.network.units.unrounded_ns(time))
            .integer("occupancy_flits", |&(.., flits)| flits);
        visit(&rows.table);
    }

    pub(super) fn mean_ns(&self, ticks: u128, samples: u64) -> f64 {
        ticks as f64 / samples as f64 / self.plan.network.units.ticks_per_ns
    }
}
