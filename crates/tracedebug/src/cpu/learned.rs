//! The learned pipeline's work on each span: it becomes a key, and equal keys are counted.

use foldhash::HashMap;
use gpu_core::Backend;
use rayon::prelude::*;

use super::split;
use crate::error::Result;
use crate::gpu::params::{
    FAILED, Layout, MARK_BITS, NO_CALLEE, ODD, OPENS_SERVICE, OPENS_SIGNAL, PERIOD_BITS, Periods,
    SLOW, STALLED, Span,
};
use crate::learned::{Counted, Counter, Judge, Norms, Profile};
use crate::spans::{Part, Spans};

/// Ranges of keys that are merged on their own, for each thread.
const RANGES_PER_THREAD: usize = 8;
/// Consecutive keys that share an entry of a hash map, which keeps more of it in cache.
const GROUP_KEYS: u64 = 4;
/// What the counts of one span take at most, before and after they are merged.
const COUNT_BYTES: u64 = 32;

/// Sorts and counts the keys that `keys` appends for each part.
pub(crate) fn count<K: Default + Ord + Copy + Send + Sync>(
    parts: &[Part],
    keys: impl Fn(&Part, &mut Vec<K>) + Sync,
) -> Vec<(K, u32)> {
    let count_part = |scratch: &mut Vec<K>, part: &Part| {
        scratch.clear();
        keys(part, scratch);
        scratch.sort_unstable();
        let mut counted = Vec::with_capacity(scratch.chunk_by(K::eq).count());
        counted.extend(scratch.chunk_by(K::eq).map(|run| (run[0], run.len() as u32)));
        counted
    };
    merge(parts.par_iter().map_init(Vec::new, count_part).collect())
}

/// Like [`count`] with one key for each span, and faster if few of them differ.
fn count_repeating(parts: &[Part], key: impl Fn(&Span) -> u64 + Sync) -> Counted {
    let count_parts = |parts: &[Part]| {
        let mut groups: HashMap<u64, [u32; GROUP_KEYS as usize]> = HashMap::default();
        for part in parts {
            for key in part.spans.iter().map(&key) {
                groups.entry(key / GROUP_KEYS).or_default()[(key % GROUP_KEYS) as usize] += 1;
            }
        }
        let members = |(group, counts): (u64, _)| {
            (0..GROUP_KEYS).map(move |at| group * GROUP_KEYS + at).zip(counts)
        };
        let mut counted: Counted =
            groups.into_iter().flat_map(members).filter(|&(_, count)| count > 0).collect();
        counted.sort_unstable_by_key(|&(key, _)| key);
        counted
    };
    let share = parts.len().div_ceil(rayon::current_num_threads());
    merge(parts.par_chunks(share).map(count_parts).collect())
}

/// Adds up sorted lists of counts.
fn merge<K: Default + Ord + Copy + Send + Sync>(lists: Vec<Vec<(K, u32)>>) -> Vec<(K, u32)> {
    // Traces fall into parts at random, so the longest list is a fair sample of all.
    let sample = lists.iter().max_by_key(|list| list.len()).map_or(&[][..], |list| list);
    let step = sample.len().div_ceil(RANGES_PER_THREAD * rayon::current_num_threads()).max(64);
    let cuts: Vec<K> = sample.iter().skip(step).step_by(step).map(|&(key, _)| key).collect();
    let pieces = |range: usize| {
        let cuts = &cuts;
        lists.iter().map(move |list| {
            let before = |cut: &K| list.partition_point(|(key, _)| key < cut);
            let start = range.checked_sub(1).map_or(0, |cut| before(&cuts[cut]));
            &list[start..cuts.get(range).map_or(list.len(), before)]
        })
    };
    let size = |range: usize| pieces(range).map(<[_]>::len).sum();
    let sizes: Vec<usize> = (0..=cuts.len()).into_par_iter().map(size).collect();
    let mut merged = vec![(K::default(), 0); sizes.iter().sum()];
    let merge_range = |(range, slots): (usize, &mut [(K, u32)])| {
        slots.iter_mut().zip(pieces(range).flatten()).for_each(|(slot, count)| *slot = *count);
        slots.sort_unstable_by_key(|&(key, _)| key);
    };
    split(&mut merged, sizes.into_iter()).into_par_iter().enumerate().for_each(merge_range);
    merged.dedup_by(|later, first| {
        let same = later.0 == first.0;
        first.1 += if same { later.1 } else { 0 };
        same
    });
    merged.shrink_to_fit();
    merged
}

pub(crate) struct Workspace {
    pub(crate) backend: Backend,
}

impl Counter for Workspace {
    fn load(&mut self, spans: &Spans) -> Result<()> {
        Ok(self.backend.check_memory("counts", spans.stats().records * COUNT_BYTES)?)
    }

    fn profile(&mut self, spans: &Spans, periods: Periods) -> Result<Profile> {
        let period = |span: &Span| periods.of(span.trace_start_ns);
        let parts = spans.parts();
        Ok(Profile {
            latencies: count_repeating(&parts, |span| span.latency_key(period(span))),
            shapes: count_repeating(&parts, |span| {
                span.shape_key() << PERIOD_BITS | period(span) as u64
            }),
        })
    }

    fn observe(
        &mut self,
        spans: &Spans,
        norms: &Norms,
        signals: &[u32],
        layout: Layout,
    ) -> Result<Counted> {
        let judge = Judge::new(norms);
        Ok(count(&spans.parts(), |part, keys| {
            // Where the key of the current service's own signal is, which comes first.
            let mut own = None;
            for span in part.spans {
                if span.flags & OPENS_SERVICE != 0 {
                    own = (span.callee == NO_CALLEE).then_some(keys.len());
                }
                if span.flags & OPENS_SIGNAL != 0 {
                    let signal = signals.partition_point(|&other| other < span.signal()) as u64;
                    let window = span.trace_start_ns / layout.window_ns - layout.first_window;
                    keys.push((signal << layout.window_bits | window) << MARK_BITS);
                }
                let marks = judge.marks(span);
                if marks != 0 {
                    let last = keys.len() - 1;
                    keys[last] |= u64::from(marks & (SLOW | STALLED));
                    own.inspect(|&own| keys[own] |= u64::from(marks & (FAILED | ODD)));
                }
            }
        }))
    }
}
