//! Slingshot's switch, Rosetta (De Sensi et al., SC 2020).
//!
//! ```text
//!            ┌─ request ─▶ tile (16 inputs of a row) ─▶ multiplexer (4 rows) ─┐
//! input buffer ◀──────────────────────── grant ───────────────────────────────┘
//!            └─ data ─▶ row bus ─▶ tile ─▶ column channel ─▶ link
//! ```
//!
//! A packet is routed as it arrives, and stays in its input's buffer, in a virtual output queue,
//! until its output grants it the link and room in the next switch. Nothing can hold it up after
//! that but its own row bus, so its departure is booked at once, whatever its length. Requests, grants,
//! credits and acknowledgements have crossbars of their own, and so take fixed times.

mod design;
mod egress;
mod input;
mod news;
mod output;
mod requests;
mod settings;
mod survey;

use std::sync::Arc;

use design::{COLUMNS, Design, PORTS, ROWS};
use egress::Egress;
use flitwise_engine::{Outlook, Stages, Ticks, Wheel, prefetch};
use input::{Input, Pins};
use news::News;
use output::Output;
use requests::Requests;
use rustc_hash::FxHashMap;

use super::layout::Layout;
use super::{Survey, Switch, Wait};
use crate::buffer::{Credit, Queue, TrainStore};
use crate::ids::{LinkKind, Port, Vc, VcSet};
use crate::network::Network;
use crate::packet::Packet;
use crate::protocol::FabricAck;
use crate::site::{Chassis, Cycle, Scratch};
use crate::train::Train;

/// Names a virtual output queue.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Path {
    input: Port,
    output: Port,
    /// On the output's link.
    vc: Vc,
}

struct Rosetta {
    /// The inputs run first, so that a request to an idle output is granted in its own cycle.
    input_stages: Stages,
    output_stages: Stages,
    layout: Layout,
    store: TrainStore,
    inputs: Box<[Input]>,
    outputs: Box<[Output]>,
    /// By output and VC.
    requests: Box<[Requests]>,
    /// Only those that hold a packet.
    virtual_outputs: FxHashMap<Path, Queue>,
    news: News,
    pins: Pins,
    egress: Egress,
    design: Arc<Design>,
}

impl Rosetta {
    fn new(design: Arc<Design>, network: &Network, chassis: &mut Chassis) -> Self {
        let radix = network.topology.radix() as usize;
        let output = |class: Option<_>| Output::new(&design, network, class.unwrap_or_default());
        Self {
            input_stages: chassis.wheel.add(radix),
            output_stages: chassis.wheel.add(radix),
            layout: Layout::shuffled(PORTS, (ROWS, COLUMNS), chassis.seed.named("ports")),
            store: TrainStore::default(),
            inputs: vec![Input::default(); radix].into(),
            outputs: chassis.link_classes().map(output).collect(),
            requests: vec![Requests::default(); radix * design.vcs].into(),
            virtual_outputs: FxHashMap::default(),
            news: News::new(radix, network.router.routing.traits().hears_neighbours),
            pins: Pins::default(),
            egress: Egress::default(),
            design,
        }
    }

    #[inline(always)]
    fn lane(&self, output: Port, vc: Vc) -> usize {
        output.index() * self.design.vcs + vc.index()
    }
}

impl Switch for Rosetta {
    #[inline(always)]
    fn accept(
        &mut self,
        train: &Train,
        header: Option<&Packet>,
        network: &Network,
        wheel: &mut Wheel,
    ) {
        let (input, train) =
            (&mut self.inputs[train.port.index()], train.delayed(self.design.pipeline));
        if input.arriving.is_empty() {
            wheel.wake(self.input_stages, train.port.index(), network.pace.core.ceil(train.first));
        }
        self.store.enqueue(&mut input.arriving, &train, header);
    }

    #[inline(always)]
    fn credit(&mut self, mut credit: Credit, now: Ticks, network: &Network, wheel: &mut Wheel) {
        credit.time = network.pace.core.ceil(credit.time);
        let output = &mut self.outputs[credit.port.index()];
        if output.kind != LinkKind::ENDPOINT {
            self.news.expect(credit, network.class(output.class).clock, &network.units, now);
        }
        if output.credits.expect(credit, now) {
            wheel.wake(self.output_stages, credit.port.index(), credit.time);
        }
    }

    fn fabric_ack(&mut self, ack: &FabricAck) {
        self.pins.release(ack);
    }

    #[inline(always)]
    fn run(&mut self, cycle: &mut Cycle, _: &mut Scratch) {
        cycle.run_due(self.input_stages, |port, cycle| self.run_input(Port(port as u16), cycle));
        cycle.run_due(self.output_stages, |port, cycle| self.run_output(Port(port as u16), cycle));
    }

    fn queue(&mut self, port: Port, _: VcSet, now: Ticks, network: &Network) -> u32 {
        self.outputs[port.index()].depth(now, network)
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        if outlook == Outlook::Settling {
            prefetch(&*self.inputs);
            prefetch(&*self.outputs);
            self.store.prefetch(outlook);
        }
    }

    fn survey(&mut self, survey: &mut Survey) {
        self.survey_inputs(survey);
    }

    fn waits(&self) -> Vec<Wait> {
        let wait = |(path, train): (Path, &Train)| Wait {
            input: (train.port, train.vc),
            output: (path.output, path.vc),
        };
        self.requesting().map(wait).collect()
    }

    fn is_drained(&self) -> bool {
        self.store.is_empty()
            && self.outputs.iter().all(|it| it.requested == 0 && it.credits.is_balanced())
    }
}
