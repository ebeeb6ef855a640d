//! Numbers the cells so that each run of `TILE_CELLS` is compact, by recursive bisection.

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

#[derive(Clone, Copy)]
struct Item {
    centre: [f64; 3],
    /// How far the cell reaches along each axis.
    reach: [f32; 3],
    cell: u32,
}

/// For each place in the plan, the mesh's cell. It depends on neither masks nor thread counts.
pub(super) fn cell_order(mesh: &Mesh) -> Vec<u32> {
    let item = |cell: usize| {
        let offsets = mesh.sides(cell).iter().map(|&side| mesh.offset(side));
        let reach = offsets.fold([0.0; 3], |most: [f32; 3], Vector(offset)| {
            [0, 1, 2].map(|axis| most[axis].max(offset[axis].abs() as f32))
        });
        Item { centre: mesh.cell_centres()[cell], reach, cell: cell as u32 }
    };
    let mut items: Vec<Item> = (0..mesh.cells()).into_par_iter().map(item).collect();
    bisect(&mut items);
    items.par_iter().map(|item| item.cell).collect()
}

/// The axis along which the part is the most cells long. Counting in cells rather than in lengths
/// keeps the cuts small in boundary layers.
fn longest_axis(items: &[Item]) -> usize {
    let cells_along = [0, 1, 2].map(|axis| {
        let (mut low, mut high, mut reach) = (f64::INFINITY, f64::NEG_INFINITY, f64::MIN_POSITIVE);
        for item in items.iter().step_by((items.len() / SAMPLES) | 1) {
            (low, high) = (low.min(item.centre[axis]), high.max(item.centre[axis]));
            reach += f64::from(item.reach[axis]);
        }
        (high - low) / reach
    });
    (1..3).fold(0, |best, axis| if cells_along[axis] > cells_along[best] { axis } else { best })
}

fn bisect(items: &mut [Item]) {
    let (len, tile) = (items.len(), TILE_CELLS as usize);
    if len <= LEAF {
        return;
    }
    let middle = if len > tile { len.div_ceil(tile) / 2 * tile } else { len / 2 };
    let axis = longest_axis(items);
    // Ties are broken by position, so that a layer of a regular grid is split in one piece.
    let (second, third) = ((axis + 1) % 3, (axis + 2) % 3);
    items.select_nth_unstable_by(middle, |a, b| {
        let along = |axis: usize| a.centre[axis].total_cmp(&b.centre[axis]);
        along(axis).then_with(|| along(second)).then_with(|| along(third))
    });
    let (low, high) = items.split_at_mut(middle);
    if len > SERIAL {
        rayon::join(|| bisect(low), || bisect(high));
    } else {
        bisect(low);
        bisect(high);
    }
}
