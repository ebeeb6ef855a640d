//! Zipkin's spans. Each stands alone, so an object is known to be one only once it has both ids.

use super::scanner::{Scanner, members, take_member};
use super::value::Value;
use super::{MICROSECOND, service_name};
use crate::error::{Fault, Result};
use crate::read::sink::{Record, Sink};

#[derive(Default)]
pub(super) struct Span {
    record: Record,
    trace: Option<Result<u128, Fault>>,
    id: Option<Result<u64, Fault>>,
    start: Option<u64>,
    length: Option<u64>,
    name: Vec<u8>,
    service: Vec<u8>,
    /// The first other value that was refused, which matters only if this is a span.
    fault: Option<Fault>,
}

impl Span {
    /// Reads the member at the cursor if a span has such a field, and tells whether it did.
    pub(super) fn take(&mut self, json: &mut Scanner) -> Result<bool> {
        Ok(take_member!(json {
            "traceId" => self.trace = json.value()?.given().map(|v| v.trace_id("traceId")),
            "id" => self.id = json.value()?.given().map(|v| v.span_id("id")),
            "parentId" => self.record.parent = self.parse(json, |v| v.span_id("parentId"))?,
            "name" => self.name = self.parse(json, |v| Ok(v.name("name")?.into()))?,
            "kind" => self.record.mark(Record::SERVER, json.value()?.is_among(&["SERVER"])),
            "shared" => self.record.mark(Record::SERVER, json.value()?.is_among(&["true"])),
            "timestamp" => {
                self.start = self.parse(json, |v| v.nanoseconds("timestamp", MICROSECOND))?
            },
            "duration" => {
                self.length = self.parse(json, |v| v.nanoseconds("duration", MICROSECOND))?
            },
            "localEndpoint" => self.service = service_name(json)?,
            "tags" => members!(json {
                "error" => self.record.mark(Record::ERROR, !json.value()?.is_null()),
            }),
        }))
    }

    fn parse<T: Default>(
        &mut self,
        json: &mut Scanner,
        parse: impl FnOnce(Value) -> Result<T, Fault>,
    ) -> Result<T> {
        Ok(parse(json.value()?)
            .map_err(|fault| self.fault.get_or_insert(fault))
            .unwrap_or_default())
    }

    pub(super) fn has_ids(&self) -> bool {
        self.trace.is_some() && self.id.is_some()
    }

    pub(super) fn add_to(mut self, sink: &mut Sink) -> Result<(), Fault> {
        self.record.set_trace(self.trace.unwrap_or(Ok(0))?);
        self.record.span = self.id.unwrap_or(Ok(0))?;
        self.fault.map_or(Ok(()), Err)?;
        self.record.set_times(self.start, self.length)?;
        self.record.service = sink.service(&self.service);
        let operation = sink.operation(&self.name);
        sink.push(self.record, operation);
        Ok(())
    }
}
