//! Which characters separate a table's cells, and the parts of its numbers.

use super::{Row, Table, number};

/// In order of preference: commas and spaces also occur inside cells.
pub const SEPARATORS: [u8; 4] = *b"\t;, ";

/// What a table's rows hold.
#[derive(Clone, Copy)]
pub enum Content {
    Numbers,
    /// Two names, and then anything.
    Names,
}

impl Table {
    /// Takes the separator that suits the first rows best.
    pub(super) fn choose_separator(&mut self, content: Content) {
        // Of equals, the last is taken.
        let best = SEPARATORS.into_iter().rev().max_by_key(|&separator| {
            self.separator = separator;
            self.fit(content)
        });
        self.separator = best.expect("there are separators");
    }

    /// Whether `1.024` could be thousands, as it is in countries with a decimal comma. Their
    /// spreadsheets write semicolons or tabs.
    pub(super) fn points_may_group(&self) -> bool {
        let search = || {
            let mut rows = self.content().map_while(Result::ok);
            rows.find_map(|row| row.cells().find_map(number::decimal_mark))
        };
        self.separator == b';'
            || self.decimal_mark.get_or_init(search).map_or(self.separator == b'\t', |it| it == ',')
    }

    /// The rows that the separator splits into such content, and failing any, those that it splits.
    fn fit(&self, content: Content) -> (usize, usize) {
        let is_plain = |cell: &str| !cell.contains(['\t', ';', ',', '{']);
        let has_numbers = |row: &Row| row.cells().filter(|cell| number::is_bare(cell)).count() > 1;
        let rows = self.leading_rows().map_while(Result::ok);
        rows.filter(|row| row.width() > 1 && !row.is_comment()).fold(
            (0, 0),
            |(fitting, split), row| match content {
                // One row is as good as many, since a title's spaces split it too.
                Content::Numbers => (fitting + usize::from(has_numbers(&row)), 1),
                Content::Names => {
                    (fitting + usize::from(row.cells().take(2).all(is_plain)), split + 1)
                }
            },
        )
    }
}
