//! Packets that are damaged or lost on links and in switches, and the links' own retries.
//!
//! The sender decides a packet's fate when its head sets off. A doomed packet travels on, flagged.

use flitwise_engine::{Stream, Ticks};
use rand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::failures::Failures;
use crate::ids::{LinkKind, Port};
use crate::link::LinkSpec;
use crate::packet::{Flags, Packet};
use crate::settings::{ConfigError, PerLink, in_range};
use crate::stats::{Event, Setback, Tally};

/// The chances that a packet of any length comes to harm. By default, none.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ErrorsConfig {
    /// The chance that a link damages a packet. Its destination notices, and answers with a negative acknowledgement.
    pub link_corruption: Option<PerLink<f64>>,
    /// The chance that a packet vanishes on a link, which only a time-out reveals.
    pub link_loss: Option<PerLink<f64>>,
    /// The chance that a switch damages a packet.
    pub switch_corruption: f64,
    /// The chance that a packet vanishes in a switch.
    pub switch_loss: f64,
    /// A seed for errors alone, in place of the config's.
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
struct Chances {
    corruption: f64,
    loss: f64,
}

impl Chances {
    fn any(self) -> bool {
        self.corruption + self.loss > 0.0
    }

    fn draw(self, random: &mut Stream) -> Option<Flags> {
        let draw: f64 = self.any().then(|| random.random())?;
        let harm = self.loss + (1.0 - self.loss) * self.corruption;
        (draw < harm).then_some(if draw < self.loss { Flags::LOST } else { Flags::CORRUPT })
    }
}

pub(crate) struct Errors {
    pub(crate) seed: Option<u64>,
    switch: Chances,
    /// By kind, each with whether it retries.
    links: Vec<(Chances, bool)>,
    /// Whether packets can meet a failed link.
    pub(crate) has_outages: bool,
}

impl Errors {
    /// None if nothing can go wrong. Errors are placed within `network`.
    pub(crate) fn new(
        config: &ErrorsConfig,
        retry: Option<&PerLink<bool>>,
        kinds: &[&str],
        switch_retransmits: bool,
        failures: &Failures,
    ) -> Result<Option<Self>, ConfigError> {
        let per_link = |setting: &Option<_>, key| {
            PerLink::resolve(setting.as_ref(), key, kinds, |&chance| in_range("", chance, 0.0, 1.0))
        };
        let corruption = per_link(&config.link_corruption, "errors.link_corruption")?;
        let loss = per_link(&config.link_loss, "errors.link_loss")?;
        let retry = PerLink::resolve(retry, "links.retry", kinds, |&retry| Ok(retry))?;
        let link = |kind: usize| {
            let [corruption, loss] = [corruption[kind], loss[kind]].map(Option::unwrap_or_default);
            let is_beyond_stash = switch_retransmits && kind == LinkKind::ENDPOINT.index();
            (Chances { corruption, loss }, retry[kind].unwrap_or(is_beyond_stash))
        };
        let errors = Self {
            seed: config.seed,
            has_outages: failures.lose_packets(),
            switch: Chances {
                corruption: in_range(
                    "errors.switch_corruption",
                    config.switch_corruption,
                    0.0,
                    1.0,
                )?,
                loss: in_range("errors.switch_loss", config.switch_loss, 0.0, 1.0)?,
            },
            links: (0..kinds.len()).map(link).collect(),
        };
        let (endpoint_link, retries) = errors.links[LinkKind::ENDPOINT.index()];
        if switch_retransmits && endpoint_link.any() && !retries {
            return Err(ConfigError::new(
                "links.retry",
                "the stash has no copy of a packet that is harmed before it reaches its first switch",
                "let endpoint links retry, as in { endpoint = true }, or give them no errors",
            ));
        }
        let slows_links = failures.narrow_links() || errors.links.iter().any(|link| link.0.any());
        Ok((errors.reach_endpoints() || slows_links).then_some(errors))
    }

    /// Whether some harm is beyond the links' own retries.
    pub(crate) fn reach_endpoints(&self) -> bool {
        self.has_outages
            || self.switch.any()
            || self.links.iter().any(|&(chances, retries)| chances.any() && !retries)
    }

    pub(crate) fn cross_switch(&self, packet: &mut Packet, random: &mut Stream) {
        packet.flags.insert(self.switch.draw(random).unwrap_or_default());
    }

    /// Decides the fate of a packet whose head is ready at `time` for the link with this `end`.
    /// Returns for how long lost lanes and retries hold the link: the receiver discards all that
    /// follows a bad packet, until the sender hears of it and goes back.
    pub(crate) fn cross_link(
        &self,
        packet: &mut Packet,
        (end, link, time): ((u32, Port), &LinkSpec, Ticks),
        (known, retry_limit): (&Failures, u16),
        random: &mut Stream,
        tally: &mut Tally,
    ) -> Ticks {
        let (chances, retries) = self.links[link.kind.index()];
        let mut failures = 0;
        while let Some(harm) = chances.draw(random) {
            if !retries || failures == retry_limit {
                packet.flags.insert(harm);
                if retries {
                    tally.give_up(packet, time, Setback::LinkRetries);
                }
                break;
            }
            tally.count(Event::LinkRetry, packet);
            failures += 1;
        }
        let slowdown = known.slowdown(end, time, packet.flits, link);
        let attempt = link.clock.period() * packet.flits.into() + slowdown + link.flight() * 2;
        let delay = link.clock.ceil(attempt) * failures.into() + slowdown;
        tally.expect_activity(time + delay);
        delay
    }
}
