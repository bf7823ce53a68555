//! One line of a rank's block.

use flitwise::ConfigError;
use flitwise::program::{ANY_SOURCE, ANY_TAG, Awaits, Mode, Step, Transfer};

use crate::trace::lines::{Words, keyword, number, unexpected};
use crate::trace::refusal;

/// LogGOPSim holds sources and tags in 32 bits, where these are one number.
const WILDCARDS: [&str; 2] = ["-1", "4294967295"];

pub enum Statement<'a> {
    /// With its label, if it has one.
    Step(Option<&'a str>, Step),
    /// The labels of a step and of the one that it waits for.
    Dependency([&'a str; 2], Awaits),
}

impl<'a> Statement<'a> {
    /// Takes the words up to the end of the line or of the block.
    pub fn parse(first: &'a str, words: &mut Words<'a>, ranks: u32) -> Result<Self, ConfigError> {
        let second = words.peek().and_then(|word| keyword(word, [":", "requires", "irequires"]));
        words.next_if(|_| second.is_some());
        let awaits = match second {
            None => return Ok(Self::Step(None, step(Some(first), words, ranks)?)),
            Some(":") => return Ok(Self::Step(Some(first), step(words.next(), words, ranks)?)),
            Some("requires") => Awaits::End,
            Some(_) => Awaits::Start,
        };
        let earlier = next_word(words).ok_or_else(|| unexpected(words.next(), "a label"))?;
        match next_word(words) {
            None => Ok(Self::Dependency([first, earlier], awaits)),
            stray => Err(unexpected(stray, "the end of the line")),
        }
    }
}

fn next_word<'a>(words: &mut Words<'a>) -> Option<&'a str> {
    words.next_if(|&word| word != "}")
}

pub fn no_rank(rank: u32, ranks: u32) -> ConfigError {
    refusal(format!("there is no rank {rank}: `num_ranks` is {ranks}"), "correct one of the two")
}

fn step(verb: Option<&str>, words: &mut Words, ranks: u32) -> Result<Step, ConfigError> {
    match verb.and_then(|verb| keyword(verb, ["calc", "send", "recv"])) {
        Some("calc") => {
            let ns = number::<u64>(words.next(), "a time in nanoseconds")? as f64;
            Ok(Step::Compute { ns, cpu: options(words, ["cpu"])?.cpu })
        }
        Some("send") => Ok(Step::Send(transfer(words, "to", ranks)?, Mode::Standard)),
        Some(_) => Ok(Step::Receive(transfer(words, "from", ranks)?)),
        None => Err(unexpected(verb, "`send`, `recv`, `calc` or a dependency")),
    }
}

fn transfer(words: &mut Words, preposition: &str, ranks: u32) -> Result<Transfer, ConfigError> {
    let is_count = |it: &&str| it.ends_with(|it: char| it.is_ascii_digit());
    let size = words.next().map(|it| it.strip_suffix(['b', 'B']).filter(is_count).unwrap_or(it));
    let bytes = number(size, "a size in bytes")?;
    words.next_if(|word| word.eq_ignore_ascii_case("b"));
    if words.next_if(|word| word.eq_ignore_ascii_case(preposition)).is_none() {
        return Err(unexpected(words.next(), &format!("`{preposition}`")));
    }
    let peer = match words.next() {
        Some(word) if preposition == "from" && WILDCARDS.contains(&word) => ANY_SOURCE,
        word => match number(word, "a rank")? {
            rank if rank < ranks => rank,
            rank => return Err(no_rank(rank, ranks)),
        },
    };
    Ok(Transfer { peer, bytes, ..options(words, ["tag", "cpu", "nic"])? })
}

/// Each of the `known` ones may stand once.
fn options<const N: usize>(
    words: &mut Words,
    known: [&'static str; N],
) -> Result<Transfer, ConfigError> {
    let (mut transfer, mut left) =
        (Transfer { nic: Some(0), ..Transfer::default() }, known.map(Some));
    while let Some(word) = next_word(words) {
        let Some(key) = keyword(word, known) else {
            return Err(unexpected(Some(word), &format!("`{}`", known.join("` or `"))));
        };
        if !left.iter_mut().any(|it| it.take_if(|it| *it == key).is_some()) {
            return Err(refusal(format!("`{key}` stands twice"), "remove one"));
        }
        match (key, words.next()) {
            ("cpu", value) => transfer.cpu = number(value, "a processor's number")?,
            ("nic", value) => transfer.nic = Some(number(value, "a NIC's number")?),
            (_, Some(value)) if WILDCARDS.contains(&value) => transfer.tag = ANY_TAG,
            (_, value) => transfer.tag = number(value, "a tag")?,
        }
    }
    Ok(transfer)
}
