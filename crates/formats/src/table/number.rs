//! Numbers in cells. They are decimal, so that scaling and rounding them is exact.

use flitwise::ConfigError;
use rust_decimal::Decimal;

use crate::text::quoted;

/// Whether a cell is meant as a number, well written or not, and not as a label.
pub fn is_meant(cell: &str) -> bool {
    cell.trim_start_matches(['+', '-', '.', ',']).starts_with(|c: char| c.is_ascii_digit())
}

/// Whether a cell holds nothing but what numbers are written with.
pub fn is_bare(cell: &str) -> bool {
    is_meant(cell) && cell.chars().all(|c| c.is_ascii_digit() || "+-.,eE".contains(c))
}

/// Reads a number that is not negative, with a decimal point or comma.
pub fn parse(cell: &str, separator: u8) -> Result<Decimal, ConfigError> {
    let refuse =
        |problem, fix| Err(ConfigError::new("", format!("{} {problem}", quoted(cell)), fix));
    if cell.is_empty() {
        return Err(ConfigError::new("", "the cell is empty", "write a number, such as 0"));
    }
    // Semicolons come from countries where a point may group thousands.
    if may_group_thousands(cell, ',') || separator == b';' && may_group_thousands(cell, '.') {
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

fn may_group_thousands(cell: &str, mark: char) -> bool {
    cell.trim_start_matches('+').split_once(mark).is_some_and(|(before, after)| {
        (1..=3).contains(&before.len())
            && !before.starts_with('0')
            && after.len() == 3
            && before.bytes().chain(after.bytes()).all(|byte| byte.is_ascii_digit())
    })
}
