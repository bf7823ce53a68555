//! From a rank's records to its calls, as they are needed.

use std::collections::VecDeque;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::program::{
    ANY_SOURCE, ANY_TAG, Call, Collective, Mode, Operation, Request, Sizes, Step, Transfer,
};
use rustc_hash::FxHashMap;

use super::Trace;
use super::communicators::{Communicator, Handles, WORLD, creation, predefined};
use super::datatypes::Datatypes;
use super::records::{Record, Records};

/// The request of both halves of `MPI_Sendrecv`, and that of all puts and gets.
const PAIRED: Request = Request(u32::MAX - 1);
const ONE_SIDED: Request = Request(u32::MAX - 2);
/// The seconds of a record's times wrap around.
const CLOCK_PERIOD_NS: u64 = (1 << 16) * 1_000_000_000;

pub struct Replay {
    records: Records,
    rank: Rank,
    /// When the last call returned.
    returned: Option<u64>,
    /// Computation that has not become a call yet.
    computed_ns: u64,
    has_ended: bool,
}

/// What a rank's calls so far have set up.
struct Rank {
    trace: Arc<Trace>,
    number: u32,
    communicators: Handles,
    creations: usize,
    windows: Handles,
    datatypes: Datatypes,
    /// By request. None if its peer is `MPI_PROC_NULL`.
    persistent: FxHashMap<i32, Option<Step>>,
    /// What the numbers of freed requests stand for now. Their earlier steps may still go on.
    renamed: FxHashMap<i32, Request>,
    frees: u32,
    calls: VecDeque<Call>,
}

/// A fault of a record.
type Outcome<T = ()> = Result<T, String>;

impl Replay {
    pub fn new(trace: &Arc<Trace>, number: u32) -> Self {
        let rank = Rank {
            trace: trace.clone(),
            number,
            communicators: predefined(number, trace.files.len() as u32),
            creations: 0,
            windows: Handles::default(),
            datatypes: Datatypes::default(),
            persistent: FxHashMap::default(),
            renamed: FxHashMap::default(),
            frees: 0,
            calls: VecDeque::new(),
        };
        let records = Records::new(&trace.files[number as usize]);
        Self { records, rank, returned: None, computed_ns: 0, has_ended: false }
    }

    fn read_on(&mut self) -> Result<(), ConfigError> {
        self.has_ended = !self.records.advance()?;
        let record = &self.records.record;
        if !self.has_ended {
            // What comes before MPI_Init is no part of the parallel run.
            let returned = self.returned.filter(|_| !matches!(record.name, "Init" | "Init_thread"));
            self.computed_ns = match (returned, record.times) {
                (Some(returned), Some([called, _])) => {
                    self.computed_ns.saturating_add(gap(returned, called))
                }
                (None, _) => 0,
                (_, None) => self.computed_ns,
            };
            self.returned = record.times.map(|[_, returned]| returned).or(self.returned);
            self.rank.interpret(record).map_err(|problem| self.records.refuse(problem))?;
        }
        if self.computed_ns > 0 && (self.has_ended || !self.rank.calls.is_empty()) {
            let ns = std::mem::take(&mut self.computed_ns) as f64;
            self.rank.calls.push_front(Call::Block(Step::Compute { ns, cpu: 0 }));
        }
        Ok(())
    }
}

/// The calls of different threads may overlap, which is no gap.
fn gap(from: u64, to: u64) -> u64 {
    let forward = (to + 2 * CLOCK_PERIOD_NS - from) % CLOCK_PERIOD_NS;
    if forward < CLOCK_PERIOD_NS / 2 { forward } else { 0 }
}

impl Iterator for Replay {
    type Item = Result<Call, ConfigError>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.rank.calls.is_empty() && !self.has_ended {
            if let Err(error) = self.read_on() {
                self.has_ended = true;
                return Some(Err(error));
            }
        }
        self.rank.calls.pop_front().map(Ok)
    }
}

fn find<'a>(handles: &'a Handles, handle: i32, noun: &str) -> Outcome<&'a Communicator> {
    handles.get(&handle).ok_or_else(|| format!("no call has made the {noun} {handle}"))
}

impl Communicator {
    /// The position of one of its ranks.
    fn check(&self, rank: i32) -> Outcome<u32> {
        let position = u32::try_from(rank).ok().filter(|&it| it < self.group.size());
        position
            .ok_or_else(|| format!("a communicator of {} has no rank {rank}", self.group.size()))
    }

    /// None if the peer is `MPI_PROC_NULL`, which is negative in every MPI.
    fn transfer(&self, peer: i32, bytes: u64, tag: i32) -> Outcome<Option<Transfer>> {
        let tag = if tag == -1 { ANY_TAG } else { tag.cast_unsigned().into() };
        let to = |it| Transfer {
            context: self.context,
            ..Transfer::new(self.group.rank(it), bytes, tag)
        };
        (peer >= 0).then(|| self.check(peer).map(to)).transpose()
    }
}

impl Rank {
    fn table(&self) -> &[i32] {
        &self.trace.files[self.number as usize].type_sizes
    }

    fn bytes(&self, count: i32, datatype: i32) -> Outcome<u64> {
        self.datatypes.bytes(count, datatype, self.table())
    }

    fn communicator(&self, handle: i32) -> Outcome<&Communicator> {
        find(&self.communicators, handle, "communicator")
    }

    fn send(
        &self,
        name: &str,
        [count, datatype, peer, tag, handle]: [i32; 5],
    ) -> Outcome<Option<Step>> {
        let mode = match name {
            "Ssend" | "Issend" | "Ssend_init" => Mode::Rendezvous,
            "Bsend" | "Ibsend" | "Bsend_init" | "Rsend" | "Irsend" | "Rsend_init" => Mode::Eager,
            _ => Mode::Standard,
        };
        let transfer =
            self.communicator(handle)?.transfer(peer, self.bytes(count, datatype)?, tag)?;
        Ok(transfer.map(|it| Step::Send(it, mode)))
    }

    fn receive(&self, [peer, tag, handle]: [i32; 3]) -> Outcome<Option<Step>> {
        let communicator = self.communicator(handle)?;
        if peer != -1 {
            return Ok(communicator.transfer(peer, 0, tag)?.map(Step::Receive));
        }
        let is_wildcard = |it: &Transfer| !self.trace.nulls.hold((self.number, it.context, it.tag));
        let transfer = communicator.transfer(0, 0, tag)?.filter(is_wildcard);
        Ok(transfer.map(|it| Step::Receive(Transfer { peer: ANY_SOURCE, ..it })))
    }

    fn request(&self, number: i32) -> Request {
        let own = Request(number.cast_unsigned() & u32::MAX >> 1);
        self.renamed.get(&number).copied().unwrap_or(own)
    }

    fn start(&mut self, step: Option<Step>, request: Request) {
        self.calls.extend(step.map(|step| Call::Start(step, request)));
    }

    /// Waits for the requests at some positions in a list.
    fn wait(&mut self, requests: &[i32], positions: impl IntoIterator<Item = usize>) {
        for &number in positions.into_iter().filter_map(|it| requests.get(it)) {
            self.calls.push_back(Call::Wait(self.request(number)));
        }
    }

    fn interpret(&mut self, call: &Record) -> Outcome {
        self.datatypes.follow(call, &self.trace.files[self.number as usize].type_sizes);
        if let Some((_, new)) = creation(call) {
            let made = self.trace.made[self.number as usize].get(self.creations);
            self.communicators.extend(made.cloned().flatten().map(|made| (new, made)));
            self.creations += 1;
        } else if let ("Comm_size", &[WORLD, size]) = (call.name, &call.numbers[..])
            && size as usize != self.trace.files.len()
        {
            return Err(format!(
                "the run had {size} ranks, and `numprocs` is {}",
                self.trace.files.len()
            ));
        } else if let Some(collective) = self.collective(call)? {
            self.calls.push_back(Call::Block(Step::Collective(Arc::new(collective))));
        }
        self.point_to_point(call)?;
        self.completion(call);
        self.one_sided(call)
    }

    fn point_to_point(&mut self, call: &Record) -> Outcome {
        let name = call.name;
        let step = match (name, &call.numbers[..]) {
            ("Recv" | "Irecv" | "Recv_init", &[_, _, peer, tag, handle, ..]) => {
                self.receive([peer, tag, handle])?
            }
            (
                "Send" | "Bsend" | "Ssend" | "Rsend" | "Isend" | "Ibsend" | "Issend" | "Irsend"
                | "Send_init" | "Bsend_init" | "Ssend_init" | "Rsend_init",
                &[count, datatype, peer, tag, handle, ..],
            ) => self.send(name, [count, datatype, peer, tag, handle])?,
            (
                "Sendrecv" | "Sendrecv_replace",
                &[count, datatype, to, tag, .., from, wanted, handle],
            ) => {
                self.start(self.receive([from, wanted, handle])?, PAIRED);
                self.start(self.send(name, [count, datatype, to, tag, handle])?, PAIRED);
                self.calls.push_back(Call::Wait(PAIRED));
                return Ok(());
            }
            ("Start" | "Startall", numbers) => {
                for number in if name == "Start" { numbers } else { call.list(0) } {
                    let step = self.persistent.get(number).cloned();
                    self.start(
                        step.ok_or(format!("no call has made the request {number}"))?,
                        self.request(*number),
                    );
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        match call.numbers.get(5) {
            None => self.calls.extend(step.map(Call::Block)),
            Some(&number) if name.ends_with("_init") => drop(self.persistent.insert(number, step)),
            Some(&number) => self.start(step, self.request(number)),
        }
        Ok(())
    }

    /// A test that succeeded waits, for the same requests as when it was recorded.
    fn completion(&mut self, call: &Record) {
        let (requests, position) = (call.list(0), |it: &i32| *it as usize);
        match (call.name, &call.numbers[..]) {
            ("Test" | "Testany" | "Testall", [.., 0]) => {}
            ("Wait" | "Test", numbers) => self.wait(numbers, [0]),
            ("Waitall" | "Testall", _) => self.wait(requests, 0..requests.len()),
            ("Waitany" | "Testany", [_, index, ..]) => self.wait(requests, [position(index)]),
            ("Waitsome" | "Testsome", &[_, count]) => {
                self.wait(requests, call.list(1).iter().take(count.max(0) as usize).map(position));
            }
            ("Cancel", &[number]) => self.calls.push_back(Call::Cancel(self.request(number))),
            ("Request_free", &[number]) => {
                self.frees = (self.frees + 1) % (1 << 30);
                self.renamed.insert(number, Request(1 << 31 | self.frees));
            }
            _ => {}
        }
    }

    fn one_sided(&mut self, call: &Record) -> Outcome {
        match (call.name, &call.numbers[..]) {
            ("Win_create", &[.., handle, window]) => {
                drop(self.windows.insert(window, self.communicator(handle)?.clone()))
            }
            ("Put" | "Get" | "Accumulate", &[count, datatype, peer, .., window]) => {
                let transfer = find(&self.windows, window, "window")?.transfer(
                    peer,
                    self.bytes(count, datatype)?,
                    0,
                )?;
                self.start(
                    transfer.map(if call.name == "Get" { Step::Get } else { Step::Put }),
                    ONE_SIDED,
                );
            }
            ("Win_unlock" | "Win_complete", _) => self.calls.push_back(Call::Block(Step::Flush)),
            ("Win_fence", &[_, window]) => {
                let barrier = Collective::new(
                    Operation::Barrier,
                    find(&self.windows, window, "window")?.group.clone(),
                    0,
                );
                self.calls
                    .extend([Step::Flush, Step::Collective(Arc::new(barrier))].map(Call::Block));
            }
            _ => {}
        }
        Ok(())
    }

    /// Where `MPI_IN_PLACE` would leave the sent size undefined, the received one counts.
    fn collective(&self, call: &Record) -> Outcome<Option<Collective>> {
        use Operation::*;
        let alike = |count, datatype| self.bytes(count, datatype).map(Sizes::Alike);
        let each = |list: usize, types: &[i32]| {
            let counts = call.list(list).iter().zip(types.iter().cycle());
            counts
                .map(|(&count, &datatype)| self.bytes(count, datatype))
                .collect::<Outcome<Arc<[u64]>>>()
        };
        // Others than the root know their own block alone.
        let own = |handle, count, datatype| {
            let size = self.communicator(handle)?.group.size() as usize;
            Outcome::Ok(Sizes::Blocks(vec![self.bytes(count, datatype)?; size].into()))
        };
        let (operation, handle, root, sizes) = match (call.name, &call.numbers[..]) {
            ("Barrier", &[handle]) => (Barrier, handle, 0, Sizes::Alike(0)),
            ("Bcast", &[count, datatype, root, handle]) => {
                (Broadcast, handle, root, alike(count, datatype)?)
            }
            ("Reduce", &[count, datatype, _, root, handle]) => {
                (Reduce, handle, root, alike(count, datatype)?)
            }
            ("Allreduce", &[count, datatype, _, handle]) => {
                (AllReduce, handle, 0, alike(count, datatype)?)
            }
            ("Scan" | "Exscan", &[count, datatype, _, handle]) => {
                (Scan, handle, 0, alike(count, datatype)?)
            }
            ("Allgather", &[_, _, count, datatype, handle]) => {
                (AllGather, handle, 0, alike(count, datatype)?)
            }
            ("Alltoall", &[_, _, count, datatype, handle]) => {
                (AllToAll, handle, 0, alike(count, datatype)?)
            }
            (
                name @ ("Gather" | "Scatter"),
                &([_, count, datatype, root, handle] | [_, _, _, root, handle, count, datatype]),
            ) => (
                if name == "Gather" { Gather } else { Scatter },
                handle,
                root,
                alike(count, datatype)?,
            ),
            ("Gatherv", &[rank, _, _, _, root, handle, datatype]) if rank == root => {
                (Gather, handle, root, Sizes::Blocks(each(0, &[datatype])?))
            }
            ("Scatterv", &[rank, _, datatype, _, _, root, handle]) if rank == root => {
                (Scatter, handle, root, Sizes::Blocks(each(0, &[datatype])?))
            }
            ("Gatherv", &[_, _, count, datatype, root, handle, _]) => {
                (Gather, handle, root, own(handle, count, datatype)?)
            }
            ("Scatterv", &[_, _, _, count, datatype, root, handle]) => {
                (Scatter, handle, root, own(handle, count, datatype)?)
            }
            ("Allgatherv", &[.., datatype, handle]) => {
                (AllGather, handle, 0, Sizes::Blocks(each(0, &[datatype])?))
            }
            ("Reduce_scatter", &[_, datatype, _, handle]) => {
                (ReduceScatter, handle, 0, Sizes::Blocks(each(0, &[datatype])?))
            }
            ("Alltoallv", &[_, sent, received, handle]) => {
                (AllToAll, handle, 0, Sizes::Exchanged(each(0, &[sent])?, each(2, &[received])?))
            }
            ("Alltoallw", &[_, handle]) => (
                AllToAll,
                handle,
                0,
                Sizes::Exchanged(each(0, call.list(2))?, each(3, call.list(5))?),
            ),
            _ => return Ok(None),
        };
        let communicator = self.communicator(handle)?;
        let collective = Collective::of_sizes(operation, communicator.group.clone(), sizes);
        Ok(Some(Collective { root: communicator.check(root)?, ..collective }))
    }
}
