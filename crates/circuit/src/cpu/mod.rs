//! Runs a tape on the CPU: each thread takes tiles of rows, and a tile's rows fill the vectors.

mod tile;
mod wide;

use fearless_simd::{Level, dispatch};
use gpu_core::Backend;
use rayon::prelude::*;

use crate::{Plan, Real, Result};
use tile::Tile;
pub(crate) use wide::is_weight;

/// Rows in a full tile: one cache line of `f64`.
const TILE_ROWS: usize = 8;
/// A full tile takes about as long as this many single rows.
const TILE_COST: usize = 2;

/// One tile's slots for each thread.
#[derive(Debug)]
pub(crate) enum Workspace<T> {
    /// For so few rows, or so little memory, that full tiles would be wasted.
    Single(Vec<Tile<T, 1>>),
    Full(Vec<Tile<T, TILE_ROWS>>),
}

impl<T: Real> Workspace<T> {
    pub(crate) fn new(backend: &Backend, plan: &Plan, rows: usize) -> Result<Self> {
        backend.check_memory("circuit values", plan.row_bytes::<T>())?;
        let room = backend.memory_limit().unwrap_or(u64::MAX) / plan.row_bytes::<T>();
        let room = usize::try_from(room).unwrap_or(usize::MAX);
        let threads = rayon::current_num_threads();
        Ok(if room < TILE_ROWS || rows <= TILE_COST * threads {
            Self::Single(tiles(plan, rows.min(room).min(threads)))
        } else {
            Self::Full(tiles(plan, rows.div_ceil(TILE_ROWS).min(room / TILE_ROWS).min(threads)))
        })
    }

    /// The lengths have been checked.
    pub(crate) fn run(&mut self, plan: &Plan, weights: &[T], ln_z: &mut [f64], results: &mut [T]) {
        let batch = Batch {
            rows: ln_z.len() / plan.totals.len(),
            weights: weights.as_chunks().0,
            ln_z,
            results: results.as_chunks_mut().0,
        };
        match self {
            Self::Single(tiles) => share_out(tiles, plan, batch),
            Self::Full(tiles) => share_out(tiles, plan, batch),
        }
    }
}

/// Consecutive rows of the caller's arrays.
struct Batch<'a, T> {
    rows: usize,
    weights: &'a [[T; 2]],
    ln_z: &'a mut [f64],
    /// Empty if only values are wanted.
    results: &'a mut [[T; 2]],
}

impl<T> Batch<'_, T> {
    /// Splits off up to `rows` rows.
    fn take(&mut self, plan: &Plan, rows: usize) -> Option<Self> {
        let rows = Some(rows.min(self.rows)).filter(|&rows| rows > 0)?;
        self.rows -= rows;
        Some(Self {
            rows,
            weights: self.weights.split_off(..rows * plan.leaves.len())?,
            ln_z: self.ln_z.split_off_mut(..rows * plan.totals.len())?,
            results: self.results.split_off_mut(..rows * plan.outlets.len())?,
        })
    }
}

fn tiles<T: Real, const ROWS: usize>(plan: &Plan, count: usize) -> Vec<Tile<T, ROWS>> {
    (0..count).into_par_iter().map(|_| Tile::new(plan)).collect()
}

/// Gives each tile an equal run of the rows.
fn share_out<T: Real, const ROWS: usize>(
    tiles: &mut [Tile<T, ROWS>],
    plan: &Plan,
    mut batch: Batch<T>,
) {
    if let [tile] = tiles {
        while let Some(rows) = batch.take(plan, ROWS) {
            dispatch!(Level::new(), _ => tile.run(plan, rows));
        }
        return;
    }
    let (left, right) = tiles.split_at_mut(tiles.len() / 2);
    let rows = batch.rows.div_ceil(ROWS) * left.len() / (left.len() + right.len()) * ROWS;
    match batch.take(plan, rows) {
        Some(first) => {
            rayon::join(|| share_out(left, plan, first), || share_out(right, plan, batch));
        }
        None => share_out(right, plan, batch),
    }
}
