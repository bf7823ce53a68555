//! GOAL, the schedules of LogGOPSim: for each rank, sends, receives and computations, and which
//! requires which. A dependency may stand anywhere in its rank's block, so the steps are kept.

mod block;
mod comments;
mod statement;
mod wildcards;

use std::path::Path;
use std::sync::Arc;

use block::Block;
use comments::strip_comments;
use flitwise::ConfigError;
use flitwise::program::{Graph, Program, check_places};
use statement::{Statement, no_rank};

use super::budget::Budget;
use super::lines::{Words, each_line, keyword, number, unexpected};
use super::{fault, refusal};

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
            wildcards::hide_named_messages(&mut graphs);
            let note = wildcards::note(&mut graphs);
            let graphs = graphs.into_iter().map(Arc::new).collect();
            let mut program = Program::of_graphs("a GOAL schedule", graphs);
            program.notes.extend(note);
            Ok(program)
        }
    }
}

#[derive(Default)]
struct Reader {
    places: u32,
    /// By rank, from `num_ranks` on.
    graphs: Option<Vec<Option<Graph>>>,
    block: Option<Block>,
    budget: Budget,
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
                        Some(None) => self.block = Some(Block::new(rank)),
                    }
                }
                (None, Some(_), _) => return Err(unexpected(Some(word), "`rank`")),
                (Some(_), _, Some("{")) => {}
                (Some(_), Some(graphs), Some("}")) => {
                    let block = self.block.take().expect("it was matched");
                    let rank = block.rank as usize;
                    graphs[rank] = Some(block.finish()?);
                }
                (Some(block), graphs, _) => {
                    let ranks = graphs.as_ref().map_or(0, Vec::len) as u32;
                    self.budget.spend(1)?;
                    block.add(Statement::parse(word, &mut words, ranks)?, line)?;
                }
            }
        }
        Ok(())
    }
}
