//! What follows from the tiled switch's settings.

use std::sync::Arc;

use flitwise_engine::Ticks;

use super::Tiled;
use super::inner_buffers::{InnerBuffer, Reader};
use super::input::InputLane;
use super::output::Output;
use super::shape::Shape;
use super::stash::StashDesign;
use super::tile::TileOutput;
use crate::buffer::{BufferShape, Queue};
use crate::ids::LinkKind;
use crate::link::{LinkSpec, Passage};
use crate::network::Network;
use crate::site::{Chassis, Site};
use crate::switch::SwitchDesign;

/// The row bus, the tile's crossbar and the multiplexer.
pub(super) const CORE_STAGES: u64 = 3;

/// The normal parts of a port's buffers.
pub(super) struct PortDesign {
    pub(super) input_buffer: BufferShape,
    pub(super) output_buffer: BufferShape,
    pub(super) whole_flits: u32,
}

pub(super) struct Design {
    pub(super) shape: Shape,
    pub(super) routing: Ticks,
    pub(super) row_buffer: u32,
    pub(super) column_buffer: u32,
    /// By link kind.
    pub(super) ports: Vec<PortDesign>,
    pub(super) stash: Option<StashDesign>,
    pub(super) turnaround: Ticks,
    pub(super) warnings: Vec<String>,
}

impl Design {
    pub(super) fn is_banked(&self) -> bool {
        self.stash.as_ref().is_some_and(|stash| stash.is_banked)
    }
}

impl SwitchDesign for Design {
    fn build(self: Arc<Self>, network: &Arc<Network>, mut chassis: Chassis) -> Site {
        let switch = Tiled::new(self, network, &mut chassis);
        Site::new(network, chassis, switch)
    }

    fn input_buffer(&self, kind: LinkKind) -> BufferShape {
        self.ports[kind.index()].input_buffer
    }

    fn depth(&self, kind: LinkKind) -> u32 {
        let port = &self.ports[kind.index()];
        port.input_buffer.depth().min(port.output_buffer.depth())
    }

    fn port_memory(&self, kind: LinkKind) -> (u64, u64) {
        let usable = self.stash.as_ref().map_or(0, |stash| stash.usable_flits[kind.index()]);
        (self.ports[kind.index()].whole_flits.into(), usable.into())
    }

    fn page_flits(&self) -> u32 {
        self.stash.as_ref().map_or(1, |stash| stash.page)
    }

    fn cross_idle(&self, network: &Network, trains: &mut [Passage], output: &LinkSpec) {
        let (core, mut free_at) = (network.pace.core, [Ticks::ZERO; CORE_STAGES as usize]);
        let mut link_free_at = Ticks::ZERO;
        for train in trains {
            let mut passage = train.delayed(self.routing);
            for stage_free_at in &mut free_at {
                let start = core.ceil(passage.first).max(*stage_free_at);
                passage = Passage::through_stage(core, start, passage.flits, passage.last);
                *stage_free_at = passage.last;
            }
            let departure = output.book(passage, &mut link_free_at);
            *train = departure.delayed(output.flight());
        }
    }

    fn credit_turnaround(&self) -> Ticks {
        self.turnaround
    }

    fn longest_pause(&self) -> Ticks {
        self.turnaround
            + self.stash.as_ref().map_or(Ticks::ZERO, |stash| {
                (stash.side_band_latency + stash.side_band_interval) * 2
            })
    }

    fn state_bytes(&self) -> u64 {
        let Shape { radix, rows, columns, .. } = self.shape;
        let lane = size_of::<InputLane>()
            + (radix + 1) * size_of::<Queue>()
            + (rows + columns) * size_of::<InnerBuffer>();
        let wheel = rows * 8;
        let paths = rows * size_of::<TileOutput>() + (columns + 2) * size_of::<Reader>();
        (radix * (self.shape.lanes() * lane + paths + wheel + size_of::<Output>() + 100)) as u64
    }

    fn warnings(&self) -> Vec<String> {
        self.warnings.clone()
    }
}
