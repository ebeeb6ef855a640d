//! Sorts, hashes and links each bucket of traces, on all cores.

use std::cmp::Ordering;
use std::mem;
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
/// How many of a bucket's pieces ahead of the one being read are fetched.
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
    pub(super) observations: usize,
    pub(super) calls: HashMap<(u16, u16), u64>,
}

fn trace_key(record: &Record) -> u32 {
    (record.trace_hash() >> 24) as u32
}

/// Records sort by their trace's key, and then by every field.
#[inline(always)]
fn compare(a: &Record, b: &Record) -> Ordering {
    if a.trace != b.trace {
        return (trace_key(a), a.trace).cmp(&(trace_key(b), b.trace));
    }
    a.start_ns.cmp(&b.start_ns).then_with(|| a.cmp(b))
}

/// One thread's memory for one bucket at a time.
#[derive(Default)]
struct Scratch {
    /// For each group of keys, where its next record goes.
    places: Vec<u32>,
    sorted: Vec<Record>,
    linker: Linker,
}

impl Scratch {
    /// Sorts a copy of `len` records. The keys' leading bits part most traces.
    fn sort(&mut self, pieces: &[&[Record]], len: usize, renumber: impl Fn(&mut [Record])) {
        let Self { places, sorted, .. } = self;
        let bits = len.max(4).ilog2() - 1;
        let group = |record: &Record| (trace_key(record) >> (u32::BITS - bits)) as usize;
        places.clear();
        places.resize(1 << bits, 0);
        for (number, piece) in pieces.iter().enumerate() {
            // The pieces are too short and scattered for the hardware to fetch ahead.
            let later = pieces.get(number + PIECES_AHEAD).copied().unwrap_or_default();
            later.iter().for_each(|record| prefetch(record));
            piece.iter().for_each(|record| places[group(record)] += 1);
        }
        places.iter_mut().fold(0, |start, count| start + mem::replace(count, start));
        sorted.resize(len, Record::default());
        for record in pieces.iter().copied().flatten() {
            let place = &mut places[group(record)];
            sorted[*place as usize] = *record;
            *place += 1;
        }
        let mut start = 0;
        for end in places.iter().map(|&end| end as usize) {
            let group = &mut sorted[mem::replace(&mut start, end)..end];
            if !group.is_empty() {
                renumber(group);
                group.sort_unstable_by(compare);
            }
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
/// Scratch memory is more than a bucket's records. So a crowded bucket is only copied at
/// first, and is sorted in place and linked once the stores have been freed.
pub(super) fn link(
    stores: Vec<Store>,
    sizes: &[usize],
    renumber: impl Fn(&mut [Record]) + Sync,
    names: &NameHashes,
    slots: Slots,
) -> (Vec<Linked>, Vec<Digest>) {
    let most = CROWDED_SHARES * slots.spans.len() / BUCKETS;
    // One scratch space for each thread, whose pages are then touched only once.
    let spare = Mutex::new(Vec::<Scratch>::new());
    let buckets: Vec<_> =
        (split(slots.spans, sizes.iter().copied()), split(slots.traces, sizes.iter().copied()))
            .into_par_iter()
            .map(|(spans, traces)| Slots { spans, traces })
            .enumerate()
            .map(|(bucket, slots)| {
                let pieces: Vec<_> = stores.iter().flat_map(|store| store.bucket(bucket)).collect();
                if slots.spans.len() > most {
                    return Either::Right((pieces.concat(), slots));
                }
                let mut scratch = spare.lock().expect("no panic").pop().unwrap_or_default();
                scratch.sort(&pieces, sizes[bucket], &renumber);
                let linked = scratch.link(names, slots);
                spare.lock().expect("no panic").push(scratch);
                Either::Left(linked)
            })
            .collect();
    drop(spare);
    stores.into_par_iter().for_each(drop);

    let link_crowded = |(mut sorted, slots): (Vec<Record>, Slots)| {
        renumber(&mut sorted);
        sorted.par_sort_unstable_by(compare);
        Scratch { sorted, ..Scratch::default() }.link(names, slots)
    };
    buckets.into_par_iter().map(|bucket| bucket.left_or_else(link_crowded)).unzip()
}
