//! Counts equal keys over all parts of the spans.

use foldhash::HashMap;
use rayon::prelude::*;

use super::split;
use crate::learned::Counted;
use crate::spans::Part;

/// Ranges of keys that are merged on their own, for each thread.
const RANGES_PER_THREAD: usize = 8;
/// Consecutive keys that share an entry of a hash map, which keeps more of it in cache.
const GROUP_KEYS: u64 = 4;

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

/// One thread's counts. If few keys differ, this is faster than [`count`].
#[derive(Default)]
pub(super) struct Histogram(HashMap<u64, [u32; GROUP_KEYS as usize]>);

impl Histogram {
    /// A loop this short has many of the map's cache misses under way at once.
    pub(super) fn add(&mut self, keys: &[u64]) {
        for key in keys {
            self.0.entry(key / GROUP_KEYS).or_default()[(key % GROUP_KEYS) as usize] += 1;
        }
    }

    pub(super) fn into_sorted(self) -> Counted {
        let members = |(group, counts): (u64, _)| {
            (0..GROUP_KEYS).map(move |at| group * GROUP_KEYS + at).zip(counts)
        };
        let mut counted: Counted =
            self.0.into_iter().flat_map(members).filter(|&(_, count)| count > 0).collect();
        counted.sort_unstable_by_key(|&(key, _)| key);
        counted
    }
}

/// Adds up sorted lists of counts.
pub(super) fn merge<K: Default + Ord + Copy + Send + Sync>(
    lists: Vec<Vec<(K, u32)>>,
) -> Vec<(K, u32)> {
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
