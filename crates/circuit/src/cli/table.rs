//! Tables of weights, as CSV or as NumPy arrays.

use std::io::{self, BufRead, BufReader};
use std::path::Path;

use circuit::parse_weight;
use csv::StringRecord;
use gpu_core::cli::Failure;
use gpu_core::files::{self, FileError};
use npyz::{NpyFile, Order};
use rayon::prelude::*;

const NPY_MAGIC: &[u8] = b"\x93NUMPY";

/// CSV cells that are split off before all cores turn them into numbers.
const BATCH_CELLS: usize = 1 << 18;
const BATCH_TASKS: usize = 64;

type Cause = Box<dyn std::error::Error + Send + Sync>;

/// Rows of weights for some of the literals.
pub(crate) struct Table {
    columns: Vec<Column>,
    rows: usize,
    /// Row by row.
    values: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Column {
    /// Its literal's place in a row of weights.
    place: usize,
    /// Whether the negation has no column, so that the value is a probability.
    is_lone: bool,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("the file is empty")]
    Empty,
    #[error(
        "line {line}: the first row must name each column's literal once, such as `1,2,-2`, with \
         variables from 1 to {variables}; found {found}. Remove any names or title"
    )]
    Header { line: usize, variables: u32, found: String },
    #[error("line {line}: expected {expected} columns, found {found}")]
    Width { line: usize, expected: usize, found: usize },
    #[error("{place}, literal {literal}: {cause}")]
    Value { place: String, literal: i64, cause: Cause },
    #[error(
        "the array's shape is {shape:?}, not [rows, {0}] for probabilities or [rows, {0}, 2] for \
         the weights of both literals",
        variables
    )]
    Shape { shape: Vec<u64>, variables: u32 },
    #[error("the array's shape is too large for any file")]
    Overflow,
    #[error("the array must hold float32 or float64, not {0}")]
    Type(String),
    #[error("the array cannot be read: {0}")]
    Npy(#[from] io::Error),
    #[error(transparent)]
    Csv(#[from] csv::Error),
}

/// The literal at a place in a row of weights.
pub(super) fn literal(place: usize) -> i64 {
    (place as i64 / 2 + 1) * if place.is_multiple_of(2) { 1 } else { -1 }
}

/// The text of a CSV file.
struct Sheet<'a> {
    text: &'a str,
    separator: u8,
}

impl Sheet<'_> {
    /// The reader's own count misses the line ends that it skips in front of a record: blank lines,
    /// and the second half of CRLF.
    fn line(&self, record: &StringRecord) -> usize {
        let (text, offset) = (self.text, record.position().map_or(0, |at| at.byte() as usize));
        let skipped = text.bytes().skip(offset).take_while(|byte| b"\r\n".contains(byte)).count();
        let end = if text.contains('\n') { b'\n' } else { b'\r' };
        1 + text.bytes().take(offset + skipped).filter(|&byte| byte == end).count()
    }

    /// Without padding or the quotes that follow it, and without the empty ones at the end.
    fn cells<'r>(&self, record: &'r StringRecord) -> Vec<&'r str> {
        let mut cells: Vec<&str> =
            record.iter().map(|cell| cell.trim().trim_matches('"')).collect();
        cells.retain(|cell| self.separator != b' ' || !cell.is_empty());
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }

    /// Appends a value for each column, unless the record is empty.
    fn read(
        &self,
        record: &StringRecord,
        columns: &[Column],
        values: &mut Vec<f64>,
    ) -> Result<(), Fault> {
        let cells = self.cells(record);
        if !cells.is_empty() && cells.len() != columns.len() {
            return Err(Fault::Width {
                line: self.line(record),
                expected: columns.len(),
                found: cells.len(),
            });
        }
        for (cell, column) in cells.into_iter().zip(columns) {
            // Semicolons are what spreadsheets use where the comma is the decimal mark.
            let value = match self.separator == b';' && columns.len() > 1 {
                true => parse_weight(&cell.replace(',', ".")),
                false => parse_weight(cell),
            };
            let refuse = |cause| Fault::Value {
                place: format!("line {}", self.line(record)),
                literal: literal(column.place),
                cause,
            };
            values.push(
                value.map_err(Into::into).and_then(|value| column.check(value)).map_err(refuse)?,
            );
        }
        Ok(())
    }
}

/// The separator, which the first line of only integers shows, and whether a lone cell above that
/// line must be a title. Above two cells that could be weights, it may be the name of a column with
/// decimal commas or row numbers.
fn layout(text: &str) -> (u8, bool) {
    fn words(line: &str) -> impl Iterator<Item = &str> {
        line.split([';', ',', '\t', ' ', '"']).filter(|word| !word.is_empty())
    }
    let is_header = |line: &&str| {
        words(line).next().is_some() && words(line).all(|word| word.parse::<i64>().is_ok())
    };
    let header = text.split(['\r', '\n']).find(is_header).unwrap_or_default();
    let separator = (*b";,\t").into_iter().find(|byte| header.as_bytes().contains(byte));
    let separator = separator.unwrap_or(if header.trim().contains(' ') { b' ' } else { b';' });
    (separator, words(header).count() > 2 || header.contains('-'))
}

/// Whether the dimensions in an array's header multiply beyond 64 bits, which `npyz` does not check.
fn shape_overflows(start: &[u8]) -> bool {
    let header = String::from_utf8_lossy(start);
    let shape = header.split_once("shape").and_then(|(_, rest)| rest.split(')').next());
    let sizes = shape.unwrap_or_default().split(['(', ',']);
    let mut sizes = sizes.filter_map(|size| size.trim().parse::<u64>().ok());
    sizes.try_fold(1u64, |product, size| product.checked_mul(size.max(1))).is_none()
}

impl Column {
    fn check(self, value: f64) -> Result<f64, Cause> {
        match value {
            _ if !(0.0..f64::INFINITY).contains(&value) => {
                Err(format!("{value} is not a weight: those are finite and not negative").into())
            }
            _ if self.is_lone && value > 1.0 => {
                Err(format!("{value} is not a probability, and the negation has no column").into())
            }
            _ => Ok(value),
        }
    }
}

impl Table {
    pub(crate) fn read(path: &Path, variables: u32) -> Result<Self, Failure> {
        let mut file = files::open(path)?;
        let unreadable = |source| FileError::Read { path: path.into(), source };
        let start = file.fill_buf().map_err(unreadable)?;
        let table = match start.starts_with(NPY_MAGIC) {
            true if shape_overflows(start) => Err(Fault::Overflow),
            true => Self::from_npy(BufReader::new(file), variables),
            false if path.is_file() => Self::from_csv(&files::read_text(path)?, variables),
            // Opening a pipe again would lose what was just read from it.
            false => Self::from_csv(&io::read_to_string(file).map_err(unreadable)?, variables),
        };
        table.map_err(|fault| Failure::input(fault).in_file(path))
    }

    pub(crate) fn rows(&self) -> usize {
        self.rows
    }

    /// Overwrites the weights that a row gives or implies.
    pub(crate) fn fill(&self, row: usize, weights: &mut [f64]) {
        for (column, &value) in self.columns.iter().zip(&self.values[row * self.columns.len()..]) {
            weights[column.place] = value;
            if column.is_lone {
                weights[column.place ^ 1] = 1.0 - value;
            }
        }
    }

    fn from_csv(text: &str, variables: u32) -> Result<Self, Fault> {
        let (separator, may_have_title) = layout(text);
        let mut options = csv::ReaderBuilder::new();
        options.delimiter(separator).has_headers(false).flexible(true);
        let (sheet, mut reader) = (Sheet { text, separator }, options.from_reader(text.as_bytes()));
        let mut records = reader.records();
        let columns = loop {
            let record = records.next().ok_or(Fault::Empty)??;
            let refuse = |found: &str| Fault::Header {
                line: sheet.line(&record),
                variables,
                found: match found {
                    "" => "a column with no name, such as an index".into(),
                    _ => format!("`{}`", String::from_iter(found.chars().take(40)).escape_debug()),
                },
            };
            match &sheet.cells(&record)[..] {
                [] => {}
                [title] if may_have_title && title.parse::<i64>().is_err() => {}
                cells => break Self::columns(cells, variables).map_err(refuse)?,
            }
        };
        let (mut values, batch_rows) = (Vec::new(), BATCH_CELLS.div_ceil(columns.len()));
        while let batch @ [_, ..] =
            &records.by_ref().take(batch_rows).collect::<Result<Vec<_>, _>>()?[..]
        {
            let parse = |records: &[StringRecord]| {
                let mut values = Vec::with_capacity(records.len() * columns.len());
                records.iter().try_for_each(|record| sheet.read(record, &columns, &mut values))?;
                Ok(values)
            };
            let parts: Vec<Result<_, Fault>> =
                batch.par_chunks(batch_rows.div_ceil(BATCH_TASKS)).map(parse).collect();
            for part in parts {
                values.extend(part?);
            }
        }
        Ok(Self { rows: values.len() / columns.len(), columns, values })
    }

    /// Fails with the first cell that is not a new literal.
    fn columns<'a>(cells: &[&'a str], variables: u32) -> Result<Vec<Column>, &'a str> {
        let (mut is_given, mut places) = (vec![false; 2 * variables as usize], Vec::new());
        for &cell in cells {
            let literal = cell.parse().ok().filter(|&literal: &i32| literal != 0).ok_or(cell)?;
            let place = 2 * (literal.unsigned_abs() as usize - 1) + usize::from(literal < 0);
            *is_given.get_mut(place).filter(|given| !**given).ok_or(cell)? = true;
            places.push(place);
        }
        Ok(places
            .into_iter()
            .map(|place| Column { place, is_lone: !is_given[place ^ 1] })
            .collect())
    }

    fn from_npy(file: impl io::Read, variables: u32) -> Result<Self, Fault> {
        let array = NpyFile::new(file)?;
        let (count, is_fortran) = (variables as usize, array.order() == Order::Fortran);
        let (rows, sides) = match *array.shape() {
            [rows, found] if found == u64::from(variables) && found > 0 => (rows as usize, 1),
            [rows, found, 2] if found == u64::from(variables) && found > 0 => (rows as usize, 2),
            _ => return Err(Fault::Shape { shape: array.shape().to_vec(), variables }),
        };
        let mut values: Vec<f64> = match array.try_data::<f64>() {
            Ok(doubles) => doubles.collect::<Result<_, _>>()?,
            Err(array) => match array.try_data::<f32>() {
                Ok(singles) => {
                    singles.map(|value| value.map(f64::from)).collect::<Result<_, _>>()?
                }
                Err(array) => return Err(Fault::Type(array.dtype().descr())),
            },
        };
        let width = count * sides;
        if rows.checked_mul(width) != Some(values.len()) {
            return Err(io::Error::from(io::ErrorKind::UnexpectedEof).into());
        } else if is_fortran {
            let source = |index: usize| {
                index / width + rows * (index % width / sides + count * (index % sides))
            };
            values = (0..values.len()).map(|index| values[source(index)]).collect();
        }
        let places = (0..2 * count).step_by(2 / sides);
        let columns: Vec<_> = places.map(|place| Column { place, is_lone: sides == 1 }).collect();
        for (index, (&value, column)) in values.iter().zip(columns.iter().cycle()).enumerate() {
            column.check(value).map_err(|cause| Fault::Value {
                place: format!("row {}", index / width),
                literal: literal(column.place),
                cause,
            })?;
        }
        Ok(Self { columns, rows, values })
    }
}
