//! The protocols that a config implies, in the order in which their hooks run.

use flitwise_engine::Ticks;

use crate::config::NetworkConfig;
use crate::errors::Errors;
use crate::failures::Failures;
use crate::network::Order;
use crate::protocol::{
    Acks, Checksum, Protocol, Resend, Retransmission, RetransmissionConfig, Sequence, Timeout,
};
use crate::qos::ClassConfig;
use crate::settings::{ConfigError, in_range};
use crate::topology::Topology;
use crate::units::Units;

const MOST_RETRIES: u16 = 10_000;
const RETRANSMIT: &str = "set network.endpoint.retransmit = true, or give a tiled switch's stash the use \"retransmission\"";

pub(super) struct Stack {
    pub(super) protocols: Vec<Box<dyn Protocol>>,
    pub(super) errors: Option<Errors>,
    pub(super) retransmission: Retransmission,
}

impl Stack {
    /// Errors are placed within `network`.
    pub(super) fn new(
        config: &NetworkConfig,
        topology: &dyn Topology,
        units: Units,
        order: &Order,
        failures: &Failures,
        warnings: &mut Vec<String>,
    ) -> Result<Self, ConfigError> {
        let (endpoint, in_switch) = (&config.endpoint, config.switch.demands().retransmits);
        let (retry, kinds) = (config.links.retry.as_ref(), topology.link_kinds());
        let errors = Errors::new(&config.errors, retry, kinds, in_switch, failures)?;
        let has_errors = errors.as_ref().is_some_and(Errors::reach_endpoints);
        let loss = cause_of_loss(config, has_errors, |_| true);
        let is_lossy = loss.is_some();
        let retransmission = retransmission(config, units, is_lossy)?;
        if is_lossy && !retransmission.is_on {
            warnings
                .push(format!("packets can be lost, and nothing sends them again: {RETRANSMIT}"));
        }
        if config.retransmission.timeout.is_some() && !retransmission.is_on {
            warnings.push(format!("network.retransmission.timeout has no effect: {RETRANSMIT}"));
        }
        if endpoint.reorder_buffer.is_some() && !order.is_wanted() {
            warnings.push(
                "network.endpoint.reorder_buffer has no effect: no job has `ordered = true`".into(),
            );
        }

        let mut protocols: Vec<Box<dyn Protocol>> = Vec::new();
        if errors.is_some() {
            protocols.push(Box::new(Checksum { complains: retransmission.is_on }));
        }
        let listed = config.protocols.iter().enumerate();
        let chosen = listed.map(|(at, model)| (format!("protocols[{at}]"), model));
        let control = ("endpoint.congestion_control".to_owned(), &endpoint.congestion_control);
        for (key, model) in chosen.chain([control]) {
            let protocol = model.build(topology, units).map_err(|error| error.within(&key))?;
            if protocol.detects_above().is_some() && !config.switch.demands().acknowledges {
                let problem = format!("`{}` needs switches that acknowledge packets", model.kind());
                return Err(ConfigError::new(key, problem, "set network.switch to \"rosetta\""));
            }
            if protocol.needs_acks() && !endpoint.acks {
                return Err(lacks_acks(&format!("`{}`", model.kind())));
            }
            if let Some(key) =
                loss.as_ref().filter(|_| protocol.needs_acks() && !retransmission.is_on)
            {
                let problem = format!(
                    "`{}` would wait for ever for the answer to a lost packet",
                    model.kind()
                );
                return Err(ConfigError::new(key, problem, RETRANSMIT));
            }
            protocols.push(protocol);
        }
        // Those that count acknowledgements must see each once, so they follow the numbering.
        let mut counting: Vec<_> = protocols.extract_if(.., |it| it.needs_acks()).collect();
        if let Some(sequence) = sequence(config, units, order, has_errors, retransmission)? {
            protocols.push(Box::new(sequence));
        }
        if endpoint.retransmit {
            protocols.push(Box::new(Resend));
        }
        protocols.append(&mut counting);
        if endpoint.acks {
            protocols.push(Box::new(Acks));
        }
        Ok(Self { protocols, errors, retransmission })
    }
}

/// The key that lets packets be lost: in any class, or in a lossy one that `matters`.
fn cause_of_loss(
    config: &NetworkConfig,
    has_errors: bool,
    matters: impl Fn(&ClassConfig) -> bool,
) -> Option<String> {
    let lossy = config.traffic_classes.iter().find(|(_, class)| class.lossy && matters(class));
    let of_class = lossy.map(|(name, _)| format!("traffic_classes.{name}.lossy"));
    has_errors.then(|| "errors".into()).or(of_class)
}

fn lacks_acks(what: &str) -> ConfigError {
    let problem = format!("{what} needs acknowledgements, and there are none");
    ConfigError::new("endpoint.acks", problem, "set it to true")
}

fn retransmission(
    config: &NetworkConfig,
    units: Units,
    is_lossy: bool,
) -> Result<Retransmission, ConfigError> {
    let (in_endpoint, in_switch) =
        (config.endpoint.retransmit, config.switch.demands().retransmits);
    if in_endpoint && in_switch {
        return Err(ConfigError::new(
            "endpoint.retransmit",
            "the stash sends packets again already",
            "set this to false, or the stash's use to \"none\"",
        ));
    }
    let is_on = in_endpoint || in_switch;
    if is_on && !config.endpoint.acks {
        return Err(lacks_acks(if in_switch {
            "retransmission from the stash"
        } else {
            "retransmission"
        }));
    }
    let RetransmissionConfig { timeout, retry_limit } = &config.retransmission;
    let fixed = timeout.as_ref().map(|time| units.duration("retransmission.timeout", time));
    let timeout = match fixed.transpose()? {
        // Its doubling must stay within the clock's range.
        Some(ticks) if is_on => Timeout::Fixed(ticks.min(Ticks(units.latest.0 / 8))),
        None if is_on && is_lossy => Timeout::Measured,
        _ => Timeout::Never,
    };
    let retry_limit = in_range("retransmission.retry_limit", *retry_limit, 0, MOST_RETRIES)?;
    Ok(Retransmission { is_on, timeout, retry_limit })
}

fn sequence(
    config: &NetworkConfig,
    units: Units,
    order: &Order,
    has_errors: bool,
    retransmission: Retransmission,
) -> Result<Option<Sequence>, ConfigError> {
    const KEY: &str = "endpoint.reorder_buffer";
    let buffer = config.endpoint.reorder_buffer.as_ref();
    let buffer = buffer.map(|size| units.at_least(KEY, size, 0)).transpose()?;
    let is_ordered = order.is_wanted();
    let loss =
        cause_of_loss(config, has_errors, |class| class.ordered || order.by_job.contains(&true));
    if is_ordered && !retransmission.is_on {
        if buffer.is_some() {
            let problem = "packets that overflow it are dropped, and nothing sends them again";
            return Err(ConfigError::new(KEY, problem, format!("remove it, or {RETRANSMIT}")));
        } else if let Some(key) = loss {
            let problem = "ordered traffic would wait for ever for a lost packet";
            return Err(ConfigError::new(key, problem, RETRANSMIT));
        }
    }
    let has_duplicates = retransmission.timeout != Timeout::Never;
    Ok((is_ordered || has_duplicates).then(|| Sequence {
        order: order.clone(),
        has_duplicates,
        reorder_flits: buffer.unwrap_or(u32::MAX),
        acks: config.endpoint.acks,
    }))
}
