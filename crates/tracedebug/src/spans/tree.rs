//! Groups sorted records into traces, and finds parents and self times.

use foldhash::HashSet;
use rayon::prelude::*;

use super::Record;
use crate::cpu::split;
use crate::gpu::params::Event;

impl Record {
    /// The readers refuse spans whose end overflows.
    fn end_ns(&self) -> u64 {
        self.start_ns + self.duration_ns
    }
}

/// Cuts sorted records into traces.
///
/// Exports that number their traces and spans from 1 reuse ids from file to file. So a trace id
/// names a new trace when, after a moment with no span open, its span ids come round again.
pub(super) fn traces(records: &[Record]) -> Vec<&[Record]> {
    let groups = records.par_chunk_by(|a, b| a.trace == b.trace);
    groups.flat_map_iter(split_reused_id).collect()
}

fn split_reused_id(mut rest: &[Record]) -> impl Iterator<Item = &[Record]> {
    std::iter::from_fn(move || {
        let (mut len, mut seen_len) = (burst_len(rest)?, 0);
        let mut seen = HashSet::default();
        while let Some(more) = burst_len(&rest[len..]) {
            seen.extend(rest[seen_len..len].iter().map(|record| record.span));
            if rest[len..len + more].iter().any(|record| seen.contains(&record.span)) {
                break;
            }
            (seen_len, len) = (len, len + more);
        }
        rest.split_off(..len)
    })
}

/// The number of leading records up to the first moment with no span open.
fn burst_len(records: &[Record]) -> Option<usize> {
    let mut end_ns = records.first()?.end_ns();
    let starts_later = |record: &Record| {
        let later = record.start_ns > end_ns;
        end_ns = end_ns.max(record.end_ns());
        later
    };
    Some(records.iter().position(starts_later).unwrap_or(records.len()))
}

/// The traces' events, and the number of orphans among them.
pub(super) fn events(traces: &[&[Record]]) -> (Vec<Event>, u64) {
    let lengths = || traces.iter().map(|trace| trace.len());
    let mut events = bytemuck::zeroed_vec(lengths().sum());
    let orphans = (split(&mut events, lengths()), traces)
        .into_par_iter()
        .enumerate()
        .map_init(Linker::default, |linker, (number, (events, trace))| {
            for (event, record) in events.iter_mut().zip(*trace) {
                *event = Event {
                    start_ns: record.start_ns,
                    latency_ns: record.duration_ns,
                    span: record.span,
                    parent: record.parent,
                    entity: record.service,
                    trace: number as u32,
                    route: record.operation,
                    status: record.error.into(),
                };
            }
            linker.subtract_children(trace, events)
        })
        .sum();
    (events, orphans)
}

/// Scratch memory for one trace at a time.
#[derive(Default)]
struct Linker {
    /// Span ids with their places in the trace, sorted.
    ids: Vec<(u64, usize)>,
    /// For each span, the time up to which its children have been subtracted.
    covered_until: Vec<u64>,
}

impl Linker {
    /// Turns durations into self times, and counts the orphans.
    ///
    /// Children arrive in order of start, so one mark for each parent gives their union.
    fn subtract_children(&mut self, trace: &[Record], events: &mut [Event]) -> u64 {
        self.ids.clear();
        self.ids.extend(trace.iter().map(|record| record.span).zip(0..));
        self.ids.sort_unstable();
        self.covered_until.clear();
        self.covered_until.extend(trace.iter().map(|record| record.start_ns));

        let mut orphans = 0;
        for (place, child) in trace.iter().enumerate().filter(|(_, child)| child.parent != 0) {
            let Some(parent) = self.find(child.parent, place) else {
                orphans += 1;
                continue;
            };
            let from = child.start_ns.max(self.covered_until[parent]);
            let to = child.end_ns().min(trace[parent].end_ns());
            if from < to {
                events[parent].latency_ns -= to - from;
                self.covered_until[parent] = to;
            }
        }
        orphans
    }

    /// Of the other spans with this id, the last before `child`, or else the first after it.
    fn find(&self, id: u64, child: usize) -> Option<usize> {
        let (before, after) = self.ids.split_at(self.ids.partition_point(|&at| at < (id, child)));
        let mut near = before.last().into_iter().chain(after.iter().take(2));
        near.find(|&&(span, place)| span == id && place != child).map(|&(_, place)| place)
    }
}
