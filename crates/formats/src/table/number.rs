//! Numbers in cells. They are decimal, so that scaling and rounding them is exact.

use flitwise::ConfigError;
use rust_decimal::Decimal;

use crate::text::quoted;

/// The parser takes a frame of the stack for each digit.
const LONGEST: usize = 100;

/// Whether a cell is meant as a number, well written or not, and not as a label.
pub fn is_meant(cell: &str) -> bool {
    cell.trim_start_matches(['+', '-', '.', ',']).starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a cell holds nothing but what numbers are written with.
pub fn is_bare(cell: &str) -> bool {
    is_meant(cell) && cell.chars().all(|c| c.is_ascii_digit() || "+-.,eE".contains(c))
}

/// Reads a number that is not negative, with a decimal point or comma.
pub fn parse(cell: &str, points_may_group: impl Fn() -> bool) -> Result<Decimal, ConfigError> {
    let refuse =
        |problem, fix| Err(ConfigError::new("", format!("{} {problem}", quoted(cell)), fix));
    if cell.is_empty() {
        return Err(ConfigError::new("", "the cell is empty", "write a number, such as 0"));
    }
    if cell.len() > LONGEST {
        return refuse("is too long for a number", "write it with fewer digits");
    }
    if may_group_thousands(cell, ',') || may_group_thousands(cell, '.') && points_may_group() {
        let fix = "remove a thousands separator, or add a 0 to the end of a fraction";
        return refuse("could be thousands or a fraction", fix);
    }
    let plain = cell.replace(',', ".");
    let number =
        if plain.contains(['e', 'E']) { Decimal::from_scientific(&plain) } else { plain.parse() };
    match number {
        Ok(number) if is_bare(cell) && number >= Decimal::ZERO => Ok(number),
        Ok(_) if is_bare(cell) => refuse("is negative", "use a number of 0 or more"),
        _ => refuse(
            "is not a number within range",
            "write one such as 4096, 0.5 or 1e6, without a unit or thousands separators",
        ),
    }
}

/// A number with or without a unit, with a point for its decimal comma. Other text stays as it is.
pub fn with_point(text: &str, points_may_group: impl Fn() -> bool) -> Result<String, ConfigError> {
    let number = without_unit(text);
    if is_bare(number) && (number.contains(',') || may_group_thousands(number, '.')) {
        return Ok(format!("{}{}", parse(number, points_may_group)?, &text[number.len()..]));
    }
    Ok(text.into())
}

/// The point or comma of a number, if it can only start a fraction.
pub fn decimal_mark(cell: &str) -> Option<char> {
    let number = without_unit(cell);
    let mut marks = number.chars().filter(|c| ['.', ','].contains(c));
    let mark = marks.next().filter(|_| marks.next().is_none())?;
    (is_bare(number) && !may_group_thousands(number, mark)).then_some(mark)
}

fn without_unit(text: &str) -> &str {
    text.trim_end_matches(|c: char| c.is_alphabetic() || c == '/').trim_end()
}

fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches('+').split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit())
    })
}
