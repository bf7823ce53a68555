//! Whether failures part the nodes of a job.

use std::cmp::Reverse;

use flitwise_engine::Ticks;
use rustc_hash::FxHashMap;

use crate::network::Network;
use crate::settings::ConfigError;

/// Who can reach whom, at one time.
pub(crate) struct Reach<'a> {
    network: &'a Network,
    /// By endpoint; empty if nothing has failed.
    islands: Vec<Option<u32>>,
}

impl<'a> Reach<'a> {
    pub(crate) fn at(network: &'a Network, time: Ticks) -> Self {
        Self { network, islands: network.failures.islands(&network.topology, time) }
    }

    /// With all that has failed by a time, whether the switches know of it or not.
    pub(crate) fn after(network: &'a Network, time: Ticks) -> Self {
        Self::at(network, network.failures.all_known(time))
    }

    fn endpoints_of(&self, node: u32) -> impl Iterator<Item = u32> {
        let nodes = self.network.nodes;
        (0..nodes.nics()).map(move |nic| nodes.endpoint(node, nic))
    }

    /// The nodes none of whose own links has failed.
    pub(crate) fn working_nodes(&self) -> Result<Vec<u32>, ConfigError> {
        let is_linked = |endpoint: u32| self.islands.get(endpoint as usize) != Some(&None);
        let works = |&node: &u32| self.endpoints_of(node).all(is_linked);
        let nodes: Vec<_> = (0..self.network.nodes.count()).filter(works).collect();
        if nodes.is_empty() {
            let problem = "every node has failed before the run";
            return Err(ConfigError::new("network.failures", problem, "remove some failures"));
        }
        Ok(nodes)
    }

    /// Refuses jobs whose nodes are parted from the start, and warns of those that will be.
    pub(crate) fn check<'b>(
        &self,
        placements: impl Iterator<Item = (&'b String, &'b [u32])>,
    ) -> Result<Vec<String>, ConfigError> {
        let (at_last, mut warnings) = (Self::at(self.network, Ticks::NEVER), Vec::new());
        for (job, nodes) in placements {
            if let Some(problem) = self.unreachable_pairs(job, nodes) {
                let fix = "remove a failure, or give the job a `placement` on one side of the cut";
                return Err(ConfigError::new("network.failures", problem, fix));
            }
            let parted = at_last.unreachable_pairs(job, nodes);
            warnings.extend(parted.map(|pairs| format!("during the run, {pairs}")));
        }
        if let idle @ 1.. = self.network.nodes.count() as usize - self.working_nodes()?.len() {
            warnings.push(format!(
                "failures take {idle} of the nodes out before the run: ranks skip them, so a \
                 pattern or a target that goes by rank meets other nodes than without the failures"
            ));
        }
        Ok(warnings)
    }

    /// Names some pairs among these nodes that have no path, if there are any.
    pub(crate) fn unreachable_pairs(&self, job: &str, nodes: &[u32]) -> Option<String> {
        if self.islands.is_empty() {
            return None;
        }
        let island = |endpoint: u32| self.islands[endpoint as usize];
        let is_whole = |&&node: &&u32| self.endpoints_of(node).all(|it| island(it).is_some());
        // The largest part counts as the job, and the rest as cut off.
        let part = |&node: &u32| island(self.network.nodes.endpoint(node, 0));
        let mut sizes = FxHashMap::<_, u32>::default();
        nodes.iter().for_each(|node| *sizes.entry(part(node)).or_default() += 1);
        let whole = nodes.iter().filter(is_whole);
        let witness = *whole.min_by_key(|node| Reverse(sizes[&part(node)])).or(nodes.first())?;
        let pairs =
            nodes.iter().flat_map(|&node| self.endpoints_of(witness).zip(self.endpoints_of(node)));
        let parted: Vec<_> =
            pairs.filter(|&(a, b)| island(b).is_none() || island(a) != island(b)).collect();
        let name = |endpoint| self.network.topology.endpoint_name(endpoint);
        let pair = |&(a, b): &(u32, u32)| format!("`{}` and `{}`", name(a), name(b));
        let named: Vec<_> = parted.iter().take(3).map(pair).collect();
        (!parted.is_empty()).then(|| {
            let (named, count) = (named.join(", or "), parted.len());
            format!("failures cut {count} of the endpoints of job `{job}` off: there is no path between {named}")
        })
    }
}
