//! Taking surveys. Each thread counts for its own switches, so that only the chains of full buffers
//! are left to one. No sum's order depends on the threads.

use flitwise_engine::{Engine, Ticks};
use rustc_hash::{FxHashMap, FxHashSet};

use super::blame::{Culprit, Root, WaitGraph, Waiting, WaitingInput};
use super::census::{Blame, Level, LinkCensus, SwitchCensus, Totals};
use super::{Census, StashLog};
use crate::ids::Port;
use crate::network::{LinkId, Links};
use crate::site::Site;
use crate::survey::{Activity, Cause, Holdup, Survey};

type Stalls = [f64; Cause::COUNT];

pub(crate) struct Surveyor {
    /// By switch.
    records: Vec<Record>,
    pub(crate) stashes: StashLog,
    totals: Totals,
    /// What has been traced from queues that wait for a nearly full buffer.
    traced: FxHashMap<Culprit, Blame>,
}

/// What the surveys of one switch add up to.
#[derive(Default)]
struct Record {
    levels: SwitchCensus,
    /// By port, the occupancy of its input buffer and the stalls for its output.
    ports: Vec<(Level, Stalls)>,
    /// Those that count for the link into a port.
    stalls_before: FxHashMap<Port, Stalls>,
    blame: FxHashMap<Culprit, Blame>,
    /// At the latest survey.
    stashed: u32,
}

/// What one survey of a site leaves to be done.
#[derive(Default)]
struct Sighting {
    /// Flits, by cause.
    waiting: [u64; Cause::COUNT],
    sources: u64,
    has_blocked_source: bool,
    inputs: Vec<WaitingInput>,
    /// What must be followed downstream: from inputs, from further in, and from sources.
    chains: [Vec<Waiting>; 3],
}

fn charge(blame: &mut Blame, holdup: Holdup, weight: f64) {
    match holdup.flits {
        0 => blame.blocking += weight,
        flits => blame.queueing += f64::from(flits) * weight,
    }
}

impl Record {
    fn count(
        &mut self,
        switch: u32,
        survey: &Survey,
        links: Links,
        weight: f64,
        seen: &mut Sighting,
    ) {
        self.ports.resize(survey.occupancy.len(), Default::default());
        for ((occupancy, _), &flits) in self.ports.iter_mut().zip(&survey.occupancy) {
            occupancy.add(flits, weight);
        }
        let holdups = survey.at_inputs.iter().map(|(.., holdup)| holdup).chain(&survey.inside);
        self.levels.waiting.add(holdups.map(|holdup| holdup.flits).sum(), weight);
        self.levels.stashed.add(survey.stashed, weight);
        self.stashed = survey.stashed;

        let at_inputs =
            survey.at_inputs.iter().map(|&(port, vc, holdup)| (Some((port, vc)), holdup));
        for (input, holdup) in at_inputs.chain(survey.inside.iter().map(|&holdup| (None, holdup))) {
            let stalls = match (holdup.outlet, input) {
                (Some(outlet), _) => Some(&mut self.ports[outlet.port.index()].1),
                (None, input) => input.map(|(port, _)| self.stalls_before.entry(port).or_default()),
            };
            if let Some(stalls) = stalls {
                stalls[holdup.cause as usize] += weight;
                seen.waiting[holdup.cause as usize] += u64::from(holdup.flits);
            }
            let link = holdup.outlet.map(|outlet| links.out_of(switch, outlet.port));
            let waiting = Waiting { switch, link, holdup };
            seen.inputs.extend(input.map(|(port, vc)| ((switch, port), vc, waiting)));
            self.trace(waiting, weight, &mut seen.chains[usize::from(input.is_none())]);
        }

        seen.sources += survey.sources.len() as u64;
        for &(port, activity) in &survey.sources {
            let link = || links.feeding(switch, port);
            match activity {
                Activity::Sending => {}
                Activity::Backlogged => {
                    self.blame.entry(Culprit::Link(link())).or_default().backlog += weight
                }
                Activity::Blocked(outlet) => {
                    self.stalls_before.entry(port).or_default()[Cause::Credits as usize] += weight;
                    seen.has_blocked_source = true;
                    let waiting =
                        Waiting { switch, link: Some(link()), holdup: Holdup::at(outlet, 0) };
                    self.trace(waiting, weight, &mut seen.chains[2]);
                }
            }
        }
    }

    fn trace(&mut self, waiting: Waiting, weight: f64, chains: &mut Vec<Waiting>) {
        match waiting.may_be_in_chain() {
            true => chains.push(waiting),
            false => {
                charge(self.blame.entry(waiting.culprit()).or_default(), waiting.holdup, weight)
            }
        }
    }
}

impl Surveyor {
    pub(crate) fn new(switches: u32, stashes: StashLog) -> Self {
        let records = (0..switches).map(|_| Record::default()).collect();
        Self { records, stashes, totals: Totals::default(), traced: FxHashMap::default() }
    }

    /// Takes a survey that stands for so much time.
    pub(crate) fn take(
        &mut self,
        engine: &mut Engine<Site>,
        links: Links,
        now: Ticks,
        weight: Ticks,
    ) {
        let weight = weight.0 as f64;
        let sightings = self.visit(engine, links, now, |record, switch, survey, seen| {
            record.count(switch, survey, links, weight, seen);
        });
        let total = |count: &dyn Fn(&Sighting) -> u64| {
            sightings.iter().map(count).sum::<u64>() as f64 * weight
        };
        for (cause, waiting) in self.totals.waiting.iter_mut().enumerate() {
            *waiting += total(&|seen| seen.waiting[cause]);
        }
        self.totals.sources_active += total(&|seen| seen.sources);
        if sightings.iter().any(|seen| seen.has_blocked_source) {
            self.totals.congested += weight;
        }

        let starts =
            (0..3).flat_map(|kind| sightings.iter().flat_map(move |seen| &seen.chains[kind]));
        if starts.clone().next().is_none() {
            return;
        }
        let mut graph = WaitGraph::new(sightings.iter().flat_map(|seen| &seen.inputs).collect());
        let mut backed_up = FxHashSet::default();
        for waiting in starts {
            let Root { culprit, depth } = graph.root(waiting, links);
            let blame = self.traced.entry(culprit).or_default();
            charge(blame, waiting.holdup, weight);
            if depth > 0 && backed_up.insert((culprit, waiting.link)) {
                blame.tree_links += weight;
            }
            blame.depth = blame.depth.max(depth);
        }
    }

    /// Surveys only the stashes, and only for their log.
    pub(crate) fn log_stashes(&mut self, engine: &mut Engine<Site>, links: Links, now: Ticks) {
        self.visit(engine, links, now, |record, _, survey, _| record.stashed = survey.stashed);
    }

    /// Has each switch surveyed and counted, and logs the stashes. Returns a sighting for each site.
    fn visit(
        &mut self,
        engine: &mut Engine<Site>,
        links: Links,
        now: Ticks,
        count: impl Fn(&mut Record, u32, &Survey, &mut Sighting) + Sync,
    ) -> Vec<Sighting> {
        let mut records = &mut self.records[..];
        let parts =
            engine.sites().filter_map(|site| records.split_off_mut(..site.switches())).collect();
        let sightings = engine.visit(parts, |site, records| {
            let (mut seen, mut records) = (Sighting::default(), records.iter_mut());
            site.survey(&mut Survey::new(now, links.network), &mut |switch, survey| {
                count(records.next().expect("a switch has a record"), switch, survey, &mut seen);
            });
            seen
        });
        self.stashes.add(now, |switch| self.records[switch as usize].stashed);
        sightings
    }

    pub(crate) fn census(&self, links: Links) -> Census<'_> {
        let mut by_link = vec![LinkCensus::default(); links.slots()];
        let mut add = |link: LinkId, stalls: &Stalls| {
            by_link[link.0].stalls.iter_mut().zip(stalls).for_each(|(sum, part)| *sum += part);
        };
        for (switch, record) in (0..).zip(&self.records) {
            for (port, (_, stalls)) in (0..).map(Port).zip(&record.ports) {
                add(links.out_of(switch, port), stalls);
            }
            record
                .stalls_before
                .iter()
                .for_each(|(&port, stalls)| add(links.feeding(switch, port), stalls));
        }
        for (switch, record) in (0..).zip(&self.records) {
            for (port, &(occupancy, _)) in
                (0..).map(Port).zip(&record.ports).filter(|(_, it)| it.0.peak > 0)
            {
                by_link[links.feeding(switch, port).0].occupancy = occupancy;
            }
        }
        let blames = self.records.iter().flat_map(|record| &record.blame).chain(&self.traced);
        let mut blamed: Vec<_> = blames.map(|(&culprit, &blame)| (culprit, blame)).collect();
        // A culprit comes at most twice, so the order of equal ones changes no sum.
        blamed.sort_unstable_by_key(|&(culprit, _)| culprit);
        blamed.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1.merge(&next.1)).is_some());
        let switches = self.records.iter().map(|record| record.levels).collect();
        Census { links: by_link, switches, stashes: &self.stashes, totals: self.totals, blamed }
    }
}
