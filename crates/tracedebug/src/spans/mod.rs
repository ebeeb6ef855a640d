//! Spans: from records in any order, split over any files, to one canonical table.

mod csv;
mod header;
mod tree;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::analyzer::MAX_EVENTS;
use crate::digest::Digest;
use crate::error::{CsvError, Error, Result};
use crate::gpu::params::Event;

/// A span as it was read. Records sort by trace, then by start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Record {
    /// The high and low half of the id.
    trace: [u64; 2],
    start_ns: u64,
    span: u64,
    /// 0 for a root.
    parent: u64,
    duration_ns: u64,
    service: u32,
    operation: u32,
    error: bool,
}

/// Numbers names in the order of their first appearance.
#[derive(Clone, Debug, Default)]
struct Names(HashMap<String, u32>);

impl Names {
    fn number(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.0.get(name) {
            return number;
        }
        let number = self.0.len() as u32;
        self.0.insert(name.to_owned(), number);
        number
    }

    /// For each number, the name's place in `sorted`.
    fn places(&self, sorted: &[String]) -> Vec<u32> {
        let mut places = vec![0; self.0.len()];
        for (name, &number) in &self.0 {
            places[number as usize] = sorted.partition_point(|other| other < name) as u32;
        }
        places
    }

    fn sorted<'a>(all: impl Iterator<Item = &'a Self>) -> Vec<String> {
        let mut names: Vec<&String> = all.flat_map(|names| names.0.keys()).collect();
        names.par_sort_unstable();
        names.dedup();
        names.into_iter().cloned().collect()
    }
}

/// Records that number their own names, so that each thread reads without locks.
#[derive(Clone, Debug, Default)]
struct Chunk {
    records: Vec<Record>,
    services: Names,
    operations: Names,
}

/// The span records of one file, not yet linked into traces.
#[derive(Clone, Debug)]
pub struct Records {
    chunks: Vec<Chunk>,
    unused_columns: Vec<String>,
}

impl Records {
    /// Reads CSV in either layout, which the header tells apart:
    ///
    /// - `trace_id,span_id,parent_id,service,operation,start_us,duration_us`
    /// - `TraceID,SpanID,ParentID,PodName,OperationName,StartTimeUnixNano,EndTimeUnixNano`
    ///
    /// Both may have a column `error`.
    pub fn from_csv(text: &str) -> Result<Self, CsvError> {
        csv::read(text)
    }

    /// The columns that were not read, and so have no effect on an analysis.
    pub fn unused_columns(&self) -> &[String] {
        &self.unused_columns
    }
}

/// Totals over a set of spans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Distinct spans.
    pub records: u64,
    /// Further copies of those, which were merged.
    pub duplicates: u64,
    /// Traces.
    pub traces: u64,
    /// Services.
    pub services: u64,
    /// Pairs of service and operation.
    pub operations: u64,
    /// Spans that failed.
    pub errors: u64,
    /// Spans whose parent is not in the input. They are kept.
    pub orphans: u64,
    /// Sum of durations.
    pub duration_ns: u128,
    /// Sum of self times.
    pub self_time_ns: u128,
}

/// Distinct spans linked into traces: the same for any order of records or split into files.
#[derive(Clone, Debug, PartialEq)]
pub struct Spans {
    events: Vec<Event>,
    durations_ns: Vec<u64>,
    trace_ids: Vec<[u64; 2]>,
    services: Vec<String>,
    operations: Vec<String>,
    duplicates: u64,
    orphans: u64,
}

impl Spans {
    /// Merges the files' records, and computes each span's self time.
    pub fn new(files: impl IntoIterator<Item = Records>) -> Result<Self> {
        let mut chunks: Vec<Chunk> = files.into_iter().flat_map(|file| file.chunks).collect();
        let count = chunks.iter().map(|chunk| chunk.records.len()).sum();
        if count > MAX_EVENTS {
            return Err(Error::TooManyEvents { count, limit: MAX_EVENTS });
        }
        let services = Names::sorted(chunks.iter().map(|chunk| &chunk.services));
        let operations = Names::sorted(chunks.iter().map(|chunk| &chunk.operations));
        chunks.par_iter_mut().for_each(|chunk| {
            let places = (chunk.services.places(&services), chunk.operations.places(&operations));
            for record in &mut chunk.records {
                record.service = places.0[record.service as usize];
                record.operation = places.1[record.operation as usize];
            }
        });
        let mut records = Vec::with_capacity(count);
        chunks.into_iter().for_each(|chunk| records.extend(chunk.records));
        records.par_sort_unstable();
        records.dedup();

        let traces = tree::traces(&records);
        let (events, orphans) = tree::events(&traces);
        Ok(Self {
            events,
            durations_ns: records.par_iter().map(|record| record.duration_ns).collect(),
            trace_ids: traces.iter().map(|trace| trace[0].trace).collect(),
            services,
            operations,
            duplicates: (count - records.len()) as u64,
            orphans,
        })
    }

    /// One event for each span, by trace and then start. The latency is the span's self time:
    /// its duration less the time that at least one of its children covers.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// The services' names in sorted order, by [`Event::entity`].
    pub fn services(&self) -> &[String] {
        &self.services
    }

    /// The operations' names in sorted order, by [`Event::route`].
    pub fn operations(&self) -> &[String] {
        &self.operations
    }

    /// Counts and sums.
    pub fn stats(&self) -> Stats {
        let pairs: foldhash::HashSet<_> = self.events.iter().map(|e| (e.entity, e.route)).collect();
        Stats {
            records: self.events.len() as u64,
            duplicates: self.duplicates,
            traces: self.trace_ids.len() as u64,
            services: self.services.len() as u64,
            operations: pairs.len() as u64,
            errors: self.events.par_iter().filter(|event| event.status != 0).count() as u64,
            orphans: self.orphans,
            duration_ns: self.durations_ns.par_iter().map(|&ns| u128::from(ns)).sum(),
            self_time_ns: self.events.par_iter().map(|event| u128::from(event.latency_ns)).sum(),
        }
    }

    /// The digest of what the spans hold beyond their events.
    pub(crate) fn context_digest(&self) -> Digest {
        Digest::of(&[
            &Digest::of_table(&self.durations_ns).0,
            &Digest::of_table(&self.trace_ids).0,
            &Digest::of_json(&self.services).0,
            &Digest::of_json(&self.operations).0,
        ])
    }
}
