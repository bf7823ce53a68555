//! Tables as Parquet.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use flitwise::{Column, Table};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

/// Readers hold one row group in memory.
const MOST_ROWS_IN_GROUP: usize = 1 << 18;

/// A table as the bytes of a Parquet file.
pub fn to_parquet(table: &Table) -> Vec<u8> {
    let encode = || {
        let mut writer = begin(Vec::new(), table)?;
        append(&mut writer, table)?;
        writer.into_inner()
    };
    encode().expect("memory can be written")
}

/// Tables that come in pieces, each written to `NAME.parquet` in one folder.
pub struct ParquetFiles {
    folder: PathBuf,
    writers: BTreeMap<&'static str, SerializedFileWriter<File>>,
}

impl ParquetFiles {
    /// Files are made as their first pieces come.
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, writers: BTreeMap::new() }
    }

    /// Adds rows to the file of their table.
    pub fn append(&mut self, piece: &Table) -> io::Result<()> {
        let writer = match self.writers.entry(piece.name) {
            Entry::Occupied(writer) => writer.into_mut(),
            Entry::Vacant(vacant) => {
                let file = File::create_new(self.folder.join(format!("{}.parquet", piece.name)))?;
                vacant.insert(begin(file, piece).map_err(to_io)?)
            }
        };
        append(writer, piece).map_err(to_io)
    }

    /// Ends each file, which cannot be read before.
    pub fn close(self) -> io::Result<()> {
        self.writers.into_values().try_for_each(|writer| writer.close().map(drop).map_err(to_io))
    }
}

/// Keeps the system's own error, such as a full disk.
fn to_io(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |io| *io),
        other => io::Error::other(other),
    }
}

fn begin<W: Write + Send>(out: W, table: &Table) -> Result<SerializedFileWriter<W>> {
    let field = |(name, column): &(&str, Column)| {
        let (physical, logical) = match column {
            Column::Integer(_) => (Physical::INT64, None),
            Column::Float(_) => (Physical::DOUBLE, None),
            Column::Flag(_) => (Physical::BOOLEAN, None),
            Column::Label(..) => (Physical::BYTE_ARRAY, Some(LogicalType::String)),
        };
        let field = Type::primitive_type_builder(name, physical).with_logical_type(logical);
        field.with_repetition(Repetition::OPTIONAL).build().map(Arc::new)
    };
    let fields = table.columns.iter().map(field).collect::<Result<_>>()?;
    let schema = Type::group_type_builder(table.name).with_fields(fields).build()?;
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_dictionary_enabled(false);
    for (name, _) in table.columns.iter().filter(|(_, column)| !matches!(column, Column::Float(_)))
    {
        properties = properties.set_column_dictionary_enabled((*name).into(), true);
    }
    SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties.build()))
}

fn append<W: Write + Send>(writer: &mut SerializedFileWriter<W>, table: &Table) -> Result<()> {
    for first in (0..table.rows).step_by(MOST_ROWS_IN_GROUP) {
        let mut group = writer.next_row_group()?;
        for (_, column) in &table.columns {
            let rows = first..table.rows.min(first + MOST_ROWS_IN_GROUP);
            let out = group.next_column()?.expect("the pieces of a table have the same columns");
            match column {
                Column::Integer(cell) => write::<Int64Type>(out, rows, cell),
                Column::Float(cell) => write::<DoubleType>(out, rows, cell),
                Column::Flag(cell) => write::<BoolType>(out, rows, |row| Some(cell(row))),
                Column::Label(labels, index) => {
                    let labels: Vec<ByteArray> = labels.iter().map(|&label| label.into()).collect();
                    write::<ByteArrayType>(out, rows, |row| Some(labels[index(row)].clone()))
                }
            }?;
        }
        group.close()?;
    }
    Ok(())
}

fn write<T: DataType>(
    mut out: SerializedColumnWriter,
    rows: Range<usize>,
    cell: impl Fn(usize) -> Option<T::T>,
) -> Result<()> {
    let mut present = Vec::with_capacity(rows.len());
    let cells = rows.map(cell).inspect(|cell| present.push(i16::from(cell.is_some())));
    let values: Vec<_> = cells.flatten().collect();
    out.typed::<T>().write_batch(&values, Some(&present), None)?;
    out.close()
}
