//! The workloads' columns.

use rayon::prelude::*;
use stwo::core::fields::m31::M31;

use super::poseidon2::{self, SBOXES, WIDTH};

const TASK_ROWS: usize = 1024;
/// Rows that are computed before they are copied into the columns, a cache line of each.
const TILE_ROWS: usize = 16;

/// Columns whose row `i` is what `fill(i, row)` pushes.
fn by_rows(
    log_rows: u32,
    width: usize,
    fill: impl Fn(usize, &mut Vec<M31>) + Sync,
) -> Vec<Vec<M31>> {
    let mut columns: Vec<Vec<M31>> =
        (0..width).map(|_| bytemuck::zeroed_vec(1 << log_rows)).collect();
    let mut pieces: Vec<_> =
        columns.iter_mut().map(|column| column.chunks_mut(TASK_ROWS)).collect();
    let task = |first: usize| (first, pieces.iter_mut().flat_map(Iterator::next).collect());
    let tasks: Vec<(usize, Vec<&mut [M31]>)> =
        (0..1 << log_rows).step_by(TASK_ROWS).map(task).collect();
    tasks.into_par_iter().for_each_init(Vec::new, |tile, (first, mut pieces)| {
        let rows = pieces[0].len();
        for start in (0..rows).step_by(TILE_ROWS) {
            tile.clear();
            (start..rows.min(start + TILE_ROWS)).for_each(|row| fill(first + row, tile));
            for (column, piece) in pieces.iter_mut().enumerate() {
                piece[start..]
                    .iter_mut()
                    .zip(tile.chunks(width))
                    .for_each(|(cell, row)| *cell = row[column]);
            }
        }
    });
    columns
}

pub(super) fn fibonacci(log_rows: u32, columns: usize) -> Vec<Vec<M31>> {
    by_rows(log_rows, columns, |i, row| {
        let pairs =
            std::iter::successors(Some((M31(1), M31::from(i))), |&(a, b)| Some((b, a * a + b * b)));
        row.extend(pairs.map(|(a, _)| a).take(columns));
    })
}

pub(super) fn poseidon2(log_rows: u32) -> Vec<Vec<M31>> {
    by_rows(log_rows, WIDTH + 2 * SBOXES, |i, row| {
        let input = std::array::from_fn(|place| M31::reduce((WIDTH * i + place) as u64));
        row.extend(input);
        poseidon2::permute(input, |x: M31| {
            let (square, cube) = (x * x, x * x * x);
            row.extend([cube, cube * square]);
            cube * square
        });
    })
}

fn factors(i: usize, log_table: u32) -> [M31; 2] {
    let i = i as u64;
    [7 * i + 3, i * i + 1].map(|value| M31((value % (1 << log_table)) as u32))
}

/// The lookup workload's a, b and a·b.
pub(super) fn products(log_rows: u32, log_table: u32) -> Vec<Vec<M31>> {
    by_rows(log_rows, 3, |i, row| {
        let [a, b] = factors(i, log_table);
        row.extend([a, b, a * b]);
    })
}

/// How often each value occurs in a and b.
pub(super) fn uses(log_rows: u32, log_table: u32) -> Vec<M31> {
    let mut uses = vec![M31(0); 1 << log_table];
    (0..1 << log_rows)
        .flat_map(|i| factors(i, log_table))
        .for_each(|value| uses[value.0 as usize].0 += 1);
    uses
}
