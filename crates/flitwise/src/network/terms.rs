//! The terms on which the network carries a job's packets.

use crate::config::{ConfigError, JobSettings};
use crate::qos::{TrafficClass, TrafficClasses};
use crate::units::Units;

pub(super) struct JobTerms {
    pub(super) units: Units,
    pub(super) class: TrafficClass,
    pub(super) is_ordered: bool,
}

impl JobTerms {
    pub(super) fn new(
        job: &JobSettings,
        units: Units,
        classes: &TrafficClasses,
    ) -> Result<Self, ConfigError> {
        let class = job.traffic_class.as_ref().map(|name| classes.find(name)).transpose();
        let class = class.map_err(|error| error.within("traffic_class"))?.unwrap_or_default();
        Ok(Self { units: units.framed(job.framing.as_ref())?, class, is_ordered: job.ordered })
    }
}
