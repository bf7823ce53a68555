//! Telling the flits of minimally routed packets from the others, for FlexVC-minCred.

use std::collections::VecDeque;

/// The flits of one output VC, from getting their place until their credits are back.
///
/// Hardware marks each credit. A VC is a FIFO, so the sender can as well remember the order.
#[derive(Clone, Default)]
pub(super) struct MinimalFlits {
    unsent: Runs,
    sent: Runs,
}

/// Each with its flits, and whether they are minimal.
#[derive(Clone, Default)]
struct Runs(VecDeque<(u32, bool)>);

impl Runs {
    fn push(&mut self, flits: u32, is_minimal: bool) {
        match self.0.back_mut() {
            Some(last) if last.1 == is_minimal => last.0 += flits,
            _ => self.0.push_back((flits, is_minimal)),
        }
    }

    /// Takes the flits of one train, and returns whether they are minimal.
    fn pop(&mut self, flits: u32) -> bool {
        let first = self.0.front_mut().expect("flits leave a VC that they have entered");
        first.0 -= flits;
        let (left, is_minimal) = *first;
        if left == 0 {
            self.0.pop_front();
        }
        is_minimal
    }
}

impl MinimalFlits {
    pub(super) fn enqueue(&mut self, flits: u16, is_minimal: bool) {
        self.unsent.push(flits.into(), is_minimal);
    }

    /// Whether the next train to be sent is minimal.
    pub(super) fn send(&mut self, flits: u16) -> bool {
        let is_minimal = self.unsent.pop(flits.into());
        self.sent.push(flits.into(), is_minimal);
        is_minimal
    }

    /// Whether the next credit is for a minimal train.
    pub(super) fn credit(&mut self, flits: u16) -> bool {
        self.sent.pop(flits.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credits_find_their_packets_however_trains_are_cut() {
        let mut vc = MinimalFlits::default();
        [true, false, false, true].into_iter().for_each(|is_minimal| vc.enqueue(4, is_minimal));
        assert_eq!([1, 3, 4, 4, 4].map(|flits| vc.send(flits)), [true, true, false, false, true]);
        assert_eq!(
            [4, 2, 2, 4, 4].map(|flits| vc.credit(flits)),
            [true, false, false, false, true]
        );
    }
}
