//! Numbers and names for the directions of links.

use super::Network;
use crate::ids::{LinkKind, Port};
use crate::link::LinkSpec;
use crate::topology::Peer;

/// One direction of a link: first those that leave each port, then those that leave endpoints.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct LinkId(pub(crate) usize);

/// The ends of a link. The end that is an endpoint has no switch and port.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ends {
    pub(crate) kind: LinkKind,
    pub(crate) from: Option<(u32, Port)>,
    pub(crate) to: Option<(u32, Port)>,
    pub(crate) endpoint: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Links<'a> {
    pub(crate) network: &'a Network,
    radix: usize,
    ports: usize,
}

impl<'a> Links<'a> {
    pub(crate) fn new(network: &'a Network) -> Self {
        let radix = network.topology.radix() as usize;
        Self { network, radix, ports: radix * network.topology.switches() as usize }
    }

    /// The numbers in use, those of unwired ports included.
    pub(crate) fn slots(self) -> usize {
        self.ports + self.network.topology.endpoints() as usize
    }

    pub(crate) fn wired(self) -> impl Iterator<Item = (LinkId, Ends)> {
        (0..self.slots()).filter_map(move |at| Some((LinkId(at), self.ends(LinkId(at))?)))
    }

    pub(crate) fn out_of(self, switch: u32, port: Port) -> LinkId {
        LinkId(switch as usize * self.radix + port.index())
    }

    pub(crate) fn out_of_endpoint(self, endpoint: u32) -> LinkId {
        LinkId(self.ports + endpoint as usize)
    }

    /// The link that feeds a wired port's input buffer.
    pub(crate) fn feeding(self, switch: u32, port: Port) -> LinkId {
        match self.network.topology.peer(switch, port) {
            Peer::Switch { switch, port, .. } => self.out_of(switch, port),
            Peer::Endpoint(endpoint) => self.out_of_endpoint(endpoint),
            Peer::Unwired => unreachable!("nothing comes in by an unwired port"),
        }
    }

    /// None for an unwired port.
    pub(crate) fn ends(self, LinkId(at): LinkId) -> Option<Ends> {
        let (topology, kind) = (&self.network.topology, LinkKind::ENDPOINT);
        if let Some(endpoint) = at.checked_sub(self.ports).map(|endpoint| endpoint as u32) {
            let to = Some(topology.attachment(endpoint));
            return Some(Ends { kind, from: None, to, endpoint: Some(endpoint) });
        }
        let (switch, port) = ((at / self.radix) as u32, Port((at % self.radix) as u16));
        let from = Some((switch, port));
        match topology.peer(switch, port) {
            Peer::Unwired => None,
            Peer::Endpoint(to) => Some(Ends { kind, from, to: None, endpoint: Some(to) }),
            Peer::Switch { switch, port, kind } => {
                Some(Ends { kind, from, to: Some((switch, port)), endpoint: None })
            }
        }
    }

    pub(crate) fn spec(self, ends: Ends) -> &'a LinkSpec {
        let (switch, port) = ends.from.or(ends.to).expect("a link ends at a switch");
        self.network.link_at(switch, port)
    }

    /// Its row in the table of links, which leaves out unwired ports.
    pub(crate) fn row(self, link: LinkId) -> usize {
        self.wired().take_while(|&(id, _)| id < link).count()
    }

    pub(crate) fn name(self, ends: Ends) -> String {
        let (topology, kind) = (&self.network.topology, self.network.link(ends.kind).name);
        let endpoint = || topology.endpoint_name(ends.endpoint.unwrap_or(0));
        match (ends.from, ends.to) {
            (Some((from, port)), Some((to, _))) => {
                let port = topology.port_number(from, port);
                let [from, to] = [from, to].map(|switch| topology.switch_name(switch));
                format!("the {kind} link from switch {from} (port {port}) to switch {to}")
            }
            (None, _) => format!("the link out of endpoint {}", endpoint()),
            (_, None) => format!("the link into endpoint {}", endpoint()),
        }
    }
}
