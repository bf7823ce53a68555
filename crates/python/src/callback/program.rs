//! A program that a Python function spells out.

use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::job::{JobModel, Machine};
use flitwise::program::{
    ANY_SOURCE, ANY_TAG, Algorithm, Call, Code, Collective, Group, Mode, Operation, Program,
    ProgramJob, ProgramModel, Request, Sizes, Step, Transfer,
};
use pyo3::Python;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The program that a Python function gives. It is called once for each rank, before the run.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Settings {
    /// The Python file that defines the function.
    path: Option<PathBuf>,
    /// Its name. It takes a `flitwise.Rank`, and makes that rank's calls of one iteration on it.
    function: String,
}

flitwise::register!(dyn JobModel, "python", ProgramJob<Settings>);

/// What `flitwise.Rank` writes down: one of these, with a request unless it blocks.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Written {
    Compute(f64),
    Send(Message),
    Receive(Message),
    Put(Message),
    Get(Message),
    Flush,
    Collective(Operation, Option<Vec<u32>>, WrittenSizes, u32, Option<Algorithm>),
    Wait(Option<u32>),
}

/// Its peer, bytes, tag, communicator and NIC.
#[derive(Deserialize)]
struct Message(Option<u32>, u64, Option<u64>, u32, Option<u8>);

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenSizes {
    Alike(u64),
    Blocks(Vec<u64>),
    Exchanged(Vec<u64>, Vec<u64>),
}

impl From<Message> for Transfer {
    fn from(Message(peer, bytes, tag, context, nic): Message) -> Self {
        Self {
            context,
            nic,
            ..Self::new(peer.unwrap_or(ANY_SOURCE), bytes, tag.unwrap_or(ANY_TAG))
        }
    }
}

impl Written {
    fn into_call(self, request: Option<u32>, ranks: u32) -> Call {
        let step = match self {
            Self::Wait(request) => {
                return request.map_or(Call::WaitAll, |it| Call::Wait(Request(it)));
            }
            Self::Compute(ns) => Step::Compute { ns, cpu: 0 },
            Self::Send(message) => Step::Send(message.into(), Mode::Standard),
            Self::Receive(message) => Step::Receive(message.into()),
            Self::Put(message) => Step::Put(message.into()),
            Self::Get(message) => Step::Get(message.into()),
            Self::Flush => Step::Flush,
            Self::Collective(operation, members, sizes, root, algorithm) => {
                let group = members.and_then(Group::listed).unwrap_or(Group::all(ranks));
                let sizes = match sizes {
                    WrittenSizes::Alike(bytes) => Sizes::Alike(bytes),
                    WrittenSizes::Blocks(blocks) => Sizes::Blocks(blocks.into()),
                    WrittenSizes::Exchanged(sent, received) => {
                        Sizes::Exchanged(sent.into(), received.into())
                    }
                };
                Step::Collective(Arc::new(Collective { operation, group, sizes, root, algorithm }))
            }
        };
        match request {
            Some(request) => Call::Start(step, Request(request)),
            None => Call::Block(step),
        }
    }
}

impl ProgramModel for Settings {
    fn build(&self, machine: &Machine) -> Result<Program, ConfigError> {
        let ranks = machine.nodes;
        let arguments = (&self.path, &self.function, ranks);
        let texts: Vec<String> = Python::attach(|py| super::ask(py, "record", arguments))?;
        let read = |(rank, text): (usize, String)| {
            let written: Vec<(Written, Option<u32>)> =
                serde_json::from_str(&text).map_err(|error| {
                    // A place in that text would mean nothing to the function's author.
                    let place = format!(" at line {} column {}", error.line(), error.column());
                    let problem = format!("rank {rank}: {error}").replace(&place, "");
                    ConfigError::new("function", problem, "correct the function")
                })?;
            Ok(written.into_iter().map(|(it, request)| it.into_call(request, ranks)).collect())
        };
        let by_rank: Vec<Arc<[Call]>> =
            texts.into_iter().enumerate().map(read).collect::<Result<_, ConfigError>>()?;
        Ok(Program::new("a Python function", ranks, move |rank, _| {
            let calls = by_rank[rank as usize].clone();
            Code::Calls(Box::new((0..calls.len()).map(move |nth| {
                calls.get(nth + 3).into_iter().for_each(flitwise::engine::prefetch);
                Ok(calls[nth].clone())
            })))
        }))
    }
}
