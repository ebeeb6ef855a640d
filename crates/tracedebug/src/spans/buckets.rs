//! Sorts, hashes and links each bucket of traces, on all cores.

use std::sync::Mutex;

use foldhash::HashMap;
use rayon::iter::Either;
use rayon::prelude::*;

use super::tree::{Linker, NameHashes};
use super::{Entry, Stats};
use crate::cpu::{prefetch, split};
use crate::digest::Digest;
use crate::gpu::params::Span;
use crate::read::{BUCKETS, Record, Store};

/// A bucket is crowded, as by one huge trace, if it has this many times its share of the records.
const CROWDED_SHARES: usize = 2;
/// How many of a bucket's pieces ahead of the one being copied are fetched.
const PIECES_AHEAD: usize = 2;

/// Where spans and traces go. There is room for one of each for every record.
pub(super) struct Slots<'a> {
    pub(super) spans: &'a mut [Span],
    pub(super) traces: &'a mut [Entry],
}

/// What linking the records of one bucket gives, beside its spans and traces.
#[derive(Default)]
pub(super) struct Linked {
    pub(super) stats: Stats,
    pub(super) calls: HashMap<(u16, u16), u64>,
}

/// Records sort by this, and then by every field.
fn trace_key(record: &Record) -> u32 {
    (record.trace_hash() >> 24) as u32
}

/// One thread's memory for one bucket at a time.
#[derive(Default)]
struct Scratch {
    gathered: Vec<Record>,
    order: Vec<u64>,
    sorted: Vec<Record>,
    linker: Linker,
}

impl Scratch {
    /// Sorts the gathered records into a copy, which is quicker than in place.
    fn sort(&mut self) {
        let key = |(record, index): (&Record, u64)| u64::from(trace_key(record)) << 32 | index;
        self.order.clear();
        self.order.extend(self.gathered.iter().zip(0..).map(key));
        self.order.sort_unstable();
        self.sorted.clear();
        for run in self.order.chunk_by(|a, b| a >> 32 == b >> 32) {
            let from = self.sorted.len();
            self.sorted.extend(run.iter().map(|&key| self.gathered[key as u32 as usize]));
            self.sorted[from..].sort_unstable_by(|a, b| {
                (a.trace, a.start_ns).cmp(&(b.trace, b.start_ns)).then_with(|| a.cmp(b))
            });
        }
    }

    /// Links the sorted records. Their spans and traces go to the front of `slots`.
    fn link(&mut self, names: &NameHashes, mut slots: Slots) -> (Linked, Digest) {
        self.sorted.dedup();
        let (mut part, digest) = (Linked::default(), Digest::of_table(&self.sorted));
        for records in self.sorted.chunk_by_mut(|a, b| a.trace == b.trace) {
            self.linker.add(records, names, &mut part, &mut slots);
        }
        part.stats.duplicates = slots.spans.len() as u64 - part.stats.records;
        (part, digest)
    }
}

/// Fills `slots`, in which the buckets have these sizes, and gives each one's totals and digest.
///
/// Scratch memory is several times a bucket's records. So a crowded bucket is only copied at
/// first, and is sorted in place and linked once the stores have been freed.
pub(super) fn link(
    stores: Vec<Store>,
    sizes: &[usize],
    renumber: impl Fn(&Record) -> Record + Sync,
    names: &NameHashes,
    slots: Slots,
) -> (Vec<Linked>, Vec<Digest>) {
    let most = CROWDED_SHARES * slots.spans.len() / BUCKETS;
    let gather = |bucket: usize, gathered: &mut Vec<Record>| {
        gathered.clear();
        gathered.reserve(sizes[bucket]);
        let pieces = || stores.iter().flat_map(|store| store.bucket(bucket));
        // The pieces are too short and scattered for the hardware to fetch ahead.
        let mut later = pieces().skip(PIECES_AHEAD);
        for records in pieces() {
            later.next().unwrap_or_default().iter().for_each(|record| prefetch(record));
            gathered.extend(records.iter().map(&renumber));
        }
    };
    // One scratch space for each thread, whose pages are then touched only once.
    let spare = Mutex::new(Vec::<Scratch>::new());
    let buckets: Vec<_> =
        (split(slots.spans, sizes.iter().copied()), split(slots.traces, sizes.iter().copied()))
            .into_par_iter()
            .map(|(spans, traces)| Slots { spans, traces })
            .enumerate()
            .map(|(bucket, slots)| {
                if slots.spans.len() > most {
                    let mut records = Vec::new();
                    gather(bucket, &mut records);
                    return Either::Right((records, slots));
                }
                let mut scratch = spare.lock().expect("no panic").pop().unwrap_or_default();
                gather(bucket, &mut scratch.gathered);
                scratch.sort();
                let linked = scratch.link(names, slots);
                spare.lock().expect("no panic").push(scratch);
                Either::Left(linked)
            })
            .collect();
    drop(spare);
    stores.into_par_iter().for_each(drop);

    let link_crowded = |(mut sorted, slots): (Vec<Record>, Slots)| {
        sorted.par_sort_unstable_by(|a, b| trace_key(a).cmp(&trace_key(b)).then_with(|| a.cmp(b)));
        Scratch { sorted, ..Scratch::default() }.link(names, slots)
    };
    buckets.into_par_iter().map(|bucket| bucket.left_or_else(link_crowded)).unzip()
}
