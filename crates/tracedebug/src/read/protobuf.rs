//! OTLP in protobuf's wire format, streamed field by field so that no message is held whole.

use std::io::{self, BufRead, Read};

use super::sink::{Record, Sink};
use super::text::big_endian;
use crate::error::{Error, Fault, Place, Result};

/// The tag of `resource_spans`, with which every export begins.
const FIRST_TAG: u8 = 0x0a;
/// The longest name that is read: 1 MiB.
const LONGEST_STRING: u64 = 1 << 20;
const STATUS_CODE_ERROR: u64 = 2;

/// How a file holds its messages.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Framing {
    /// One `TracesData`, or several joined, which is the same.
    Bare,
    /// Each after its length in four big-endian bytes, as the collector's file exporter writes them.
    Prefixed,
}

/// The first tag is also a line feed, so it counts only beside bytes that no text has.
pub(super) fn framing(head: &[u8]) -> Option<Framing> {
    let binary = |byte: &u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
    match head {
        [FIRST_TAG, ..] if head.iter().any(binary) => Some(Framing::Bare),
        [0..=8, _, _, _, FIRST_TAG, ..] => Some(Framing::Prefixed),
        _ => None,
    }
}

pub(super) fn read(input: impl BufRead, framing: Framing, sink: &mut Sink) -> Result<()> {
    let mut wire =
        Wire { input, offset: 0, key: Vec::new(), name: Vec::new(), service: Vec::new() };
    while !wire.buffered()?.is_empty() {
        let mut end = None;
        if framing == Framing::Prefixed {
            let len = u32::from_be_bytes(wire.array()?);
            end = Some(wire.offset + u64::from(len));
        }
        wire.fields(end, |wire, number, field| match (number, field) {
            (1, Field::Until(end)) => wire.resource_spans(end, sink),
            _ => Ok(()),
        })?;
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Field {
    Number(u64),
    /// Bytes up to this offset. What a visitor leaves of them is skipped.
    Until(u64),
}

struct Wire<R> {
    input: R,
    offset: u64,
    /// Scratch space for strings.
    key: Vec<u8>,
    name: Vec<u8>,
    service: Vec<u8>,
}

fn io_fault(error: io::Error) -> Fault {
    if error.kind() == io::ErrorKind::UnexpectedEof { Fault::Truncated } else { Fault::Io(error) }
}

impl<R: BufRead> Wire<R> {
    fn here(&self, fault: Fault) -> Error {
        fault.at(Place::Byte(self.offset))
    }

    fn buffered(&mut self) -> Result<&[u8]> {
        let place = Place::Byte(self.offset);
        self.input.fill_buf().map_err(|error| io_fault(error).at(place))
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map_err(|error| self.here(io_fault(error)))?;
        self.offset += N as u64;
        Ok(bytes)
    }

    #[inline]
    fn varint(&mut self) -> Result<u64> {
        let mut value = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let [byte] = self.array()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(self.here(Fault::Protobuf("a number has more than ten bytes")))
    }

    fn skip_to(&mut self, end: u64) -> Result<()> {
        while self.offset < end {
            let step = (self.buffered()?.len() as u64).min(end - self.offset);
            if step == 0 {
                return Err(self.here(Fault::Truncated));
            }
            self.input.consume(step as usize);
            self.offset += step;
        }
        Ok(())
    }

    /// Replaces the scratch space that `pick` chooses with the bytes up to `end`.
    fn string(&mut self, end: u64, pick: impl Fn(&mut Self) -> &mut Vec<u8>) -> Result<()> {
        if end - self.offset > LONGEST_STRING {
            return Err(self.here(Fault::Protobuf("a name is longer than 1 MiB")));
        }
        let mut bytes = std::mem::take(pick(self));
        bytes.resize((end - self.offset) as usize, 0);
        Read::read_exact(&mut self.input, &mut bytes)
            .map_err(|error| self.here(io_fault(error)))?;
        (*pick(self), self.offset) = (bytes, end);
        Ok(())
    }

    fn id(&mut self, end: u64, bytes: u64) -> Result<u128> {
        if ![0, 8, bytes].contains(&(end - self.offset)) {
            return Err(self.here(Fault::Protobuf("an id has the wrong length")));
        }
        self.string(end, |wire| &mut wire.key)?;
        Ok(big_endian(&self.key))
    }

    /// Visits the fields of a message that lasts until `end`, or to the end of the input.
    fn fields(
        &mut self,
        end: Option<u64>,
        mut visit: impl FnMut(&mut Self, u64, Field) -> Result<()>,
    ) -> Result<()> {
        while match end {
            Some(end) => self.offset < end,
            None => !self.buffered()?.is_empty(),
        } {
            let tag = self.varint()?;
            let field = match (tag >> 3, tag & 7) {
                (1.., 0) => Field::Number(self.varint()?),
                (1.., 1) => Field::Number(u64::from_le_bytes(self.array()?)),
                (1.., 2) => Field::Until(self.varint()?.saturating_add(self.offset)),
                (1.., 5) => Field::Number(u32::from_le_bytes(self.array()?).into()),
                _ => return Err(self.here(Fault::Protobuf("a field has no valid tag"))),
            };
            let field_end = if let Field::Until(end) = field { end } else { self.offset };
            if end.is_some_and(|end| field_end > end) {
                return Err(self.here(Fault::Protobuf("a field is longer than its message")));
            }
            visit(self, tag >> 3, field)?;
            self.skip_to(field_end)?;
        }
        Ok(())
    }

    /// Visits the fields with this number that hold a message or a string.
    fn each(
        &mut self,
        end: u64,
        wanted: u64,
        mut visit: impl FnMut(&mut Self, u64) -> Result<()>,
    ) -> Result<()> {
        self.fields(Some(end), |wire, number, field| match field {
            Field::Until(end) if number == wanted => visit(wire, end),
            _ => Ok(()),
        })
    }

    fn resource_spans(&mut self, end: u64, sink: &mut Sink) -> Result<()> {
        let from = sink.position();
        self.service.clear();
        self.fields(Some(end), |wire, number, field| match (number, field) {
            (1, Field::Until(end)) => wire.each(end, 1, Self::resource_attribute),
            // Scopes, and the instrumentation libraries of older exports.
            (2 | 1000, Field::Until(end)) => wire.each(end, 2, |wire, end| wire.span(end, sink)),
            _ => Ok(()),
        })?;
        sink.assign(from, &self.service);
        sink.settle()
    }

    fn resource_attribute(&mut self, end: u64) -> Result<()> {
        self.key.clear();
        self.name.clear();
        self.fields(Some(end), |wire, number, field| match (number, field) {
            (1, Field::Until(end)) => wire.string(end, |wire| &mut wire.key),
            (2, Field::Until(end)) if wire.key.is_empty() || wire.key == b"service.name" => {
                wire.each(end, 1, |wire, end| wire.string(end, |wire| &mut wire.name))
            }
            _ => Ok(()),
        })?;
        if self.key == b"service.name" {
            std::mem::swap(&mut self.service, &mut self.name);
        }
        Ok(())
    }

    fn span(&mut self, end: u64, sink: &mut Sink) -> Result<()> {
        let (mut record, mut start_ns, mut end_ns) = (Record::default(), 0, 0);
        self.name.clear();
        self.fields(Some(end), |wire, number, field| {
            match (number, field) {
                (1, Field::Until(end)) => record.set_trace(wire.id(end, 16)?),
                (2, Field::Until(end)) => record.span = wire.id(end, 8)? as u64,
                (4, Field::Until(end)) => record.parent = wire.id(end, 8)? as u64,
                (5, Field::Until(end)) => wire.string(end, |wire| &mut wire.name)?,
                (7, Field::Number(time)) => start_ns = time,
                (8, Field::Number(time)) => end_ns = time,
                (15, Field::Until(end)) => wire.fields(Some(end), |_, number, code| {
                    let failed = matches!((number, code), (3, Field::Number(STATUS_CODE_ERROR)));
                    record.mark(Record::ERROR, failed);
                    Ok(())
                })?,
                (1 | 2, Field::Number(_)) => {
                    return Err(wire.here(Fault::Protobuf("a span's id is a number")));
                }
                _ => {}
            }
            Ok(())
        })?;
        record.set_otlp_times(start_ns, end_ns).map_err(|fault| self.here(fault))?;
        let operation = sink.operation(&self.name);
        sink.push(record, operation);
        Ok(())
    }
}
