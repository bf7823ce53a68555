//! From rates, latencies and sizes as written to clocks and ticks.

use std::cell::LazyCell;

use flitwise_engine::{Clock, Ticks};

use super::classes::{Classes, Times};
use super::timebase::{FINEST, ticks_per_core_cycle};
use crate::config::{Config, LinkOverride, LinksConfig, NetworkConfig};
use crate::framing::Frame;
use crate::ids::{LinkKind, Port, VcSet};
use crate::link::LinkSpec;
use crate::network::PortClasses;
use crate::settings::{ConfigError, PerLink, Rate, Size, SizeUnit, Time, TimeUnit, in_range};
use crate::topology::{Cable, Directory, Topology};
use crate::units::Units;

/// Light in fibre, or a signal in copper.
const NS_PER_METRE: f64 = 5.0;
const MAX_FLIT_BYTES: f64 = 65_536.0;
const MAX_PACKET_FLITS: f64 = 8192.0;
const USUAL_PACKET_FLITS: f64 = 16.0;
const MAX_CORE_CYCLES_PER_FLIT: f64 = 500.0;
const MAX_LATENCY_CYCLES: f64 = 1e7;

// A train holds its duration in 32 bits.
const _: () =
    assert!(MAX_PACKET_FLITS * MAX_CORE_CYCLES_PER_FLIT * (FINEST as f64) < u32::MAX as f64);

pub(super) struct Timing {
    pub(super) units: Units,
    pub(super) core: Clock,
    /// By class, still without VCs.
    pub(super) classes: Vec<LinkSpec>,
    pub(super) of_ports: PortClasses,
    pub(super) rounded: bool,
}

impl Timing {
    /// Errors are placed within `network`.
    pub(super) fn new(
        config: &NetworkConfig,
        max_packet: &Size,
        topology: &dyn Topology,
    ) -> Result<Self, ConfigError> {
        let (flit_bytes, packet_flits) = sizes(&config.flit, max_packet)?;
        let Classes { times, of_ports } = classes(config, topology, flit_bytes)?;
        let frame = Frame::bare(flit_bytes * packet_flits);
        let speedup = in_range("switch.speedup", config.switch.speedup(), 1.0, 16.0)?;
        let core_ns = times.iter().map(|it| it.period).fold(f64::INFINITY, f64::min) / speedup;
        let periods: Vec<_> = times.iter().map(|it| it.period / core_ns).collect();
        let latencies: Vec<_> = times.iter().map(|it| it.latency / core_ns).collect();
        if periods.iter().any(|&period| period > MAX_CORE_CYCLES_PER_FLIT) {
            let problem =
                format!("a link is over {MAX_CORE_CYCLES_PER_FLIT} times slower than the switch");
            return Err(ConfigError::new("links.rate", problem, "bring the rates closer together"));
        }

        let (core_ticks, exact) = ticks_per_core_cycle(&periods, &latencies);
        let ticks = |ns: f64| Ticks((ns / core_ns * f64::from(core_ticks)).round().max(1.0) as u64);
        let link = |&Times { kind, period, latency, latency_back }: &Times| {
            let (clock, latency) = (Clock::new(ticks(period)), ticks(latency));
            LinkSpec {
                name: topology.link_kinds()[kind.index()],
                kind,
                clock,
                latency,
                credit_latency: clock.ceil(ticks(latency_back)),
                round_trip: (clock.period() + latency) * 2,
                vcs: 0,
                entry_vcs: VcSet::default(),
                speculative_vcs: VcSet::default(),
            }
        };
        let classes: Vec<_> = times.iter().map(link).collect();
        // Most of the clocks' range is left for the run to finish in.
        let latest = classes
            .iter()
            .map(|link| Ticks(link.clock.horizon().0 / 4))
            .fold(Ticks(1 << 56), Ticks::min);
        let ticks_per_ns = f64::from(core_ticks) / core_ns;
        let cycle = classes[LinkKind::ENDPOINT.index()].clock.period();
        let units = Units { flit_bytes, packet_flits, frame, cycle, ticks_per_ns, latest };
        Ok(Self {
            units: units.framed(config.framing.as_ref())?,
            core: Clock::new(Ticks(core_ticks.into())),
            classes,
            of_ports,
            rounded: !exact,
        })
    }

    /// By kind: its own clock, the mean latency of its links, and the longest round trip.
    pub(super) fn typical_links(&self, topology: &dyn Topology) -> Vec<LinkSpec> {
        let mut links = self.classes[..topology.link_kinds().len()].to_vec();
        if self.classes.len() == links.len() {
            return links;
        }
        let mut sums = vec![(Ticks::ZERO, 0); links.len()];
        for switch in 0..topology.switches() {
            for (port, peer) in (0..).map(Port).zip(topology.peers(switch)) {
                let Some(kind) = peer.kind().map(LinkKind::index) else { continue };
                let actual =
                    &self.classes[usize::from(self.of_ports.class(topology, switch, port).0)];
                let typical = &mut links[kind];
                let round_trip =
                    typical.clock.period() * actual.round_trip_flits(Ticks::ZERO).into();
                typical.round_trip = typical.round_trip.max(round_trip);
                sums[kind] = (sums[kind].0 + actual.latency, sums[kind].1 + 1);
            }
        }
        for (link, (sum, ports)) in links.iter_mut().zip(sums) {
            link.latency = sum.0.checked_div(ports).map_or(link.latency, Ticks);
        }
        links
    }
}

fn classes(
    config: &NetworkConfig,
    topology: &dyn Topology,
    flit_bytes: u32,
) -> Result<Classes, ConfigError> {
    let (kinds, mut cables) = (topology.link_kinds(), topology.cables());
    let fastest = fastest_cables_ns(topology, &cables, flit_bytes);
    let periods = periods_ns(config.links.rate.as_ref(), &fastest, kinds, flit_bytes)?;
    let LinksConfig { fec_overhead, fec_latency, .. } = &config.links;
    let overheads = PerLink::resolve(fec_overhead.as_ref(), "links.fec_overhead", kinds, |&it| {
        in_range("", it, 0.0, 1.0)
    })?;
    let stretch = |kind: LinkKind| 1.0 + overheads[kind.index()].unwrap_or(0.0);
    let cycle_ns = periods[0] * stretch(LinkKind::ENDPOINT);
    let decoding = PerLink::resolve(fec_latency.as_ref(), "links.fec_latency", kinds, |time| {
        if time.amount == 0.0 { Ok(0.0) } else { latency_ns(time, cycle_ns) }
    })?;
    let latencies = latencies_ns(config, kinds, cycle_ns)?;
    let usual = |(kind, (&period, &latency))| Times {
        kind: LinkKind(kind),
        period,
        latency,
        latency_back: latency,
    };
    let usual = (0..).zip(periods.iter().zip(&latencies)).map(usual).collect();
    let measure = |Cable { rate, latency }: &Cable| {
        let period = rate.as_ref().map(|rate| period_ns(rate, flit_bytes)).transpose();
        let latency = latency.as_ref().map(|time| latency_ns(time, cycle_ns)).transpose();
        Ok([period.map_err(|e| e.within("rate"))?, latency.map_err(|e| e.within("latency"))?])
    };
    let directory = LazyCell::new(|| Directory::new(topology));
    for (index, LinkOverride { link, rate, latency }) in config.links.overrides.iter().enumerate() {
        let locate = |error: ConfigError| error.within(&format!("links.overrides[{index}]"));
        let cable = Cable { rate: rate.clone(), latency: latency.clone() };
        if measure(&cable).map_err(locate)? == [None; 2] {
            let fix = "give the link a `rate` or a `latency`";
            return Err(locate(ConfigError::new("", "this changes nothing", fix)));
        }
        let ends = directory.link_ends(link).map_err(|error| locate(error.within("link")))?;
        cables.extend(ends.into_iter().map(|end| (end, cable.clone())));
    }
    let mut classes = Classes::new(topology, usual, &cables, measure)
        .map_err(|error| ConfigError { key: "topology".into(), ..error })?;
    for Times { kind, period, latency, latency_back } in &mut classes.times {
        let decoding = decoding[kind.index()].unwrap_or(0.0);
        *period *= stretch(*kind);
        (*latency, *latency_back) = (*latency + decoding, *latency_back + decoding);
    }
    Ok(classes)
}

/// By kind, the period of the fastest link that has a rate of its own.
fn fastest_cables_ns(
    topology: &dyn Topology,
    cables: &[((u32, Port), Cable)],
    flit_bytes: u32,
) -> Vec<Option<f64>> {
    let of_kind = |kind| {
        let is_of_kind =
            |&&((switch, port), _): &&_| topology.peer(switch, port).kind() == Some(kind);
        let rates = cables.iter().filter(is_of_kind).filter_map(|(_, cable)| cable.rate.as_ref());
        rates.filter_map(|rate| period_ns(rate, flit_bytes).ok()).reduce(f64::min)
    };
    (0..topology.link_kinds().len() as u8).map(LinkKind).map(of_kind).collect()
}

fn period_ns(rate: &Rate, flit_bytes: u32) -> Result<f64, ConfigError> {
    if !(1e-6..=1e6).contains(&rate.amount) {
        let fix = "use a rate from 1 KB/s to 1000 TB/s";
        return Err(ConfigError::new("", format!("{rate} is out of range"), fix));
    }
    Ok(f64::from(flit_bytes) / rate.amount)
}

fn latency_ns(time: &Time, cycle_ns: f64) -> Result<f64, ConfigError> {
    let unit_ns = if time.unit == TimeUnit::Cycles { cycle_ns } else { 1.0 };
    checked_latency(time.amount * unit_ns, cycle_ns)
}

fn checked_latency(ns: f64, cycle_ns: f64) -> Result<f64, ConfigError> {
    if ns > 0.0 && ns <= MAX_LATENCY_CYCLES * cycle_ns {
        return Ok(ns);
    }
    let problem =
        if ns > 0.0 { "this latency is out of range" } else { "a link needs a latency above zero" };
    Err(ConfigError::new("", problem, format!("use from 1 to {MAX_LATENCY_CYCLES} cycles")))
}

/// The largest packet where the config names none. Errors are placed in the whole config.
pub(super) fn usual_packet(config: &Config) -> Result<Size, ConfigError> {
    let of_jobs = config.jobs.iter().map(|it| (format!(".jobs.{}", it.0), &it.1.common.framing));
    let mut longest = None;
    for (table, framing) in of_jobs.chain([(".network".into(), &config.network.framing)]) {
        let Some(framing) = framing else { continue };
        let frame = framing.frame().map_err(|error| error.within("framing").within(&table))?;
        longest = longest.max(Some(frame.wire_bytes(frame.packet_payload())));
    }
    let flit = config.network.flit.amount.max(1.0);
    let flits = longest.map_or(USUAL_PACKET_FLITS, |bytes| (f64::from(bytes) / flit).ceil());
    Ok(format!("{flits} flits").parse().expect("a whole number of flits is a size"))
}

/// Bytes in a flit, and flits in a packet.
fn sizes(flit: &Size, packet: &Size) -> Result<(u32, u32), ConfigError> {
    if flit.unit != SizeUnit::Bytes
        || flit.amount.fract() != 0.0
        || !(1.0..=MAX_FLIT_BYTES).contains(&flit.amount)
    {
        let fix =
            format!("use a whole number of bytes from 1 to {MAX_FLIT_BYTES}, such as \"32 B\"");
        return Err(ConfigError::new("flit", format!("{flit} is out of range"), fix));
    }
    let flits = match packet.unit {
        SizeUnit::Bytes => packet.amount / flit.amount,
        SizeUnit::Flits => packet.amount,
        SizeUnit::Packets => f64::NAN,
    };
    if flits.fract() != 0.0 || !(1.0..=MAX_PACKET_FLITS).contains(&flits) {
        let problem = format!("{packet} is not a whole number of {flit} flits within range");
        let fix = format!("use from 1 to {MAX_PACKET_FLITS} flits, such as \"16 flits\"");
        return Err(ConfigError::new("max_packet", problem, fix));
    }
    Ok((flit.amount as u32, flits as u32))
}

/// A kind without a rate takes its `fastest` cable's; or a nanosecond, if no kind has a rate.
fn periods_ns(
    rates: Option<&PerLink<Rate>>,
    fastest: &[Option<f64>],
    kinds: &[&str],
    flit_bytes: u32,
) -> Result<Vec<f64>, ConfigError> {
    let periods = PerLink::resolve(rates, "links.rate", kinds, |rate| period_ns(rate, flit_bytes))?;
    let required = |(period, kind): (Option<f64>, &&str)| {
        let fix = format!("add {kind} = \"…\", or a default for all other kinds");
        period.ok_or_else(|| {
            ConfigError::new("links.rate", format!("{kind} links have no rate"), fix)
        })
    };
    let usual = rates.is_none().then_some(1.0);
    let periods = periods.into_iter().zip(fastest).map(|(given, &own)| given.or(own).or(usual));
    periods.zip(kinds).map(required).collect()
}

fn latencies_ns(
    config: &NetworkConfig,
    kinds: &[&str],
    cycle_ns: f64,
) -> Result<Vec<f64>, ConfigError> {
    let links = &config.links;
    if links.latency.is_none() && links.length.is_none() {
        return Ok(vec![cycle_ns; kinds.len()]);
    }
    let stated = PerLink::resolve(links.latency.as_ref(), "links.latency", kinds, |time| {
        latency_ns(time, cycle_ns)
    })?;
    let derived = PerLink::resolve(links.length.as_ref(), "links.length", kinds, |length| {
        checked_latency(length.amount * NS_PER_METRE, cycle_ns)
    })?;
    let one = |kind: usize| match (stated[kind], derived[kind]) {
        (Some(ns), None) | (None, Some(ns)) => Ok(ns),
        (Some(_), Some(_)) => Err(ConfigError::new(
            "links.length",
            format!("{} links have both a latency and a length", kinds[kind]),
            "remove one of them (set it to null)",
        )),
        (None, None) => Err(ConfigError::new(
            "links.latency",
            format!("{} links have no latency", kinds[kind]),
            format!(
                "add {} = \"…\" here or under length, or a default for all other kinds",
                kinds[kind]
            ),
        )),
    };
    (0..kinds.len()).map(one).collect()
}
