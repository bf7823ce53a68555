//! Statements of the form `name = value;`, and `//` comments.

use flitwise::ConfigError;

use crate::text::{place, quoted};

/// One statement.
pub struct Assignment<'a> {
    pub name: &'a str,
    pub value: &'a str,
    pub line: usize,
}

/// A word, `=` or `;`.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

const MARKS: [char; 2] = ['=', ';'];

/// The statements of a file, in order.
pub fn parse(text: &str) -> Result<Vec<Assignment<'_>>, ConfigError> {
    let is_word = |token: &Token| !token.text.starts_with(MARKS);
    let expected = |what: &str, side: &str, token: &Token| {
        let fix = "write `name = value;` with no space inside the value, and comments after `//`. \
            This was read as a BookSim file: a Flitwise config ends in .toml or .json";
        let problem = format!("expected {what} {side} {}", quoted(token.text));
        Err(ConfigError::new(place(text, token.offset), problem, fix))
    };
    let tokens = tokens(text);
    let mut assignments = Vec::new();
    for statement in tokens.chunks(4) {
        let (name, rest) = (&statement[0], &statement[1..]);
        if !is_word(name) {
            return expected("a name", "before", name);
        }
        if rest.first().is_none_or(|token| token.text != "=") {
            return expected("`=`", "after", name);
        }
        let Some(value) = rest.get(1).filter(|token| is_word(token)) else {
            return expected("a value", "for", name);
        };
        if rest.get(2).is_none_or(|token| token.text != ";") {
            return expected("`;`", "after", value);
        }
        assignments.push(Assignment { name: name.text, value: value.text, line: name.line });
    }
    Ok(assignments)
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        } else if first.is_whitespace() {
            line += usize::from(first == '\n');
            first.len_utf8()
        } else {
            let word = rest.find(|c: char| c.is_whitespace() || MARKS.contains(&c));
            let length = word.unwrap_or(rest.len()).max(1);
            tokens.push(Token { text: &rest[..length], offset: text.len() - rest.len(), line });
            length
        };
        rest = &rest[length..];
    }
    tokens
}
