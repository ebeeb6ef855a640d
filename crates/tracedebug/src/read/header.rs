//! Finds a CSV file's header, and with it the separator and the layout.

use csv::{ByteRecord, ReaderBuilder};

use super::blocks::Lines;
use super::columns::Columns;
use crate::error::{Fault, Place, Result};

/// Lines that are searched for the header. Those above it are a title or comments.
const HEADER_LINES: usize = 100;
const SEPARATORS: [u8; 4] = *b",;\t|";
/// The roles that every file needs: all but the error.
const REQUIRED: usize = 7;

pub(super) struct Header {
    pub(super) columns: Columns,
    pub(super) separator: u8,
    /// Where each required role is in a row.
    pub(super) places: [usize; REQUIRED],
    pub(super) error: Option<usize>,
    /// Fields up to the last one with a name.
    pub(super) width: usize,
    pub(super) unused: Vec<String>,
}

pub(super) fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text)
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
    ///
    /// Also gives the offset of the rows, and how they fall into lines.
    pub(super) fn find(head: &[u8], mapped: Option<&Columns>) -> Result<(Self, usize, Lines)> {
        let first_end = head.iter().position(|byte| b"\r\n".contains(byte));
        let bare_return = |at: usize| head[at] == b'\r' && head.get(at + 1) != Some(&b'\n');
        let terminator = if first_end.is_some_and(bare_return) { b'\r' } else { b'\n' };
        let built_in = [Columns::usual(), Columns::nezha()];
        let lines = head.split_inclusive(|&byte| byte == terminator).scan(0, |end, line| {
            *end += line.len();
            Some((line, *end))
        });
        let filled = lines.zip(1..).filter(|((line, _), _)| !line.trim_ascii().is_empty());
        for ((line, body), number) in filled.take(HEADER_LINES) {
            for separator in SEPARATORS.into_iter().filter(|_| !line.starts_with(b"# ")) {
                let mut fields = ByteRecord::new();
                let _ = reader(line, separator).read_byte_record(&mut fields);
                let names: Vec<String> =
                    fields.iter().map(|name| String::from_utf8_lossy(name).trim().into()).collect();
                let known = |layout: &&Columns| {
                    let present = |role: &&String| names.iter().any(|name| same_name(name, role));
                    layout.names[..REQUIRED].iter().filter(present).count()
                };
                // Of equals, the last is taken.
                let layout = built_in.iter().rev().chain(mapped).max_by_key(known);
                if let Some(layout) = layout.filter(|layout| known(layout) >= 2) {
                    let header = Self::new(&names, layout, separator)
                        .map_err(|fault| fault.at(Place::Line(number)))?;
                    return Ok((
                        header,
                        body,
                        Lines { terminator, quoted: true, first: number + 1 },
                    ));
                }
            }
        }
        let empty = head.trim_ascii().is_empty();
        Err(if empty { Fault::Empty } else { Fault::UnknownFormat }.at(Place::Line(1)))
    }

    fn new(names: &[String], columns: &Columns, separator: u8) -> Result<Self, Fault> {
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut unused = names.to_vec();
        let mut take = |name: &str, required: bool| {
            let mut places = (0..names.len()).filter(|&place| same_name(&names[place], name));
            match (places.next(), places.next()) {
                (Some(_), Some(_)) => Err(Fault::RepeatedColumn(name.into())),
                (None, _) if required => Err(Fault::MissingColumn(name.into())),
                (place, _) => Ok(place.inspect(|&place| unused[place].clear())),
            }
        };
        let mut places = [0; REQUIRED];
        for (place, name) in places.iter_mut().zip(&columns.names) {
            *place = take(name, true)?.unwrap_or_default();
        }
        let error = take(&columns.names[REQUIRED], columns.error_required)?;
        if columns.ends {
            // It repeats the difference of end and start.
            take("duration", false)?;
        }
        unused.retain(|name| !name.is_empty());
        Ok(Self { columns: columns.clone(), separator, places, error, width, unused })
    }
}
