//! How many VCs each kind of link has, and whose they are.
//!
//! From the lowest up: those of ordinary packets, those of replies, and then all of them again for
//! speculative packets, or for each further traffic class. On an endpoint's link, control packets enter by the last ordinary one.

use crate::ids::{LinkKind, Vc};
use crate::vc::Safety;

/// VCs by link kind.
#[derive(Clone, Debug)]
pub(crate) struct Arrangement {
    pub(crate) ordinary: Vec<u32>,
    /// All zero if replies have none of their own.
    pub(crate) replies: Vec<u32>,
}

pub(crate) struct VcPlan {
    /// By kind, the fewest that would do, and the fewest with which all paths are safe, if any are.
    pub(crate) needed: Vec<u32>,
    pub(crate) safe: Option<Vec<u32>>,
    /// Of ordinary packets, and of replies if there are any.
    pub(crate) safety: (Safety, Option<Safety>),
    pub(crate) all: Vec<u32>,
    pub(crate) shares: Arrangement,
    /// Two with speculative packets, and otherwise one for each traffic class.
    pub(crate) copies: u32,
    pub(crate) has_speculative: bool,
    pub(crate) control: u32,
}

impl VcPlan {
    /// Whether there are replies, with VCs of their own.
    pub(crate) fn keeps_replies_apart(&self) -> bool {
        self.shares.replies[0] > 0
    }

    /// The first VC of replies on a kind of link, if they have their own.
    pub(crate) fn first_reply_vc(&self, kind: LinkKind) -> Option<Vc> {
        self.keeps_replies_apart().then(|| Vc(self.shares.ordinary[kind.index()] as u8))
    }
}
