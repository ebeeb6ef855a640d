//! Orders operations by level and gives cells whose lives do not overlap the same slot.
//!
//! The kernels rely on the outcome: within a level, no slot that one operation writes is touched by
//! another, and every slot is below the plan's counts.

use std::collections::VecDeque;
use std::ops::Range;

use rayon::prelude::*;

use super::Plan;
use super::lower::Draft;
use crate::gpu::params::{ONE, Op, ZERO};

/// The last level of a cell whose slot is not to be freed, or not again.
const KEPT: u32 = u32::MAX;

/// The operations in a level whose values, for a batch, no longer fit a GPU's cache.
const WIDE_LEVEL: usize = 1 << 14;

struct Pool {
    /// By cell.
    slots: Vec<u32>,
    /// By cell: the last level that reads it.
    last_read: Vec<u32>,
    /// Free slots and the levels that freed them, oldest first.
    free: VecDeque<(u32, u32)>,
    count: u32,
}

pub(super) fn assign(draft: Draft) -> Plan {
    let Draft { query, ops, levels, forward_levels, mut leaves, mut totals, mut outlets } = draft;
    let forward_levels = forward_levels as usize;
    let (mut ops, starts) = sort_by_level(ops, &levels);
    // A flow has several readers. Side by side, they fetch it from memory once.
    for &[start, end] in starts[forward_levels..].array_windows() {
        let level = &mut ops[start as usize..end as usize];
        if level.len() >= WIDE_LEVEL {
            level.par_sort_unstable_by_key(|op| op.inputs.into_iter().fold(ZERO, u32::max));
        }
    }
    let mut pool = Pool::new(levels.len(), &ops, &starts);
    for &cell in outlets.iter().flat_map(|outlet| &outlet.slots).chain(&totals).chain(&[ZERO, ONE])
    {
        pool.last_read[cell as usize] = KEPT;
    }
    pool.place(leaves.iter().flat_map(|leaf| leaf.values).filter(|&cell| cell != ZERO), 0..0);

    pool.run(&ops, &starts[..=forward_levels], 0);
    let wide_slots = pool.count as usize;
    pool.place_shares(&ops, &starts[..=forward_levels]);
    pool.run(&ops, &starts[forward_levels..], forward_levels as u32);

    let slot = |cell: u32| pool.slots[cell as usize];
    ops.par_iter_mut().with_min_len(WIDE_LEVEL).for_each(|op| {
        *op = Op { out: slot(op.out), share: slot(op.share), inputs: op.inputs.map(slot) };
    });
    leaves.iter_mut().for_each(|leaf| leaf.values = leaf.values.map(slot));
    outlets.iter_mut().for_each(|outlet| outlet.slots = outlet.slots.map(slot));
    totals.iter_mut().for_each(|total| *total = slot(*total));
    let slots = pool.count as usize;
    Plan { query, ops, starts, forward_levels, leaves, totals, outlets, slots, wide_slots }
}

/// A stable counting sort. Within a level, operations with a share come last, so that
/// neighbouring threads take the same branch. Also returns where each level starts.
fn sort_by_level(ops: Vec<Op>, levels: &[u32]) -> (Vec<Op>, Vec<u32>) {
    let key = |op: &Op| 2 * (levels[op.out as usize] as usize - 1) + usize::from(op.share > ONE);
    let depth = levels.iter().copied().max().unwrap_or(0) as usize;
    let mut cursors = vec![0; 2 * depth + 1];
    ops.iter().for_each(|op| cursors[key(op) + 1] += 1);
    (0..2 * depth).for_each(|key| cursors[key + 1] += cursors[key]);
    let starts = cursors.iter().step_by(2).copied().collect();
    let mut sorted = bytemuck::zeroed_vec(ops.len());
    for op in ops {
        let cursor: &mut u32 = &mut cursors[key(&op)];
        sorted[*cursor as usize] = op;
        *cursor += 1;
    }
    (sorted, starts)
}

fn levels<'a>(ops: &'a [Op], starts: &'a [u32]) -> impl Iterator<Item = &'a [Op]> {
    starts.array_windows().map(|&[start, end]| &ops[start as usize..end as usize])
}

impl Pool {
    fn new(cells: usize, ops: &[Op], starts: &[u32]) -> Self {
        let mut last_read = vec![KEPT; cells];
        for (ops, level) in levels(ops, starts).zip(0..) {
            ops.iter().flat_map(|op| op.inputs).for_each(|cell| last_read[cell as usize] = level);
        }
        let mut slots = vec![ZERO; cells];
        slots[ONE as usize] = ONE;
        Self { slots, last_read, free: VecDeque::new(), count: ONE + 1 }
    }

    /// Gives `cells` the slots in a part of the free list, then new ones. Slots rise with the
    /// cells, so that neighbouring threads write to neighbouring memory.
    fn place(&mut self, cells: impl Iterator<Item = u32>, part: Range<usize>) {
        let mut free: Vec<u32> = self.free.drain(part).map(|(slot, _)| slot).collect();
        free.sort_unstable();
        for (index, cell) in cells.enumerate() {
            self.slots[cell as usize] = free.get(index).copied().unwrap_or(self.count);
            self.count += u32::from(index >= free.len());
        }
    }

    /// Shares outlive the forward pass and need no exponent, so they are placed after it: in slots
    /// that it had finished with by then, else in new ones.
    fn place_shares(&mut self, ops: &[Op], starts: &[u32]) {
        for (ops, level) in levels(ops, starts).zip(0..) {
            let shares = ops.iter().map(|op| op.share).filter(|&share| share > ONE);
            let ready = self.free.partition_point(|&(_, freed)| freed < level);
            self.place(shares.clone(), 0..ready.min(shares.count()));
        }
    }

    /// Places the results of the levels that `starts` delimits, of which the first is `first`.
    fn run(&mut self, ops: &[Op], starts: &[u32], first: u32) {
        for (ops, level) in levels(ops, starts).zip(first..) {
            let latest = self.free.len().saturating_sub(ops.len())..self.free.len();
            self.place(ops.iter().map(|op| op.out), latest);
            for cell in ops.iter().flat_map(|op| op.inputs) {
                if self.last_read[cell as usize] == level {
                    self.last_read[cell as usize] = KEPT;
                    self.free.push_back((self.slots[cell as usize], level));
                }
            }
        }
    }
}
