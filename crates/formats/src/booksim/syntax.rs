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
        if name.text.starts_with('[') {
            let problem =
                format!("{} begins an INI section, which only forks read", quoted(name.text));
            let fix = "remove that line, and end each `name = value` with `;`";
            return Err(ConfigError::new(place(text, name.offset), problem, fix));
        }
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

/// The items of a list in braces, of which there is at least one. Any other value is one item.
pub fn items(value: &str) -> Vec<&str> {
    value.strip_prefix('{').and_then(|list| list.strip_suffix('}')).map_or(vec![value], split)
}

/// The name and the arguments of `name({first,second})` or `name(only)`.
pub fn call(value: &str) -> (&str, Vec<&str>) {
    match in_parentheses(value) {
        Some((name, "")) => (name, Vec::new()),
        Some((name, arguments)) => (name, items(split(arguments)[0])),
        None => (value, Vec::new()),
    }
}

/// Whether it is written as `name(first,second)`, of which BookSim reads only the first part.
pub fn lacks_braces(value: &str) -> bool {
    in_parentheses(value).is_some_and(|(_, arguments)| split(arguments).len() > 1)
}

fn in_parentheses(value: &str) -> Option<(&str, &str)> {
    value.strip_suffix(')')?.split_once('(')
}

/// At the commas that are in no brackets. Empty items do not count, unless there is no other.
fn split(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from(matches!(c, '{' | '(')) - i32::from(matches!(c, '}' | ')'));
        c == ',' && depth == 0
    };
    let items: Vec<_> = list.split(is_separator).filter(|item| !item.is_empty()).collect();
    if items.is_empty() { vec![list] } else { items }
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest, mut line) = (Vec::new(), text, 1);
    while let Some(first) = rest.chars().next() {
        let length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if first.is_whitespace() {
            line += usize::from(first == '\n');
            first.len_utf8()
        } else {
            let word = rest.find(|c: char| c.is_whitespace() || MARKS.contains(&c));
            let length = word.unwrap_or(rest.len()).max(1);
            // A slash may be part of a word, but not of a number or a list.
            let takes_no_slash = first.is_ascii_digit() || first == '{';
            let length = rest[..length].find("//").filter(|_| takes_no_slash).unwrap_or(length);
            tokens.push(Token { text: &rest[..length], offset: text.len() - rest.len(), line });
            length
        };
        rest = &rest[length..];
    }
    tokens
}
