//! The links inside a dragonfly's group.

use std::iter::StepBy;
use std::ops::Range;

use flitwise_engine::Divisor;

use super::{skipping, unskipped};
use crate::ids::MAX_RADIX;
use crate::settings::{ConfigError, in_range};

/// Members stand in rows, and are linked to all others of their row and of their column.
///
/// A *slot* counts a member's local ports: those of its row, once for each parallel copy, and then
/// those of its column.
#[derive(Clone, Copy, Debug)]
pub(super) struct GroupGrid {
    columns: Divisor,
    rows: u32,
    row_links: u32,
    column_links: u32,
}

impl GroupGrid {
    /// With the settings `local_links` and `column_links`.
    pub(super) fn new(
        members: u32,
        rows: u32,
        local_links: Option<u32>,
        column_links: Option<u32>,
    ) -> Result<Self, ConfigError> {
        if column_links.is_some() && rows == 1 {
            let problem = "a group of one row has no columns, so this key would be ignored";
            return Err(ConfigError::new("column_links", problem, "set `rows`, or remove it"));
        }
        let row_links = in_range("local_links", local_links.unwrap_or(1), 1, MAX_RADIX)?;
        let column_links =
            in_range("column_links", column_links.unwrap_or(row_links), 1, MAX_RADIX)?;
        Ok(Self { columns: Divisor::new((members / rows).into()), rows, row_links, column_links })
    }

    pub(super) fn is_plain(self) -> bool {
        (self.rows, self.row_links) == (1, 1)
    }

    #[inline(always)]
    pub(super) fn dimensions(self) -> usize {
        1 + usize::from(self.rows > 1)
    }

    #[inline(always)]
    fn others_in_row(self) -> u32 {
        self.columns.value() as u32 - 1
    }

    #[inline(always)]
    fn row_slots(self) -> u32 {
        self.others_in_row() * self.row_links
    }

    /// Of each member.
    pub(super) fn ports(self) -> u32 {
        self.row_slots() + (self.rows - 1) * self.column_links
    }

    #[inline(always)]
    pub(super) fn distance(self, from: u32, to: u32) -> u32 {
        let (from, to) = (self.columns.split(from), self.columns.split(to));
        u32::from(from.0 != to.0) + u32::from(from.1 != to.1)
    }

    /// Those that lead from one member towards another.
    #[inline(always)]
    pub(super) fn slots(self, from: u32, to: u32) -> StepBy<Range<u32>> {
        let ((row, column), (to_row, to_column)) =
            (self.columns.split(from), self.columns.split(to));
        let (slots, others) = match column == to_column {
            false => (skipping(column, to_column)..self.row_slots(), self.others_in_row()),
            true => (self.row_slots() + skipping(row, to_row)..self.ports(), self.rows - 1),
        };
        slots.step_by(others as usize)
    }

    /// The member and the slot that a slot leads to.
    pub(super) fn far_end(self, member: u32, slot: u32) -> (u32, u32) {
        let ((row, column), columns) = (self.columns.split(member), self.columns.value() as u32);
        // The other place along one line, and the slot of the same copy there.
        let along = |own: u32, slot: u32, others: u32| {
            let other = unskipped(own, slot % others);
            (other, slot - slot % others + skipping(other, own))
        };
        match slot.checked_sub(self.row_slots()) {
            None => {
                let (column, slot) = along(column, slot, self.others_in_row());
                (row * columns + column, slot)
            }
            Some(slot) => {
                let (row, slot) = along(row, slot, self.rows - 1);
                (row * columns + column, self.row_slots() + slot)
            }
        }
    }
}
