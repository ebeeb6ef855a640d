//! One span of each JSON format, and how it becomes a record.

use foldhash::HashMap;
use serde::Deserialize;
use serde::de::MapAccess;

use super::values::{Object, Pair, Value};
use crate::error::Fault;
use crate::read::sink::{Record, Sink};

const MICROSECOND: u64 = 1000;

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub(super) struct Resource<'a> {
    attributes: Option<Vec<Pair<'a, Object<AnyValue<'a>>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct AnyValue<'a> {
    #[serde(alias = "string_value")]
    string_value: Value<'a>,
}

impl Resource<'_> {
    pub(super) fn service(&self) -> &str {
        let named = self.attributes.iter().flatten().find(|pair| pair.key.text() == "service.name");
        named.map_or("", |pair| pair.value.0.string_value.text())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct OtlpSpan<'a> {
    #[serde(alias = "trace_id")]
    trace_id: Value<'a>,
    #[serde(alias = "span_id")]
    span_id: Value<'a>,
    #[serde(alias = "parent_span_id")]
    parent_span_id: Value<'a>,
    name: Value<'a>,
    #[serde(alias = "start_time_unix_nano")]
    start_time_unix_nano: Value<'a>,
    #[serde(alias = "end_time_unix_nano")]
    end_time_unix_nano: Value<'a>,
    status: Object<Status<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Status<'a> {
    code: Value<'a>,
}

impl OtlpSpan<'_> {
    /// The service is assigned once the resource is known.
    pub(super) fn add_to(&self, sink: &mut Sink) -> Result<(), Fault> {
        let mut record = Record::default();
        record.set_trace(self.trace_id.trace_id("traceId")?);
        record.span = self.span_id.span_id("spanId")?;
        record.parent = self.parent_span_id.span_id("parentSpanId")?;
        let start = self.start_time_unix_nano.nanoseconds("startTimeUnixNano", 1)?;
        let end = self.end_time_unix_nano.nanoseconds("endTimeUnixNano", 1)?;
        record.set_otlp_times(start.unwrap_or(0), end.unwrap_or(0))?;
        let code = &self.status.0.code;
        let named = |name: &&str| name.eq_ignore_ascii_case(code.text());
        let failed =
            *code == Value::Whole(2) || ["STATUS_CODE_ERROR", "error", "2"].iter().any(named);
        record.mark(Record::ERROR, failed);
        sink.push(record, self.name.name("name")?);
        Ok(())
    }
}

/// Jaeger's process and Zipkin's endpoint.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct Process<'a> {
    service_name: Value<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub(super) struct JaegerSpan<'a> {
    #[serde(rename = "traceID")]
    trace_id: Value<'a>,
    #[serde(rename = "spanID")]
    span_id: Value<'a>,
    #[serde(rename = "parentSpanID")]
    parent_span_id: Value<'a>,
    #[serde(rename = "processID")]
    process_id: Value<'a>,
    process: Object<Process<'a>>,
    operation_name: Value<'a>,
    references: Option<Vec<Reference<'a>>>,
    start_time: Value<'a>,
    duration: Value<'a>,
    tags: Option<Vec<Pair<'a, Value<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Reference<'a> {
    #[serde(rename = "refType")]
    kind: Value<'a>,
    #[serde(rename = "traceID")]
    trace_id: Value<'a>,
    #[serde(rename = "spanID")]
    span_id: Value<'a>,
}

impl JaegerSpan<'_> {
    pub(super) fn add_to(
        &self,
        sink: &mut Sink,
        processes: &HashMap<String, Object<Process>>,
    ) -> Result<(), Fault> {
        if self.span_id == Value::Absent {
            return Err(Fault::UnknownJson);
        }
        let (mut record, trace) = (Record::default(), self.trace_id.trace_id("traceID")?);
        record.set_trace(trace);
        record.span = self.span_id.span_id("spanID")?;
        // A reference into another trace is a link. Of the rest, the first that is waited for wins.
        let local =
            |to: &&Reference| to.trace_id.trace_id("").is_ok_and(|id| id == trace || id == 0);
        let follows = |to: &&Reference| to.kind.text() == "FOLLOWS_FROM";
        let parent = self.references.iter().flatten().filter(local).min_by_key(follows);
        record.parent = parent.map_or(&self.parent_span_id, |to| &to.span_id).span_id("spanID")?;
        record.mark(Record::FOLLOWS, parent.as_ref().is_some_and(follows));
        record.set_times(
            self.start_time.nanoseconds("startTime", MICROSECOND)?,
            self.duration.nanoseconds("duration", MICROSECOND)?,
        )?;
        let failed = self.tags.iter().flatten().any(|tag| match tag.key.text() {
            "error" => tag.value.is_true(),
            key => key == "otel.status_code" && tag.value.text() == "ERROR",
        });
        record.mark(Record::ERROR, failed);
        let process = processes.get(self.process_id.text()).unwrap_or(&self.process);
        record.service = sink.service(process.0.service_name.name("serviceName")?);
        sink.push(record, self.operation_name.name("operationName")?);
        Ok(())
    }
}

#[derive(Default)]
pub(super) struct ZipkinSpan<'a> {
    trace_id: Value<'a>,
    id: Value<'a>,
    parent_id: Value<'a>,
    name: Value<'a>,
    kind: Value<'a>,
    shared: Value<'a>,
    timestamp: Value<'a>,
    duration: Value<'a>,
    endpoint: Object<Process<'a>>,
    tags: Object<ZipkinTags<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ZipkinTags<'a> {
    error: Value<'a>,
}

impl<'de> ZipkinSpan<'de> {
    /// Reads the value of `key` if a Zipkin span has such a field, and tells whether it did.
    pub(super) fn take<A: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut A,
    ) -> Result<bool, A::Error> {
        match key {
            "traceId" => self.trace_id = map.next_value()?,
            "id" => self.id = map.next_value()?,
            "parentId" => self.parent_id = map.next_value()?,
            "name" => self.name = map.next_value()?,
            "kind" => self.kind = map.next_value()?,
            "shared" => self.shared = map.next_value()?,
            "timestamp" => self.timestamp = map.next_value()?,
            "duration" => self.duration = map.next_value()?,
            "localEndpoint" => self.endpoint = map.next_value()?,
            "tags" => self.tags = map.next_value()?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn has_ids(&self) -> bool {
        self.trace_id != Value::Absent && self.id != Value::Absent
    }

    pub(super) fn add_to(&self, sink: &mut Sink) -> Result<(), Fault> {
        let mut record = Record::default();
        record.set_trace(self.trace_id.trace_id("traceId")?);
        record.span = self.id.span_id("id")?;
        record.parent = self.parent_id.span_id("parentId")?;
        record.set_times(
            self.timestamp.nanoseconds("timestamp", MICROSECOND)?,
            self.duration.nanoseconds("duration", MICROSECOND)?,
        )?;
        record.mark(Record::SERVER, self.shared.is_true() || self.kind.text() == "SERVER");
        record.mark(Record::ERROR, self.tags.0.error != Value::Absent);
        record.service = sink.service(self.endpoint.0.service_name.name("serviceName")?);
        sink.push(record, self.name.name("name")?);
        Ok(())
    }
}
