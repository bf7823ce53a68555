//! The tiled high-radix switch, with stashing (Blumrich, Jiang and Dennison, SC 2018).
//!
//! ```text
//! input buffer ─ row bus ─ row buffers ─ tile crossbar ─ column buffers ─ multiplexer ─ output buffer ─ link
//!                  ▲ R                                         │ S
//!                  └───────────────── stash ◀──────────────────┘
//! ```
//!
//! Inside, a train travels in a *lane*: one of the link's VCs, or the storage (S) or retrieval (R)
//! VC. A row buffer's lane is the packet's input VC and a column buffer's its output VC, so the
//! inside adds no dependency between VCs. Each stage takes one core cycle. They run from the link
//! backwards, so that a train passes one stage in each cycle.
//!
//! A train that will find the next stage free, with room behind it and nobody waiting, is granted
//! that stage at once, for the time at which it gets there. Most hops so take one event, not four.
//! Of trains that reach an idle stage in the same cycle, the one that was granted it first wins.

mod banks;
mod design;
mod inner_buffers;
mod input;
mod multiplexer;
mod output;
mod row_bus;
mod sensor;
mod settings;
mod shape;
pub mod stash;
mod survey;
mod tile;

use std::sync::Arc;

use banks::Banks;
use design::Design;
use flitwise_engine::{Mask, Outlook, Stages, Ticks, Wheel, prefetch};
use inner_buffers::InnerBuffers;
use input::InputLane;
use output::Output;
use row_bus::RowBus;
use shape::Shape;
use stash::Stash;
use tile::TileOutput;

use super::layout::Layout;
use super::{Survey, Switch, Wait};
use crate::buffer::{Credit, Queue, TrainStore};
use crate::ids::{Port, Vc, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::site::{Chassis, Cycle, Scratch};
use crate::train::Train;

/// The rows of stages, in the order in which they run.
struct Pipeline {
    links: Stages,
    /// Each port's multiplexer to its output buffer, then each port's to its stash, then the
    /// side-band network.
    multiplexers: Stages,
    tile_outputs: Stages,
    row_buses: Stages,
}

struct Tiled {
    shape: Shape,
    stages: Pipeline,
    layout: Layout,
    store: TrainStore,
    buses: Box<[RowBus]>,
    input_lanes: Box<[InputLane]>,
    /// Each is read by a tile's input.
    row_buffers: InnerBuffers,
    /// The row buffers' contents: a queue for each input, lane and output.
    virtual_outputs: Box<[Queue]>,
    tile_outputs: Box<[TileOutput]>,
    /// Each is read by a multiplexer.
    column_buffers: InnerBuffers,
    /// For each multiplexer, the rows and lanes that hold a train.
    multiplexer_requests: Box<[Mask]>,
    outputs: Box<[Output]>,
    output_queues: Box<[Queue]>,
    stash: Option<Box<Stash>>,
    /// Of no port, unless the memories are banked.
    banks: Banks,
    /// Whether packets are promised room in column buffers, as flexible VCs need.
    makes_promises: bool,
    design: Arc<Design>,
}

impl Tiled {
    fn new(design: Arc<Design>, network: &Network, chassis: &mut Chassis) -> Self {
        let shape = design.shape;
        let Shape { radix, rows, columns, .. } = shape;
        let (lanes, seed) = (shape.lanes(), chassis.seed.named("ports"));
        let layout = Layout::shuffled(radix, (rows, columns), seed);
        let kinds: Vec<_> = chassis.link_kinds().collect();
        let output = |class: Option<_>| Output::new(&design, network, class.unwrap_or_default());
        let outputs = chassis.link_classes().map(output).collect();
        let stash = design
            .stash
            .as_ref()
            .map(|stash| Box::new(Stash::new(stash, &layout, &kinds, network)));
        let multiplexers = if stash.is_some() { 2 * radix } else { radix };
        let has_retrieval_bus = design.stash.as_ref().is_some_and(|stash| stash.has_retrieval_bus);
        let buses = if has_retrieval_bus { 2 * radix } else { radix };
        let inner = |buffers, readers, capacity| {
            InnerBuffers::new(
                buffers,
                readers,
                capacity,
                network.units.packet_flits,
                network.pace.core.period(),
            )
        };
        let (inspects, wheel) = (chassis.inspects, &mut chassis.wheel);
        Self {
            stages: Pipeline {
                links: wheel.add(radix),
                multiplexers: wheel.add(multiplexers + usize::from(stash.is_some())),
                tile_outputs: wheel.add(radix * rows),
                row_buses: wheel.add(buses),
            },
            store: TrainStore::default(),
            buses: (0..buses)
                .map(|bus| RowBus::new(bus % radix, kinds[bus % radix], &design, inspects))
                .collect(),
            banks: Banks::new(if design.is_banked() { radix } else { 0 }),
            input_lanes: vec![InputLane::default(); radix * lanes].into(),
            row_buffers: inner(radix * lanes * columns, radix * columns, design.row_buffer),
            virtual_outputs: vec![Queue::EMPTY; radix * lanes * radix].into(),
            tile_outputs: (0..radix * rows)
                .map(|index| TileOutput::new(index / rows, index % rows))
                .collect(),

            column_buffers: inner(radix * rows * lanes, multiplexers, design.column_buffer),
            multiplexer_requests: vec![Mask::default(); multiplexers].into(),
            outputs,
            output_queues: vec![Queue::EMPTY; radix * lanes].into(),
            makes_promises: network.router.selection.is_some(),
            shape,
            layout,
            stash,
            design,
        }
    }
}

impl Switch for Tiled {
    #[inline(always)]
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let slot = self.store.insert(train);
        self.store[slot].first += self.design.routing;
        if let Some(header) = header {
            self.store.attach_header(slot, header);
        }
        let port = train.port.index();
        self.enqueue_at_input(port, (port, train.vc.index()), slot, network, wheel);
    }

    #[inline(always)]
    fn credit(&mut self, credit: Credit, now: Ticks, _: &Network, wheel: &mut Wheel) {
        if self.outputs[credit.port.index()].link_credits.expect(credit, now) {
            wheel.wake(self.stages.links, credit.port.index(), credit.time);
        }
    }

    #[inline(always)]
    fn run(&mut self, cycle: &mut Cycle, scratch: &mut Scratch) {
        cycle.run_due(self.stages.links, |port, cycle| self.run_link(port, cycle));
        cycle.run_due(self.stages.multiplexers, |index, cycle| {
            if index < self.side_band_stage() {
                self.run_multiplexer(index, cycle)
            } else {
                self.run_side_band(cycle)
            }
        });
        if cycle.wheel().has_due(self.stages.tile_outputs) {
            self.run_tiles(cycle, scratch);
        }
        cycle.run_due(self.stages.row_buses, |bus, cycle| self.run_row_bus(bus, cycle));
    }

    fn queue(&mut self, port: Port, _: VcSet, _: Ticks, _: &Network) -> u32 {
        self.outputs[port.index()].flits_bound
    }

    fn prefetch(&self, outlook: Outlook) {
        if outlook != Outlook::Settling {
            return;
        }
        prefetch(&*self.buses);
        prefetch(&*self.input_lanes);
        prefetch(&*self.row_buffers.readers);
        prefetch(&*self.tile_outputs);
        prefetch(&*self.column_buffers.buffers);
        prefetch(&*self.column_buffers.readers);
        prefetch(&*self.multiplexer_requests);
        prefetch(&*self.outputs);
        self.store.prefetch(outlook);
    }

    fn survey(&mut self, survey: &mut Survey) {
        self.survey_inputs(survey);
        self.survey_inside(survey);
        survey.stashed = self.stash.as_ref().map_or(0, |stash| stash.flits());
    }

    /// An input VC waits for what its row buffers hold, and for what its own first packet needs.
    fn waits(&self) -> Vec<Wait> {
        let mut waits = Vec::new();
        for port in 0..self.shape.radix {
            for vc in 0..self.shape.vcs {
                let lane = self.shape.lane(port, vc);
                let queues = &self.virtual_outputs[lane * self.shape.radix..][..self.shape.radix];
                let ahead = queues.iter().flat_map(|&queue| self.store.iter(queue));
                let outputs = ahead
                    .map(|train| (train.port, train.vc))
                    .chain(self.input_lanes[lane].wanted_output());
                waits.extend(
                    outputs.map(|output| Wait { input: (Port(port as u16), Vc(vc as u8)), output }),
                );
            }
        }
        waits
    }

    fn is_drained(&self) -> bool {
        self.store.is_empty()
            && self.row_buffers.is_empty()
            && self.column_buffers.is_empty()
            && self.outputs.iter().all(Output::is_drained)
            && self.stash.as_ref().is_none_or(|stash| stash.is_empty())
    }
}
