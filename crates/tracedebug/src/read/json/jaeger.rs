//! Jaeger's traces: spans, and the processes that name their services.

use foldhash::HashMap;

use super::scanner::{Scanner, members, parse};
use super::{MICROSECOND, objects, pairs, service_name};
use crate::error::{Fault, Result};
use crate::read::sink::{Operation, Record, Sink};

/// What is read of a trace, whose processes may come last.
#[derive(Default)]
pub(super) struct Trace {
    spans: Vec<Span>,
    /// Each process id's service.
    processes: HashMap<Vec<u8>, Vec<u8>>,
}

struct Span {
    record: Record,
    operation: Operation,
    process: Vec<u8>,
    /// The service, if the span holds its own process.
    service: Vec<u8>,
}

struct Reference {
    follows: bool,
    trace: Option<u128>,
    span: Result<u64, Fault>,
}

impl Trace {
    pub(super) fn read_spans(&mut self, json: &mut Scanner, sink: &mut Sink) -> Result<()> {
        objects(json, 0, &mut |json, _| span(json, sink).map(|span| self.spans.push(span)))
    }

    pub(super) fn read_processes(&mut self, json: &mut Scanner) -> Result<()> {
        json.entries(|json, id| service_name(json).map(|name| _ = self.processes.insert(id, name)))
    }

    pub(super) fn add_to(self, sink: &mut Sink) {
        for Span { record, operation, process, service } in self.spans {
            let service = sink.service(self.processes.get(&process).unwrap_or(&service));
            sink.push(Record { service, ..record }, operation);
        }
    }
}

fn span(json: &mut Scanner, sink: &mut Sink) -> Result<Span> {
    let (mut trace, mut id, mut parent_id, mut references) = (0, None, Ok(0), Vec::new());
    let (mut operation, mut process, mut service) = (None, Vec::new(), Vec::new());
    let (mut start, mut length, mut failed) = (None, None, false);
    members!(json {
        "traceID" => trace = parse!(json, v => v.trace_id("traceID")),
        "spanID" => id = Some(parse!(json, v => v.span_id("spanID"))),
        "parentSpanID" => parent_id = json.value()?.span_id("parentSpanID"),
        "references" => json.items(|json| reference(json).map(|to| references.push(to)))?,
        "operationName" => {
            operation = Some(sink.operation(parse!(json, v => v.name("operationName"))))
        },
        "startTime" => start = parse!(json, v => v.nanoseconds("startTime", MICROSECOND)),
        "duration" => length = parse!(json, v => v.nanoseconds("duration", MICROSECOND)),
        "tags" => failed = has_error_tag(json)?,
        "processID" => process = json.value()?.text().into(),
        "process" => service = service_name(json)?,
    });
    let span = id.ok_or_else(|| json.here(Fault::UnknownJson))?;
    // A reference into another trace is a link. Of the rest, the first that is waited for wins.
    references.retain(|to| to.trace.is_some_and(|id| id == trace || id == 0));
    let parent = references.into_iter().min_by_key(|to| to.follows);
    let mut record = Record { span, ..Record::default() };
    record.mark(Record::FOLLOWS, parent.as_ref().is_some_and(|to| to.follows));
    record.mark(Record::ERROR, failed);
    record.parent = json.located(parent.map_or(parent_id, |to| to.span))?;
    record.set_trace(trace);
    json.located(record.set_times(start, length))?;
    let operation = operation.unwrap_or_else(|| sink.operation(b""));
    Ok(Span { record, operation, process, service })
}

fn reference(json: &mut Scanner) -> Result<Reference> {
    let mut to = Reference { follows: false, trace: Some(0), span: Ok(0) };
    members!(json {
        "refType" => to.follows = json.value()?.is_among(&["FOLLOWS_FROM"]),
        "traceID" => to.trace = json.value()?.trace_id("traceID").ok(),
        "spanID" => to.span = json.value()?.span_id("spanID"),
    });
    Ok(to)
}

fn has_error_tag(json: &mut Scanner) -> Result<bool> {
    // For each key, whether the value would mean failure.
    let verdicts =
        |json: &mut Scanner| json.value().map(|v| ["true", "ERROR"].map(|w| v.is_among(&[w])));
    let mut failed = false;
    pairs(json, &["error", "otel.status_code"], verdicts, |key, verdict| failed |= verdict[key])?;
    Ok(failed)
}
