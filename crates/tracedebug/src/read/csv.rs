//! The rows of a CSV file.

use csv::ByteRecord;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
use memchr::{memchr, memchr_iter};

use super::blocks::{self, Source};
use super::header::{Header, reader};
use super::sink::{Record, Sink};
use super::text::among;
use super::{Notes, Reader, text};
use crate::error::{Fault, Place, Result};

const MOMENT: &str =
    "a time since 1970 in the column's unit and without exponent, or a date and time";
const ERROR_WORDS: [&str; 5] = ["1", "true", "yes", "error", "status_code_error"];
const SUCCESS_WORDS: [&str; 8] =
    ["", "0", "false", "no", "ok", "unset", "status_code_ok", "status_code_unset"];

pub(super) fn read(reader: &Reader, mut head: Vec<u8>, rest: Option<Source>) -> Result<Notes> {
    let (header, body, lines) = Header::find(&head, reader.columns.as_ref())?;
    head.drain(..body);
    blocks::for_each(reader, head, rest, lines, |block, first_line, sink| {
        let mut add = |fields: &[&[u8]], offset: usize| {
            Row { fields, header: &header }.add_to(sink).map_err(|fault| {
                let above = memchr_iter(lines.terminator, &block[..offset]).count();
                fault.at(Place::Line(first_line + above as u64))
            })?;
            sink.settle()
        };
        match memchr(b'"', block) {
            None => plain_rows(block, [header.separator, lines.terminator], &mut add),
            Some(_) => quoted_rows(block, header.separator, &mut add),
        }
    })?;
    Ok(Notes { unused_columns: header.unused })
}

/// For each 64 bytes of the block, a mask of those that are either delimiter.
#[inline(always)]
fn delimiter_masks<S: Simd>(simd: S, block: &[u8], delimiters: [u8; 2]) -> Vec<u64> {
    let (groups, rest) = block.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut masks = Vec::with_capacity(groups.len() + 1);
    for group in groups.iter().chain([&last]) {
        let bytes = u8x64::from_slice(simd, group);
        // Two comparisons joined by `|` compile to byte-by-byte code without AVX-512.
        masks.push((bytes ^ delimiters[0]).min(bytes ^ delimiters[1]).simd_eq(0).to_bitmask());
    }
    masks
}

/// Calls `add` with the fields and the offset of each row of a block that has no quotes.
fn plain_rows(
    block: &[u8],
    delimiters @ [separator, _]: [u8; 2],
    add: &mut impl FnMut(&[&[u8]], usize) -> Result<()>,
) -> Result<()> {
    let masks = dispatch!(Level::new(), simd => delimiter_masks(simd, block, delimiters));
    let (mut fields, mut row_start, mut field_start) = (Vec::new(), 0, 0);
    for (group, mut mask) in masks.into_iter().enumerate() {
        while mask != 0 {
            let end = 64 * group + mask.trailing_zeros() as usize;
            mask &= mask - 1;
            fields.push(&block[field_start..end]);
            field_start = end + 1;
            if block[end] != separator {
                add(&fields, row_start)?;
                fields.clear();
                row_start = field_start;
            }
        }
    }
    fields.push(&block[field_start..]);
    add(&fields, row_start)
}

fn quoted_rows(
    block: &[u8],
    separator: u8,
    add: &mut impl FnMut(&[&[u8]], usize) -> Result<()>,
) -> Result<()> {
    let (mut reader, mut row) = (reader(block, separator), ByteRecord::new());
    loop {
        let after = reader.position().byte() as usize;
        if !reader.read_byte_record(&mut row).expect("bytes in memory with any width parse") {
            return Ok(());
        }
        let line_ends = block[after..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        add(&row.iter().map(unquoted).collect::<Vec<_>>(), after + line_ends)?;
    }
}

/// The reader keeps the quotes of a field that has spaces before them, as in `1, "a"`.
fn unquoted(field: &[u8]) -> &[u8] {
    match (field.first(), field.trim_ascii()) {
        (Some(b' ' | b'\t'), [b'"', inside @ .., b'"']) => inside,
        _ => field,
    }
}

struct Row<'a> {
    fields: &'a [&'a [u8]],
    header: &'a Header,
}

impl<'a> Row<'a> {
    #[inline]
    fn add_to(&self, sink: &mut Sink) -> Result<(), Fault> {
        let blank = |fields: &[&[u8]]| fields.iter().all(|field| field.trim_ascii().is_empty());
        if blank(self.fields) {
            return Ok(());
        }
        let (found, expected) = (self.fields.len(), self.header.width);
        if found < expected || !blank(&self.fields[expected..]) {
            return Err(Fault::FieldCount { found, expected });
        }
        let columns = &self.header.columns;
        let mut record = Record::default();
        let present = |text: &'a [u8]| Some(text).filter(|text| !text.is_empty());
        record.set_trace(self.parse(
            0,
            text::TRACE_ID,
            #[inline(always)]
            |text| text::trace_id(present(text)?),
        )?);
        record.span = self.parse(
            1,
            "up to 16 hex digits or base64, not all zero",
            #[inline(always)]
            |text| text::span_id(text).filter(|&id| id != 0),
        )?;
        record.parent = self.parse(
            2,
            "a span's id, or nothing for a root",
            #[inline(always)]
            |text| text::span_id(text).or_else(|| among(text, &["root", "null"]).then_some(0)),
        )?;
        let service = self.parse(3, "a name", present)?;
        let start = self.parse(
            5,
            MOMENT,
            #[inline(always)]
            |text| text::moment(text, columns.start_unit_ns),
        )?;
        let length = if columns.ends {
            self.parse(6, "a time like the start, and not before it", |text| {
                text::moment(text, columns.extent_unit_ns)?.checked_sub(start)
            })
        } else {
            self.parse(
                6,
                "a duration of at most 365 days, with no sign or comma",
                #[inline(always)]
                |text| text::scientific(text, columns.extent_unit_ns),
            )
        };
        record.set_times(Some(start), Some(length?))?;
        if let Some(place) = self.header.error {
            let (text, expected) =
                (self.fields[place].trim_ascii(), "true, false or an HTTP status");
            let failed =
                failure(text).ok_or_else(|| Fault::value(&columns.names[7], text, expected));
            record.mark(Record::ERROR, failed?);
        }
        record.service = sink.service(if columns.pods { deployment(service) } else { service });
        let operation = sink.operation(self.fields[self.header.places[4]].trim_ascii());
        sink.push(record, operation);
        Ok(())
    }

    /// Reads the column of the role that has this place in `Columns::names`.
    #[inline(always)]
    fn parse<T>(
        &self,
        role: usize,
        expected: &'static str,
        parse: impl FnOnce(&'a [u8]) -> Option<T>,
    ) -> Result<T, Fault> {
        let text = self.fields[self.header.places[role]].trim_ascii();
        parse(text).ok_or_else(|| Fault::value(&self.header.columns.names[role], text, expected))
    }
}

fn failure(text: &[u8]) -> Option<bool> {
    if among(text, &SUCCESS_WORDS) {
        return Some(false);
    }
    let http =
        || text::whole(text).filter(|code| (100..600).contains(code)).map(|code| code >= 500);
    among(text, &ERROR_WORDS).then_some(true).or_else(http)
}

/// A pod's name less the replica set's and the pod's own suffix.
fn deployment(pod: &[u8]) -> &[u8] {
    pod.rsplitn(3, |&byte| byte == b'-').nth(2).unwrap_or(pod)
}
