//! GOAL, the schedules of LogGOPSim: for each rank, sends, receives and computations, and which
//! requires which. A dependency may stand anywhere in its rank's block, so the steps are kept.

use std::path::Path;
use std::sync::Arc;

use flitwise::ConfigError;
use flitwise::program::{
    ANY_SOURCE, ANY_TAG, Awaits, Graph, GraphBuilder, Mode, Program, Step, Transfer, check_places,
};
use rustc_hash::FxHashMap;

use super::lines::{each_line, keyword, number, refusal, unexpected};
use super::{Budget, fault};
use crate::text::quoted;

pub fn read(path: &Path, places: u32) -> Result<Program, ConfigError> {
    let mut reader = Reader { places, ..Reader::default() };
    let (mut in_comment, mut code, mut last) = (false, String::new(), 0);
    each_line(path, |line, text| {
        last = line;
        strip_comments(text, &mut in_comment, &mut code);
        reader.line(line, code.split_whitespace().peekable())
    })?;
    let at_end = |problem: String, fix| Err(fault(path, format!("line {last}"), problem, fix));
    let restore = "restore the file: it may have been cut short";
    match (reader.block, reader.graphs) {
        _ if in_comment => at_end("the file ends inside a comment".into(), restore),
        (Some(block), _) => at_end(format!("the file ends inside rank {}", block.rank), restore),
        (_, None) => at_end("there is no `num_ranks`".into(), "check that this is a GOAL file"),
        (_, Some(graphs)) => {
            if let Some(rank) = graphs.iter().position(Option::is_none) {
                let problem =
                    format!("`num_ranks` is {}, but rank {rank} has no block", graphs.len());
                return at_end(
                    problem,
                    "restore the file if it was cut short; or add `rank N { }`",
                );
            }
            let mut graphs: Vec<_> = graphs.into_iter().flatten().collect();
            hide_from_wildcards(&mut graphs);
            Ok(Program::of_graphs("a GOAL schedule", graphs.into_iter().map(Arc::new).collect()))
        }
    }
}

/// Gives a communicator of their own to messages that all have a receive with their source and tag.
/// A wildcard that took one would leave that receive waiting for ever. Schedgen's collectives are
/// such messages, which MPI too keeps from wildcards.
fn hide_from_wildcards(graphs: &mut [Graph]) {
    let is_wild = |it: &Transfer| it.peer == ANY_SOURCE || it.tag == ANY_TAG;
    let is_wildcard = |step: &Step| matches!(step, Step::Receive(it) if is_wild(it));
    let has_wildcard: Vec<_> =
        graphs.iter_mut().map(|graph| graph.steps_mut().iter().any(is_wildcard)).collect();
    let mut surplus = FxHashMap::<_, i64>::default();
    for is_counted in [false, true] {
        for (rank, graph) in (0..).zip(&mut *graphs) {
            for step in graph.steps_mut() {
                let (source, destination, count, it) = match step {
                    Step::Send(it, _) => (rank, it.peer, 1, it),
                    Step::Receive(it) if !is_wild(it) => (it.peer, rank, -1, it),
                    _ => continue,
                };
                if has_wildcard[destination as usize] {
                    match surplus.entry((source, destination, it.tag)).or_default() {
                        surplus if is_counted => it.context = u32::from(*surplus <= 0),
                        surplus => *surplus += count,
                    }
                }
            }
        }
    }
}

/// Copies a line without its comments to `code`, with space around its punctuation.
fn strip_comments(mut text: &str, in_comment: &mut bool, code: &mut String) {
    code.clear();
    while let Some(next) = text.chars().next() {
        let mut length = next.len_utf8();
        match (*in_comment, next) {
            (false, '/') if text.starts_with("//") => return,
            (false, '/') if text.starts_with("/*") => (*in_comment, length) = (true, 2),
            (true, '*') if text.starts_with("*/") => {
                (*in_comment, length) = (false, 2);
                code.push(' ');
            }
            (true, _) => {}
            (false, ':' | '{' | '}') => code.extend([' ', next, ' ']),
            (false, _) => code.push(next),
        }
        text = &text[length..];
    }
}

type Words<'a> = std::iter::Peekable<std::str::SplitWhitespace<'a>>;

#[derive(Default)]
struct Reader {
    places: u32,
    /// By rank, from `num_ranks` on.
    graphs: Option<Vec<Option<Graph>>>,
    block: Option<Block>,
    budget: Budget,
}

struct Block {
    rank: u32,
    ranks: u32,
    graph: GraphBuilder,
    labels: FxHashMap<Box<str>, u32>,
    /// Dependencies that name a label before it is defined, each with its line.
    forward: Vec<([Box<str>; 2], Awaits, u64)>,
}

impl Reader {
    fn line(&mut self, line: u64, mut words: Words) -> Result<(), ConfigError> {
        while let Some(word) = words.next() {
            match (
                &mut self.block,
                &mut self.graphs,
                keyword(word, ["num_ranks", "rank", "{", "}"]),
            ) {
                (None, None, Some("num_ranks")) => {
                    let ranks =
                        check_places(number(words.next(), "the number of ranks")?, self.places)?;
                    self.graphs = Some((0..ranks).map(|_| None).collect());
                }
                (None, None, _) => return Err(unexpected(Some(word), "`num_ranks`")),
                (None, Some(graphs), Some("rank")) => {
                    let rank: u32 = number(words.next(), "a rank")?;
                    let ranks = graphs.len() as u32;
                    match graphs.get(rank as usize) {
                        None => return Err(no_rank(rank, ranks)),
                        Some(Some(_)) => {
                            return Err(refusal(
                                format!("rank {rank} has a second block"),
                                "join the two",
                            ));
                        }
                        Some(None) => self.block = Some(Block::new(rank, ranks)),
                    }
                }
                (None, Some(_), _) => return Err(unexpected(Some(word), "`rank`")),
                (Some(_), _, Some("{")) => {}
                (Some(_), Some(graphs), Some("}")) => {
                    let block = self.block.take().expect("it was matched");
                    let rank = block.rank as usize;
                    graphs[rank] = Some(block.finish()?);
                }
                (Some(block), ..) => {
                    self.budget.spend()?;
                    block.statement(line, word, &mut words)?;
                    if let Some(&stray) = words.peek().filter(|&&it| it != "}") {
                        return Err(unexpected(Some(stray), "the end of the line"));
                    }
                }
            }
        }
        Ok(())
    }
}

fn no_rank(rank: u32, ranks: u32) -> ConfigError {
    refusal(format!("there is no rank {rank}: `num_ranks` is {ranks}"), "correct one of the two")
}

impl Block {
    fn new(rank: u32, ranks: u32) -> Self {
        let (labels, forward) = Default::default();
        Self { rank, ranks, graph: GraphBuilder::new("line"), labels, forward }
    }

    fn statement(&mut self, line: u64, first: &str, words: &mut Words) -> Result<(), ConfigError> {
        let second = words.peek().and_then(|word| keyword(word, [":", "requires", "irequires"]));
        let Some(second) = second else {
            let step = self.step(Some(first), words)?;
            self.graph.push(step, line);
            return Ok(());
        };
        words.next();
        if second == ":" {
            let step = self.step(words.next(), words)?;
            return match self.labels.insert(first.into(), self.graph.push(step, line)) {
                Some(_) => {
                    Err(refusal(format!("the label {} is taken", quoted(first)), "rename one"))
                }
                None => Ok(()),
            };
        }
        let awaits = if second == "requires" { Awaits::End } else { Awaits::Start };
        let earlier = words.next().ok_or_else(|| unexpected(None, "a label"))?;
        match [first, earlier].map(|label| self.labels.get(label)) {
            [Some(&step), Some(&earlier)] => self.graph.require(step, awaits, earlier),
            _ => self.forward.push(([first.into(), earlier.into()], awaits, line)),
        }
        Ok(())
    }

    fn step(&self, verb: Option<&str>, words: &mut Words) -> Result<Step, ConfigError> {
        let known = verb.and_then(|verb| keyword(verb, ["calc", "send", "recv"]));
        let verb =
            known.ok_or_else(|| unexpected(verb, "`send`, `recv`, `calc` or a dependency"))?;
        let mut transfer = Transfer { nic: Some(0), ..Transfer::default() };
        if verb == "calc" {
            let ns = number::<u64>(words.next(), "a time in nanoseconds")? as f64;
            options(&mut transfer, false, words)?;
            return Ok(Step::Compute { ns, cpu: transfer.cpu });
        }
        let size = words.next().map(|size| size.strip_suffix(['b', 'B']).unwrap_or(size));
        transfer.bytes = number(size, "a size, such as `8b`,")?;
        words.next_if(|word| word.eq_ignore_ascii_case("b"));
        let (is_send, preposition) = if verb == "send" { (true, "to") } else { (false, "from") };
        if words.next_if(|word| word.eq_ignore_ascii_case(preposition)).is_none() {
            return Err(unexpected(words.next(), &format!("`{preposition}`")));
        }
        transfer.peer = match words.next() {
            Some("-1") if !is_send => ANY_SOURCE,
            word => match number(word, "a rank")? {
                rank if rank < self.ranks => rank,
                rank => return Err(no_rank(rank, self.ranks)),
            },
        };
        options(&mut transfer, true, words)?;
        Ok(if is_send { Step::Send(transfer, Mode::Standard) } else { Step::Receive(transfer) })
    }

    fn finish(mut self) -> Result<Graph, ConfigError> {
        for (labels, awaits, line) in &self.forward {
            let find = |label: &str| {
                self.labels.get(label).copied().ok_or_else(|| {
                    let problem = format!("rank {} has no label {}", self.rank, quoted(label));
                    ConfigError::new(format!("line {line}"), problem, "correct the label")
                })
            };
            self.graph.require(find(&labels[0])?, *awaits, find(&labels[1])?);
        }
        Ok(self.graph.finish())
    }
}

fn options(
    transfer: &mut Transfer,
    is_message: bool,
    words: &mut Words,
) -> Result<(), ConfigError> {
    while let Some(word) = words.next_if(|&word| word != "}") {
        match (keyword(word, ["tag", "cpu", "nic"]), words.next()) {
            (Some("cpu"), value) => transfer.cpu = number(value, "a processor's number")?,
            (Some("tag"), Some("-1")) if is_message => transfer.tag = ANY_TAG,
            (Some("tag"), value) if is_message => transfer.tag = number(value, "a tag")?,
            (Some("nic"), value) if is_message => {
                transfer.nic = Some(number(value, "a NIC's number")?)
            }
            _ => {
                return Err(unexpected(
                    Some(word),
                    if is_message { "`tag`, `cpu` or `nic`" } else { "`cpu`" },
                ));
            }
        }
    }
    Ok(())
}
