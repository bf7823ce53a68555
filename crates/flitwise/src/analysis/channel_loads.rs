//! The throughput that its busiest link allows a job under an oblivious routing (Dally and Towles,
//! section 3.3).

use std::collections::BTreeMap;

use serde::Serialize;

use super::walk::Walk;
use crate::job::Job;
use crate::network::{Links, Network};

/// The messages that are drawn, from all endpoints together, of a job whose shares no formula gives.
const SAMPLE: usize = 1 << 21;
/// By how much a bound from such a sample may be too low.
const SAMPLING_MARGIN: f64 = 1.1;
/// The most pairs of endpoints for which a formula is asked.
const MOST_PAIRS: u64 = 1 << 26;

/// The load at which a link is full, if a job has the network to itself and each of its senders
/// gets the same. Acknowledgements and replies are not counted.
#[derive(Clone, Debug, Serialize)]
pub struct ThroughputBound {
    /// As a fraction of an endpoint's link rate.
    pub load: f64,
    /// That link, or the first of several.
    pub link: String,
    /// Whether it rests on a sample of the job's messages, and so may be a little too low.
    pub is_estimate: bool,
}

impl ThroughputBound {
    pub(super) fn is_exceeded_by(&self, job: &dyn Job) -> bool {
        let margin = if self.is_estimate { SAMPLING_MARGIN } else { 1.0 + 1e-6 };
        job.extent().load().is_some_and(|offered| offered > self.load * margin)
    }
}

/// The channel loads of several jobs, each with its name.
pub(super) struct JobLoads<'a>(Vec<(&'a str, ChannelLoads<'a>)>);

impl<'a> JobLoads<'a> {
    /// None if the routing is adaptive.
    pub(super) fn new(
        network: &'a Network,
        jobs: impl Iterator<Item = (&'a str, &'a dyn Job)>,
    ) -> Option<Self> {
        let loads = jobs.filter_map(|(name, job)| Some((name, ChannelLoads::new(network, job)?)));
        (!network.router.routing.is_adaptive()).then(|| Self(loads.collect()))
    }

    /// Adds the traffic for some `destinations`, all of which the `walk` stands for. None if their
    /// paths depend on room in buffers, or have a loop.
    pub(super) fn add(mut self, walk: &Walk, destinations: &[u32]) -> Option<Self> {
        let order = forward_order(walk).filter(|_| walk.has_true_chances())?;
        self.0.iter_mut().for_each(|(_, loads)| loads.add(walk, &order, destinations));
        Some(self)
    }

    pub(super) fn bounds(self) -> BTreeMap<String, ThroughputBound> {
        self.0.iter().filter_map(|(name, loads)| Some((name.to_string(), loads.bound()?))).collect()
    }
}

/// Whether a formula gives the job's shares.
pub(super) fn has_shares(job: &dyn Job) -> bool {
    let sender = (0..job.ranks()).find(|&node| job.source(node, 0).is_some());
    sender.is_some_and(|node| job.share(node, node).is_some())
}

/// Who sends how much to whom, as parts of what a sender sends.
enum Demand {
    /// For the senders, by [`Job::share`].
    Formula(Vec<u32>),
    /// By destination.
    Sample { shares: Vec<Vec<(u32, f64)>>, is_random: bool },
}

struct ChannelLoads<'a> {
    network: &'a Network,
    job: &'a dyn Job,
    demand: Demand,
    /// By link, in units of a sender's load.
    loads: Vec<f64>,
}

impl<'a> ChannelLoads<'a> {
    /// None if the job sends nothing.
    fn new(network: &'a Network, job: &'a dyn Job) -> Option<Self> {
        let (endpoints, nodes) = (network.topology.endpoints(), network.nodes);
        let messages = |endpoint| {
            let (node, nic) = nodes.owner(endpoint);
            (node < job.ranks()).then(|| job.source(node, nic))?
        };
        let senders: Vec<_> = (0..endpoints).filter(|&it| messages(it).is_some()).collect();
        senders.first()?;
        let demand = if has_shares(job) && u64::from(endpoints).pow(2) <= MOST_PAIRS {
            Demand::Formula(senders)
        } else {
            let (mut shares, mut is_random) = (vec![Vec::new(); endpoints as usize], false);
            for &sender in &senders {
                let mut bytes = BTreeMap::<u32, f64>::new();
                for message in messages(sender)?.take(SAMPLE.div_ceil(senders.len())) {
                    *bytes.entry(message.destination).or_default() +=
                        network.units.flits_of(message.bytes) as f64;
                }
                is_random |= bytes.len() > 1;
                let all: f64 = bytes.values().sum();
                for (node, part) in bytes {
                    shares[nodes.endpoint(node, nodes.owner(sender).1) as usize]
                        .push((sender, part / all));
                }
            }
            Demand::Sample { shares, is_random }
        };
        Some(Self { network, job, demand, loads: vec![0.0; Links::new(network).slots()] })
    }

    /// The walk's places are given in an `order` in which no hop leads back.
    fn add(&mut self, walk: &Walk, order: &[u32], destinations: &[u32]) {
        let (links, nodes, loads) = (Links::new(self.network), self.network.nodes, &mut self.loads);
        let mut passing = vec![0.0; walk.places.len()];
        for &destination in destinations {
            let (switch, port) = self.network.topology.attachment(destination);
            let mut send = |source: u32, share: f64| {
                loads[links.out_of_endpoint(source).0] += share;
                loads[links.out_of(switch, port).0] += share;
                passing[walk.starts[source as usize] as usize] += share;
            };
            match &self.demand {
                Demand::Sample { shares, .. } => {
                    shares[destination as usize]
                        .iter()
                        .for_each(|&(source, share)| send(source, share));
                }
                Demand::Formula(senders) => {
                    let (to, nic) = nodes.owner(destination);
                    for &source in senders.iter().filter(|&&it| nodes.owner(it).1 == nic) {
                        send(source, self.job.share(nodes.owner(source).0, to).unwrap_or_default());
                    }
                }
            }
        }
        for place in order.iter().map(|&place| place as usize) {
            for hop in walk.hops_from(place) {
                let share = passing[place] * hop.chance;
                loads[links.out_of(walk.places[place].switch, hop.port).0] += share;
                passing[hop.to as usize] += share;
            }
        }
    }

    fn bound(&self) -> Option<ThroughputBound> {
        let (links, cycle) = (Links::new(self.network), self.network.units.cycle);
        let fillers =
            links.wired().filter(|(link, _)| self.loads[link.0] > 0.0).map(|(link, ends)| {
                let load =
                    cycle.0 as f64 / links.spec(ends).clock.period().0 as f64 / self.loads[link.0];
                // Without the noise of the sums, so that equal links tie.
                ((load * 1e9).round() / 1e9, ends)
            });
        let (load, ends) = fillers.min_by(|a, b| a.0.total_cmp(&b.0))?;
        let is_estimate = matches!(self.demand, Demand::Sample { is_random: true, .. });
        Some(ThroughputBound { load, link: links.name(ends), is_estimate })
    }
}

/// A walk's places in an order in which no hop leads back; none if packets can go round in a loop.
fn forward_order(walk: &Walk) -> Option<Vec<u32>> {
    let (places, mut entering) = (0..walk.places.len(), vec![0u32; walk.places.len()]);
    places.clone().flat_map(|it| walk.hops_from(it)).for_each(|hop| entering[hop.to as usize] += 1);
    let mut order: Vec<_> = places.filter(|&it| entering[it] == 0).map(|it| it as u32).collect();
    let mut done = 0;
    while let Some(&place) = order.get(done) {
        done += 1;
        for hop in walk.hops_from(place as usize) {
            entering[hop.to as usize] -= 1;
            order.extend((entering[hop.to as usize] == 0).then_some(hop.to));
        }
    }
    (order.len() == walk.places.len()).then_some(order)
}
