//! What an arrangement of VCs allows, and the smallest ones that do.

use crate::ids::LinkKind;
use crate::network::Arrangement;
use crate::vc::{Paths, Safety, VcPolicyModel};

impl Arrangement {
    pub(super) fn totals(&self, copies: u32) -> Vec<u32> {
        self.ordinary.iter().zip(&self.replies).map(|(own, more)| (own + more) * copies).collect()
    }
}

/// A policy, and the paths that it must serve.
pub(super) struct Judge<'a> {
    policy: &'a dyn VcPolicyModel,
    paths: Paths<'a>,
    none: Vec<u32>,
    has_reply_vcs: bool,
}

impl<'a> Judge<'a> {
    pub(super) fn new(
        policy: &'a dyn VcPolicyModel,
        paths: Paths<'a>,
        kinds: usize,
        has_reply_vcs: bool,
    ) -> Self {
        Self { policy, paths, none: vec![0; kinds], has_reply_vcs }
    }

    /// For ordinary packets, and for replies.
    pub(super) fn safety(
        &self,
        Arrangement { ordinary, replies }: &Arrangement,
    ) -> (Safety, Safety) {
        let first = self.policy.safety(self.paths, &self.none, ordinary);
        (
            first,
            if self.has_reply_vcs {
                self.policy.safety(self.paths, ordinary, replies)
            } else {
                first
            },
        )
    }

    /// The smallest with which paths are as safe as they can be.
    pub(super) fn best(&self) -> Arrangement {
        let kinds = (0..self.none.len() as u8).map(LinkKind);
        let ordinary: Vec<_> = kinds.map(|kind| self.policy.needs(self.paths, kind)).collect();
        Arrangement {
            replies: if self.has_reply_vcs { &ordinary } else { &self.none }.clone(),
            ordinary,
        }
    }

    /// The smallest with which they are possible.
    pub(super) fn fewest(&self) -> Arrangement {
        let Arrangement { ordinary, replies } = self.best();
        let ordinary = self.shrunk(&self.none, ordinary);
        Arrangement { replies: self.shrunk(&ordinary, replies), ordinary }
    }

    fn shrunk(&self, below: &[u32], mut own: Vec<u32>) -> Vec<u32> {
        for kind in 0..own.len() {
            while own[kind] > 1 {
                own[kind] -= 1;
                if self.policy.safety(self.paths, below, &own) == Safety::Impossible {
                    own[kind] += 1;
                    break;
                }
            }
        }
        own
    }
}
