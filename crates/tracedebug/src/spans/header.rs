//! Finds a CSV file's header, and with it the separator and the layout.

use csv::{ReaderBuilder, StringRecord};

use crate::error::{CsvError, CsvFault};

/// Lines that are searched for the header. Those above it are a title or comments.
const HEADER_LINES: usize = 100;
/// Bytes of each of those lines that are looked at.
const HEADER_BYTES: usize = 1 << 20;
const SEPARATORS: [u8; 4] = *b",;\t|";

/// The columns that a layout needs: trace, span, parent, service, operation, start and extent.
type Columns = [&'static str; 7];

/// What the columns mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Service names; start and duration in microseconds.
    Plain,
    /// Kubernetes pod names; start and end in nanoseconds.
    Nezha,
}

impl Layout {
    fn columns(self) -> Columns {
        match self {
            Self::Plain => [
                "trace_id",
                "span_id",
                "parent_id",
                "service",
                "operation",
                "start_us",
                "duration_us",
            ],
            Self::Nezha => [
                "TraceID",
                "SpanID",
                "ParentID",
                "PodName",
                "OperationName",
                "StartTimeUnixNano",
                "EndTimeUnixNano",
            ],
        }
    }
}

/// A column and its place in a row.
#[derive(Clone, Copy)]
pub(super) struct Column {
    pub(super) name: &'static str,
    pub(super) place: usize,
}

pub(super) struct Header {
    pub(super) layout: Layout,
    pub(super) separator: u8,
    pub(super) columns: [Column; 7],
    pub(super) error: Option<Column>,
    /// Fields up to the last one with a name.
    pub(super) width: usize,
    pub(super) unused: Vec<String>,
    /// Where the rows begin in the text.
    pub(super) body: usize,
}

pub(super) fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// The line, counted from 1, that holds the byte at `offset`. Lines end in LF, CRLF or CR.
pub(super) fn line_at(text: &str, offset: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_line =
        |&at: &usize| bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
    1 + (0..offset).filter(ends_line).count()
}

/// Names match whatever their case, spaces and punctuation.
fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

impl Header {
    /// The first line that names at least two columns of a layout is the header.
    pub(super) fn find(text: &str) -> Result<Self, CsvError> {
        let lines = text.split_inclusive(['\n', '\r']).scan(0, |end, line| {
            *end += line.len();
            Some((line, *end))
        });
        for (line, body) in lines.filter(|(line, _)| !line.trim().is_empty()).take(HEADER_LINES) {
            let line = &line[..line.floor_char_boundary(HEADER_BYTES)];
            for separator in SEPARATORS {
                let Some(Ok(names)) = reader(line, separator).records().next() else { continue };
                let known = |layout: Layout| {
                    let present = |column: &&str| names.iter().any(|name| same_name(name, column));
                    layout.columns().into_iter().filter(present).count()
                };
                let layout = if known(Layout::Nezha) > known(Layout::Plain) {
                    Layout::Nezha
                } else {
                    Layout::Plain
                };
                if known(layout) >= 2 && !line.starts_with("# ") {
                    let located = |fault| CsvError { line: line_at(text, body - 1), fault };
                    return Self::new(&names, layout, separator, body).map_err(located);
                }
            }
        }
        Err(CsvError { line: 1, fault: CsvFault::NoHeader })
    }

    fn new(
        names: &StringRecord,
        layout: Layout,
        separator: u8,
        body: usize,
    ) -> Result<Self, CsvFault> {
        let mut unused: Vec<&str> = names.iter().map(str::trim).collect();
        let width = unused.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut take = |name: &'static str| {
            let mut places = (0..names.len()).filter(|&place| same_name(&names[place], name));
            match (places.next(), places.next()) {
                (Some(_), Some(_)) => Err(CsvFault::RepeatedColumn(name)),
                (place, _) => Ok(place.map(|place| {
                    unused[place] = "";
                    Column { name, place }
                })),
            }
        };
        let mut columns = layout.columns().map(|name| Column { name, place: 0 });
        for column in &mut columns {
            *column = take(column.name)?.ok_or(CsvFault::MissingColumn(column.name))?;
        }
        let error = take("error")?;
        if layout == Layout::Nezha {
            // It repeats the difference of end and start, in whole microseconds.
            take("Duration")?;
        }
        let unused = unused.into_iter().filter(|name| !name.is_empty()).map(String::from).collect();
        Ok(Self { layout, separator, columns, error, width, unused, body })
    }
}
