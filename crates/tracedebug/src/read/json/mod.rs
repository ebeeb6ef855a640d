//! OTLP, Jaeger and Zipkin JSON. The containers are walked, so no document is held as a whole.

mod spans;
mod values;

use std::fmt;
use std::io::Read;

use foldhash::HashMap;
use memchr::memchr;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Deserializer;
use spans::{JaegerSpan, OtlpSpan, Process, Resource, ZipkinSpan};
use values::{Object, Value};

use super::Reader;
use super::blocks::{self, Lines, Source};
use super::sink::Sink;
use crate::error::{Error, Fault, Place, Result};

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
        // Text that is known to be UTF-8 is not checked again string by string.
        match str::from_utf8(block) {
            Ok(text) => read_values(Deserializer::from_str(text), first_line, sink),
            Err(_) => read_values(Deserializer::from_slice(block), first_line, sink),
        }
    })
}

pub(super) fn read_stream(input: impl Read, sink: &mut Sink) -> Result<()> {
    read_values(Deserializer::from_reader(input), 1, sink)
}

fn read_values<'de, R: serde_json::de::Read<'de>>(
    mut json: Deserializer<R>,
    first_line: u64,
    sink: &mut Sink,
) -> Result<()> {
    loop {
        match json.end() {
            Ok(()) => return Ok(()),
            Err(error) if error.is_io() => return Err(located(error, first_line)),
            Err(_) => {}
        }
        let walk = Walk { sink, level: Level::Top };
        walk.deserialize(&mut json).map_err(|error| located(error, first_line))?;
    }
}

fn located(error: serde_json::Error, first_line: u64) -> Error {
    let (line, column) = (error.line() as u64, error.column() as u64);
    let place = Place::LineColumn(first_line + line.saturating_sub(1), column);
    if error.is_io() {
        return Fault::Io(error.into()).at(place);
    }
    if error.is_eof() { Fault::Truncated } else { Fault::Json(error) }.at(place)
}

/// What an object is, by where it was found. An array stands for its elements.
#[derive(Clone, Copy)]
enum Level {
    /// An OTLP request, a Jaeger response or trace, or a Zipkin span.
    Top,
    ResourceSpans,
    ScopeSpans,
    OtlpSpan,
}

struct Walk<'s, 'r> {
    sink: &'s mut Sink<'r>,
    level: Level,
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or an array of spans")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(self.at(self.level))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        match self.level {
            Level::Top => self.top(map)?,
            Level::ResourceSpans => self.resource_spans(map)?,
            Level::ScopeSpans => {
                while let Some(key) = map.next_key::<Value>()? {
                    match key.text() {
                        "spans" => map.next_value_seed(self.at(Level::OtlpSpan))?,
                        _ => skip(&mut map)?,
                    }
                }
                return Ok(());
            }
            Level::OtlpSpan => {
                let span: OtlpSpan = values::fields(map)?;
                return span.add_to(self.sink).map_err(de::Error::custom);
            }
        }
        self.sink.settle().map_err(de::Error::custom)
    }
}

fn skip<'de, A: MapAccess<'de>>(map: &mut A) -> Result<(), A::Error> {
    map.next_value::<IgnoredAny>().map(drop)
}

impl<'r> Walk<'_, 'r> {
    fn at(&mut self, level: Level) -> Walk<'_, 'r> {
        Walk { sink: self.sink, level }
    }

    fn top<'de, A: MapAccess<'de>>(&mut self, mut map: A) -> Result<(), A::Error> {
        let (mut keys, mut container) = (0, false);
        let mut zipkin = ZipkinSpan::default();
        let mut jaeger: Option<Vec<JaegerSpan>> = None;
        let mut processes: Option<HashMap<String, Object<Process>>> = None;
        while let Some(key) = map.next_key::<Value>()? {
            keys += 1;
            if zipkin.take(key.text(), &mut map)? {
                continue;
            }
            match key.text() {
                "binaryAnnotations" => return Err(de::Error::custom(Fault::ZipkinV1)),
                _ if zipkin.has_ids() => skip(&mut map)?,
                "resourceSpans" | "resource_spans" | "batches" => {
                    map.next_value_seed(self.at(Level::ResourceSpans))?;
                }
                "data" | "result" | "trace" => map.next_value_seed(self.at(Level::Top))?,
                "spans" => jaeger = map.next_value()?,
                "processes" => processes = map.next_value()?,
                "resourceLogs" | "resourceMetrics" | "resourceProfiles" => skip(&mut map)?,
                _ => {
                    skip(&mut map)?;
                    continue;
                }
            }
            container = true;
        }
        let outcome = if zipkin.has_ids() {
            zipkin.add_to(self.sink)
        } else if container || keys == 0 {
            let processes = processes.unwrap_or_default();
            jaeger.iter().flatten().try_for_each(|span| span.add_to(self.sink, &processes))
        } else {
            Err(Fault::UnknownJson)
        };
        outcome.map_err(de::Error::custom)
    }

    fn resource_spans<'de, A: MapAccess<'de>>(&mut self, mut map: A) -> Result<(), A::Error> {
        let (from, mut resource) = (self.sink.position(), Object::<Resource>::default());
        while let Some(key) = map.next_key::<Value>()? {
            match key.text() {
                "resource" => resource = map.next_value()?,
                "scopeSpans"
                | "scope_spans"
                | "instrumentationLibrarySpans"
                | "instrumentation_library_spans" => {
                    map.next_value_seed(self.at(Level::ScopeSpans))?;
                }
                _ => skip(&mut map)?,
            }
        }
        self.sink.assign(from, resource.0.service().as_bytes());
        Ok(())
    }
}
