//! Checking a config, and deriving all that a run needs from it.

use std::num::NonZero;
use std::path::Path;
use std::sync::Arc;

use flitwise_engine::{Seed, Ticks, Violation};

use super::deployment::deploy;
use super::succession::Ties;
use super::timetable::Timetable;
use super::{Monitor, Simulation};
use crate::analysis::{Reach, ZeroLoad, memory};
use crate::config::Config;
use crate::host::Deployments;
use crate::ids::LinkKind;
use crate::job::{Extent, Feedback, Job, Placed, Scope};
use crate::link::LinkSpec;
use crate::machine::Machine;
use crate::network::Network;
use crate::node::NodeConfig;
use crate::program::{Outline, Program};
use crate::run::Summary;
use crate::settings::{ConfigError, in_range};
use crate::setup;
use crate::site::rack::{RackDesign, Racks};
use crate::switch::SwitchDesign;
use crate::topology::Peer;

const MAX_JOBS: usize = 256;
/// About what a program's rank takes, with a few dozen steps under way.
const RANK_BYTES: u64 = 8 << 10;
const MAX_THREADS: u32 = 1024;
/// The endpoint cycles in a window that make a further thread worth its barrier.
const WORK_PER_THREAD: u64 = 1000;
/// The fewest endpoints that are worth a thread, however long the window.
const ENDPOINTS_PER_THREAD: u64 = 128;

/// A config that has passed every check, ready to run any number of times.
pub struct Plan {
    pub(super) config: Config,
    pub(super) network: Arc<Network>,
    pub(super) design: Arc<dyn SwitchDesign>,
    /// Present if the switches run in racks.
    pub(super) racks: Option<Box<dyn RackDesign>>,
    /// In the order of their names. Their ranks are nodes, and their times those of the run.
    pub(super) jobs: Vec<Box<dyn Job>>,
    /// By job.
    pub(super) scopes: Vec<Scope>,
    pub(super) ties: Vec<Ties>,
    pub(super) deployments: Arc<Deployments>,
    /// When endless jobs are measured. None if every job ends by itself and is measured whole.
    pub(super) timetable: Option<Timetable>,
    /// By job, the time that an endpoint takes to send the longest message of any endless job that
    /// has a node in common with it.
    pub(super) longest_messages: Vec<Ticks>,
    pub(super) zero_load: [ZeroLoad; 2],
    pub(super) memory_bytes: u64,
    pub(super) threads: usize,
    pub(super) warnings: Vec<String>,
}

impl Plan {
    /// Checks a config and reads the files that it names.
    pub fn new(mut config: Config) -> Result<Self, ConfigError> {
        let mut warnings = Vec::new();
        let mut network =
            setup::network(&mut config, &mut warnings).map_err(|e| e.within("network"))?;
        network.router.may_be_sure &= !config.run.reference;
        let design =
            config.network.switch.design(&network).map_err(|e| e.within("network.switch"))?;
        warnings.extend(design.warnings());
        warnings.extend(short_buffers(&network, &*design));

        let reach = Reach::at(&network, Ticks::ZERO);
        let jobs = jobs(&config, &network, &reach.working_nodes()?)?;
        let placements = config.jobs.keys().zip(jobs.iter().map(|job| &*job.scope.nodes));
        warnings.extend(reach.check(placements)?);
        let deployments = deploy(&config, &jobs, &mut network, &*design, &mut warnings)?;
        let zero_load = ZeroLoad::extremes(&network, &*design);
        network.round_trip = zero_load[1].ticks * 2;
        let needs_receipts = jobs.iter().filter_map(Job::feedback).any(Feedback::needs_receipts);
        let needs_chassis = (config.run.reference || config.run.paths)
            || (needs_receipts || deployments.all().next().is_some());
        let racks = design.clone().racks(&network).map(|racked| racked.0);
        let racks = racks.filter(|it| !needs_chassis && Racks::suit(&network, &**it));
        let threads = match config.run.threads {
            Some(threads) => in_range("run.threads", threads, 1, MAX_THREADS)? as usize,
            // Windows of one cycle are too short to share.
            None if needs_receipts => 1,
            None => useful_threads(&network),
        };
        let mut plan = Self {
            threads: if config.run.reference { 1 } else { threads },
            config,
            longest_messages: longest_messages(&jobs, &network),
            network: Arc::new(network),
            design,
            racks,
            scopes: jobs.iter().map(|job| job.scope.clone()).collect(),
            jobs: jobs.into_iter().map(|job| Box::new(job) as _).collect(),
            ties: Vec::new(),
            deployments: Arc::new(deployments),
            timetable: None,
            zero_load,
            memory_bytes: 0,
            warnings,
        };
        plan.memory_bytes = memory::estimate(
            &plan.network,
            (&*plan.design, plan.racks.as_deref()),
            plan.likely_load(),
            &plan.zero_load[1],
        );
        plan.memory_bytes +=
            RANK_BYTES * plan.deployments.all().map(|it| it.seats.len() as u64).sum::<u64>();
        memory::check(plan.memory_bytes)?;
        plan.set_timetable().map_err(|error| error.within("run"))?;
        plan.ties = plan.ties()?;
        let routes = plan.routes();
        let overloads = routes.quick_bounds().map(|bounds| routes.overloads(&bounds));
        plan.warnings.extend(overloads.unwrap_or_default());
        Ok(plan)
    }

    /// The config, with its defaults filled in.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The programs among its jobs, each with the job's name.
    fn programs(&self) -> impl Iterator<Item = (&str, &Program, &Outline)> {
        let applications = self.job_names().zip(&self.jobs);
        applications
            .filter_map(|(name, job)| job.application().map(|it| (name, &it.program, &it.outline)))
    }

    /// What each program holds, by job.
    pub(super) fn outlines(&self) -> impl Iterator<Item = (String, Outline)> {
        self.programs().map(|(name, _, outline)| (name.into(), outline.clone()))
    }

    /// The files of traces that the config does not name itself, each with its job's name.
    pub fn further_files(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.programs()
            .flat_map(|(name, it, _)| it.further_files.iter().map(move |path| (name, &**path)))
    }

    /// Why it can be checked but not run, if so.
    pub fn refusal(&self) -> Option<ConfigError> {
        self.programs()
            .find_map(|(name, it, _)| Some(it.refusal.clone()?.within(name).within("jobs")))
    }

    /// Simulates to the end, or until the monitor stops it.
    pub fn run(&self, monitor: &Monitor) -> Result<Summary, Violation> {
        let mut simulation = Simulation::new(self, monitor)?;
        simulation.advance(f64::INFINITY)?;
        Ok(simulation.summary())
    }

    pub(super) fn job_names(&self) -> impl Iterator<Item = &str> {
        self.config.jobs.keys().map(String::as_str)
    }

    pub(super) fn endless_jobs(&self) -> impl Iterator<Item = (&str, &dyn Job)> {
        let jobs = self.job_names().zip(self.jobs.iter().map(Box::as_ref));
        jobs.filter(|(_, job)| job.extent().load().is_some())
    }

    /// The load of an endless job, on each endpoint that sends.
    pub(super) fn offered(&self, job: usize) -> Option<f64> {
        self.jobs[job].extent().load()
    }

    /// The number of a job's endpoints that send.
    pub(super) fn senders(&self, job: usize) -> u32 {
        let ranks = self.scopes[job].roles.iter().filter(|role| role.sends).count();
        ranks as u32 * self.network.nodes.nics()
    }

    /// Whether the run waits for all of a job's messages, and measures them all. So it does for an
    /// endless job too, if all such jobs stop and the config asks for no window.
    pub(super) fn is_finite(&self, job: usize) -> bool {
        self.timetable.is_none() || self.offered(job).is_none()
    }

    /// Whether a job's times count from the opening of the window.
    pub(super) fn awaits_window(&self, job: usize) -> bool {
        let feedback = self.jobs[job].feedback();
        self.timetable.is_some()
            && self.ties[job].after.is_none()
            && feedback.is_some_and(|feedback| feedback.awaits_window)
    }

    pub(super) fn has_finite_jobs(&self) -> bool {
        (0..self.jobs.len()).any(|job| self.is_finite(job))
    }

    pub(super) fn longest_endless_message(&self) -> Ticks {
        self.longest_messages.iter().copied().max().unwrap_or_default()
    }

    /// The part of the time for which an average endpoint may be expected to send.
    fn likely_load(&self) -> f64 {
        let endpoints = f64::from(self.network.topology.endpoints());
        let load = |job| Some(self.offered(job)? * (f64::from(self.senders(job)) / endpoints));
        let loads: Vec<f64> = (0..self.jobs.len()).filter_map(load).collect();
        let finite = if loads.len() < self.jobs.len() { 0.5 } else { 0.0 };
        (finite + loads.iter().sum::<f64>()).min(1.0)
    }

    /// Flits of a switch's port buffers: all of them, and those that its stash may use.
    pub(super) fn switch_memory(&self, switch: u32) -> (u64, u64) {
        let kinds = self.network.topology.peers(switch).filter_map(Peer::kind);
        let ports = kinds.map(|kind| self.design.port_memory(kind));
        ports.fold((0, 0), |sum, (all, lent)| (sum.0 + all, sum.1 + lent))
    }
}

fn jobs(config: &Config, network: &Network, working: &[u32]) -> Result<Vec<Placed>, ConfigError> {
    if !(1..=MAX_JOBS).contains(&config.jobs.len()) {
        let fix = format!(
            "give from 1 to {MAX_JOBS}, such as [jobs.main] with kind = \"synthetic\" and load = 0.1"
        );
        return Err(ConfigError::new("jobs", format!("there are {} jobs", config.jobs.len()), fix));
    }
    let (nodes, nics) = (network.nodes.count(), network.nodes.nics());
    let group_nodes =
        network.topology.group_endpoints().filter(|size| size % nics == 0).map(|size| size / nics);
    let grid = network.topology.endpoint_grid();
    let shape = grid.filter(|sides| nodes.is_multiple_of(sides.iter().product())).map(Arc::from);
    let seed = Seed(config.seed).named("job");
    let (NodeConfig { stack, nic, .. }, units) = (config.network.node.clone(), network.units);
    let classes = network.traffic.clone();
    let machine = Machine { nodes, nics, group_nodes, shape, units, classes, stack, nic, seed };
    Placed::all(&config.jobs, &machine, working)
}

fn longest_messages(jobs: &[Placed], network: &Network) -> Vec<Ticks> {
    let flits = |job: &Placed| match job.extent() {
        Extent::Endless { message_flits, .. } => message_flits,
        Extent::Finite { .. } | Extent::Program => 0,
    };
    let longest = |job: &Placed| {
        let longer = jobs.iter().filter(|other| flits(other) > flits(job) && job.meets(other));
        network.units.cycle * longer.map(flits).fold(flits(job), u64::max)
    };
    jobs.iter().map(longest).collect()
}

fn short_buffers(network: &Network, design: &dyn SwitchDesign) -> Vec<String> {
    let warning = |(kind, link): (u8, &LinkSpec)| {
        let (depth, round_trip) =
            (design.depth(LinkKind(kind)), link.round_trip_flits(design.credit_turnaround()));
        (depth < round_trip.min(network.units.packet_flits)).then(|| {
            format!(
                "a VC on {} links has a depth of {depth}, less than a packet and than its link's round trip: \
                 even a lone packet stalls, and takes longer than the zero-load latency",
                link.name
            )
        })
    };
    (0..).zip(&network.links).filter_map(warning).collect()
}

fn useful_threads(network: &Network) -> usize {
    let longest = network.links[1..].iter().map(|link| network.lookahead(link)).max();
    let window_cycles = longest.map_or(1, |window| window.0 / network.units.cycle.0);
    let endpoints = u64::from(network.topology.endpoints());
    match (endpoints * window_cycles / WORK_PER_THREAD).min(endpoints / ENDPOINTS_PER_THREAD) {
        // Asking the system takes a good part of the time of planning a small network.
        0 | 1 => 1,
        useful => std::thread::available_parallelism().map_or(1, NonZero::get).min(useful as usize),
    }
}
