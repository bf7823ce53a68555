//! Which packets must arrive in the order sent.

use std::sync::Arc;

use crate::ids::TrafficClass;
use crate::packet::Packet;
use crate::qos::TrafficClasses;

/// A job or a traffic class may ask for order.
#[derive(Clone)]
pub(crate) struct Order {
    pub(crate) by_job: Arc<[bool]>,
    /// A bit for each.
    classes: u8,
}

impl Order {
    pub(crate) fn new(by_job: Arc<[bool]>, classes: &TrafficClasses) -> Self {
        let bits = classes.all().iter().rev().map(|class| u8::from(class.is_ordered));
        Self { by_job, classes: bits.fold(0, |all, bit| all << 1 | bit) }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.by_job.contains(&true) || self.classes != 0
    }

    #[inline(always)]
    pub(super) fn is_wanted_by(&self, job: u8, class: TrafficClass) -> bool {
        self.by_job[usize::from(job)] || self.classes >> class.0 & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn binds(&self, packet: &Packet) -> bool {
        packet.is_data() && self.is_wanted_by(packet.job, packet.class())
    }
}
