//! OTLP, Jaeger and Zipkin JSON. The containers are walked, so no document is held as a whole.

mod jaeger;
mod otlp;
mod scanner;
mod value;
mod zipkin;

use std::io::Read;

use memchr::memchr;
use scanner::{Scanner, members, parse, take_member};
use serde::de::IgnoredAny;

use super::Reader;
use super::blocks::{self, Lines, Source};
use super::sink::Sink;
use crate::error::{Fault, Result};

const MICROSECOND: u64 = 1000;
/// Arrays and envelopes around spans may nest this deep.
const DEEPEST: u32 = 128;

/// Whether the text opens an object or an array of them, and not a title in brackets.
pub(super) fn recognises(head: &[u8]) -> bool {
    let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), _) | (Some(b'['), None | Some(b'{' | b'[' | b']'))
    )
}

pub(super) fn has_one_value_per_line(head: &[u8]) -> bool {
    let text = head.trim_ascii_start();
    memchr(b'\n', text)
        .is_some_and(|end| serde_json::from_slice::<IgnoredAny>(&text[..end]).is_ok())
}

pub(super) fn read_lines(reader: &Reader, head: Vec<u8>, rest: Option<Source>) -> Result<()> {
    let lines = Lines { terminator: b'\n', quoted: false, first: 1 };
    blocks::for_each(reader, head, rest, lines, |block, first_line, sink| {
        let mut json = Scanner::new(std::mem::take(block), None, first_line);
        read_values(&mut json, sink).map(|()| *block = json.into_buffer())
    })
}

pub(super) fn read_stream(head: Vec<u8>, rest: &mut dyn Read, sink: &mut Sink) -> Result<()> {
    read_values(&mut Scanner::new(head, Some(rest), 1), sink)
}

fn read_values(json: &mut Scanner, sink: &mut Sink) -> Result<()> {
    while !json.is_finished() {
        documents(json, 0, sink)?;
    }
    Ok(())
}

/// Calls `read` at an object, with its depth. An array stands for its items, and null for none.
fn objects(
    json: &mut Scanner,
    depth: u32,
    read: &mut impl FnMut(&mut Scanner, u32) -> Result<()>,
) -> Result<()> {
    match json.peek() {
        _ if depth == DEEPEST => Err(json.expected("at most 128 levels of nesting")),
        b'{' => read(json, depth + 1),
        b'[' => json.items(|json| objects(json, depth + 1, read)),
        b'n' if json.value()?.is_null() => Ok(()),
        _ => Err(json.expected("an object or an array of spans")),
    }
}

/// Reads OTLP requests, Jaeger responses and traces, and Zipkin spans.
fn documents(json: &mut Scanner, depth: u32, sink: &mut Sink) -> Result<()> {
    objects(json, depth, &mut |json, depth| document(json, depth, sink))
}

fn document(json: &mut Scanner, depth: u32, sink: &mut Sink) -> Result<()> {
    let (mut zipkin, mut jaeger) = (zipkin::Span::default(), jaeger::Trace::default());
    let (mut empty, mut container, mut complaint, before) = (true, false, None, sink.pushed());
    json.members(|json| {
        empty = false;
        if take_member!(json { "binaryAnnotations" => json.skip()?, }) {
            return Err(json.here(Fault::ZipkinV1));
        }
        let in_span = zipkin.take(json)?;
        if in_span || zipkin.has_ids() {
            return Ok(in_span);
        }
        let holds_data = take_member!(json {
            "resourceSpans" | "resource_spans" | "batches" => {
                objects(json, 0, &mut |json, _| otlp::resource_spans(json, sink))?
            },
            "data" | "result" | "trace" => documents(json, depth, sink)?,
            "spans" => jaeger.read_spans(json, sink)?,
            "processes" => jaeger.read_processes(json)?,
            "resourceLogs" | "resourceMetrics" | "resourceProfiles" => json.skip()?,
        });
        container |= holds_data;
        Ok(holds_data || take_member!(json { "errors" | "error" => complaint = cause(json)?, }))
    })?;
    jaeger.add_to(sink);
    let outcome = match complaint {
        _ if zipkin.has_ids() => zipkin.add_to(sink),
        Some(cause) if sink.pushed() == before => Err(Fault::error_response(&cause)),
        _ if container || empty => Ok(()),
        _ => Err(Fault::UnknownJson),
    };
    json.located(outcome)?;
    sink.settle()
}

/// The first message in a server's error, or in its list of them.
fn cause(json: &mut Scanner) -> Result<Option<Vec<u8>>> {
    let mut cause = None;
    let mut read = |json: &mut Scanner| {
        let mut message = Vec::new();
        match json.peek() {
            b'{' => {
                members!(json { "msg" | "message" => message = json.value()?.text().into(), })
            }
            b'"' => message = json.value()?.text().into(),
            _ => return json.skip(),
        }
        cause = cause.take().or((!message.is_empty()).then_some(message));
        Ok(())
    };
    if json.peek() == b'[' { json.items(read) } else { read(json) }.map(|()| cause)
}

/// The service of Jaeger's process, or of Zipkin's endpoint.
fn service_name(json: &mut Scanner) -> Result<Vec<u8>> {
    let mut name = Vec::new();
    members!(json { "serviceName" => name = parse!(json, v => v.name("serviceName")).into(), });
    Ok(name)
}

/// Reads a list of keys and values. `found` gets the values of those in `keys`, and their places.
fn pairs<T>(
    json: &mut Scanner,
    keys: &[&str],
    read: impl Fn(&mut Scanner) -> Result<T>,
    mut found: impl FnMut(usize, T),
) -> Result<()> {
    let place_of = |text: &[u8]| keys.iter().position(|key| key.as_bytes() == text);
    json.items(|json| {
        let (mut place, mut value) = (None, None);
        members!(json {
            "key" => place = Some(place_of(json.value()?.text())),
            "value" => if place == Some(None) { json.skip()? } else { value = Some(read(json)?) },
        });
        if let (Some(Some(place)), Some(value)) = (place, value) {
            found(place, value);
        }
        Ok(())
    })
}
