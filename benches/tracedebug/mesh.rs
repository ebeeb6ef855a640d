//! Made-up traces through 300 services, in each format that is read.

use rayon::prelude::*;

/// Each trace is a binary tree of this many spans.
const TRACE_SPANS: u64 = 12;
const SERVICES: u64 = 300;
/// The service that slows in the last fifth of a faulty input. It is a leaf of every trace.
pub(crate) const CULPRIT: &str = "ledger";
/// 2026-01-01T00:00:00Z.
const ORIGIN_US: u64 = 1_767_225_600_000_000;
const TRACE_GAP_US: u64 = 250_000;

pub(crate) struct Span {
    trace: u64,
    id: u64,
    /// 0 for a root.
    parent: u64,
    service: String,
    operation: String,
    start_us: u64,
    duration_us: u64,
}

fn trace(trace: u64, slow: bool) -> Vec<Span> {
    let noise = trace.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    let span = |id: u64| {
        let depth = u64::from(id.ilog2());
        let waits = slow && TRACE_SPANS >> (u64::from(TRACE_SPANS.ilog2()) - depth) == id;
        Span {
            trace,
            id,
            parent: id / 2,
            service: match id {
                TRACE_SPANS => CULPRIT.into(),
                _ => format!("service-{}", (noise % 25 * TRACE_SPANS + id) % SERVICES),
            },
            operation: match id {
                1 => format!("GET /orders/{noise}"),
                _ => format!("Handler{}/call", id % 5),
            },
            start_us: ORIGIN_US + trace * TRACE_GAP_US + 10 * id,
            duration_us: 9000 - 2000 * depth + (noise >> id) % 900 + u64::from(waits) * 200_000,
        }
    };
    (1..=TRACE_SPANS).map(span).collect()
}

/// Each trace as `write` spells it.
pub(crate) fn traces<T: Send>(spans: u64, faulty: bool, write: fn(&[Span]) -> T) -> Vec<T> {
    let count = spans / TRACE_SPANS;
    (1..=count).into_par_iter().map(|id| write(&trace(id, faulty && 5 * id > 4 * count))).collect()
}

fn joined(spans: &[Span], separator: &str, write: impl Fn(&Span) -> String) -> String {
    spans.iter().map(write).collect::<Vec<_>>().join(separator)
}

pub(crate) const CSV_HEADER: &str =
    "trace_id,span_id,parent_id,service,operation,start_us,duration_us\n";

pub(crate) fn csv(spans: &[Span]) -> String {
    joined(spans, "", |Span { trace, id, parent, service, operation, start_us, duration_us }| {
        format!("{trace:x},{id:x},{parent:x},{service},{operation},{start_us},{duration_us}\n")
    })
}

pub(crate) const SHEET_HEADER: &str = "Time;Trace;Id;Parent;service;operation;Took\r\n";
pub(crate) const SHEET_COLUMNS: &str =
    "start=Time:s,trace=Trace,span=Id,parent=Parent,duration=Took:ms";

/// CSV as a spreadsheet saves it, with quotes and dates.
pub(crate) fn sheet(spans: &[Span]) -> String {
    joined(spans, "", |Span { trace, id, parent, service, operation, start_us, duration_us }| {
        let (s, us, ms) =
            ((start_us - ORIGIN_US) / 1_000_000, start_us % 1_000_000, *duration_us as f64 / 1e3);
        let time = format!("2026-01-01 {:02}:{:02}:{:02}.{us:06}", s / 3600, s / 60 % 60, s % 60);
        format!("{time};{trace:x};{id:x};{parent:x};\"{service}\";\"{operation}\";{ms}\r\n")
    })
}

/// Items of `resourceSpans`.
pub(crate) fn otlp(spans: &[Span]) -> String {
    joined(spans, ",", |Span { trace, id, parent, service, operation, start_us, duration_us }| {
        let end_us = start_us + duration_us;
        format!(
            r#"{{"resource":{{"attributes":[{{"key":"service.name","value":{{"stringValue":"{service}"}}}}]}},"scopeSpans":[{{"spans":[{{"traceId":"{trace:032x}","spanId":"{id:016x}","parentSpanId":"{parent:016x}","name":"{operation}","startTimeUnixNano":{start_us}000,"endTimeUnixNano":{end_us}000,"attributes":[{{"key":"retries","value":{{"intValue":"0"}}}}]}}]}}]}}"#
        )
    })
}

/// An item of `data`.
pub(crate) fn jaeger(spans: &[Span]) -> String {
    let processes = joined(spans, ",", |Span { id, service, .. }| {
        format!(r#""p{id}":{{"serviceName":"{service}"}}"#)
    });
    let spans = joined(
        spans,
        ",",
        |Span { trace, id, parent, operation, start_us, duration_us, .. }| {
            format!(
                r#"{{"traceID":"{trace:x}","spanID":"{id:x}","operationName":"{operation}","references":[{{"refType":"CHILD_OF","traceID":"{trace:x}","spanID":"{parent:x}"}}],"startTime":{start_us},"duration":{duration_us},"tags":[{{"key":"error","type":"bool","value":false}}],"processID":"p{id}"}}"#
            )
        },
    );
    format!(r#"{{"spans":[{spans}],"processes":{{{processes}}}}}"#)
}

/// Items of the array.
pub(crate) fn zipkin(spans: &[Span]) -> String {
    joined(spans, ",", |Span { trace, id, parent, service, operation, start_us, duration_us }| {
        format!(
            r#"{{"traceId":"{trace:016x}","id":"{id:016x}","parentId":"{parent:016x}","name":"{operation}","timestamp":{start_us},"duration":{duration_us},"localEndpoint":{{"serviceName":"{service}"}}}}"#
        )
    })
}

/// A `TracesData` message.
pub(crate) fn protobuf(spans: &[Span]) -> Vec<u8> {
    let field = |number: u8, body: &[u8]| {
        [&[number << 3 | 2, body.len() as u8 | 0x80, (body.len() >> 7) as u8], body].concat()
    };
    let time = |number: u8, us: u64| [&[number << 3 | 1][..], &(1000 * us).to_le_bytes()].concat();
    let resource_spans = |span: &Span| {
        let fields = [
            field(1, &u128::from(span.trace).to_be_bytes()),
            field(2, &span.id.to_be_bytes()),
            field(4, &span.parent.to_be_bytes()),
            field(5, span.operation.as_bytes()),
            time(7, span.start_us),
            time(8, span.start_us + span.duration_us),
        ];
        let name = [field(1, b"service.name"), field(2, &field(1, span.service.as_bytes()))];
        let resource = field(1, &field(1, &name.concat()));
        field(1, &[resource, field(2, &field(2, &fields.concat()))].concat())
    };
    spans.iter().flat_map(resource_spans).collect()
}
