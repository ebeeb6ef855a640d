//! Order by entity and start: one distribution by entity, then a comparison sort of each bucket.

use std::cmp::Ordering;
use std::ptr;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::windows::cells;
use super::{Part, TASK_ITEMS, fetched, fit, prefetch, split};
use crate::gpu::params::{Event, Tally};
use crate::windows::Timed;

/// Leading bits of an entity's number that choose its bucket.
const BUCKET_BITS: u32 = 8;
const BUCKETS: usize = bucket(u32::MAX) + 1;
/// How many records ahead each bucket that is being filled is fetched. There are too many buckets
/// for the hardware to follow.
const WRITE_AHEAD: usize = 3;

/// A rising function of the entity, like a float's bits, which needs no pass to find the range.
const fn bucket(entity: u32) -> usize {
    let shift = (u32::BITS - entity.leading_zeros()).saturating_sub(BUCKET_BITS);
    ((shift << (BUCKET_BITS - 1)) + (entity >> shift)) as usize
}

fn compare(a: &Event, b: &Event) -> Ordering {
    let head = |e: &Event| u128::from(e.entity) << 64 | u128::from(e.start_ns);
    let tail = |e: &Event| (e.latency_ns, e.span, e.parent, e.trace, e.route, e.status);
    head(a).cmp(&head(b)).then_with(|| tail(a).cmp(&tail(b)))
}

/// Leaves the records in `sorted`, and counts their cells while they are in cache.
///
/// `settle` sorts a bucket, and leaves any duplicates that it tallies at the end.
pub(super) fn order<R: Timed>(
    records: &[R],
    window_ns: u64,
    sorted: &mut Vec<R>,
    settle: impl Fn(&mut [R]) -> Tally + Sync,
) -> (Tally, Vec<Part>) {
    fit(sorted, records.len());
    let sizes = distribute(records, sorted);
    let (tallies, parts): (Vec<Tally>, Vec<Part>) = split(sorted, sizes.into_iter())
        .into_par_iter()
        .map(|bucket| {
            let tally = settle(bucket);
            let kept = &bucket[..bucket.len() - tally.duplicates as usize];
            (tally, Part { records: kept.len(), rows: cells(kept, window_ns).count() })
        })
        .unzip();

    let (mut total, mut end) = (Tally::zeroed(), 0);
    for (tally, part) in tallies.iter().zip(&parts) {
        if total.duplicates > 0 {
            let start = end + total.duplicates as usize;
            sorted.copy_within(start..start + part.records, end);
        }
        end += part.records;
        total.longest_ns = total.longest_ns.max(tally.longest_ns);
        total.coarse_latency += tally.coarse_latency;
        total.entities += tally.entities;
        total.duplicates += tally.duplicates;
    }
    sorted.truncate(end);
    (total, parts)
}

/// Copies the records into their buckets, keeping their order. Returns the nonzero sizes.
fn distribute<R: Timed>(records: &[R], sorted: &mut [R]) -> Vec<usize> {
    let chunk = records.len().div_ceil(rayon::current_num_threads()).max(TASK_ITEMS);
    let counts: Vec<Vec<usize>> = records
        .par_chunks(chunk)
        .map(|records| {
            let mut counts = vec![0; BUCKETS];
            fetched(records).for_each(|record| counts[bucket(record.entity())] += 1);
            counts
        })
        .collect();

    let lengths = (0..BUCKETS).flat_map(|bucket| counts.iter().map(move |counts| counts[bucket]));
    let mut slots: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(BUCKETS)).collect();
    for (index, slice) in split(sorted, lengths).into_iter().enumerate() {
        slots[index % counts.len()].push(slice.iter_mut());
    }
    records.par_chunks(chunk).zip(slots).for_each(|(records, mut slots)| {
        for record in fetched(records) {
            let slot = slots[bucket(record.entity())].next().expect("the record was counted");
            prefetch(ptr::from_ref(slot).wrapping_add(WRITE_AHEAD));
            *slot = *record;
        }
    });
    let size = |bucket: usize| counts.iter().map(|counts| counts[bucket]).sum();
    (0..BUCKETS).map(size).filter(|&size| size > 0).collect()
}

/// Puts the distinct events in canonical order at the front, and counts what they hold.
pub(super) fn settle_events(events: &mut [Event]) -> Tally {
    events.par_sort_unstable_by(compare);
    let mut tally = Tally::zeroed();
    for index in 0..events.len() {
        let event = events[index];
        let kept = index - tally.duplicates as usize;
        let previous = events[..kept].last();
        if previous == Some(&event) {
            tally.duplicates += 1;
            continue;
        }
        let opens_entity = previous.is_none_or(|previous| previous.entity != event.entity);
        tally.entities += u32::from(opens_entity);
        tally.longest_ns = tally.longest_ns.max(event.latency_ns);
        tally.coarse_latency += event.latency_ns >> 32;
        if kept < index {
            events[kept] = event;
        }
    }
    tally
}
