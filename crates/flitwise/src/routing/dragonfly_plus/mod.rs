//! Routing on Dragonfly+.
//!
//! Links up, across and down close no cycle in that order, so they share a class of VCs. A second
//! class serves what is left of a detour after it has turned in a third group.

mod fpar;
mod up_across_down;

use super::{Candidate, Step};
use crate::ids::Port;
use crate::topology::DragonflyPlus;

const PATH: [Step; 4] = [
    Step::new(DragonflyPlus::LOCAL, 0),
    Step::new(DragonflyPlus::GLOBAL, 0),
    Step::new(DragonflyPlus::LOCAL, 1),
    Step::new(DragonflyPlus::GLOBAL, 1),
];

const LOCAL: u8 = 0;
const GLOBAL: u8 = 1;
const LATE_LOCAL: u8 = 2;
const LATE_GLOBAL: u8 = 3;

#[inline]
fn hop(port: u32, step: u8) -> Candidate {
    Candidate::along(Port(port as u16), step, PATH[usize::from(step)].kind)
}
