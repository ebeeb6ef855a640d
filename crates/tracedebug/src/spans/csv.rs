//! Reads the rows of a CSV file on all cores.

use std::ops::Range;

use csv::StringRecord;
use rayon::prelude::*;

use super::header::{Column, Header, Layout, line_at, reader};
use super::{Chunk, Record, Records};
use crate::error::{CsvError, CsvFault};
use crate::gpu::params::MAX_LATENCY_NS;

/// Bytes of text in one task.
const CHUNK_BYTES: usize = 1 << 20;
/// Characters of a bad value that an error message repeats.
const QUOTED_CHARS: usize = 60;

pub(super) fn read(text: &str) -> Result<Records, CsvError> {
    let header = Header::find(text)?;
    let read = |range: Range<usize>| {
        read_chunk(&text[range.clone()], &header).map_err(|(at, fault)| (range.start + at, fault))
    };
    let chunks: Vec<_> = ranges(text, header.body).into_par_iter().map(read).collect();
    match chunks.into_iter().collect() {
        Ok(chunks) => Ok(Records { chunks, unused_columns: header.unused }),
        Err((at, fault)) => {
            let row = text.as_bytes()[at..].iter().position(|byte| !b"\r\n".contains(byte));
            Err(CsvError { line: line_at(text, at + row.unwrap_or(0)), fault })
        }
    }
}

/// Cuts the text at line ends, unless it has quotes, within which a line end is data.
fn ranges(text: &str, mut start: usize) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let quoted = bytes[start..].par_chunks(CHUNK_BYTES).any(|chunk| chunk.contains(&b'"'));
    let mut ranges = Vec::new();
    while start < bytes.len() {
        let least = if quoted { bytes.len() } else { bytes.len().min(start + CHUNK_BYTES) };
        let end = bytes[least..]
            .iter()
            .position(|&byte| byte == b'\n')
            .map_or(bytes.len(), |at| least + at);
        ranges.push(start..end);
        start = end;
    }
    ranges
}

/// A fault comes with the offset of its row.
fn read_chunk(text: &str, header: &Header) -> Result<Chunk, (usize, CsvFault)> {
    let mut reader = reader(text, header.separator);
    let mut chunk = Chunk::default();
    let mut fields = StringRecord::new();
    loop {
        let at = reader.position().byte() as usize;
        if !reader.read_record(&mut fields).map_err(|error| (at, CsvFault::Syntax(error)))? {
            chunk.records.shrink_to_fit();
            return Ok(chunk);
        }
        if !fields.as_slice().trim_start().is_empty() {
            Row { fields: &fields, header }.add_to(&mut chunk).map_err(|fault| (at, fault))?;
        }
    }
}

struct Row<'a> {
    fields: &'a StringRecord,
    header: &'a Header,
}

impl<'a> Row<'a> {
    fn add_to(&self, chunk: &mut Chunk) -> Result<(), CsvFault> {
        let (found, expected) = (self.fields.len(), self.header.width);
        if found < expected || (expected..found).any(|place| !self.fields[place].trim().is_empty())
        {
            return Err(CsvFault::FieldCount { found, expected });
        }
        let [trace, span, parent, service, operation, start, extent] = self.header.columns;
        let trace =
            self.parse(trace, "up to 32 hex digits", |text| u128::from_str_radix(text, 16).ok())?;
        let span = self.parse(span, "up to 16 hex digits, not all zero", |text| {
            span_id(text).filter(|&id| id != 0)
        })?;
        let parent = self.parse(parent, "up to 16 hex digits, or nothing for a root", |text| {
            if text.is_empty() || text.eq_ignore_ascii_case("root") {
                Some(0)
            } else {
                span_id(text)
            }
        })?;
        let service = self.parse(service, "a name", |text| match self.header.layout {
            _ if text.is_empty() => None,
            Layout::Plain => Some(text),
            Layout::Nezha => Some(deployment(text)),
        })?;
        let (start_ns, duration_ns) = self.times(start, extent)?;
        let error = self.header.error.map(|column| self.parse(column, "true, false, 1 or 0", flag));
        chunk.records.push(Record {
            trace: [(trace >> 64) as u64, trace as u64],
            start_ns,
            span,
            parent,
            duration_ns,
            service: chunk.services.number(service),
            operation: chunk.operations.number(self.fields[operation.place].trim_ascii()),
            error: error.transpose()?.unwrap_or(false),
        });
        Ok(())
    }

    /// Start and duration in nanoseconds, whose sum does not overflow.
    fn times(&self, start: Column, extent: Column) -> Result<(u64, u64), CsvFault> {
        let nanoseconds = |text: &str| text.parse::<u64>().ok();
        let microseconds = |text: &str| nanoseconds(text)?.checked_mul(1000);
        let fits = |start: u64, duration: u64| {
            duration <= MAX_LATENCY_NS && start.checked_add(duration).is_some()
        };
        if self.header.layout == Layout::Plain {
            let start = self.parse(start, "whole microseconds since 1970", microseconds)?;
            self.parse(extent, "whole microseconds, up to 365 days", |text| {
                microseconds(text).filter(|&ns| fits(start, ns)).map(|ns| (start, ns))
            })
        } else {
            let start = self.parse(start, "whole nanoseconds since 1970", nanoseconds)?;
            self.parse(extent, "whole nanoseconds, from the start to 365 days later", |text| {
                nanoseconds(text)?
                    .checked_sub(start)
                    .filter(|&ns| fits(start, ns))
                    .map(|ns| (start, ns))
            })
        }
    }

    fn parse<T>(
        &self,
        column: Column,
        expected: &'static str,
        parse: impl FnOnce(&'a str) -> Option<T>,
    ) -> Result<T, CsvFault> {
        let text = self.fields[column.place].trim_ascii();
        parse(text).ok_or_else(|| CsvFault::Value {
            column: column.name,
            value: text.chars().take(QUOTED_CHARS).collect(),
            expected,
        })
    }
}

fn span_id(text: &str) -> Option<u64> {
    u64::from_str_radix(text, 16).ok()
}

fn flag(text: &str) -> Option<bool> {
    let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    among(&["", "0", "false", "no"])
        .then_some(false)
        .or(among(&["1", "true", "yes"]).then_some(true))
}

/// A pod's name less the replica set's and the pod's own suffix.
fn deployment(pod: &str) -> &str {
    pod.rsplitn(3, '-').nth(2).unwrap_or(pod)
}
