//! A program that a Python function spells out.

use std::path::PathBuf;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::job::{JobModel, Machine, ProgramJob};
use flitwise::program::{
    ANY_SOURCE, ANY_TAG, Algorithm, Call, Code, Collective, Group, Mode, Operation, Program,
    ProgramModel, Request, Sizes, Step, Transfer,
};
use flitwise::qos::ClassName;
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
    Collective(
        Operation,
        Option<Vec<u32>>,
        WrittenSizes,
        u32,
        Option<Algorithm>,
        Option<ClassName>,
    ),
    Wait(Option<u32>),
}

/// Its peer, bytes, tag, communicator, NIC and traffic class.
#[derive(Deserialize)]
struct Message(Option<u32>, u64, Option<u64>, u32, Option<u8>, Option<ClassName>);

#[derive(Deserialize)]
#[serde(untagged)]
enum WrittenSizes {
    Alike(u64),
    Blocks(Vec<u64>),
    Exchanged(Vec<u64>, Vec<u64>),
}

impl Written {
    fn into_call(self, request: Option<u32>, machine: &Machine) -> Result<Call, ConfigError> {
        let find = |name: Option<ClassName>| name.map(|it| machine.classes.find(&it)).transpose();
        let transfer = |Message(peer, bytes, tag, context, nic, class)| {
            let plain = Transfer::new(peer.unwrap_or(ANY_SOURCE), bytes, tag.unwrap_or(ANY_TAG));
            find(class).map(|class| Transfer { context, nic, class, ..plain })
        };
        let step = match self {
            Self::Wait(request) => {
                return Ok(request.map_or(Call::WaitAll, |it| Call::Wait(Request(it))));
            }
            Self::Compute(ns) => Step::Compute { ns, cpu: 0 },
            Self::Send(message) => Step::Send(transfer(message)?, Mode::Standard),
            Self::Receive(message) => Step::Receive(transfer(message)?),
            Self::Put(message) => Step::Put(transfer(message)?),
            Self::Get(message) => Step::Get(transfer(message)?),
            Self::Flush => Step::Flush,
            Self::Collective(operation, members, sizes, root, algorithm, class) => {
                let group = members.and_then(Group::listed).unwrap_or(Group::all(machine.nodes));
                let sizes = match sizes {
                    WrittenSizes::Alike(bytes) => Sizes::Alike(bytes),
                    WrittenSizes::Blocks(blocks) => Sizes::Blocks(blocks.into()),
                    WrittenSizes::Exchanged(sent, received) => {
                        Sizes::Exchanged(sent.into(), received.into())
                    }
                };
                let class = find(class)?;
                Step::Collective(Arc::new(Collective {
                    operation,
                    group,
                    sizes,
                    root,
                    algorithm,
                    class,
                }))
            }
        };
        Ok(match request {
            Some(request) => Call::Start(step, Request(request)),
            None => Call::Block(step),
        })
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
            let calls = written.into_iter().map(|(it, request)| it.into_call(request, machine));
            calls.collect::<Result<_, _>>().map_err(|error| {
                ConfigError::new("function", format!("rank {rank}: {}", error.problem), error.fix)
            })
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
