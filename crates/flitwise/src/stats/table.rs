//! Tables of measurements, as columns that are computed when they are read.

/// A view of measurements as named columns. A cell that has no samples is absent.
pub struct Table<'a> {
    /// Such as `links`.
    pub name: &'static str,
    /// The number of rows.
    pub rows: usize,
    /// In order.
    pub columns: Vec<(&'static str, Column<'a>)>,
}

/// The cells of a column, by row.
pub enum Column<'a> {
    /// Counts and numbers of things.
    Integer(Box<dyn Fn(usize) -> Option<i64> + 'a>),
    /// Measures.
    Float(Box<dyn Fn(usize) -> Option<f64> + 'a>),
    /// True or false.
    Flag(Box<dyn Fn(usize) -> bool + 'a>),
    /// A few labels, and the index of each row's.
    Label(Vec<&'a str>, Box<dyn Fn(usize) -> usize + 'a>),
}

/// Builds a table that has a row for each item of a slice.
pub(crate) struct Rows<'a, R> {
    rows: &'a [R],
    pub(crate) table: Table<'a>,
}

impl<'a, R> Rows<'a, R> {
    pub(crate) fn new(name: &'static str, rows: &'a [R]) -> Self {
        Self { rows, table: Table { name, rows: rows.len(), columns: Vec::new() } }
    }

    fn with(mut self, name: &'static str, column: Column<'a>) -> Self {
        self.table.columns.push((name, column));
        self
    }

    pub(crate) fn integer<N: TryInto<i64>>(
        self,
        name: &'static str,
        cell: impl Fn(&R) -> N + 'a,
    ) -> Self {
        self.optional_integer(name, move |row| Some(cell(row)))
    }

    pub(crate) fn optional_integer<N: TryInto<i64>>(
        self,
        name: &'static str,
        cell: impl Fn(&R) -> Option<N> + 'a,
    ) -> Self {
        let rows = self.rows;
        self.with(name, Column::Integer(Box::new(move |at| cell(&rows[at])?.try_into().ok())))
    }

    /// A quotient without samples, which is not finite, is absent.
    pub(crate) fn float(self, name: &'static str, cell: impl Fn(&R) -> f64 + 'a) -> Self {
        let rows = self.rows;
        self.with(name, Column::Float(Box::new(move |at| finite(cell(&rows[at])))))
    }

    pub(crate) fn flag(self, name: &'static str, cell: impl Fn(&R) -> bool + 'a) -> Self {
        let rows = self.rows;
        self.with(name, Column::Flag(Box::new(move |at| cell(&rows[at]))))
    }

    pub(crate) fn label(
        self,
        name: &'static str,
        labels: &[&'a str],
        cell: impl Fn(&R) -> usize + 'a,
    ) -> Self {
        let rows = self.rows;
        self.with(name, Column::Label(labels.to_vec(), Box::new(move |at| cell(&rows[at]))))
    }
}

/// A figure, unless it is a quotient without samples.
pub(crate) fn finite(figure: f64) -> Option<f64> {
    figure.is_finite().then_some(figure)
}
