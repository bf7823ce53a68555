//! From a plan to the engine's sites.

use std::sync::Arc;

use flitwise_engine::{Engine, Link, Schedule, Seed, Ticks};

use super::{Monitor, Plan};
use crate::endpoint::Receipts;
use crate::host::Mail;
use crate::ids::Port;
use crate::network::Network;
use crate::site::rack::Racks;
use crate::site::{Chassis, Local, Site};
use crate::topology::Peer;

/// None if the monitor stops the run meanwhile.
pub(super) fn assemble(
    plan: &Plan,
    receipts: &[Option<Arc<Receipts>>],
    local: impl Fn() -> Local + Sync,
    monitor: &Monitor,
) -> Option<Engine<Site>> {
    let (network, reference) = (&plan.network, plan.config().run.reference);
    let (seed, links) = (Seed(plan.config().seed).named("switch"), links(network, monitor)?);
    if let Some(design) = &plan.racks {
        let racks = Racks::new(network, &links, plan.threads, &**design);
        let schedule =
            Schedule::new(racks.count(), &racks.between(links), plan.threads, Ticks::NEVER);
        let site = |rack| {
            (!monitor.is_stopped()).then(|| racks.build(rack, seed, &*plan.design, &plan.jobs))
        };
        return Engine::new(schedule, site, local);
    }

    let mail = Arc::new(Mail::new(network.topology.endpoints()));
    let chassis = |id: u32| {
        let seed = seed.child(id.into());
        let mut chassis = Chassis::new(id, seed, reference, network, &*plan.design, &plan.jobs);
        chassis.endpoints.iter_mut().for_each(|nic| nic.backlog.connect(receipts));
        chassis.house(&plan.deployments, &mail, network);
        for job in plan.deployments.all().map(|it| it.job).filter(|&it| !network.awaits_job(it)) {
            chassis.begin_program(job, plan.scopes[usize::from(job)].active.start);
        }
        chassis
    };
    let site =
        |id| (!monitor.is_stopped()).then(|| plan.design.clone().build(network, chassis(id)));
    let in_lockstep = reference || receipts.iter().any(Option::is_some);
    let longest_window = if in_lockstep { Some(Ticks::ZERO) } else { network.signal_latency() };
    let longest_window =
        longest_window.map_or(Ticks::NEVER, |window| network.pace.core.ceil(window.max(Ticks(1))));
    let switches = network.topology.switches() as usize;
    Engine::new(Schedule::new(switches, &links, plan.threads, longest_window), site, local)
}

/// Those between switches.
fn links(network: &Network, monitor: &Monitor) -> Option<Vec<Link>> {
    let (topology, mut links) = (&network.topology, Vec::new());
    for near in 0..topology.switches() {
        if monitor.is_stopped() {
            return None;
        }
        let ports = (0..).map(Port).zip(topology.peers(near));
        links.extend(ports.filter_map(|(port, peer)| match peer {
            Peer::Switch { switch: far, port: far_port, .. } if far >= near => {
                let [there, back] = [(near, port), (far, far_port)]
                    .map(|(switch, port)| network.lookahead(network.link_at(switch, port)));
                Some(Link { ends: [near, far], lookahead: there.min(back) })
            }
            _ => None,
        }));
    }
    Some(links)
}
