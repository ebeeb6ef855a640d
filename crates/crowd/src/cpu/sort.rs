//! A stable counting sort of people by cell, which drops those who have left.

use rayon::prelude::*;

use super::TASK;
use crate::gpu::params::{CellMap, NONE};
use crate::setup::Crowd;

/// Moving a person costs far less than stepping one.
const MOVES_PER_TASK: usize = 16 * TASK;

pub(super) struct Sorter {
    /// The first slot of each cell, then the number of people.
    starts: Vec<u32>,
    /// Each old slot's cell.
    cells: Vec<u32>,
    /// Each new slot's old slot.
    order: Vec<u32>,
    spare: Crowd,
}

impl Sorter {
    pub(super) fn new(cells: usize) -> Self {
        let starts = vec![0; cells + 1];
        Self { starts, cells: Vec::new(), order: Vec::new(), spare: Crowd::default() }
    }

    pub(super) fn starts(&self) -> &[u32] {
        &self.starts
    }

    pub(super) fn sort(&mut self, map: &CellMap, crowd: &mut Crowd) {
        (crowd.spots.par_iter().with_min_len(MOVES_PER_TASK))
            .map(|&at| if at.is_gone() { NONE } else { map.cell(at) as u32 })
            .collect_into_vec(&mut self.cells);
        let present = || self.cells.iter().enumerate().filter(|&(_, &cell)| cell != NONE);

        // Each cell's entry becomes its end, and falls to its start as the cell is filled.
        self.starts.fill(0);
        present().for_each(|(_, &cell)| self.starts[cell as usize] += 1);
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.order.resize(total as usize, 0);
        for (slot, &cell) in present().rev() {
            self.starts[cell as usize] -= 1;
            self.order[self.starts[cell as usize] as usize] = slot as u32;
        }

        gather(&self.order, &crowd.spots, &mut self.spare.spots);
        gather(&self.order, &crowd.velocities, &mut self.spare.velocities);
        gather(&self.order, &crowd.radii, &mut self.spare.radii);
        gather(&self.order, &crowd.intents, &mut self.spare.intents);
        std::mem::swap(crowd, &mut self.spare);
    }
}

fn gather<T: Copy + Send + Sync>(order: &[u32], from: &[T], to: &mut Vec<T>) {
    let slots = order.par_iter().with_min_len(MOVES_PER_TASK);
    slots.map(|&slot| from[slot as usize]).collect_into_vec(to);
}
