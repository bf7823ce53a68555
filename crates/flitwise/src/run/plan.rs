//! Checking a config, and deriving all that a run needs from it.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use flitwise_engine::{Seed, Ticks, Violation};

use super::timetable::Timetable;
use super::{Monitor, Simulation};
use crate::analysis::{ZeroLoad, memory};
use crate::config::{Chosen, Config, ConfigError, RunConfig, in_range};
use crate::ids::LinkKind;
use crate::job::{Extent, Job, JobModel, Machine};
use crate::link::LinkSpec;
use crate::network::Network;
use crate::stats::Summary;
use crate::switch::SwitchDesign;
use crate::topology::Peer;

const MAX_JOBS: usize = 256;
const MAX_THREADS: u32 = 1024;
/// The endpoint cycles in a window that make a further thread worth its barrier.
const WORK_PER_THREAD: u64 = 1000;
/// The fewest endpoints that are worth a thread, however long the window.
const ENDPOINTS_PER_THREAD: u64 = 128;

/// A config that has passed every check, ready to run any number of times.
pub struct Plan {
    config: Config,
    pub(crate) network: Arc<Network>,
    pub(crate) design: Arc<dyn SwitchDesign>,
    /// In the order of their names.
    pub(super) jobs: Vec<Box<dyn Job>>,
    /// When endless jobs are measured, if there is any.
    pub(crate) timetable: Option<Timetable>,
    /// The time that an endpoint takes to send the longest message of any endless job.
    pub(super) longest_endless_message: Ticks,
    pub(crate) zero_load: [ZeroLoad; 2],
    pub(crate) memory_bytes: u64,
    pub(crate) threads: usize,
    pub(crate) warnings: Vec<String>,
}

impl Plan {
    /// Checks a config and reads the files that it names.
    pub fn new(mut config: Config) -> Result<Self, ConfigError> {
        let mut warnings = Vec::new();
        let network =
            Network::new(&config.network, &mut warnings).map_err(|e| e.within("network"))?;
        let design =
            config.network.switch.design(&network).map_err(|e| e.within("network.switch"))?;
        warnings.extend(design.warning());
        warnings.extend(short_buffers(&network, &*design));
        config
            .network
            .routing
            .get_or_insert_with(|| Chosen::of_kind(network.topology.default_routing()));

        let jobs = jobs(&config, &network)?;
        let loads: Vec<f64> = jobs.iter().filter_map(|job| job.extent().load()).collect();
        let zero_load = ZeroLoad::extremes(&network, &*design);
        let farthest = zero_load[1].ticks;
        let busy = if loads.len() < jobs.len() { 0.5 } else { 0.0 } + loads.iter().sum::<f64>();
        let memory_bytes = memory::estimate(&network, &*design, busy.min(1.0), farthest);
        memory::check(memory_bytes)?;

        let longest_endless_message = longest_endless_message(&jobs, &network);
        let transit = farthest + longest_endless_message;
        let timetable = Timetable::new(
            &config.run,
            &network.units,
            farthest,
            transit,
            trains_per_cycle(&jobs, &network),
        )
        .map_err(|e| e.within("run"))?;
        if !loads.is_empty() && timetable.warmup < transit {
            let ns = network.units.ns(transit);
            warnings.push(format!("the warm-up is shorter than a message's {ns} ns through the idle network, so accepted loads read low"));
        }
        let RunConfig { warmup, measure, precision, limit, .. } = &config.run;
        if loads.is_empty()
            && (warmup.is_some() || measure.is_some() || precision.is_some() || limit.is_some())
        {
            warnings.push("run.warmup, measure, precision and limit do not apply: every job ends by itself and is measured whole".into());
        }
        let threads = match config.run.threads {
            Some(threads) => in_range("run.threads", threads, 1, MAX_THREADS)? as usize,
            None => useful_threads(&network),
        };
        Ok(Self {
            threads: if config.run.reference { 1 } else { threads },
            config,
            network: Arc::new(network),
            design,
            jobs,
            timetable: (!loads.is_empty()).then_some(timetable),
            longest_endless_message,
            zero_load,
            memory_bytes,
            warnings,
        })
    }

    /// The config, with its defaults filled in.
    pub fn config(&self) -> &Config {
        &self.config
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

    pub(super) fn has_finite_jobs(&self) -> bool {
        self.jobs.iter().any(|job| job.extent().load().is_none())
    }

    /// When each job is measured, given the window of the endless ones.
    pub(super) fn windows(
        &self,
        endless: Option<&Range<Ticks>>,
    ) -> impl Iterator<Item = Range<Ticks>> {
        let window = move |job: &dyn Job| job.extent().load().and(endless).cloned();
        self.jobs.iter().map(move |job| window(&**job).unwrap_or(Ticks::ZERO..Ticks::NEVER))
    }

    /// Flits of a switch's port buffers: all of them, and those that its stash may use.
    pub(crate) fn switch_memory(&self, switch: u32) -> (u64, u64) {
        let kinds = self.network.topology.peers(switch).filter_map(Peer::kind);
        let ports = kinds.map(|kind| self.design.port_memory(kind));
        ports.fold((0, 0), |sum, (all, lent)| (sum.0 + all, sum.1 + lent))
    }
}

fn jobs(config: &Config, network: &Network) -> Result<Vec<Box<dyn Job>>, ConfigError> {
    if !(1..=MAX_JOBS).contains(&config.jobs.len()) {
        let fix = format!(
            "give from 1 to {MAX_JOBS}, such as [jobs.main] with kind = \"synthetic\" and load = 0.1"
        );
        return Err(ConfigError::new("jobs", format!("there are {} jobs", config.jobs.len()), fix));
    }
    let (nodes, nics) = (network.nodes.count(), network.nodes.nics());
    let group_nodes =
        network.topology.group_endpoints().filter(|size| size % nics == 0).map(|size| size / nics);
    let build = |(name, model): (&String, &Chosen<dyn JobModel>)| {
        let seed = Seed(config.seed).named("job").named(name);
        let machine = Machine { nodes, nics, group_nodes, units: network.units, seed };
        model.build(&machine).map_err(|error| error.within(name).within("jobs"))
    };
    config.jobs.iter().map(build).collect()
}

fn longest_endless_message(jobs: &[Box<dyn Job>], network: &Network) -> Ticks {
    let flits = jobs.iter().map(|job| match job.extent() {
        Extent::Endless { message_flits, .. } => message_flits,
        Extent::Finite { .. } => 0,
    });
    network.units.cycle * flits.max().unwrap_or(0)
}

fn trains_per_cycle(jobs: &[Box<dyn Job>], network: &Network) -> f64 {
    let longest = network.pace.switching.longest_train().min(network.units.packet_flits);
    let trains = jobs.iter().map(|job| match job.extent() {
        Extent::Endless { load, message_flits, .. } => {
            load * f64::from(job.ranks() * network.nodes.nics())
                / message_flits.min(longest.into()) as f64
        }
        Extent::Finite { .. } => 0.0,
    });
    trains.sum()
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
    let longest =
        (1..network.links.len()).map(|kind| network.lookahead(LinkKind(kind as u8))).max();
    let window_cycles = longest.map_or(1, |window| window.0 / network.units.cycle.0);
    let endpoints = u64::from(network.topology.endpoints());
    match (endpoints * window_cycles / WORK_PER_THREAD).min(endpoints / ENDPOINTS_PER_THREAD) {
        // Asking the system takes a good part of the time of planning a small network.
        0 | 1 => 1,
        useful => std::thread::available_parallelism().map_or(1, NonZero::get).min(useful as usize),
    }
}
