//! A rank's calls, in the manner of MPI.

use std::sync::Arc;

use super::{Collective, Group, Mode, Operation, Step, Transfer};

/// Names steps that have been started. Several may share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request(pub u32);

impl Request {
    /// That of every blocking call.
    pub const BLOCKING: Self = Self(u32::MAX);
}

/// One call of a rank. The next follows when it has returned.
#[derive(Clone, Debug)]
pub enum Call {
    /// Takes a step, and returns when that has ended.
    Block(Step),
    /// Starts a step, and returns when its overhead is paid.
    Start(Step, Request),
    /// Returns when every step of a request has ended.
    Wait(Request),
    /// Returns when every step that has been started has ended.
    WaitAll,
    /// Ends a request's receives that have not been matched.
    Cancel(Request),
}

/// Writes down what one rank does in one iteration.
#[derive(Debug)]
pub struct Script {
    /// Its number.
    pub rank: u32,
    /// How many the job has.
    pub ranks: u32,
    /// From 0.
    pub iteration: u64,
    calls: Vec<Call>,
}

impl Script {
    /// One without calls.
    pub fn new(rank: u32, ranks: u32, iteration: u64) -> Self {
        Self { rank, ranks, iteration, calls: Vec::new() }
    }

    /// The calls, in order.
    pub fn into_calls(self) -> Vec<Call> {
        self.calls
    }

    /// Adds any call.
    pub fn call(&mut self, call: Call) {
        self.calls.push(call);
    }

    /// Starts any step, under a new request.
    pub fn start(&mut self, step: Step) -> Request {
        let request = Request(self.calls.len() as u32);
        self.call(Call::Start(step, request));
        request
    }

    /// Computes for so many nanoseconds.
    pub fn compute(&mut self, ns: f64) {
        if ns != 0.0 {
            self.call(Call::Block(Step::Compute { ns, cpu: 0 }));
        }
    }

    /// `MPI_Send`.
    pub fn send(&mut self, to: u32, bytes: u64, tag: u64) {
        self.call(Call::Block(Step::Send(Transfer::new(to, bytes, tag), Mode::Standard)));
    }

    /// `MPI_Recv`.
    pub fn receive(&mut self, from: u32, tag: u64) {
        self.call(Call::Block(Step::Receive(Transfer::new(from, 0, tag))));
    }

    /// `MPI_Isend`.
    pub fn start_send(&mut self, to: u32, bytes: u64, tag: u64) -> Request {
        self.start(Step::Send(Transfer::new(to, bytes, tag), Mode::Standard))
    }

    /// `MPI_Irecv`.
    pub fn start_receive(&mut self, from: u32, tag: u64) -> Request {
        self.start(Step::Receive(Transfer::new(from, 0, tag)))
    }

    /// `MPI_Put`.
    pub fn put(&mut self, to: u32, bytes: u64) -> Request {
        self.start(Step::Put(Transfer::new(to, bytes, 0)))
    }

    /// `MPI_Get`.
    pub fn get(&mut self, from: u32, bytes: u64) -> Request {
        self.start(Step::Get(Transfer::new(from, bytes, 0)))
    }

    /// `MPI_Win_flush_all`.
    pub fn flush(&mut self) {
        self.call(Call::Block(Step::Flush));
    }

    /// `MPI_Wait`.
    pub fn wait(&mut self, request: Request) {
        self.call(Call::Wait(request));
    }

    /// Waits for all that has been started.
    pub fn wait_all(&mut self) {
        self.call(Call::WaitAll);
    }

    /// Takes part in a collective.
    pub fn collective(&mut self, collective: Collective) {
        self.call(Call::Block(Step::Collective(Arc::new(collective))));
    }

    /// Starts its part in a collective.
    pub fn start_collective(&mut self, collective: Collective) -> Request {
        self.start(Step::Collective(Arc::new(collective)))
    }

    /// Takes part in a collective of all ranks, whose root is rank 0 if it has one.
    pub fn with_all(&mut self, operation: Operation, bytes: u64) {
        self.collective(Collective::new(operation, Group::all(self.ranks), bytes));
    }

    /// Sends each peer its bytes, receives from each, and waits for all that has been started.
    pub fn exchange(&mut self, peers: impl IntoIterator<Item = (u32, u64)> + Clone) {
        for (peer, _) in peers.clone() {
            self.start_receive(peer, 0);
        }
        for (peer, bytes) in peers {
            self.start_send(peer, bytes, 0);
        }
        self.wait_all();
    }
}
