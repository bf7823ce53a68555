//! Following each waiting queue downstream, to what it finally waits for.

use std::ops::Range;

use crate::ids::{Port, Vc};
use crate::network::{LinkId, Links};
use crate::survey::{Cause, Holdup};

/// A resource at the end of a chain of waiting queues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Culprit {
    /// It is busy.
    Link(LinkId),
    /// The buffer beyond it has room, but its credits are still on their way.
    Credits(LinkId),
    Switch(u32),
    Stash(u32),
}

/// Flits that wait in a switch or at a source.
#[derive(Clone, Copy, Debug)]
pub(super) struct Waiting {
    pub(super) switch: u32,
    /// The link of the holdup's outlet.
    pub(super) link: Option<LinkId>,
    pub(super) holdup: Holdup,
}

impl Waiting {
    /// Whether the buffer beyond its link is nearly full.
    pub(super) fn may_be_in_chain(&self) -> bool {
        self.holdup.outlet.is_some_and(|outlet| outlet.is_tight)
    }

    /// What it waits for, if that is no other queue.
    pub(super) fn culprit(&self) -> Culprit {
        match self.link.zip(self.holdup.outlet) {
            Some((link, outlet)) if outlet.is_busy => Culprit::Link(link),
            Some((link, outlet)) if outlet.is_starved => Culprit::Credits(link),
            _ if self.holdup.cause == Cause::Stash => Culprit::Stash(self.switch),
            _ => Culprit::Switch(self.switch),
        }
    }
}

/// The end of a chain, and the links that the chain crosses on its way there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Root {
    pub(super) culprit: Culprit,
    pub(super) depth: u32,
}

pub(super) type WaitingInput = ((u32, Port), Vc, Waiting);

/// The input VCs that wait at one instant, in the order of switches and ports.
pub(super) struct WaitGraph<'a> {
    inputs: Vec<&'a WaitingInput>,
    roots: Vec<Option<Root>>,
}

impl<'a> WaitGraph<'a> {
    pub(super) fn new(inputs: Vec<&'a WaitingInput>) -> Self {
        Self { roots: vec![None; inputs.len()], inputs }
    }

    pub(super) fn root(&mut self, start: &Waiting, links: Links) -> Root {
        let (mut chain, mut waiting) = (Vec::new(), *start);
        let mut root = loop {
            let Some(next) = self.downstream(&waiting, links) else {
                break Root { culprit: waiting.culprit(), depth: 0 };
            };
            if let Some(known) = self.roots[next] {
                break Root { depth: known.depth + 1, ..known };
            }
            chain.push(next);
            waiting = self.inputs[next].2;
            // Until the chain ends: a ring of full buffers is blamed on the link that closes it.
            let closing = waiting.link.map_or(Culprit::Switch(waiting.switch), Culprit::Link);
            self.roots[next] = Some(Root { culprit: closing, depth: 0 });
        };
        for &input in chain.iter().rev() {
            self.roots[input] = Some(root);
            root.depth += 1;
        }
        root
    }

    /// The input VC that holds up a link: there must be little room, and most of what is missing
    /// must be waiting there rather than under way. In a shared buffer it may be another VC.
    fn downstream(&self, waiting: &Waiting, links: Links) -> Option<usize> {
        let outlet = waiting.holdup.outlet.filter(|_| waiting.may_be_in_chain())?;
        let vcs = self.at(links.ends(waiting.link?)?.to?);
        let flits = |input: usize| self.inputs[input].2.holdup.flits;
        let own = vcs.clone().find(|&input| self.inputs[input].1 == outlet.vc);
        let in_all: u32 = vcs.clone().map(flits).sum();
        own.filter(|&own| 2 * flits(own) >= outlet.owed[0]).or_else(|| {
            vcs.max_by_key(|&input| flits(input)).filter(|_| 2 * in_all >= outlet.owed[1])
        })
    }

    fn at(&self, (switch, Port(port)): (u32, Port)) -> Range<usize> {
        let place = |&&((switch, Port(port)), ..): &&WaitingInput| (switch, port);
        let first = self.inputs.partition_point(|input| place(input) < (switch, port));
        let vcs = self.inputs[first..].iter().take_while(|input| place(input) == (switch, port));
        first..first + vcs.count()
    }
}
