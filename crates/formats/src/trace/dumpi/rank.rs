//! What each of a rank's records does.

use std::collections::VecDeque;
use std::sync::Arc;

use flitwise::program::{
    ANY_SOURCE, ANY_TAG, Call, Collective, Mode, Operation, Request, Step, Transfer,
};
use rustc_hash::FxHashMap;

use super::collectives::collective;
use super::communicators::{Communicator, Handles, WORLD, creation, find, predefined};
use super::datatypes::Datatypes;
use super::records::Record;
use super::{Outcome, Trace, unmade};

/// The request of both halves of `MPI_Sendrecv`, and that of all puts and gets.
const PAIRED: Request = Request(u32::MAX - 1);
const ONE_SIDED: Request = Request(u32::MAX - 2);

/// What a rank's calls so far have set up.
pub struct Rank {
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
    /// Those that the replay has not taken yet.
    pub calls: VecDeque<Call>,
}

impl Communicator {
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
    pub fn new(trace: &Arc<Trace>, number: u32) -> Self {
        Self {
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
        }
    }

    fn table(&self) -> &[i32] {
        &self.trace.files[self.number as usize].type_sizes
    }

    pub fn bytes(&self, count: i32, datatype: i32) -> Outcome<u64> {
        self.datatypes.bytes(count, datatype, self.table())
    }

    pub fn communicator(&self, handle: i32) -> Outcome<&Communicator> {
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

    pub fn interpret(&mut self, call: &Record) -> Outcome {
        self.datatypes.follow(call, &self.trace.files[self.number as usize].type_sizes);
        self.follow_communicators(call)?;
        if let Some(collective) = collective(self, call)? {
            self.calls.push_back(Call::Block(Step::Collective(Arc::new(collective))));
        }
        self.point_to_point(call)?;
        self.completion(call);
        self.one_sided(call)
    }

    fn follow_communicators(&mut self, call: &Record) -> Outcome {
        let (rank, ranks) = (self.number as i32, self.trace.files.len() as i32);
        if let Some((old, new)) = creation(call) {
            self.communicator(old)?;
            let made = self.trace.made[self.number as usize].get(self.creations);
            self.communicators.extend(made.cloned().flatten().map(|made| (new, made)));
            self.creations += 1;
        }
        match (call.name, &call.numbers[..]) {
            // A call that DUMPI does not record may give its handle to another communicator.
            ("Comm_free", [handle]) => drop(self.communicators.remove(handle)),
            ("Comm_size", &[WORLD, size]) if size != ranks => {
                return Err(format!("the run had {size} ranks, and `numprocs` is {ranks}"));
            }
            ("Comm_rank", &[WORLD, recorded]) if recorded != rank => {
                return Err(format!(
                    "rank {recorded} wrote this file, which is named for rank {rank}"
                ));
            }
            _ => {}
        }
        Ok(())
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
                        step.ok_or_else(|| unmade("request", *number))?,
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
            ("Test" | "Testany" | "Testall" | "Request_get_status", [.., 0]) => {}
            ("Wait" | "Test" | "Request_get_status", numbers) => self.wait(numbers, [0]),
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
}
