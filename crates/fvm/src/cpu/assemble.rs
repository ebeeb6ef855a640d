//! The matrix of two-point diffusion and upwind convection, laid out as by `assemble.cu`.

use std::array::from_fn;

use rayon::prelude::*;

use super::{CELLS, Tiles, for_each_slice, halves, host, in_run, runs, shares, span};
use crate::gpu::params::{FACE_QUANTITIES, Tile};
use crate::linear::{Pattern, Rows, SLICE};
use crate::operator::Inputs;
use crate::plan::{Tables, Uploader};
use crate::{Mesh, Result};

/// A cell's entries of `neighbours` or `slots`.
fn column(table: &[[u32; CELLS]], tile: &Tile, row: usize) -> impl Iterator<Item = usize> {
    let cell = row - tile.first_cell as usize;
    table[span(tile.first_row, tile.rows)].iter().flat_map(move |words| halves(words[cell]))
}

/// Calls `visit(tile, row, run, entry)` for the entries of `neighbours` or `slots` in a slice.
#[inline(always)]
fn for_each_entry(
    plan: &Tables<f64>,
    table: &[[u32; CELLS]],
    slice: usize,
    mut visit: impl FnMut(&Tile, usize, usize, usize),
) {
    let (first, last) = (slice * SLICE, (slice + 1) * SLICE);
    for tile in plan.tiles_of(first..last) {
        let cells = span(tile.first_cell, tile.cells);
        for (pair, words) in table[span(tile.first_row, tile.rows)].iter().enumerate() {
            for row in cells.start.max(first)..cells.end.min(last) {
                let [low, high] = halves(words[row - cells.start]);
                visit(tile, row, 2 * pair, low);
                visit(tile, row, 2 * pair + 1, high);
            }
        }
    }
}

pub(crate) fn connect(plan: &Tables<f64>, pattern: &mut Pattern) -> Result<()> {
    let mesh = Tiles::new(plan, &[])?;
    for_each_slice(pattern.starts.host()?, pattern.columns.host_mut()?, |slice, columns| {
        columns.fill(from_fn(|lane| (mesh.cells - 1).min(slice * SLICE + lane) as u32));
        for_each_entry(
            plan,
            mesh.neighbours,
            slice,
            #[inline(always)]
            |tile, row, run, point| {
                let halo = &mesh.halo[span(tile.first_halo, tile.halo)];
                columns[run][row % SLICE] = match point.checked_sub(tile.cells as usize) {
                    None => tile.first_cell as usize + point,
                    Some(place) => halo.get(place).map_or(row, |&point| mesh.cell_at(point)),
                } as u32;
            },
        );
    });
    Ok(())
}

pub(crate) fn assemble(
    plan: &Tables<f64>,
    mesh: &Mesh,
    inputs: &Inputs<f64>,
    component: usize,
    matrix: &mut Rows<f64>,
) -> Result<()> {
    let (mass, by_cell) = (host(inputs.mass.as_ref())?, host(inputs.cell_diffusivity.as_ref())?);
    if by_cell.is_some() {
        plan.need_faces(mesh, &mut Uploader::new(&plan.backend))?;
    }
    let mesh = Tiles::new(plan, inputs.laws.host()?)?;
    let by_cell = by_cell.map(|all| &all[component * mesh.cells..]);
    let uniform = inputs.diffusivity.host()?[component];
    let (starts, columns) = (matrix.pattern.starts.host()?, matrix.pattern.columns.host()?);
    let outflow = |tile: &Tile, slot: usize| {
        let sign = if slot % 2 == 1 { -1.0 } else { 1.0 };
        mass.map_or(0.0, |mass| sign * mass[tile.first_face as usize + slot / 2])
    };

    for_each_slice(starts, matrix.weights.host_mut()?, |slice, weights| {
        let columns = runs(starts, columns, slice);
        for_each_entry(
            plan,
            mesh.slots,
            slice,
            #[inline(always)]
            |tile, row, run, slot| {
                let (face, other) =
                    (tile.first_face as usize + slot / 2, columns[run][row % SLICE] as usize);
                if other == row {
                    return;
                }
                let gamma = by_cell.map_or(uniform, |gamma| {
                    let [from, to] = if slot % 2 == 1 { [other, row] } else { [row, other] };
                    let w = mesh.faces[in_run(FACE_QUANTITIES, face, 3)].clamp(0.0, 1.0);
                    let mixed = w * gamma[from] + (1.0 - w) * gamma[to];
                    if mixed > 0.0 { gamma[from] * (gamma[to] / mixed) } else { 0.0 }
                });
                weights[run][row % SLICE] =
                    gamma * mesh.conductances[face] + (-outflow(tile, slot)).max(0.0);
            },
        );
    });

    let tiles: Vec<_> = shares(plan, 1, matrix.sums.host_mut()?).collect();
    tiles.into_par_iter().for_each(|(tile, _, sums)| {
        for (row, sum) in span(tile.first_cell, tile.cells).zip(&mut *sums) {
            let faces = column(mesh.slots, tile, row).filter(|slot| slot / 2 < tile.faces as usize);
            *sum = if mass.is_some() { faces.map(|slot| outflow(tile, slot)).sum() } else { 0.0 };
        }
        for (face, law) in mesh.boundary(tile, component) {
            sums[face.cell as usize] += law.conductance + law.mass * (1.0 - law.pull);
        }
        sums.iter_mut().for_each(|sum| *sum = sum.max(0.0));
    });
    Ok(())
}
