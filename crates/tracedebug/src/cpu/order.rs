//! Canonical order: one distribution by entity, then a comparison sort of each bucket.

use std::cmp::Ordering;
use std::ptr;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::{Part, TASK_ITEMS, fit, prefetch, split};
use crate::gpu::params::{Event, Tally};

/// Leading bits of an entity's number that choose its bucket.
const BUCKET_BITS: u32 = 8;
const BUCKETS: usize = bucket(u32::MAX) + 1;
/// How many events ahead a pass over the input fetches: the hardware stops at each page's end.
const READ_AHEAD: usize = 96;
/// The same for each bucket that is being filled. There are too many for the hardware to follow.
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

/// Leaves the distinct events in `sorted`.
pub(super) fn order(
    events: &[Event],
    window_ns: u64,
    sorted: &mut Vec<Event>,
) -> (Tally, Vec<Part>) {
    fit(sorted, events.len());
    let sizes = distribute(events, sorted);
    let tallies: Vec<Tally> = split(sorted, sizes.iter().copied())
        .into_par_iter()
        .map(|bucket| {
            bucket.par_sort_unstable_by(compare);
            merge_duplicates(bucket, window_ns)
        })
        .collect();

    let mut total = Tally::zeroed();
    let mut parts = Vec::new();
    let mut start = 0;
    for (size, tally) in sizes.into_iter().zip(tallies) {
        let events = size - tally.duplicates as usize;
        if total.duplicates > 0 {
            sorted.copy_within(start..start + events, start - total.duplicates as usize);
        }
        start += size;
        parts.push(Part { events, rows: tally.rows as usize });
        total.longest_ns = total.longest_ns.max(tally.longest_ns);
        total.coarse_latency += tally.coarse_latency;
        total.entities += tally.entities;
        total.rows += tally.rows;
        total.duplicates += tally.duplicates;
    }
    sorted.truncate(events.len() - total.duplicates as usize);
    (total, parts)
}

/// Copies the events into their buckets, keeping their order. Returns the nonzero sizes.
fn distribute(events: &[Event], sorted: &mut [Event]) -> Vec<usize> {
    let chunk = events.len().div_ceil(rayon::current_num_threads()).max(TASK_ITEMS);
    let counts: Vec<Vec<usize>> = events
        .par_chunks(chunk)
        .map(|events| {
            let mut counts = vec![0; BUCKETS];
            for event in events {
                prefetch(ptr::from_ref(event).wrapping_add(READ_AHEAD));
                counts[bucket(event.entity)] += 1;
            }
            counts
        })
        .collect();

    let lengths = (0..BUCKETS).flat_map(|bucket| counts.iter().map(move |counts| counts[bucket]));
    let mut slots: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(BUCKETS)).collect();
    for (index, slice) in split(sorted, lengths).into_iter().enumerate() {
        slots[index % counts.len()].push(slice.iter_mut());
    }
    events.par_chunks(chunk).zip(slots).for_each(|(events, mut slots)| {
        for event in events {
            let slot = slots[bucket(event.entity)].next().expect("the event was counted");
            prefetch(ptr::from_ref(event).wrapping_add(READ_AHEAD));
            prefetch(ptr::from_ref(slot).wrapping_add(WRITE_AHEAD));
            *slot = *event;
        }
    });
    let size = |bucket: usize| counts.iter().map(|counts| counts[bucket]).sum();
    (0..BUCKETS).map(size).filter(|&size| size > 0).collect()
}

/// Moves the distinct events of a sorted bucket to its front, and counts what they hold.
fn merge_duplicates(events: &mut [Event], window_ns: u64) -> Tally {
    let mut tally = Tally::zeroed();
    let mut window_start = 0;
    for index in 0..events.len() {
        let event = events[index];
        let kept = index - tally.duplicates as usize;
        let previous = events[..kept].last();
        if previous == Some(&event) {
            tally.duplicates += 1;
            continue;
        }
        let opens_entity = previous.is_none_or(|previous| previous.entity != event.entity);
        if opens_entity || event.start_ns - window_start >= window_ns {
            window_start = event.start_ns - event.start_ns % window_ns;
            tally.rows += 1;
        }
        tally.entities += u32::from(opens_entity);
        tally.longest_ns = tally.longest_ns.max(event.latency_ns);
        tally.coarse_latency += event.latency_ns >> 32;
        if kept < index {
            events[kept] = event;
        }
    }
    tally
}
