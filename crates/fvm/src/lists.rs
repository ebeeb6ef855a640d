//! Many short lists of indices in two flat arrays.

use std::ops::Index;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

/// Lists that one parallel task fills.
const LISTS_PER_TASK: usize = 4096;

/// The total length must fit in a `u32`; [`crate::MAX_ENTRIES`] sees to that.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Default for Lists {
    fn default() -> Self {
        Self { starts: vec![0], items: Vec::new() }
    }
}

/// The running totals of `lengths`, starting with zero.
fn offsets(lengths: impl IndexedParallelIterator<Item = u32>) -> Vec<u32> {
    let mut starts: Vec<u32> = rayon::iter::once(0).chain(lengths).collect();
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    starts
}

impl Lists {
    /// `None` unless the starts ascend from zero to the number of items.
    pub(crate) fn new(starts: Vec<u32>, items: Vec<u32>) -> Option<Self> {
        let spans = starts.first() == Some(&0) && starts[starts.len() - 1] as usize == items.len();
        (spans && starts.is_sorted()).then_some(Self { starts, items })
    }

    /// List `i` gets `lengths[i]` items, which `fill(i, list)` writes.
    pub(crate) fn build(
        lengths: impl IndexedParallelIterator<Item = u32>,
        fill: impl Fn(usize, &mut [u32]) + Sync,
    ) -> Self {
        let starts = offsets(lengths);
        let items = vec![0; starts[starts.len() - 1] as usize];
        let mut lists = Self { starts, items };
        lists.update(fill);
        lists
    }

    /// List `b` holds, ascending, the `item`s of the entries `(b, item)` that `entries(i)` yields
    /// for `i` in `0..count`.
    pub(crate) fn group<I: IntoIterator<Item = (u32, u32)>>(
        lists: usize,
        count: usize,
        entries: impl Fn(usize) -> I + Sync,
    ) -> Self {
        let counters = |len| (0..len).into_par_iter().map(|_| AtomicU32::new(0));
        let all = || (0..count).into_par_iter().flat_map_iter(&entries);
        let cursors: Vec<_> = counters(lists).collect();
        all().for_each(|(list, _)| _ = cursors[list as usize].fetch_add(1, Relaxed));
        let starts = offsets(cursors.par_iter().map(|cursor| cursor.load(Relaxed)));
        let items: Vec<_> = counters(starts[lists] as usize).collect();
        all().for_each(|(list, item)| {
            let left = cursors[list as usize].fetch_sub(1, Relaxed);
            items[(starts[list as usize + 1] - left) as usize].store(item, Relaxed);
        });
        let items = items.into_iter().map(AtomicU32::into_inner).collect();
        let mut lists = Self { starts, items };
        lists.update(|_, list| list.sort_unstable());
        lists
    }

    fn update(&mut self, change: impl Fn(usize, &mut [u32]) + Sync) {
        let mut rest = self.items.as_mut_slice();
        let mut tasks = Vec::new();
        for first in (0..self.starts.len() - 1).step_by(LISTS_PER_TASK) {
            let starts = &self.starts[first..self.starts.len().min(first + LISTS_PER_TASK + 1)];
            let (items, tail) = rest.split_at_mut((starts[starts.len() - 1] - starts[0]) as usize);
            tasks.push((first, starts, items));
            rest = tail;
        }
        tasks.into_par_iter().for_each(|(first, starts, items)| {
            for (i, ends) in starts.windows(2).enumerate() {
                let range = (ends[0] - starts[0]) as usize..(ends[1] - starts[0]) as usize;
                change(first + i, &mut items[range]);
            }
        });
    }

    #[inline]
    pub(crate) fn push(&mut self, list: &[u32]) {
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len() as u32);
    }

    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub(crate) fn items(&self) -> &[u32] {
        &self.items
    }
}

impl Index<usize> for Lists {
    type Output = [u32];
    #[inline]
    fn index(&self, list: usize) -> &[u32] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
