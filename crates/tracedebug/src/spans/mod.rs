//! Spans: from records in any order, split over any files, to one canonical table.

mod buckets;
mod merge;
mod tree;

use std::ops::Range;

use buckets::Slots;
use bytemuck::{Pod, Zeroable};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::Serialize;

use crate::cpu::split;
use crate::digest::Digest;
use crate::gpu::params::{ERRED, Event, Span};
use crate::pages::zeroed_table;
use crate::read::{BUCKETS, Names, Record, Store};

/// Totals over a set of spans.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Distinct spans.
    pub records: u64,
    /// Further copies or fragments of those, which were merged.
    pub duplicates: u64,
    /// Traces.
    pub traces: u64,
    /// Services.
    pub services: u64,
    /// Spans that failed.
    pub errors: u64,
    /// Spans whose parent is not in the input. They are kept.
    pub orphans: u64,
    /// Spans with the id of another in their trace, such as the server's half of a Zipkin call.
    pub repeated_ids: u64,
    /// Spans with no duration, or an end before their start. They are kept, and last no time.
    pub untimed: u64,
    /// Sum of durations.
    pub duration_ns: u128,
    /// Sum of self times.
    pub self_time_ns: u128,
}

impl Stats {
    fn add(&mut self, other: &Self) {
        self.records += other.records;
        self.duplicates += other.duplicates;
        self.traces += other.traces;
        self.errors += other.errors;
        self.orphans += other.orphans;
        self.repeated_ids += other.repeated_ids;
        self.untimed += other.untimed;
        self.duration_ns += other.duration_ns;
        self.self_time_ns += other.self_time_ns;
    }
}

/// How often spans of one service had a child in another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The parents' service, by its place among the services.
    pub caller: u16,
    /// The children's service.
    pub callee: u16,
    /// The number of such children.
    pub count: u64,
}

/// A trace and its spans, of which there is at least one.
pub(crate) struct Trace<'a> {
    /// The high and low half.
    pub(crate) id: [u64; 2],
    pub(crate) start_ns: u64,
    pub(crate) spans: &'a [Span],
}

/// What is kept of a trace beside its spans.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    id: [u64; 2],
    len: u64,
}

/// The traces of one bucket: the unit of parallel work.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub(crate) spans: &'a [Span],
    traces: &'a [Entry],
    /// The spans that open a signal.
    pub(crate) observations: usize,
}

impl<'a> Part<'a> {
    pub(crate) fn traces(self) -> impl Iterator<Item = Trace<'a>> {
        let mut rest = self.spans;
        self.traces.iter().map_while(move |&Entry { id, len }| {
            let spans = rest.split_off(..len as usize)?;
            Some(Trace { id, start_ns: spans[0].trace_start_ns, spans })
        })
    }
}

/// Where a [`Part`] lies. There are gaps between buckets.
#[derive(Clone, Debug)]
struct Bucket {
    spans: Range<usize>,
    traces: Range<usize>,
    observations: usize,
}

/// Distinct spans linked into traces: the same for any order of records or split into files.
///
/// A [`Reader`](crate::Reader) makes them.
#[derive(Clone, Debug)]
pub struct Spans {
    table: Vec<Span>,
    /// Has room for a trace for each span. The pages that no trace reaches take no memory.
    traces: Vec<Entry>,
    buckets: Vec<Bucket>,
    services: Vec<String>,
    operations: Vec<String>,
    shortened: bool,
    calls: Vec<Call>,
    stats: Stats,
    digest: Digest,
}

/// Spans are equal if their distinct records are.
impl PartialEq for Spans {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl Spans {
    pub(crate) fn link(stores: Vec<Store>, services: Names, operations: Names) -> Self {
        let shortened = operations.were_shortened();
        let (services, service_places) = services.into_sorted();
        let (operations, operation_places) = operations.into_sorted();
        let hashes = |names: &[String]| -> Vec<u64> {
            names.par_iter().map(|name| Digest::of(&[name.as_bytes()]).short()).collect()
        };
        let name_hashes = [hashes(&services), hashes(&operations)];
        let renumber = |records: &mut [Record]| {
            for record in records {
                record.service = service_places[usize::from(record.service)];
                record.operation = operation_places[record.operation as usize].into();
            }
        };
        let size =
            |bucket| stores.iter().flat_map(|store| store.bucket(bucket)).map(<[_]>::len).sum();
        let sizes: Vec<usize> = (0..BUCKETS).into_par_iter().map(size).collect();
        let mut table = zeroed_table(sizes.iter().sum());
        let mut traces = bytemuck::zeroed_vec(table.len());
        let slots = Slots { spans: &mut table, traces: &mut traces };
        let (parts, digests) = buckets::link(stores, &sizes, renumber, &name_hashes, slots);

        let mut stats = Stats { services: services.len() as u64, ..Stats::default() };
        let mut counts: HashMap<_, u64> = HashMap::default();
        let (mut buckets, mut start) = (Vec::new(), 0);
        for (part, size) in parts.into_iter().zip(sizes) {
            let [spans, traces] =
                [part.stats.records, part.stats.traces].map(|len| start..start + len as usize);
            buckets.push(Bucket { spans, traces, observations: part.observations });
            start += size;
            stats.add(&part.stats);
            part.calls.iter().for_each(|(&pair, count)| *counts.entry(pair).or_default() += count);
        }
        let call = |((caller, callee), count)| Call { caller, callee, count };
        let mut calls: Vec<Call> = counts.into_iter().map(call).collect();
        calls.sort_unstable();
        let names = Digest::of_json(&(&services, &operations));
        let digest = Digest::of(&[&Digest::of_table(&digests).0, &names.0]);
        Self { table, traces, buckets, services, operations, shortened, calls, stats, digest }
    }

    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let parts = self.buckets.iter().cloned().map(|Bucket { spans, traces, observations }| {
            Part { spans: &self.table[spans], traces: &self.traces[traces], observations }
        });
        parts.collect()
    }

    /// The pairs of a trace and a signal that it passes.
    pub(crate) fn observations(&self) -> usize {
        self.buckets.iter().map(|bucket| bucket.observations).sum()
    }

    /// One event for each span, as the classic profiles see it. The latency is the span's self
    /// time: its duration less the time that at least one of its children covers.
    ///
    /// Traces are numbered from 0 and the spans in each from 1; parents are left out.
    pub fn events(&self) -> Vec<Event> {
        let mut events = zeroed_table(self.len());
        let parts = self.parts();
        let first_traces: Vec<usize> = (parts.iter())
            .scan(0, |sum, part| Some(std::mem::replace(sum, *sum + part.traces.len())))
            .collect();
        let slices = split(&mut events, parts.iter().map(|part| part.spans.len()));
        (slices, parts, first_traces).into_par_iter().for_each(|(events, part, first)| {
            let numbered =
                part.traces().zip(first as u32..).flat_map(|(Trace { spans, .. }, trace)| {
                    spans.iter().zip(1..).map(move |(span, number)| (trace, number, span))
                });
            for (event, (trace, number, span)) in events.iter_mut().zip(numbered) {
                *event = Event {
                    start_ns: span.start_ns,
                    latency_ns: span.self_ns,
                    span: number,
                    parent: 0,
                    entity: span.service.into(),
                    trace,
                    route: span.operation.into(),
                    status: (span.flags & ERRED != 0).into(),
                };
            }
        });
        events
    }

    /// The services' names in sorted order, by [`Event::entity`].
    pub fn services(&self) -> &[String] {
        &self.services
    }

    /// The operations' names in sorted order, by [`Event::route`]. An id in a name reads `#`.
    pub fn operations(&self) -> &[String] {
        &self.operations
    }

    /// Whether so many operations differed that their names were cut short.
    pub fn operations_were_shortened(&self) -> bool {
        self.shortened
    }

    /// Counts the distinct pairs of service and operation.
    pub fn count_service_operations(&self) -> usize {
        let pairs = |part: &Part| -> HashSet<_> {
            part.spans.iter().map(|span| (span.service, span.operation)).collect()
        };
        self.parts().par_iter().flat_map_iter(pairs).collect::<HashSet<_>>().len()
    }

    /// The service graph, sorted.
    pub fn calls(&self) -> &[Call] {
        &self.calls
    }

    /// The number of spans.
    pub fn len(&self) -> usize {
        self.stats.records as usize
    }

    /// Whether there is no span.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The memory that the spans hold.
    pub fn bytes(&self) -> u64 {
        self.stats.records * size_of::<Span>() as u64
            + self.stats.traces * size_of::<Entry>() as u64
    }

    /// Counts and sums.
    pub fn stats(&self) -> Stats {
        self.stats
    }

    /// The digest of every field that was read of every distinct record.
    pub fn digest(&self) -> Digest {
        self.digest
    }
}
