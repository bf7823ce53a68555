//! Sites: what the engine runs. A site is a switch of any model with its endpoints, links and
//! protocol hooks, or else a [rack](rack) of many plain ones.

mod chassis;
mod cycle;
mod hooks;
mod hosting;
mod inspection;
mod mounted;
pub(crate) mod rack;
mod shared;
pub(crate) mod switch;
mod vetting;

use std::ops::Range;

pub use chassis::Chassis;
pub use cycle::Cycle;
use flitwise_engine::{Outlook, Post, Ticks, prefetch};
pub use inspection::InputBuffer;
pub(crate) use shared::Local;
pub use shared::Scratch;
use shared::Traffic;

use crate::endpoint::Endpoint;
use crate::host::Hosts;
use crate::ids::Port;
use crate::job::Job;
use crate::network::Network;
use crate::survey::{Survey, Wait};

/// Calls are dynamic once per window here, and static inside.
pub struct Site(Box<dyn AnySite>);

/// Whatever concerns single switches comes in the order of their numbers.
trait AnySite: Send {
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks;
    fn prefetch(&self, _outlook: Outlook) {}
    /// A rack has none.
    fn chassis(&self) -> Option<&Chassis> {
        None
    }
    fn chassis_mut(&mut self) -> Option<&mut Chassis> {
        None
    }
    fn switches(&self) -> usize {
        1
    }
    fn endpoints(&self) -> &[Endpoint];
    fn endpoints_mut(&mut self) -> &mut [Endpoint];
    fn wake_endpoints(&mut self, now: Ticks);
    fn flits_sent(&self, report: &mut dyn FnMut(u32, Port, u64));
    fn survey(&mut self, survey: &mut Survey, report: &mut dyn FnMut(u32, &Survey));
    fn waits(&self) -> Vec<Vec<Wait>>;
    fn undrained(&self) -> Option<u32>;
}

impl Site {
    /// How many it has.
    pub(crate) fn switches(&self) -> usize {
        self.0.switches()
    }

    pub(crate) fn endpoints(&self) -> &[Endpoint] {
        self.0.endpoints()
    }

    pub(crate) fn endpoints_mut(&mut self) -> &mut [Endpoint] {
        self.0.endpoints_mut()
    }

    /// The ranks of programs that run here.
    pub(crate) fn hosts(&self) -> Option<&Hosts> {
        self.0.chassis()?.hosts.as_deref()
    }

    /// Changes what concerns programs, which never run in a rack.
    pub(crate) fn update_hosts(&mut self, update: impl FnOnce(&mut Chassis)) {
        self.0.chassis_mut().map(update);
    }

    /// Has the endpoints begin to send for a job, `now` at the earliest.
    pub(crate) fn take_on(&mut self, job: &dyn Job, index: u8, now: Ticks, network: &Network) {
        self.endpoints_mut().iter_mut().for_each(|nic| nic.backlog.take_on(job, index, network));
        self.0.wake_endpoints(now);
    }

    /// Stops all sending, so that the network can drain.
    pub(crate) fn abandon_jobs(&mut self, now: Ticks) {
        self.endpoints_mut().iter_mut().for_each(|endpoint| endpoint.backlog.abandon());
        self.update_hosts(|it| it.hosts.iter_mut().for_each(|hosts| hosts.halt(|_| true, now)));
    }

    /// Reports the flits that each port of each switch has sent.
    pub(crate) fn flits_sent(&self, mut report: impl FnMut(u32, Port, u64)) {
        self.0.flits_sent(&mut report);
    }

    /// Fills in the `survey` for one switch after the other, and reports each.
    pub(crate) fn survey(&mut self, survey: &mut Survey, report: &mut dyn FnMut(u32, &Survey)) {
        self.0.survey(survey, report);
    }

    /// By switch.
    pub(crate) fn waits(&self) -> Vec<Vec<Wait>> {
        self.0.waits()
    }

    /// A switch in which not every counter is back where it began.
    pub(crate) fn undrained(&self) -> Option<u32> {
        self.0.undrained()
    }
}

impl flitwise_engine::Site for Site {
    type Messages = Traffic;
    type Local = Local;

    #[inline]
    fn advance(
        &mut self,
        window: Range<Ticks>,
        post: &mut Post<Traffic>,
        local: &mut Local,
    ) -> Ticks {
        self.0.advance(window, post, local)
    }

    fn work(local: &Local) -> u64 {
        local.tally.flit_hops
    }

    #[inline(always)]
    fn prefetch(&self, outlook: Outlook) {
        if outlook == Outlook::AfterNext { prefetch(&*self.0) } else { self.0.prefetch(outlook) }
    }
}
