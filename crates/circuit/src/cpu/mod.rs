//! Runs a tape on the CPU: each thread takes tiles of rows, and a tile's rows fill the vectors.

mod tile;
mod wide;

use fearless_simd::{Level, dispatch};
use gpu_core::Backend;
use rayon::prelude::*;

use crate::{Plan, Result};
use tile::Tile;
pub(crate) use wide::is_weight;

/// Rows in a full tile: one cache line of `f64`.
const TILE_ROWS: usize = 8;
/// A full tile takes about as long as this many single rows.
const TILE_COST: usize = 2;

/// One tile's slots for each thread.
#[derive(Debug)]
pub(crate) enum Workspace {
    /// For so few rows, or so little memory, that full tiles would be wasted.
    Single(Vec<Tile<1>>),
    Full(Vec<Tile<TILE_ROWS>>),
}

impl Workspace {
    pub(crate) fn new(backend: &Backend, plan: &Plan, rows: usize) -> Result<Self> {
        backend.check_memory("circuit values", plan.row_bytes())?;
        let room = backend.memory_limit().unwrap_or(u64::MAX) / plan.row_bytes();
        let room = usize::try_from(room).unwrap_or(usize::MAX);
        let threads = rayon::current_num_threads();
        Ok(if room < TILE_ROWS || rows <= TILE_COST * threads {
            Self::Single(tiles(plan, rows.min(room).min(threads)))
        } else {
            Self::Full(tiles(plan, rows.div_ceil(TILE_ROWS).min(room / TILE_ROWS).min(threads)))
        })
    }

    /// The lengths have been checked.
    pub(crate) fn run(
        &mut self,
        plan: &Plan,
        weights: &[f64],
        ln_z: &mut [f64],
        marginals: &mut [f64],
    ) {
        let batch =
            Batch { weights: weights.as_chunks().0, ln_z, marginals: marginals.as_chunks_mut().0 };
        match self {
            Self::Single(tiles) => share_out(tiles, plan, batch),
            Self::Full(tiles) => share_out(tiles, plan, batch),
        }
    }
}

/// Consecutive rows of the caller's arrays.
struct Batch<'a> {
    weights: &'a [[f64; 2]],
    ln_z: &'a mut [f64],
    /// Empty if only values are wanted.
    marginals: &'a mut [[f64; 2]],
}

impl<'a> Batch<'a> {
    /// Splits off up to `rows` rows.
    fn take(&mut self, plan: &Plan, rows: usize) -> Option<Self> {
        let rows = Some(rows.min(self.ln_z.len())).filter(|&rows| rows > 0)?;
        let (pairs, results) = (rows * plan.leaves.len(), rows * plan.marginals_per_row() / 2);
        Some(Self {
            weights: self.weights.split_off(..pairs)?,
            ln_z: self.ln_z.split_off_mut(..rows)?,
            marginals: self.marginals.split_off_mut(..results)?,
        })
    }
}

fn tiles<const ROWS: usize>(plan: &Plan, count: usize) -> Vec<Tile<ROWS>> {
    (0..count).into_par_iter().map(|_| Tile::new(plan)).collect()
}

/// Gives each tile an equal run of the rows.
fn share_out<const ROWS: usize>(tiles: &mut [Tile<ROWS>], plan: &Plan, mut batch: Batch) {
    if let [tile] = tiles {
        while let Some(rows) = batch.take(plan, ROWS) {
            dispatch!(Level::new(), _ => tile.run(plan, rows));
        }
        return;
    }
    let (left, right) = tiles.split_at_mut(tiles.len() / 2);
    let rows = batch.ln_z.len().div_ceil(ROWS) * left.len() / (left.len() + right.len()) * ROWS;
    match batch.take(plan, rows) {
        Some(first) => {
            rayon::join(|| share_out(left, plan, first), || share_out(right, plan, batch));
        }
        None => share_out(right, plan, batch),
    }
}
