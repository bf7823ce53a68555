//! A diagnosis, in the form in which it is printed and stored.

use std::collections::BTreeMap;

use serde::Serialize;

/// Why the network is no faster.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// What holds it back.
    pub limit: Limit,
    /// What flits in switches wait for at first hand; absent if none was seen waiting.
    pub stalls: Option<Stalls>,
    /// The largest, in order of size.
    pub congestion_trees: Vec<CongestionTree>,
    /// By kind of link.
    pub utilisation: BTreeMap<&'static str, Utilisation>,
}

/// A kind of bottleneck.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Resource {
    /// Packets hardly wait, or none was seen waiting.
    None,
    /// Many links of one kind between switches.
    LinkKind,
    /// One link between switches.
    Link,
    /// A buffer is too small for its link's round trip.
    Credits,
    /// The link into or out of one or many endpoints.
    Endpoint,
    /// The stash is full.
    Stash,
    /// Packets block each other inside switches.
    Switch,
    /// Packets wait for each other for ever.
    Deadlock,
}

/// The resource that limits a network. Where one of its kind stands out, that one is named.
#[derive(Clone, Debug, Serialize)]
pub struct Limit {
    /// Its kind.
    pub resource: Resource,
    /// The kind of its links.
    pub link_kind: Option<&'static str>,
    /// Its row in the table of links.
    pub link: Option<usize>,
    /// Its switch; of a link, the one that sends.
    pub switch: Option<u32>,
    /// Its endpoint.
    pub endpoint: Option<u32>,
    /// The part of the waiting that is traced to it.
    pub share: Option<f64>,
    /// The same in words.
    pub explanation: String,
}

impl Limit {
    pub(super) fn general(resource: Resource, explanation: String) -> Self {
        let (link_kind, link, switch, endpoint, share) = (None, None, None, None, None);
        Self { resource, link_kind, link, switch, endpoint, share, explanation }
    }
}

/// Parts of the waiting in switches, by [`Cause`](crate::survey::Cause).
#[derive(Clone, Copy, Debug, Serialize)]
#[expect(missing_docs, reason = "the fields are the causes")]
pub struct Stalls {
    pub link: f64,
    pub credits: f64,
    pub vc: f64,
    pub switch: f64,
    pub stash: f64,
}

/// Links that are backed up behind one resource.
#[derive(Clone, Debug, Serialize)]
pub struct CongestionTree {
    /// That resource, in words.
    pub root: String,
    /// Its row in the table of links, if it is a link.
    pub link: Option<usize>,
    /// The mean number of links that are backed up.
    pub links: f64,
    /// The longest chain of them that was seen.
    pub depth: u32,
    /// Its part of the waiting in switches.
    pub share: Option<f64>,
}

/// The part of the time for which the links of one kind send.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Utilisation {
    /// On average.
    pub mean: f64,
    /// The busiest.
    pub max: f64,
}
