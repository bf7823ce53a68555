//! What others may rely on in a routing.

use super::Hops;

/// What analysis, and routings that wrap it, may rely on in a routing.
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    /// Its answers follow from the [`Query`](super::Query) alone, and every hop that it may ever
    /// offer is offered when no queue, all queues, or all but one are long. Only then is it
    /// analysed. True by default.
    pub is_walkable: bool,
    /// Until the last hop it treats the endpoints of a switch alike, which makes analysis quicker.
    pub goes_by_switch: bool,
    /// It leaves numbers below 256 in packets, as `valiant` and `ugal` need. True by default.
    pub has_small_state: bool,
    /// It keeps to the links of the query's era, and so may be used with failures.
    pub avoids_failures: bool,
    /// An answer takes microseconds, so it is walked only by `check`, and on smaller networks.
    pub is_slow: bool,
    /// Its notes only choose among hops that queues could make it take too, so it can be walked.
    pub notes_add_no_hops: bool,
    /// It reads [queues beyond](super::Query::queue_beyond) its switch, which takes keeping news.
    pub hears_neighbours: bool,
    /// It heeds the `bias` of a packet's traffic class.
    pub reads_bias: bool,
    /// How far its paths stray from the shortest.
    pub detours: Detours,
}

/// How far a routing's paths stray from the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detours {
    /// Not at all.
    None,
    /// By way of a [waypoint](super::Routing::waypoint), which the first switch chooses.
    FromFirstSwitch,
    /// The same, or the second switch does.
    FromSecondSwitch,
    /// Hop by hop, with no plan.
    Unplanned,
}

/// The link kinds of a routing's paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outline {
    /// Every minimal path is a part of this.
    pub minimal: Hops,
    /// Every path is a part of this, if detours are planned.
    pub longest: Option<Hops>,
}

impl Default for Traits {
    fn default() -> Self {
        Self {
            is_walkable: true,
            goes_by_switch: false,
            has_small_state: true,
            avoids_failures: false,
            is_slow: false,
            notes_add_no_hops: false,
            hears_neighbours: false,
            reads_bias: false,
            detours: Detours::None,
        }
    }
}
