//! From rates, latencies and sizes as written to clocks and ticks.

use flitwise_engine::{Clock, Ticks};

use super::timebase::ticks_per_core_cycle;
use crate::config::{ConfigError, NetworkConfig, PerLink, SizeUnit, TimeUnit, in_range};
use crate::ids::VcSet;
use crate::link::LinkSpec;
use crate::units::Units;

/// Light in fibre, or a signal in copper.
const NS_PER_METRE: f64 = 5.0;
const MAX_FLIT_BYTES: f64 = 65_536.0;
const MAX_PACKET_FLITS: f64 = 8192.0;
/// With the limits on the packet and the tick, this keeps a train's duration within 32 bits.
const MAX_CORE_CYCLES_PER_FLIT: f64 = 500.0;
const MAX_LATENCY_CYCLES: f64 = 1e7;

pub(super) struct Timing {
    pub(super) units: Units,
    pub(super) core: Clock,
    /// Still without VCs.
    pub(super) links: Vec<LinkSpec>,
    pub(super) rounded: bool,
}

impl Timing {
    /// Errors are placed within `network`.
    pub(super) fn new(config: &NetworkConfig, kinds: &[&'static str]) -> Result<Self, ConfigError> {
        let (flit_bytes, packet_flits) = sizes(config)?;
        let periods = periods_ns(config, kinds, flit_bytes)?;
        let latencies = latencies_ns(config, kinds, periods[0])?;
        let speedup = in_range("switch.speedup", config.switch.speedup(), 1.0, 16.0)?;
        let core_ns = periods.iter().copied().fold(f64::INFINITY, f64::min) / speedup;
        let in_core_cycles =
            |times: &[f64]| times.iter().map(|ns| ns / core_ns).collect::<Vec<_>>();
        let (periods, latencies) = (in_core_cycles(&periods), in_core_cycles(&latencies));
        if periods.iter().any(|&period| period > MAX_CORE_CYCLES_PER_FLIT) {
            let problem =
                format!("a link is over {MAX_CORE_CYCLES_PER_FLIT} times slower than the switch");
            return Err(ConfigError::new("links.rate", problem, "bring the rates closer together"));
        }

        let (core_ticks, exact) = ticks_per_core_cycle(&periods, &latencies);
        let ticks = |cycles: f64| Ticks((cycles * f64::from(core_ticks)).round().max(1.0) as u64);
        let link = |kind: usize| {
            let (clock, latency) = (Clock::new(ticks(periods[kind])), ticks(latencies[kind]));
            let credit_latency = clock.ceil(latency);
            LinkSpec {
                name: kinds[kind],
                clock,
                latency,
                credit_latency,
                vcs: 0,
                entry_vcs: VcSet::default(),
                speculative_vcs: VcSet::default(),
            }
        };
        let links: Vec<_> = (0..kinds.len()).map(link).collect();
        // Most of the clocks' range is left for the run to finish in.
        let latest = links
            .iter()
            .map(|link| Ticks(link.clock.horizon().0 / 4))
            .fold(Ticks(1 << 56), Ticks::min);
        let ticks_per_ns = f64::from(core_ticks) / core_ns;
        Ok(Self {
            units: Units {
                flit_bytes,
                packet_flits,
                cycle: ticks(periods[0]),
                ticks_per_ns,
                latest,
            },
            core: Clock::new(Ticks(core_ticks.into())),
            links,
            rounded: !exact,
        })
    }
}

/// Bytes in a flit, and flits in a packet.
fn sizes(config: &NetworkConfig) -> Result<(u32, u32), ConfigError> {
    let (flit, packet) = (&config.flit, &config.max_packet);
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

fn periods_ns(
    config: &NetworkConfig,
    kinds: &[&str],
    flit_bytes: u32,
) -> Result<Vec<f64>, ConfigError> {
    let Some(rates) = &config.links.rate else { return Ok(vec![1.0; kinds.len()]) };
    let periods = PerLink::resolve(Some(rates), "links.rate", kinds, |rate| {
        if !(1e-6..=1e6).contains(&rate.amount) {
            let fix = "use a rate from 1 KB/s to 1000 TB/s";
            return Err(ConfigError::new("", format!("{rate} is out of range"), fix));
        }
        Ok(f64::from(flit_bytes) / rate.amount)
    })?;
    let required = |(period, kind): (Option<f64>, &&str)| {
        let fix = format!("add {kind} = \"…\", or a default for all other kinds");
        period.ok_or_else(|| {
            ConfigError::new("links.rate", format!("{kind} links have no rate"), fix)
        })
    };
    periods.into_iter().zip(kinds).map(required).collect()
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
    let checked = |ns: f64| {
        if ns > 0.0 && ns <= MAX_LATENCY_CYCLES * cycle_ns {
            return Ok(ns);
        }
        let problem = if ns > 0.0 {
            "this latency is out of range"
        } else {
            "a link needs a latency above zero"
        };
        Err(ConfigError::new("", problem, format!("use from 1 to {MAX_LATENCY_CYCLES} cycles")))
    };
    let stated = PerLink::resolve(links.latency.as_ref(), "links.latency", kinds, |time| {
        checked(time.amount * if time.unit == TimeUnit::Cycles { cycle_ns } else { 1.0 })
    })?;
    let derived = PerLink::resolve(links.length.as_ref(), "links.length", kinds, |length| {
        checked(length.amount * NS_PER_METRE)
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
