//! Numbers the cells so that each run of `TILE_CELLS` is compact, by recursive bisection.

use std::array::from_fn;

use rayon::prelude::*;

use crate::Mesh;
use crate::gpu::params::TILE_CELLS;
use crate::vector::Vector;

/// Bisection stops at parts of this many cells.
const LEAF: usize = 4;
/// About this many cells of a part decide across which axis it is cut.
const SAMPLES: usize = 61;
/// Smaller parts stay on one thread.
const SERIAL: usize = 4096;

/// Lengths are in steps of 2⁻³² of the mesh's extent, so that round-off does not part the cells in a
/// layer of a regular grid.
#[derive(Clone, Copy)]
struct Item {
    centre: [u32; 3],
    /// How far the cell reaches along each axis.
    reach: [f32; 3],
    cell: u32,
}

/// For each place in the plan, the mesh's cell. It depends on neither masks nor thread counts.
pub(super) fn cell_order(mesh: &Mesh) -> Vec<u32> {
    let corner = |pick: fn(f64, f64) -> f64| {
        let centres = mesh.cell_centres().par_iter().copied();
        Vector(
            centres.reduce_with(|a, b| from_fn(|axis| pick(a[axis], b[axis]))).unwrap_or_default(),
        )
    };
    let low = corner(f64::min);
    let scale = f64::from(u32::MAX) / (corner(f64::max) - low).0.into_iter().fold(0.0, f64::max);
    let item = |cell: usize| {
        let (centre, mut reach) = (mesh.centre(cell), [0.0_f64; 3]);
        for &side in mesh.sides(cell) {
            let Vector(offset) = Vector(mesh.face_centres()[side as usize / 2]) - centre;
            reach.iter_mut().zip(offset).for_each(|(most, x)| *most = most.max(x.abs()));
        }
        let (Vector([x, y, z]), [a, b, c]) = ((centre - low) * scale, reach);
        Item {
            centre: [(x + 0.5) as u32, (y + 0.5) as u32, (z + 0.5) as u32],
            reach: [(a * scale) as f32, (b * scale) as f32, (c * scale) as f32],
            cell: cell as u32,
        }
    };
    let mut items: Vec<Item> = (0..mesh.cells()).into_par_iter().map(item).collect();
    bisect(&mut items);
    items.par_iter().map(|item| item.cell).collect()
}

/// The axis along which the part is the most cells long. Counting in cells rather than in lengths
/// keeps the cuts small in boundary layers.
fn longest_axis(items: &[Item]) -> usize {
    let (mut low, mut high, mut reach) = ([u32::MAX; 3], [0; 3], [1.0_f32; 3]);
    for item in items.iter().step_by((items.len() / SAMPLES) | 1) {
        for axis in 0..3 {
            low[axis] = low[axis].min(item.centre[axis]);
            high[axis] = high[axis].max(item.centre[axis]);
            reach[axis] += item.reach[axis];
        }
    }
    let cells_along = |axis: usize| (high[axis] - low[axis]) as f32 / reach[axis];
    (1..3).fold(0, |best, axis| if cells_along(axis) > cells_along(best) { axis } else { best })
}

/// Ties are broken by position, so that a layer of a regular grid is split in one piece.
#[inline(always)]
fn key<const AXIS: usize>(item: &Item) -> u64 {
    let along = |turn: usize| u64::from(item.centre[(AXIS + turn) % 3]);
    along(0) << 32 | along(1) >> 16 << 16 | along(2) >> 16
}

fn bisect(items: &mut [Item]) {
    let (len, tile) = (items.len(), TILE_CELLS as usize);
    if len <= LEAF {
        return;
    }
    let middle = if len > tile { len.div_ceil(tile) / 2 * tile } else { len / 2 };
    match longest_axis(items) {
        0 => items.select_nth_unstable_by_key(middle, key::<0>),
        1 => items.select_nth_unstable_by_key(middle, key::<1>),
        _ => items.select_nth_unstable_by_key(middle, key::<2>),
    };
    let (low, high) = items.split_at_mut(middle);
    if len > SERIAL {
        rayon::join(|| bisect(low), || bisect(high));
    } else {
        bisect(low);
        bisect(high);
    }
}
