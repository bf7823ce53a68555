//! Where each rank of each program runs.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::network::Network;
use crate::program::Application;

/// Where one rank runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Seat {
    pub(crate) node: u32,
    pub(crate) site: u32,
    /// Its number among its job's ranks in that node, and in that site.
    pub(super) in_node: u32,
    pub(super) in_site: u32,
}

/// A program on its nodes.
pub(crate) struct Deployment {
    pub(crate) job: u8,
    pub(crate) application: Arc<Application>,
    /// By rank.
    pub(crate) seats: Box<[Seat]>,
    by_site: FxHashMap<u32, Vec<u32>>,
    /// For each group with collectives in the network, the number of its tree.
    pub(crate) trees: FxHashMap<u64, u32>,
}

/// All programs of a run.
pub(crate) struct Deployments {
    pub(crate) by_job: Vec<Option<Deployment>>,
    /// By node, whether it runs a rank. Empty if there is no program.
    is_host: Vec<bool>,
}

impl Deployment {
    /// `nodes` are by rank.
    pub(crate) fn new(
        job: u8,
        application: &Arc<Application>,
        nodes: &[u32],
        network: &Network,
    ) -> Self {
        let (mut in_nodes, mut by_site) = <(FxHashMap<_, u32>, FxHashMap<_, Vec<_>>)>::default();
        let seat = |(rank, &node): (u32, &u32)| {
            let (site, _) = network.topology.attachment(network.nodes.endpoint(node, 0));
            let (in_node, neighbours) =
                (in_nodes.entry(node).or_default(), by_site.entry(site).or_default());
            *in_node += 1;
            neighbours.push(rank);
            Seat { node, site, in_node: *in_node - 1, in_site: neighbours.len() as u32 - 1 }
        };
        let seats = (0..).zip(nodes).map(seat).collect();
        Self { job, application: application.clone(), seats, by_site, trees: FxHashMap::default() }
    }

    pub(super) fn ranks_in(&self, site: u32) -> impl Iterator<Item = u32> {
        self.by_site.get(&site).into_iter().flatten().copied()
    }

    /// Whether anything passes between sites without a link.
    fn needs_signals(&self, network: &Network) -> bool {
        let straddles = |&Seat { node, site, .. }: &Seat| {
            let mut endpoints =
                (1..network.nodes.nics()).map(|it| network.nodes.endpoint(node, it));
            endpoints.any(|endpoint| network.topology.attachment(endpoint).0 != site)
        };
        self.application.outline.signals || self.seats.iter().any(straddles)
    }
}

impl Deployments {
    pub(crate) fn new(by_job: Vec<Option<Deployment>>, network: &Network) -> Self {
        let mut is_host = Vec::new();
        for seat in by_job.iter().flatten().flat_map(|deployment| &deployment.seats) {
            is_host.resize(network.nodes.count() as usize, false);
            is_host[seat.node as usize] = true;
        }
        Self { by_job, is_host }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Deployment> {
        self.by_job.iter().flatten()
    }

    #[inline]
    pub(super) fn of(&self, job: u8) -> &Deployment {
        self.by_job[usize::from(job)].as_ref().expect("only programs have ranks")
    }

    pub(crate) fn is_host(&self, node: u32) -> bool {
        self.is_host.get(node as usize) == Some(&true)
    }

    pub(crate) fn need_signals(&self, network: &Network) -> bool {
        self.all().any(|deployment| deployment.needs_signals(network))
    }
}
