//! How a job's messages depend on the run: on replies, on deliveries, or on the end of the warm-up.

use std::sync::Arc;

use flitwise_engine::{Seed, Stream, Ticks};

use super::Machine;
use crate::settings::{ConfigError, Time};
use crate::traffic::{MessageSize, Sizes};

/// What holds back the messages of a job's sources, and what they cause. A message is *complete*
/// when its reply has arrived, or without replies when it has.
#[derive(Clone, Debug, Default)]
pub struct Feedback {
    /// The most messages of a NIC that have been issued and are not complete.
    pub(crate) outstanding: Option<u32>,
    pub(crate) replies: Option<Arc<Replies>>,
    pub(crate) rounds: Option<Rounds>,
    /// Its times count from when the run begins to measure.
    pub(crate) awaits_window: bool,
}

impl Feedback {
    pub(super) fn has_effect(&self) -> bool {
        self.is_closed() || self.awaits_window
    }

    /// Whether anything follows from the delivery of a message.
    pub(crate) fn is_closed(&self) -> bool {
        self.outstanding.is_some() || self.replies.is_some() || self.rounds.is_some()
    }

    /// Whether sources must learn of deliveries that no packet tells them of.
    pub(crate) fn needs_receipts(&self) -> bool {
        self.outstanding.is_some() && self.replies.is_none()
            || self.rounds.is_some_and(|rounds| rounds.count > 1)
    }
}

/// Messages in rounds, each of which begins when the one before is complete everywhere.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rounds {
    pub(crate) count: u64,
    /// Of each sending NIC in each round.
    pub(crate) messages: u64,
    pub(crate) senders: u64,
    /// Each reply that a NIC sends takes the place of one of its messages.
    pub(crate) count_replies: bool,
}

/// What answers a job's messages.
#[derive(Debug)]
pub(crate) struct Replies {
    requests: Arc<Sizes>,
    sizes: Sizes,
    /// There is a size for each of the requests' sizes, with its weight.
    is_paired: bool,
    pub(crate) service: Ticks,
    pub(crate) seed: Seed,
}

impl Replies {
    pub(super) fn new(
        requests: &Arc<Sizes>,
        reply: &MessageSize,
        service: Option<&Time>,
        Machine { units, seed, .. }: &Machine,
    ) -> Result<Self, ConfigError> {
        let own = reply.build(units).map_err(|error| error.within("reply"))?;
        let (sizes, is_paired) = match (reply, own, &**requests) {
            (MessageSize::List(_), Sizes::Among(bytes, _), Sizes::Among(listed, weights))
                if listed.len() == bytes.len() =>
            {
                (Sizes::Among(bytes, weights.clone()), true)
            }
            (MessageSize::List(list), ..) if list.len() > 1 => {
                let problem = format!("`message` does not list {} sizes too", list.len());
                let fix = "give one for each of those, or draw among them with { sizes = […] }";
                return Err(ConfigError::new("reply", problem, fix));
            }
            (_, own, _) => (own, false),
        };
        let service = service.map_or(Ok(Ticks::ZERO), |time| units.ticks(time));
        Ok(Self {
            requests: requests.clone(),
            sizes,
            is_paired,
            service: service.map_err(|error| error.within("service"))?,
            seed: seed.named("replies"),
        })
    }

    pub(super) fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    /// The bytes that answer a request. A header has no room to say which of the listed kinds it
    /// is, so among those of its size that is drawn here, which gives the same mix.
    pub(crate) fn bytes_for(&self, request_bytes: u64, random: &mut Stream) -> u64 {
        match (&*self.requests, &self.sizes) {
            (Sizes::Among(requests, weights), Sizes::Among(replies, _)) if self.is_paired => {
                replies[weights.draw_among(|kind| requests[kind] == request_bytes, random)]
            }
            (_, sizes) => sizes.draw(random),
        }
    }
}
