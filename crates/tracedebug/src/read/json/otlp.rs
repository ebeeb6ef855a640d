//! OTLP's resources, scopes and spans.

use super::scanner::{Scanner, members, parse};
use super::{objects, pairs};
use crate::error::Result;
use crate::read::sink::{Record, Sink};
use crate::read::text;

/// Reads one resource with its spans, which may come before it.
pub(super) fn resource_spans(json: &mut Scanner, sink: &mut Sink) -> Result<()> {
    let (from, mut service) = (sink.position(), None);
    members!(json {
        "resource" => members!(json { "attributes" => service = service_name(json)?, }),
        "scopeSpans" | "scope_spans" | "instrumentationLibrarySpans"
            | "instrumentation_library_spans" => objects(json, 0, &mut |json, _| {
            members!(json { "spans" => objects(json, 0, &mut |json, _| span(json, sink))?, });
            Ok(())
        })?,
    });
    sink.assign(from, &service.unwrap_or_default());
    sink.settle()
}

fn service_name(json: &mut Scanner) -> Result<Option<Vec<u8>>> {
    let string = |json: &mut Scanner| {
        let mut text = Vec::new();
        members!(json { "stringValue" | "string_value" => text = json.value()?.text().into(), });
        Ok(text)
    };
    let mut service = None;
    pairs(json, &["service.name"], string, |_, name| _ = service.get_or_insert(name))?;
    Ok(service)
}

fn span(json: &mut Scanner, sink: &mut Sink) -> Result<()> {
    let (mut record, mut operation) = (Record::default(), None);
    let (mut start, mut end, mut failed) = (0, 0, false);
    members!(json {
        "traceId" | "trace_id" => record.set_trace(trace_id(json)?),
        "spanId" | "span_id" => record.span = span_id(json, "spanId")?,
        "parentSpanId" | "parent_span_id" => record.parent = span_id(json, "parentSpanId")?,
        "name" => operation = Some(sink.operation(parse!(json, v => v.name("name")))),
        "startTimeUnixNano" | "start_time_unix_nano" => start = time(json, "startTimeUnixNano")?,
        "endTimeUnixNano" | "end_time_unix_nano" => end = time(json, "endTimeUnixNano")?,
        "status" => members!(json {
            "code" => failed = json.value()?.is_among(&["2", "STATUS_CODE_ERROR", "error"]),
        }),
    });
    json.located(record.set_otlp_times(start, end))?;
    record.mark(Record::ERROR, failed);
    let operation = operation.unwrap_or_else(|| sink.operation(b""));
    sink.push(record, operation);
    Ok(())
}

#[inline(always)]
fn trace_id(json: &mut Scanner) -> Result<u128> {
    match json.usual(32, text::hex) {
        Some(id) => Ok(id),
        None => Ok(parse!(json, v => v.trace_id("traceId"))),
    }
}

#[inline(always)]
fn span_id(json: &mut Scanner, field: &str) -> Result<u64> {
    match json.usual(16, text::hex) {
        Some(id) => Ok(id as u64),
        None => Ok(parse!(json, v => v.span_id(field))),
    }
}

/// Nanoseconds since 1970, which have had 19 digits since 2001; or 0.
#[inline(always)]
fn time(json: &mut Scanner, field: &str) -> Result<u64> {
    match json.usual(19, text::whole) {
        Some(ns) => Ok(ns),
        None => Ok(parse!(json, v => v.nanoseconds(field, 1)).unwrap_or(0)),
    }
}
