//! Many short lists of indices in two flat arrays.

use std::ops::Index;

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
        lists.tasks(LISTS_PER_TASK).into_par_iter().enumerate().for_each(
            |(task, (starts, items))| {
                for (i, ends) in starts.windows(2).enumerate() {
                    let range = (ends[0] - starts[0]) as usize..(ends[1] - starts[0]) as usize;
                    fill(task * LISTS_PER_TASK + i, &mut items[range]);
                }
            },
        );
        lists
    }

    /// List `b` holds, ascending, each `i` below `count` whose `key(i)` is `b`. Keys beyond the lists
    /// are dropped. They must be cheap: each thread reads them all and keeps those of its own lists.
    pub(crate) fn group(lists: usize, count: usize, key: impl Fn(usize) -> u32 + Sync) -> Self {
        let share = lists.div_ceil(rayon::current_num_threads()).max(LISTS_PER_TASK);
        let place = |item: usize, task: usize| (key(item) as usize).wrapping_sub(task * share);
        let mut cursors = vec![0; lists];
        cursors.par_chunks_mut(share).enumerate().for_each(|(task, lengths)| {
            for item in 0..count {
                if let Some(length) = lengths.get_mut(place(item, task)) {
                    *length += 1;
                }
            }
        });
        let starts = offsets(cursors.par_iter().copied());
        let mut grouped = Self { items: vec![0; starts[lists] as usize], starts };
        let tasks = grouped.tasks(share).into_par_iter().zip(cursors.par_chunks_mut(share));
        tasks.enumerate().for_each(|(task, ((starts, items), left))| {
            for item in 0..count {
                let list = place(item, task);
                if list < left.len() {
                    items[(starts[list + 1] - starts[0] - left[list]) as usize] = item as u32;
                    left[list] -= 1;
                }
            }
        });
        grouped
    }

    /// The starts and the items of each run of `share` lists.
    fn tasks(&mut self, share: usize) -> Vec<(&[u32], &mut [u32])> {
        let (starts, mut rest) = (&self.starts, self.items.as_mut_slice());
        let task = |first: usize| {
            let starts = &starts[first..starts.len().min(first + share + 1)];
            Some((starts, rest.split_off_mut(..(starts[starts.len() - 1] - starts[0]) as usize)?))
        };
        (0..starts.len() - 1).step_by(share).filter_map(task).collect()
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
